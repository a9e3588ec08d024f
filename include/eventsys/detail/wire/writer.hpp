// Builds messages within their limits, on msgpack-cxx's packer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../../event.hpp"
#include "../extension/text.hpp"
#include "../support/scope.hpp"
#include "basics.hpp"

namespace ev {
namespace detail {

/// Whatever passes a limit throws a WireFault.
class Writer : NonCopyable {
 public:
  explicit Writer(const WireLimits& limits) : limits_(limits), read_memory_(limits), memory_(256) {
    clear();
  }

  /// Begins a message after those that were kept, in place of any other.
  void start() noexcept {
    at_ = memory_.data() + kept_;
    set_stop();
    budget_ = Budget();
    read_memory_.reset();
  }
  void keep() noexcept { kept_ = bytes().size; }
  void clear() noexcept {
    kept_ = 0;
    start();
  }

  /// The kept messages and the current one.
  Text bytes() const noexcept {
    return Text{memory_.data(), static_cast<std::size_t>(at_ - memory_.data())};
  }

  void open(std::size_t count) {
    if (EVENTSYS_UNLIKELY(!budget_.open(count, limits_))) refuse_array();
    pack([count](Packer& packer) { packer.pack_array(length(count)); });
  }
  void close() noexcept { budget_.close(); }

  /// Notes what a reader will allocate, so that nothing is written which it would refuse.
  void claim(std::size_t count, std::size_t each) {
    if (EVENTSYS_UNLIKELY(!read_memory_.take(count, each))) refuse_claim();
  }

  void null() {
    pack([](Packer& packer) { packer.pack_nil(); });
  }
  void boolean(bool value) {
    pack([value](Packer& packer) { value ? packer.pack_true() : packer.pack_false(); });
  }
  void number(std::uint64_t value) {
    pack([value](Packer& packer) { packer.pack_uint64(value); });
  }
  void number(std::int64_t value) {
    pack([value](Packer& packer) { packer.pack_int64(value); });
  }

  // The packer turns whole floats into integers, which loses the sign of -0.0.
  void number(float value) { floating<std::uint32_t>('\xca', value); }
  void number(double value) { floating<std::uint64_t>('\xcb', value); }

  /// For text that is known to be UTF-8.
  void utf8(Text text) {
    pack([text](Packer& packer) { packer.pack_str(length(text.size)); });
    append(text);
  }
  void binary(Text data) {
    pack([data](Packer& packer) { packer.pack_bin(length(data.size)); });
    append(data);
  }
  /// Strict readers refuse a string that is not UTF-8, so such a one goes as binary.
  void text(Text value) { is_utf8(value) ? utf8(value) : binary(value); }

  void key(EventKey value) {
    value.has_value() ? number(static_cast<std::int64_t>(value.value())) : null();
  }

 private:
  /// The packer's output. It checks nothing, so that the packer inlines: `slack` bytes, enough for
  /// any number or header, always lie past `stop_`.
  struct Cursor {
    char* at;
    void write(const char* data, std::size_t size) noexcept {
      std::memcpy(at, data, size);
      at += size;
    }
  };
  using Packer = msgpack::packer<Cursor>;
  enum : std::size_t { slack = 9 };

  template <class Pack>
  void pack(Pack one_value) {
    Cursor cursor = {at_};
    Packer packer(cursor);
    one_value(packer);
    advance_to(cursor.at);
  }

  template <class Bits, class Float>
  void floating(char tag, Float value) {
    Bits bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    char* const first = at_;
    *first = tag;
    for (std::size_t at = sizeof bits; at != 0; --at, bits >>= 8) {
      first[at] = static_cast<char>(bits & 0xFF);
    }
    advance_to(first + 1 + sizeof bits);
  }

  void advance_to(char* end) {
    at_ = end;
    if (EVENTSYS_UNLIKELY(end > stop_)) make_room(0);
  }

  void append(Text data) {
    if (EVENTSYS_UNLIKELY(data.size > static_cast<std::size_t>(stop_ - at_))) make_room(data.size);
    if (data.size != 0) std::memcpy(at_, data.data, data.size);
    at_ += data.size;
  }

  EVENTSYS_COLD void make_room(std::size_t more) {
    const std::size_t used = bytes().size;
    if (used - kept_ + more > limits_.bytes) throw WireFault(past_limit("bytes", limits_.bytes));
    memory_.resize(used * 2 + more + slack);
    at_ = memory_.data() + used;
    set_stop();
  }

  void set_stop() noexcept {
    const std::size_t room = memory_.size() - slack - kept_;
    stop_ = memory_.data() + kept_ + (room < limits_.bytes ? room : limits_.bytes);
  }

  [[noreturn]] EVENTSYS_COLD void refuse_array() const { throw WireFault(budget_.excess(limits_)); }
  [[noreturn]] EVENTSYS_COLD void refuse_claim() const { throw WireFault(read_memory_.excess()); }
  [[noreturn]] EVENTSYS_COLD static void refuse_length() {
    throw WireFault("it holds a value too long for MessagePack");
  }

  static std::uint32_t length(std::uint64_t size) {
    if (size > 0xFFFFFFFFU) refuse_length();
    return static_cast<std::uint32_t>(size);
  }

  WireLimits limits_;
  Budget budget_;
  MemoryBudget read_memory_;
  std::vector<char> memory_;
  std::size_t kept_ = 0;
  char* at_ = nullptr;
  char* stop_ = nullptr;  // The end of the memory or of the limit, whichever comes first.
};

}  // namespace detail
}  // namespace ev

// Builds messages within their limits, on msgpack-cxx's packer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../../event_key.hpp"
#include "../extension/text.hpp"
#include "../support/scope.hpp"
#include "basics.hpp"

namespace ev {
namespace detail {

/// Whatever passes a limit throws a WireFault.
class Writer : NonCopyable {
 public:
  explicit Writer(const WireLimits& limits);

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

  void open(std::size_t count);
  /// Opens an array, and writes its first three elements in one step. A null `second` is nil.
  void open(std::size_t count, std::uint64_t first, const std::uint64_t* second,
            std::uint64_t third);
  void close() noexcept { budget_.close(); }

  /// Notes what a reader will allocate, so that nothing is written which it would refuse.
  void claim(std::size_t count, std::size_t each) {
    if (EVENTSYS_UNLIKELY(!read_memory_.take(count, each))) refuse_claim();
  }

  void null();
  void boolean(bool value);
  void number(std::uint64_t value);
  void number(std::int64_t value);

  // The packer turns whole floats into integers, which loses the sign of -0.0.
  void number(float value) { floating<std::uint32_t>('\xca', value); }
  void number(double value) { floating<std::uint64_t>('\xcb', value); }

  /// For text that is known to be UTF-8.
  void utf8(Text text);
  void binary(Text data);
  /// Strict readers refuse a string that is not UTF-8, so such a one goes as binary.
  void text(Text value) { is_utf8(value) ? utf8(value) : binary(value); }

  void key(EventKey value) {
    value.has_value() ? number(static_cast<std::int64_t>(value.value())) : null();
  }

 private:
  /// So many bytes always lie past `stop_`, which is enough for a header and three numbers.
  enum : std::size_t { slack = 32 };

  /// Calls `one_value` with a packer that writes at the end.
  template <class Pack>
  void pack(Pack one_value);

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

  void append(Text data);
  void make_room(std::size_t more);

  void set_stop() noexcept {
    const std::size_t room = memory_.size() - slack - kept_;
    stop_ = memory_.data() + kept_ + (room < limits_.bytes ? room : limits_.bytes);
  }

  [[noreturn]] void refuse_array() const;
  [[noreturn]] void refuse_claim() const;
  [[noreturn]] static void refuse_length();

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

#if !defined(EVENTSYS_COMPILED)
#include "writer.ipp"
#endif

// The bodies for writer.hpp.
#pragma once

#include "msgpack_cxx.hpp"
#include "writer.hpp"

namespace ev {
namespace detail {

/// The packer's output. It checks nothing, so that the packer inlines.
struct PackerOutput {
  char* at;
  void write(const char* data, std::size_t size) noexcept {
    std::memcpy(at, data, size);
    at += size;
  }
};
using Packer = msgpack::packer<PackerOutput>;

template <class Pack>
void Writer::pack(Pack one_value) {
  PackerOutput output = {at_};
  Packer packer(output);
  one_value(packer);
  advance_to(output.at);
}

EVENTSYS_IMPL Writer::Writer(const WireLimits& limits)
    : limits_(limits), read_memory_(limits), memory_(256) {
  clear();
}

EVENTSYS_IMPL void Writer::open(std::size_t count) {
  if (EVENTSYS_UNLIKELY(!budget_.open(count, limits_))) refuse_array();
  pack([count](Packer& packer) { packer.pack_array(length(count)); });
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void Writer::open(std::size_t count, std::uint64_t first,
                                                 const std::uint64_t* second, std::uint64_t third) {
  if (EVENTSYS_UNLIKELY(!budget_.open(count, limits_))) refuse_array();
  PackerOutput output = {at_};
  Packer packer(output);
  packer.pack_array(length(count)).pack_uint64(first);
  second != nullptr ? packer.pack_uint64(*second) : packer.pack_nil();
  packer.pack_uint64(third);
  advance_to(output.at);
}

EVENTSYS_IMPL void Writer::null() {
  pack([](Packer& packer) { packer.pack_nil(); });
}

EVENTSYS_IMPL void Writer::boolean(bool value) {
  pack([value](Packer& packer) { value ? packer.pack_true() : packer.pack_false(); });
}

EVENTSYS_IMPL void Writer::number(std::uint64_t value) {
  pack([value](Packer& packer) { packer.pack_uint64(value); });
}

EVENTSYS_IMPL void Writer::number(std::int64_t value) {
  pack([value](Packer& packer) { packer.pack_int64(value); });
}

EVENTSYS_IMPL void Writer::utf8(Text text) {
  pack([text](Packer& packer) { packer.pack_str(length(text.size)); });
  append(text);
}

EVENTSYS_IMPL void Writer::binary(Text data) {
  pack([data](Packer& packer) { packer.pack_bin(length(data.size)); });
  append(data);
}

EVENTSYS_IMPL void Writer::append(Text data) {
  if (EVENTSYS_UNLIKELY(data.size > static_cast<std::size_t>(stop_ - at_))) make_room(data.size);
  if (data.size != 0) std::memcpy(at_, data.data, data.size);
  at_ += data.size;
}

EVENTSYS_COLD EVENTSYS_IMPL void Writer::make_room(std::size_t more) {
  const std::size_t used = bytes().size;
  if (used - kept_ + more > limits_.bytes) throw WireFault(past_limit("bytes", limits_.bytes));
  memory_.resize(used * 2 + more + slack);
  at_ = memory_.data() + used;
  set_stop();
}

EVENTSYS_COLD EVENTSYS_IMPL void Writer::refuse_array() const {
  throw WireFault(budget_.excess(limits_));
}

EVENTSYS_COLD EVENTSYS_IMPL void Writer::refuse_claim() const {
  throw WireFault(read_memory_.excess());
}

EVENTSYS_COLD EVENTSYS_IMPL void Writer::refuse_length() {
  throw WireFault("it holds a value too long for MessagePack");
}

}  // namespace detail
}  // namespace ev

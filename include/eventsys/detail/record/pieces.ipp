// The bodies for pieces.hpp.
#pragma once

#include "../../error.hpp"
#include "pieces.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void PieceHead::write(char* bytes) const noexcept {
  bytes[0] = '\x94';
  put(bytes + 1, number);
  put(bytes + 10, size);
  put(bytes + 19, checksum);
  put(bytes + 24, crc32_of(Text{bytes, 24}));
}

EVENTSYS_IMPL bool PieceHead::read(const char* bytes) noexcept {
  number = get<std::uint64_t>(bytes + 1);
  size = get<std::uint64_t>(bytes + 10);
  checksum = get<std::uint32_t>(bytes + 19);
  return bytes[24] == '\xce' && get<std::uint32_t>(bytes + 24) == crc32_of(Text{bytes, 24});
}

EVENTSYS_IMPL PieceHead PieceChain::read_head(const char* bytes, const WireLimits& limits) const {
  PieceHead head = {};
  if (!head.read(bytes)) throw damage();
  if (head.number != count_) {
    throw WireFault(head.number < count_ ? "piece " + decimal(head.number) + " is repeated"
                                         : "piece " + decimal(count_) + " is missing");
  }
  if (head.size > piece_bytes && head.size - piece_bytes > limits.bytes) {
    throw WireFault(past_limit("bytes", limits.bytes));
  }
  return head;
}

EVENTSYS_IMPL void PieceChain::read_records(const PieceHead& head, Text records) {
  PieceChain longer = *this;
  if (longer.add(records).checksum != head.checksum) throw damage();
  *this = longer;
}

EVENTSYS_IMPL WireFault PieceChain::damage() const {
  return WireFault("piece " + decimal(count_) + " fails its checksum");
}

}  // namespace detail
}  // namespace ev

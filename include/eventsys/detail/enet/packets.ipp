// The bodies for packets.hpp.
#pragma once

#include "packets.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string packet_of(PacketKind kind, const std::string& body) {
  return static_cast<char>(kind) + body;
}

EVENTSYS_IMPL std::string goodbye_packet(LeaveReason reason, const std::string& why) {
  return packet_of(PacketKind::goodbye, static_cast<char>(reason) + why);
}

EVENTSYS_IMPL void append_message(std::string& body, Text message) {
  const std::size_t most = body.size() + longest_size_prefix + message.size;
  if (most > body.capacity()) body.reserve(2 * most);  // So that it is all or nothing.
  std::size_t size = message.size;
  for (; size >= 0x80; size >>= 7) body += static_cast<char>(size | 0x80);
  body += static_cast<char>(size);
  body.append(message.data, message.size);
}

}  // namespace detail
}  // namespace ev

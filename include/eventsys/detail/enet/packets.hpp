// What the ENet transports put into packets, as docs/formats.md defines it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../../peer.hpp"

namespace ev {
namespace detail {

/// The data of ENet's connect: "EV", and the version.
constexpr std::uint32_t enet_protocol = 0x45560002;

/// A packet's first byte.
enum class PacketKind : char { messages = 0, hello = 1, welcome = 2, goodbye = 3 };

std::string packet_of(PacketKind kind, const std::string& body);
std::string goodbye_packet(LeaveReason reason, const std::string& why);

/// A reason of a later version counts as `dropped`.
inline LeaveReason reason_of(std::uint32_t number) noexcept {
  const bool is_known = number <= static_cast<std::uint32_t>(LeaveReason::insecure);
  return is_known ? static_cast<LeaveReason>(number) : LeaveReason::dropped;
}

/// Each message of a packet follows its size, in groups of 7 bits with the lowest first.
constexpr std::size_t longest_size_prefix = 4;

/// The message must be under 256 MiB.
void append_message(std::string& body, Text message);

/// Calls `take` with each message in a packet's body. False if there is none, or at one that is
/// cut.
template <class Take>
bool split_messages(Text body, Take take) {
  const char* at = body.data;
  const char* const end = at + body.size;
  do {
    std::size_t size = 0;
    for (std::size_t group = 0, byte = 0x80; byte >= 0x80; ++group) {
      if (at == end || group == longest_size_prefix) return false;
      byte = static_cast<unsigned char>(*at++);
      size |= (byte & 0x7F) << (7 * group);
    }
    if (size > static_cast<std::size_t>(end - at)) return false;
    take(Text{at, size});
    at += size;
  } while (at != end);
  return true;
}

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "packets.ipp"
#endif

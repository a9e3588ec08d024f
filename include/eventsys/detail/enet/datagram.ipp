// The bodies for datagram.hpp.
#pragma once

#include <cstring>

#include "datagram.hpp"

namespace ev {
namespace detail {

/// ENet's own function for this is not part of its API. 0 if it is no command.
inline std::size_t size_with_data(const ENetProtocol& command) noexcept {
  switch (command.header.command & ENET_PROTOCOL_COMMAND_MASK) {
    case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE:
      return sizeof command.acknowledge;
    case ENET_PROTOCOL_COMMAND_CONNECT:
      return sizeof command.connect;
    case ENET_PROTOCOL_COMMAND_VERIFY_CONNECT:
      return sizeof command.verifyConnect;
    case ENET_PROTOCOL_COMMAND_DISCONNECT:
      return sizeof command.disconnect;
    case ENET_PROTOCOL_COMMAND_PING:
      return sizeof command.ping;
    case ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT:
      return sizeof command.bandwidthLimit;
    case ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE:
      return sizeof command.throttleConfigure;
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
      return sizeof command.sendReliable + ENET_NET_TO_HOST_16(command.sendReliable.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
      return sizeof command.sendUnreliable + ENET_NET_TO_HOST_16(command.sendUnreliable.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
      return sizeof command.sendUnsequenced +
             ENET_NET_TO_HOST_16(command.sendUnsequenced.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
      return sizeof command.sendFragment + ENET_NET_TO_HOST_16(command.sendFragment.dataLength);
    default:
      return 0;
  }
}

/// The peer's index, with flags.
inline unsigned header_word_of(Text datagram) noexcept {
  enet_uint16 word = 0xFFFF;
  if (datagram.size >= sizeof word) std::memcpy(&word, datagram.data, sizeof word);
  return ENET_NET_TO_HOST_16(word);
}

EVENTSYS_IMPL std::size_t peer_index_of(Text datagram) noexcept {
  return header_word_of(datagram) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
}

EVENTSYS_IMPL bool has_false_fragment(Text datagram) noexcept {
  const bool has_time = (header_word_of(datagram) & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) != 0;
  std::size_t at = has_time ? sizeof(ENetProtocolHeader) : offsetof(ENetProtocolHeader, sentTime);
  for (std::size_t size = 1; size != 0 && at + sizeof(ENetProtocolSendFragment) <= datagram.size;
       at += size) {
    ENetProtocol command;
    std::memcpy(&command, datagram.data + at, sizeof command.sendFragment);
    const int kind = command.header.command & ENET_PROTOCOL_COMMAND_MASK;
    if ((kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT ||
         kind == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT) &&
        ENET_NET_TO_HOST_32(command.sendFragment.fragmentCount) >
            ENET_NET_TO_HOST_32(command.sendFragment.totalLength))
      return true;
    size = size_with_data(command);
  }
  return false;
}

}  // namespace detail
}  // namespace ev

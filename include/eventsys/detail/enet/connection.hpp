// One ENet connection, and what waits to go out on it.
#pragma once

#include <enet/enet.h>

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "packets.hpp"

namespace ev {
namespace detail {

/// The most that ENet sends in one datagram.
constexpr std::size_t datagram_payload =
    ENET_HOST_DEFAULT_MTU - sizeof(ENetProtocolHeader) - sizeof(ENetProtocolSendFragment);
constexpr std::size_t room_for_messages = datagram_payload - sizeof(PacketKind);

/// ENet's packets point to it, so it stays in place until their host is destroyed.
class EnetConnection : NonCopyable {
 public:
  enum class Stage {
    unused,
    greeting,  // A server waits for the hello, or a client for the welcome.
    offered,   // A server waits for its link to admit the peer.
    open,
    leaving  // It waits for its goodbye to be confirmed.
  };

  Stage stage = Stage::unused;
  ENetPeer* peer = nullptr;
  PeerId id = PeerId::none;
  std::chrono::steady_clock::time_point deadline;  // For greeting or leaving.

  /// The bytes that ENet or this holds for the peer, besides one datagram.
  std::size_t backlog() const noexcept { return backlog_; }
  bool has_unsent() const noexcept { return !held_.empty() || batches_[0].size != 0; }

  std::string address() const;

  /// Adds whole messages, with their sizes, to those that will share a datagram.
  void add(Text messages, Delivery delivery);

  /// Hands all that waits to ENet, if the connection is open.
  void flush();

  /// Hands one packet to ENet, ahead of all that waits.
  void send(Text bytes, Delivery delivery = Delivery::reliable);

  /// Forgets what ENet was not given.
  void discard_unsent() noexcept;

 private:
  struct Batch {
    std::size_t size;               // Of the messages.
    char packet[datagram_payload];  // The first byte stays 0, which is PacketKind::messages.
  };

  // On one channel, ENet would hold an unreliable packet back behind a lost reliable one.
  static enet_uint8 channel_of(Delivery delivery) noexcept {
    return delivery == Delivery::reliable ? 0 : 1;
  }

  static void ENET_CALLBACK on_packet_freed(ENetPacket* packet) {
    static_cast<EnetConnection*>(packet->userData)->backlog_ -= packet->dataLength;
  }

  void flush(Delivery delivery) {
    Batch& batch = batches_[channel_of(delivery)];
    if (batch.size != 0) send_or_hold(Text{batch.packet, 1 + batch.size}, delivery);
    batch.size = 0;
  }

  void send_or_hold(Text packet, Delivery delivery);

  Batch batches_[2] = {};          // By channel.
  std::vector<std::string> held_;  // A client's packets from before its welcome.
  std::size_t backlog_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "connection.ipp"
#endif

// One ENet connection, and what waits to go out on it.
#pragma once

#include <enet/enet.h>

#include <chrono>
#include <cstddef>
#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "../support/scope.hpp"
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

  std::string address() const {
    char host[64] = "";
    enet_address_get_host_ip(&peer->address, host, sizeof host);
    return host + (':' + decimal(peer->address.port));
  }

  /// Adds whole messages, with their sizes, to those that will share a datagram.
  void add(Text messages, Delivery delivery) {
    Batch& batch = batches_[channel_of(delivery)];
    if (messages.size > room_for_messages - batch.size) flush(delivery);
    if (messages.size > room_for_messages) {
      return send_or_hold(text_of(packet_of(PacketKind::messages, messages.copy())), delivery);
    }
    std::memcpy(batch.packet + 1 + batch.size, messages.data, messages.size);
    batch.size += messages.size;
  }

  /// Hands all that waits to ENet, if the connection is open.
  void flush() {
    if (stage != Stage::open) return;
    for (std::string& packet : held_) {
      if (!packet.empty()) send(text_of(packet));
      backlog_ -= packet.size();
      packet.clear();
    }
    held_.clear();
    flush(Delivery::reliable);
    flush(Delivery::unreliable);
  }

  /// Hands one packet to ENet, ahead of all that waits.
  void send(Text bytes, Delivery delivery = Delivery::reliable) {
    // Otherwise ENet is about to report its end.
    if (peer->state != ENET_PEER_STATE_CONNECTED) return;
    const enet_uint32 flags =
        delivery == Delivery::reliable ? enet_uint32{ENET_PACKET_FLAG_RELIABLE} : 0U;
    ENetPacket* const packet = enet_packet_create(bytes.data, bytes.size, flags);
    if (packet == nullptr) throw std::bad_alloc();
    packet->userData = this;
    packet->freeCallback = &on_packet_freed;
    backlog_ += bytes.size;
    if (enet_peer_send(peer, channel_of(delivery), packet) == 0) return;
    enet_packet_destroy(packet);
    throw std::bad_alloc();
  }

  /// Forgets what ENet was not given.
  void discard_unsent() noexcept {
    for (const std::string& packet : held_) backlog_ -= packet.size();
    held_.clear();
    for (Batch& batch : batches_) batch.size = 0;
  }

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

  void send_or_hold(Text packet, Delivery delivery) {
    if (stage == Stage::open && held_.empty()) return send(packet, delivery);
    if (delivery == Delivery::unreliable) return;
    held_.push_back(packet.copy());
    backlog_ += packet.size;
  }

  Batch batches_[2] = {};          // By channel.
  std::vector<std::string> held_;  // A client's packets from before its welcome.
  std::size_t backlog_ = 0;
};

}  // namespace detail
}  // namespace ev

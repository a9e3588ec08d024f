// The bodies for connection.hpp.
#pragma once

#include <cstring>
#include <new>

#include "connection.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string EnetConnection::address() const {
  char host[64] = "";
  enet_address_get_host_ip(&peer->address, host, sizeof host);
  return host + (':' + decimal(peer->address.port));
}

EVENTSYS_IMPL void EnetConnection::add(Text messages, Delivery delivery) {
  Batch& batch = batches_[channel_of(delivery)];
  if (messages.size > room_for_messages - batch.size) flush(delivery);
  if (messages.size > room_for_messages) {
    return send_or_hold(text_of(packet_of(PacketKind::messages, messages.copy())), delivery);
  }
  std::memcpy(batch.packet + 1 + batch.size, messages.data, messages.size);
  batch.size += messages.size;
}

EVENTSYS_IMPL void EnetConnection::flush() {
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

EVENTSYS_IMPL void EnetConnection::send(Text bytes, Delivery delivery) {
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

EVENTSYS_IMPL void EnetConnection::discard_unsent() noexcept {
  for (const std::string& packet : held_) backlog_ -= packet.size();
  held_.clear();
  for (Batch& batch : batches_) batch.size = 0;
}

EVENTSYS_IMPL void EnetConnection::send_or_hold(Text packet, Delivery delivery) {
  if (stage == Stage::open && held_.empty()) return send(packet, delivery);
  if (delivery == Delivery::unreliable) return;
  held_.push_back(packet.copy());
  backlog_ += packet.size;
}

}  // namespace detail
}  // namespace ev

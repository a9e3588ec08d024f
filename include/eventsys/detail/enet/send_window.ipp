// The bodies for send_window.hpp.
#pragma once

#include <new>

#include "send_window.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL ENetPacket* send_packet(ENetPeer& peer, Text bytes, Delivery delivery) {
  if (peer.state != ENET_PEER_STATE_CONNECTED) return nullptr;  // ENet is about to report that.
  const bool is_reliable = delivery == Delivery::reliable;
  // Without its flag, an unreliable packet that needs fragments would be sent reliably.
  ENetPacket* const packet = enet_packet_create(
      bytes.data, bytes.size,
      is_reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT);
  if (packet == nullptr) throw std::bad_alloc();
  if (enet_peer_send(&peer, is_reliable ? reliable_channel : unreliable_channel, packet) == 0)
    return packet;
  enet_packet_destroy(packet);
  throw std::bad_alloc();
}

EVENTSYS_IMPL void SendWindow::send_now(ENetPeer& peer, Text packet) {
  sent_.push_back(Sent{this, packet.size});
  auto undo = finally([this] { sent_.pop_back(); });
  ENetPacket* const sent = send_packet(peer, packet, Delivery::reliable);
  if (sent == nullptr) return;
  undo.dismiss();
  sent->userData = &sent_.back();
  sent->freeCallback = &on_packet_freed;
  sent_bytes_ += packet.size;
  backlog_ += packet.size;
}

EVENTSYS_IMPL void SendWindow::keep(Text packet, std::size_t largest) {
  const auto messages = static_cast<char>(PacketKind::messages);
  const bool joins = !waiting_.empty() && waiting_.back()[0] == messages &&
                     packet.data[0] == messages &&
                     waiting_.back().size() + packet.size - 1 <= largest;
  if (joins) {
    waiting_.back().append(packet.data + 1, packet.size - 1);
  } else {
    waiting_.push_back(packet.copy());
  }
  backlog_ += joins ? packet.size - 1 : packet.size;
}

EVENTSYS_IMPL void SendWindow::advance(ENetPeer& peer, TlsSession& tls) {
  for (; !waiting_.empty() && has_room(); waiting_.pop_front()) {
    send_now(peer, text_of(tls.seal(text_of(waiting_.front()), Delivery::reliable)));
    backlog_ -= waiting_.front().size();
  }
}

EVENTSYS_IMPL void SendWindow::discard_waiting() noexcept {
  for (const std::string& packet : waiting_) backlog_ -= packet.size();
  waiting_.clear();
}

EVENTSYS_IMPL void ENET_CALLBACK SendWindow::on_packet_freed(ENetPacket* packet) {
  Sent& sent = *static_cast<Sent*>(packet->userData);
  SendWindow& self = *sent.window;
  sent.window = nullptr;
  self.backlog_ -= sent.size;
  for (; !self.sent_.empty() && self.sent_.front().window == nullptr; self.sent_.pop_front()) {
    self.sent_bytes_ -= self.sent_.front().size;
  }
}

}  // namespace detail
}  // namespace ev

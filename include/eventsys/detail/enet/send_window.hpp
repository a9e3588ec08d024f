// One connection's reliable packets, from when they are made until they are confirmed.
#pragma once

#include <enet/enet.h>

#include <cstddef>
#include <deque>
#include <string>

#include "../support/scope.hpp"
#include "tls_session.hpp"

namespace ev {
namespace detail {

// On one channel, ENet would hold an unreliable packet back behind a lost reliable one.
enum : enet_uint8 { reliable_channel = 0, unreliable_channel = 1 };

/// Hands a packet to ENet, which frees it when it is done with it. Null if the peer has ended.
ENetPacket* send_packet(ENetPeer& peer, Text bytes, Delivery delivery);

/// ENet sends on past a lost packet for as long as later ones are confirmed, and its receiver keeps
/// them all. After an outage that looks like a flood, so ENet gets only so many past the oldest.
///
/// ENet's packets point into it, so it stays in place until their host is destroyed.
class SendWindow : NonCopyable {
 public:
  enum : std::size_t { most_packets = 512, most_bytes = std::size_t{1} << 20 };

  /// The bytes that are waiting or unconfirmed.
  std::size_t backlog() const noexcept { return backlog_; }
  bool has_waiting() const noexcept { return !waiting_.empty(); }

  /// Whether one more packet need not wait.
  bool is_clear() const noexcept { return waiting_.empty() && has_room(); }

  /// Sends a packet as it is, ahead of all that waits.
  void send_now(ENetPeer& peer, Text packet);

  /// Keeps a packet for `advance`. Small ones of messages are joined, up to the size `largest`.
  void keep(Text packet, std::size_t largest);

  /// Seals and sends those that have room by now.
  void advance(ENetPeer& peer, TlsSession& tls);

  void discard_waiting() noexcept;

 private:
  struct Sent {
    SendWindow* window;  // Null once ENet has freed it.
    std::size_t size;
  };

  static void ENET_CALLBACK on_packet_freed(ENetPacket* packet);

  bool has_room() const noexcept { return sent_.size() < most_packets && sent_bytes_ < most_bytes; }

  std::deque<std::string> waiting_;
  std::deque<Sent> sent_;  // From the oldest that is unconfirmed.
  std::size_t sent_bytes_ = 0;
  std::size_t backlog_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "send_window.ipp"
#endif

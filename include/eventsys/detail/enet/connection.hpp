// One ENet connection, and what waits to go out on it.
#pragma once

#include <enet/enet.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "send_window.hpp"
#include "upkeep.hpp"

namespace ev {
namespace detail {

constexpr std::size_t datagram_overhead =
    sizeof(ENetProtocolHeader) + sizeof(ENetProtocolSendFragment);

/// The most that ENet puts into one datagram, unless a smaller MTU was negotiated.
constexpr std::size_t datagram_payload = ENET_HOST_DEFAULT_MTU - datagram_overhead;
constexpr std::size_t room_for_messages = datagram_payload - batch_seal - sizeof(PacketKind);

class EnetConnection : NonCopyable {
 public:
  enum class Stage {
    unused,
    connecting,  // A server waits for the end of ENet's handshake.
    handshake,   // That of TLS.
    greeting,    // A server waits for the hello, or a client for the welcome.
    offered,     // A server waits for its link to admit the peer.
    open,
    leaving  // It waits for its goodbye to be confirmed.
  };

  Stage stage = Stage::unused;
  ENetPeer* peer = nullptr;
  PeerId id = PeerId::none;
  std::unique_ptr<TlsSession> tls;  // Null before its handshake, and after a failure.
  std::vector<std::string> held;    // Packets of the handshake that wait for a server's time.
  std::chrono::steady_clock::time_point last_turn;  // When it began, or last had that time.
  Pulse pulse;
  LossMeter loss;
  enet_uint32 last_confirmation = 0;                   // By ENet's clock.
  std::chrono::steady_clock::time_point linger_until;  // Once it is leaving.

  bool is_sealed() const noexcept { return tls != nullptr && tls->is_established(); }

  /// Whether its peer has yet to send the hello or the welcome.
  bool is_arriving() const noexcept {
    return stage == Stage::handshake || stage == Stage::greeting;
  }

  /// The reliable bytes that ENet or this holds for the peer, besides one batch.
  std::size_t backlog() const noexcept { return window_.backlog(); }
  bool has_unsent() const noexcept { return window_.has_waiting() || batches_[0].size() > 1; }

  std::string address() const;

  /// Adds whole messages, with their sizes, to those that will share a packet.
  void add(Text messages, Delivery delivery);

  /// Hands to ENet what waits and has room, once the connection has been open.
  void flush();

  /// Seals one packet and hands it to ENet, ahead of all that waits.
  void send_now(Text packet) { send_unsealed(text_of(tls->seal(packet, Delivery::reliable))); }

  /// For what TLS itself has written, and for refusing another version.
  void send_unsealed(Text bytes) { window_.send_now(*peer, bytes); }

  /// Sends a last packet. It follows all that waits, unless the connection was never open.
  void send_last(Text packet);

  /// Forgets what ENet was not given.
  void discard_unsent() noexcept;

 private:
  /// The largest packet that is made by gathering messages. Sealing has a high fixed cost, so
  /// reliable ones fill several datagrams. An unreliable one would be lost with any of them.
  std::size_t largest_batch(Delivery delivery) const noexcept {
    const std::size_t negotiated = peer->mtu - datagram_overhead;
    const std::size_t payload = negotiated < datagram_payload ? negotiated : datagram_payload;
    return (delivery == Delivery::reliable ? 6 : 1) * payload - batch_seal;
  }

  std::string& batch_for(Delivery delivery) noexcept {
    return batches_[delivery == Delivery::reliable ? 0 : 1];
  }

  void flush(Delivery delivery) {
    std::string& batch = batch_for(delivery);
    if (batch.size() > 1) send(text_of(batch), delivery);
    batch.resize(1);
  }

  void add_one_by_one(Text messages, Delivery delivery);
  void send(Text packet, Delivery delivery);

  void send_in_order(Text packet) { window_.is_clear() ? send_now(packet) : keep(packet); }
  void keep(Text packet) { window_.keep(packet, largest_batch(Delivery::reliable)); }

  std::string batches_[2] = {packet_of(PacketKind::messages, ""),
                             packet_of(PacketKind::messages, "")};
  SendWindow window_;
};

/// The connection of one of a host's peers, unless that is unused.
inline EnetConnection* connection_of(const ENetPeer& peer) noexcept {
  auto* const connection = static_cast<EnetConnection*>(peer.data);
  return connection != nullptr && connection->stage != EnetConnection::Stage::unused ? connection
                                                                                     : nullptr;
}

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "connection.ipp"
#endif

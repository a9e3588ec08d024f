// A link's side of its transport and inbox. The transport or the bus may be gone at any call.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "../../peer_transport.hpp"
#include "../extension/weak_bus.hpp"
#include "../wire/handling.hpp"

namespace ev {
namespace detail {

class Port : NonCopyable {
 public:
  Port(Bus& target, Transport& transport, std::size_t largest, std::size_t room,
       const PeerLimits& limits);
  ~Port();

  const WeakBus bus;

  LinkId id() const noexcept { return id_; }

  /// The bus's current cause if that is a peer of this link, and otherwise none.
  Cause cause() const noexcept {
    return bus.is_open() && is_same_link(cause_of(*bus.core()).source, id_) ? cause_of(*bus.core())
                                                                            : Cause();
  }

  bool is_open() const noexcept { return !closed_ && bus.is_open(); }
  bool has_transport() const noexcept { return transport() != nullptr; }
  bool has_peers() const noexcept { return inbox_->has_peers_; }
  bool is_server() const noexcept { return inbox_->is_server_; }

  Catcher catcher(bool serves_call = false) const noexcept {
    return is_server() ? Catcher::server : serves_call ? Catcher::caller : Catcher::program;
  }

  /// Once the inbox is closed.
  const std::string& why_closed() const noexcept { return inbox_->why_closed_; }
  void end_arrivals(const std::string& why) const noexcept { inbox_->close(why); }

  /// False if it was closed already.
  bool close() noexcept;

  void listen(MessageKind kind, const std::string& address) const {
    if (Transport* open = transport()) open->listen(kind, address.c_str());
  }

  void pump(std::chrono::nanoseconds most) const {
    if (Transport* open = transport()) open->pump(most);
  }

  void send(const Outgoing& message, const std::vector<PeerId>& peers, Delivery delivery) const {
    if (PeerTransport* open = peer_transport()) return open->send_to(message, peers, delivery);
    if (Transport* open = transport()) open->send(message);
  }

  void flush() const {
    if (PeerTransport* open = peer_transport()) open->flush();
  }

  void admit(PeerId peer) const {
    if (PeerTransport* open = peer_transport()) open->admit(peer);
  }

  void forget(PeerId peer) const noexcept;

  void disconnect(PeerId peer, LeaveReason reason, const std::string& why) const noexcept {
    forget(peer);
    if (PeerTransport* open = peer_transport()) open->disconnect(peer, reason, why);
  }

  /// False if that takes the peer past its rate.
  bool charge_bytes(PeerId peer, std::size_t bytes) const;

  std::size_t send_backlog(PeerId peer) const noexcept {
    const PeerTransport* open = peer_transport();
    return open != nullptr ? open->send_backlog(peer) : 0;
  }

  PeerStatus status(PeerId peer) const noexcept {
    const PeerTransport* open = peer_transport();
    return open != nullptr ? open->status(peer) : PeerStatus();
  }

  bool has_news() const;

  /// Moves what has arrived to `batch`, which must be spent. True if no more will arrive.
  bool take_arrivals(Backlog& batch) const;

  std::size_t room() const noexcept { return inbox_->room_; }

  /// Counts a lost message, for the next report.
  void drop(const std::string& reason) const noexcept { inbox_->drop(1, reason); }

  /// Counts one for which a client is dropped, so that its PeerLeft tells of it.
  void drop_unreported() const noexcept;

  std::uint64_t dropped() const noexcept;

  /// The error for the messages that were dropped since the last call, or nothing.
  std::string take_drops() const;

  /// The error for a transport that has failed, the first time; otherwise nothing.
  std::string take_failure() const;

 private:
  Transport* transport() const noexcept { return is_open() ? inbox_->transport_ : nullptr; }
  PeerTransport* peer_transport() const noexcept {
    return has_peers() ? static_cast<PeerTransport*>(transport()) : nullptr;
  }

  std::shared_ptr<Inbox> inbox_;
  LinkId id_ = no_link;
  bool closed_ = true;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "port.ipp"
#endif

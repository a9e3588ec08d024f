// A transport that tells its peers apart. Derive from it, and your link has `current_peer`,
// audiences, guards, admission and limits. enet.hpp holds two such transports.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstddef>
#include <string>
#include <vector>

#include "peer.hpp"
#include "transport.hpp"

namespace ev {

/// The base of a server's or a client's transport. Override `send_to` and `disconnect`, and tell
/// `inbox()` what happens with `join`, `receive_from`, `leave` and `refuse`. The rules of Transport
/// hold too. The link may pass you a peer that has just left: ignore that peer. The link assumes
/// a timeout of 30 s when it works out how much unused rate a peer may save.
class PeerTransport : public Transport {
 protected:
  /// Which end of the connections this is.
  enum class Role {
    server,  ///< Its link admits peers, and holds each to its PeerLimits.
    client   ///< Its one peer is `PeerId::server`. Keep what is sent until it is admitted.
  };

  explicit PeerTransport(Role role) {
    inbox()->has_peers_ = true;
    inbox()->is_server_ = role == Role::server;
  }

  /// Called once by the Link's constructor, before any other call. An exception leaves by that
  /// constructor.
  virtual void start(const PeerLimits& /*limits*/) {}

  /// Sends one message to each of `peers`, or throws as `Transport::send` does. It may hold the
  /// message back until `flush` or `pump`.
  virtual void send_to(const Outgoing& message, const std::vector<PeerId>& peers,
                       Delivery delivery) = 0;

  /// Sends what `send_to` held back. Called at the end of each poll, and by `Link::flush`.
  virtual void flush() {}

  /// On a server: the link has admitted a peer that joined. Tell that client, whose transport then
  /// calls `Inbox::join`. Nothing was sent to it before.
  virtual void admit(PeerId /*peer*/) {}

  /// The link has refused or dropped a peer. End its connection, and tell it why if you can. You
  /// need not call `Inbox::leave` for it.
  virtual void disconnect(PeerId peer, LeaveReason reason, const std::string& why) noexcept = 0;

  /// How many bytes the transport holds for a peer that has yet to confirm them. The link holds
  /// that to `PeerLimits::send_backlog_bytes`, and takes each fall for a confirmation. With this
  /// default no peer is ever stalled.
  virtual std::size_t send_backlog(PeerId /*peer*/) const noexcept { return 0; }

  /// The round trip and the loss for `Link::status`, which takes the backlog from `send_backlog`.
  virtual PeerStatus status(PeerId /*peer*/) const noexcept { return PeerStatus(); }

 private:
  friend class detail::Port;

  // The link calls `send_to` in its place.
  void send(const Outgoing& /*message*/) final {}
};

}  // namespace ev

EVENTSYS_END_HEADER

// A transport that tells its peers apart. Derive from it, and your link has `current_peer`,
// audiences, guards, admission and limits. enet.hpp holds two such transports.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "peer.hpp"
#include "transport.hpp"

namespace ev {

/// It tells its inbox of peers with `join`, `receive_from`, `leave` and `refuse`, and otherwise
/// follows the rules of Transport. The link may name a peer that has just left: ignore that.
class PeerTransport : public Transport {
 protected:
  enum class Role {
    server,  ///< Its link admits peers, and holds each to its PeerLimits.
    client   ///< Its one peer is `PeerId::server`. Hold what is sent until that admits you.
  };

  explicit PeerTransport(Role role) {
    inbox()->has_peers_ = true;
    inbox()->is_server_ = role == Role::server;
  }

  /// Called once, first, with the link's limits. It may throw.
  virtual void start(const PeerLimits& /*limits*/) {}

  /// Sends one message to each of `peers`, or throws as `Transport::send` does. It may hold the
  /// message back until `flush` or `pump`.
  virtual void send_to(const Outgoing& message, const std::vector<PeerId>& peers,
                       Delivery delivery) = 0;

  /// Called at the end of each poll, and by `Link::flush`.
  virtual void flush() {}

  /// The link has admitted a peer that joined. Nothing was sent to it before.
  virtual void admit(PeerId /*peer*/) {}

  /// Ends a connection, and tells the peer why if it can. No `Inbox::leave` need follow.
  virtual void disconnect(PeerId peer, LeaveReason reason, const std::string& why) noexcept = 0;

  /// How many bytes the transport holds for a peer that has yet to confirm them.
  virtual std::size_t send_backlog(PeerId /*peer*/) const noexcept { return 0; }

 private:
  friend class detail::Port;

  // The link calls `send_to` in its place.
  void send(const Outgoing& /*message*/) final {}
};

}  // namespace ev

// How a recorder learns of a server's peers, and how a replayer gives them back.
#pragma once

#include <cstddef>
#include <vector>

#include "../../peer.hpp"
#include "../extension/weak_bus.hpp"

namespace ev {
namespace detail {

class ListedServer;

/// A peer's admission, or the end of it.
struct PeerChange {
  std::size_t server;  // Its place among the bus's open servers, oldest first.
  PeerId peer;
  bool is_present;
};

/// Each server's peers, by its place.
using PeerLists = std::vector<std::vector<PeerId>>;

/// A bus has one.
struct PeerBoard {
  ListedServer* oldest;
  PeerLists* replayed;  // A replayer's, while it plays.
  PeerChange change;    // At `loop_point::peer_change`.
};

/// Tells the bus's recorders. The bus must have a PeerBoard.
void announce_peer(Core& core, const PeerChange& change) noexcept;

/// False if it was not there.
bool erase_peer(std::vector<PeerId>& peers, PeerId peer) noexcept;

/// A server's entry on its bus's PeerBoard. Its calls do nothing unless it has entered.
class ListedServer : NonCopyable {
 public:
  ListedServer(const WeakBus& bus, const std::vector<PeerId>& peers) noexcept
      : present(peers), bus_(bus) {}
  ~ListedServer() { leave(); }

  const std::vector<PeerId>& present;
  ListedServer* next = nullptr;

  /// The bus must be open.
  void enter();
  void leave() noexcept;

  void announce(PeerId peer, bool is_present) const noexcept;

  /// Null unless a replay stands in for this server's peers.
  std::vector<PeerId>* replayed() const noexcept;

 private:
  bool is_listed() const noexcept { return board_ != nullptr && bus_.is_open(); }
  std::size_t place() const noexcept;

  const WeakBus& bus_;
  PeerBoard* board_ = nullptr;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "peer_board.ipp"
#endif

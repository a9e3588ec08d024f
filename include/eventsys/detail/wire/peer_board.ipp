// The bodies for peer_board.hpp.
#pragma once

#include <algorithm>

#include "../extension/loop_points.hpp"
#include "peer_board.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void announce_peer(Core& core, const PeerChange& change) noexcept {
  find_state<PeerBoard>(core)->change = change;
  announce_point(core, loop_point::peer_change);
}

EVENTSYS_IMPL bool erase_peer(std::vector<PeerId>& peers, PeerId peer) noexcept {
  const auto found = std::find(peers.begin(), peers.end(), peer);
  if (found == peers.end()) return false;
  peers.erase(found);
  return true;
}

EVENTSYS_IMPL void ListedServer::enter() {
  board_ = &open_state<PeerBoard>(*bus_.core());
  ListedServer** end = &board_->oldest;
  while (*end != nullptr) end = &(*end)->next;
  *end = this;
}

EVENTSYS_IMPL void ListedServer::leave() noexcept {
  if (!is_listed()) return;
  // The newer servers move up.
  if (replayed() != nullptr)
    board_->replayed->erase(board_->replayed->begin() + static_cast<std::ptrdiff_t>(place()));
  ListedServer** own = &board_->oldest;
  while (*own != this) own = &(*own)->next;
  *own = next;
  board_ = nullptr;
}

EVENTSYS_IMPL void ListedServer::announce(PeerId peer, bool is_present) const noexcept {
  if (is_listed()) announce_peer(*bus_.core(), PeerChange{place(), peer, is_present});
}

EVENTSYS_IMPL std::vector<PeerId>* ListedServer::replayed() const noexcept {
  if (!is_listed() || board_->replayed == nullptr) return nullptr;
  return place() < board_->replayed->size() ? &(*board_->replayed)[place()] : nullptr;
}

EVENTSYS_IMPL std::size_t ListedServer::place() const noexcept {
  std::size_t older = 0;
  for (const ListedServer* each = board_->oldest; each != this; each = each->next) ++older;
  return older;
}

}  // namespace detail
}  // namespace ev

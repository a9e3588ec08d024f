// The bodies for outbox.hpp.
#pragma once

#include "outbox.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Outbox::Outbox(const Port& port, Roster& roster, const WireLimits& limits)
    : writer(limits), port_(port), roster_(roster), one_(1) {}

EVENTSYS_IMPL void Outbox::choose(std::vector<PeerId>& peers, const Audience& audience,
                                  EventKey key, bool is_relayed) const {
  using Kind = Audience::Kind;
  const Handling handling = Handling::of(*port_.bus.core());
  const bool has_sender = handling.is_by(port_.id());
  peers.clear();
  if (audience.kind_ == Kind::others || audience.kind_ == Kind::chosen) {
    peers = roster_.present();
  } else if (audience.kind_ == Kind::one || has_sender) {
    peers.push_back(audience.kind_ == Kind::one ? audience.peer_ : handling.peer);
  }
  if (has_sender && (is_relayed || audience.kind_ == Kind::others)) {
    keep_if(peers, [&](PeerId peer) { return peer != handling.peer; });
  }
  if (audience.kind_ == Kind::chosen) {
    keep_if(peers, [&](PeerId peer) {
      return port_.is_open() && roster_.has(peer) && audience.wants_(peer, key);
    });
  }
  // One that was named may have left, and a predicate may drop one that it had chosen.
  keep_if(peers, [this](PeerId peer) { return roster_.has(peer); });
}

// A poll looks at the backlogs too, but one poll may answer many calls with large replies.
EVENTSYS_IMPL void Outbox::note_sent(std::size_t size) {
  sent_since_look_ += size;
  if (sent_since_look_ < (std::size_t{64} << 10)) return;
  sent_since_look_ = 0;
  roster_.expel_stalled();
}

}  // namespace detail
}  // namespace ev

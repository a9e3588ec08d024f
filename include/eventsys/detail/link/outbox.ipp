// The bodies for outbox.hpp.
#pragma once

#include "outbox.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Outbox::Outbox(const Port& port, Roster& roster, const NamedEvents<LinkUse>& events,
                             const WireLimits& limits)
    : writer(limits),
      order(port, events),
      backlogs(port, roster),
      port_(port),
      roster_(roster),
      one_(1) {}

EVENTSYS_IMPL void Outbox::send_encoded(const Shipment& shipment, Text bytes,
                                        const std::vector<PeerId>& peers) {
  const char* const address = shipment.event.events.address.c_str();
  try {
    send(shipment.place, Outgoing{bytes.data, bytes.size, MessageKind::event, address, 0}, peers,
         shipment.delivery);
  } catch (const std::exception& error) {
    port_.drop(shipment.event.name + unsent(error));
  }
}

EVENTSYS_IMPL bool Outbox::reaches(const Audience& audience, PeerId peer, EventKey key) const {
  using Kind = Audience::Kind;
  return audience.kind_ == Kind::chosen ? audience.wants_(peer, key) && roster_.has(peer)
         : audience.kind_ == Kind::one  ? audience.peer_ == peer
                                        : audience.kind_ == Kind::others;
}

EVENTSYS_IMPL void Outbox::choose(std::vector<PeerId>& peers, const Audience& audience,
                                  EventKey key, bool is_relayed) const {
  using Kind = Audience::Kind;
  const Cause cause = port_.cause();
  const bool has_sender = cause.is_set();
  peers.clear();
  if (audience.kind_ == Kind::others || audience.kind_ == Kind::chosen) {
    peers = roster_.present();
  } else if (audience.kind_ == Kind::one || has_sender) {
    peers.push_back(audience.kind_ == Kind::one ? audience.peer_ : peer_of(cause));
  }
  if (has_sender && (is_relayed || audience.kind_ == Kind::others)) {
    keep_if(peers, [&](PeerId peer) { return peer != peer_of(cause); });
  }
  if (audience.kind_ == Kind::chosen) {
    keep_if(peers, [&](PeerId peer) {
      return port_.is_open() && roster_.has(peer) && audience.wants_(peer, key);
    });
  }
  // One that was named may have left, and a predicate may drop one that it had chosen.
  keep_if(peers, [this](PeerId peer) { return roster_.has(peer); });
}

EVENTSYS_IMPL std::string Outbox::unsent(const std::exception& error) {
  return std::string(" could not be sent: ") + error.what();
}

}  // namespace detail
}  // namespace ev

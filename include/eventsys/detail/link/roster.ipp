// The bodies for roster.hpp.
#pragma once

#include <utility>

#include "format.hpp"
#include "roster.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string printable(Text text) {
  const std::string quoted = quote(failure_text(text));
  return quoted.find("\\x") != std::string::npos ? quoted : failure_text(text).copy();
}

EVENTSYS_IMPL Roster::Roster(const Port& port, PendingCalls& calls, const PeerLimits& limits)
    : listing(port.bus, present_), port_(port), calls_(calls), limits_(limits) {
  if (port.is_server() && port.is_open()) listing.enter();
  if (!port.is_server()) add(port.has_peers() ? PeerId::server : PeerId::none);
}

EVENTSYS_IMPL bool Roster::expel(PeerId peer, LeaveReason reason, const std::string& why) {
  if (!port_.has_peers() || !remove(peer, reason, text_of(why))) return false;
  port_.disconnect(peer, reason, failure_text(text_of(why)).copy());
  return true;
}

EVENTSYS_IMPL void Roster::blame(PeerId peer, LeaveReason reason, const std::string& why) {
  if (!port_.is_server()) return port_.drop(why);
  port_.drop_unreported();
  expel(peer, reason, why);
}

EVENTSYS_IMPL void Roster::blame_exception(PeerId peer, const std::string& what) {
  const Cause task = port_.bus.is_open() ? take_failed_task(*port_.bus.core()) : Cause();
  if (task.source == port_.id()) peer = peer_of(task);
  note_exception(peer, what);
  expel(peer, LeaveReason::bad_message, what + " threw");
}

EVENTSYS_IMPL void Roster::note_exception(PeerId peer, const std::string& what) {
  if (!port_.is_server()) throw;
  incidents.add([&] {
    return what + " threw " + exception_text() +
           (peer != PeerId::none ? " for " + name_of(peer) : "");
  });
}

EVENTSYS_IMPL bool Roster::note_end(const Arrival& arrival) {
  if (arrival.kind == ArrivalKind::refused) {
    return raise(PeerId::none,
                 PeerRefused{arrival.address.copy(), arrival.reason, printable(arrival.bytes)});
  }
  if (arrival.kind == ArrivalKind::expelled) {
    expel(arrival.peer(), arrival.reason, arrival.bytes.copy());
  } else {
    port_.forget(arrival.peer());
    remove(arrival.peer(), arrival.reason, arrival.bytes);
  }
  return false;
}

EVENTSYS_IMPL std::size_t Roster::announce_departures() {
  std::size_t handled = 0;
  for (; has_departures() && port_.is_open(); ++handled) {
    Departure& next = departures_.front();
    if (const PendingCalls::Owned call = calls_.take_next_to(next.left.peer, next.last_call)) {
      const std::string why = peer_has_left(next.left.detail);
      end_unanswered(*call,
                     [&why](PendingCall& own) { fail_call(own, CallStatus::link_closed, why); });
      continue;
    }
    const PeerLeft left = std::move(next.left);
    departures_.pop_front();
    if (left.reason == LeaveReason::dropped) listing.announce(left.peer, false);
    raise(left.peer, left);
  }
  return handled;
}

EVENTSYS_IMPL void Roster::add(PeerId peer) {
  index_.reserve(present_.size() + 1);
  present_.push_back(peer);
  index_.insert(static_cast<std::uint64_t>(peer)) = true;
  listing.announce(peer, true);
}

EVENTSYS_IMPL bool Roster::remove(PeerId peer, LeaveReason reason, Text why) {
  if (!has(peer)) return false;
  departures_.push_back(Departure{PeerLeft{peer, reason, printable(why)}, 0});
  index_.erase(static_cast<std::uint64_t>(peer));
  erase_peer(present_, peer);
  // A replay's own call of `drop` must still find the peer, so that is announced with its PeerLeft.
  if (reason != LeaveReason::dropped) listing.announce(peer, false);
  if (!port_.is_server())
    port_.end_arrivals("its server is gone: " + departures_.back().left.detail);
  return true;
}

EVENTSYS_IMPL void Roster::join(const PeerJoined& joined, std::size_t offer_size) {
  if (offer_size > limits_.message_bytes) {
    return refuse(joined, LeaveReason::bad_message,
                  past_peer_limit("its offer", "message_bytes", limits_.message_bytes));
  }
  if (present_.size() >= limits_.peers) {
    return refuse(joined, LeaveReason::server_full,
                  "the server is full, with " + decimal(limits_.peers) + " peers");
  }
  auto undo = finally([&] { port_.disconnect(joined.peer, LeaveReason::refused, std::string()); });
  const Admission admission = ask_hook(joined);
  if (admission && port_.is_open()) {
    port_.admit(joined.peer);
    add(joined.peer);
  }
  undo.dismiss();
  if (!admission) refuse(joined, LeaveReason::refused, admission.why_);
}

EVENTSYS_IMPL Admission Roster::ask_hook(const PeerJoined& joined) {
  const std::shared_ptr<const AdmissionHook> held = hook;
  is_asking_hook_ = true;
  const auto asked = finally([this] { is_asking_hook_ = false; });
  try {
    return held ? (*held)(joined) : Admission(true);
  } catch (...) {
    note_exception(joined.peer, "the admission hook");
    return Admission::refuse("the admission hook threw");
  }
}

EVENTSYS_IMPL void Roster::refuse(const PeerJoined& joined, LeaveReason reason,
                                  const std::string& why) {
  port_.disconnect(joined.peer, reason, failure_text(text_of(why)).copy());
  raise(PeerId::none, PeerRefused{joined.address, reason, printable(text_of(why))});
}

}  // namespace detail
}  // namespace ev

// A link's peers: letting them in, putting them out, and telling the bus of both.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "../../audience.hpp"
#include "calls.hpp"
#include "format.hpp"
#include "port.hpp"

namespace ev {
namespace detail {

/// Text that a peer may have written, cut short and safe to print.
inline std::string printable(Text text) {
  const std::string quoted = quote(failure_text(text));
  return quoted.find("\\x") != std::string::npos ? quoted : failure_text(text).copy();
}

/// A client has its server from the start, and a transport without peers has `PeerId::none`.
class Roster : NonCopyable {
 public:
  Roster(const Port& port, PendingCalls& calls, const PeerLimits& limits)
      : port_(port), calls_(calls), limits_(limits) {
    if (!port.is_server()) add(port.has_peers() ? PeerId::server : PeerId::none);
  }

  std::shared_ptr<const AdmissionHook> hook;  // Shared, since it may replace itself.

  /// In the order of their admission.
  const std::vector<PeerId>& present() const noexcept { return present_; }
  bool has(PeerId peer) const noexcept { return index_.get(static_cast<std::uint64_t>(peer)); }

  /// A poll would then spend the arrivals of a peer that is neither in nor out.
  bool is_asking_hook() const noexcept { return is_asking_hook_; }

  const PeerLimits& limits() const noexcept { return limits_; }

  bool has_departures() const noexcept { return !departures_.empty(); }
  bool has_lost_server() const noexcept {
    return present_.empty() && !port_.is_server() && !has_departures();
  }

  /// Ends a peer's connection now. The bus hears of it in `announce_departures`.
  bool expel(PeerId peer, LeaveReason reason, const std::string& why) {
    if (!port_.has_peers() || !remove(peer, reason, text_of(why))) return false;
    port_.disconnect(peer, reason, failure_text(text_of(why)).copy());
    return true;
  }

  /// Counts a message that was lost by its sender's fault. A server drops that peer.
  void blame(PeerId peer, LeaveReason reason, const std::string& why) {
    if (!port_.is_server()) return port_.drop(why);
    port_.drop_unreported();
    expel(peer, reason, why);
  }

  void expel_stalled() {
    for (std::size_t at = present_.size(); at-- != 0;) {
      if (port_.send_backlog(present_[at]) <= limits_.send_backlog_bytes) continue;
      expel(present_[at], LeaveReason::stalled,
            past_peer_limit("what it has yet to confirm", "send_backlog_bytes",
                            limits_.send_backlog_bytes));
    }
  }

  /// For an arrival that tells of a peer. True if it raised an event.
  bool note(const Arrival& arrival) {
    if (arrival.kind == ArrivalKind::joined) return join(arrival);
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

  /// Ends the calls to each peer that has left, then raises its PeerLeft. Returns how many of both.
  std::size_t announce_departures() {
    std::size_t handled = 0;
    for (; has_departures() && port_.is_open(); ++handled) {
      Departure& next = departures_.front();
      if (const PendingCalls::Owned call = calls_.take_next_to(next.left.peer, next.last_call)) {
        fail_call(*call, CallStatus::link_closed, peer_has_left(next.left.detail));
        continue;
      }
      const PeerLeft left = std::move(next.left);
      departures_.pop_front();
      raise(left.peer, left);
    }
    return handled;
  }

 private:
  struct Departure {
    PeerLeft left;
    std::uint64_t last_call;  // Of those that have been ended.
  };

  void add(PeerId peer) {
    index_.reserve(present_.size() + 1);
    present_.push_back(peer);
    index_.insert(static_cast<std::uint64_t>(peer)) = true;
  }

  bool remove(PeerId peer, LeaveReason reason, Text why) {
    if (!has(peer)) return false;
    departures_.push_back(Departure{PeerLeft{peer, reason, printable(why)}, 0});
    index_.erase(static_cast<std::uint64_t>(peer));
    present_.erase(std::find(present_.begin(), present_.end(), peer));
    if (!port_.is_server())
      port_.end_arrivals("its server is gone: " + departures_.back().left.detail);
    return true;
  }

  bool join(const Arrival& arrival) {
    const PeerJoined joined = {arrival.peer(), arrival.address.copy(), arrival.bytes.copy()};
    if (!port_.is_server()) return has(joined.peer) && raise(joined.peer, joined);

    if (arrival.size > limits_.message_bytes) {
      return refuse(joined, LeaveReason::bad_message,
                    past_peer_limit("its offer", "message_bytes", limits_.message_bytes));
    }
    if (present_.size() >= limits_.peers) {
      return refuse(joined, LeaveReason::server_full,
                    "the server is full, with " + decimal(limits_.peers) + " peers");
    }
    auto undo =
        finally([&] { port_.disconnect(joined.peer, LeaveReason::refused, std::string()); });
    const Admission admission = ask_hook(joined);
    if (admission && port_.is_open()) {
      port_.admit(joined.peer);
      add(joined.peer);
    }
    undo.dismiss();
    return admission ? raise(joined.peer, joined)
                     : refuse(joined, LeaveReason::refused, admission.why_);
  }

  Admission ask_hook(const PeerJoined& joined) {
    const std::shared_ptr<const AdmissionHook> held = hook;
    is_asking_hook_ = true;
    const auto asked = finally([this] { is_asking_hook_ = false; });
    try {
      return held ? (*held)(joined) : Admission(true);
    } catch (const std::exception& error) {
      return Admission::refuse(std::string("the admission hook threw: ") + error.what());
    }
  }

  bool refuse(const PeerJoined& joined, LeaveReason reason, const std::string& why) const {
    port_.disconnect(joined.peer, reason, failure_text(text_of(why)).copy());
    return raise(PeerId::none, PeerRefused{joined.address, reason, printable(text_of(why))});
  }

  /// Unlike a message, it is raised as this bus's own, so that it can be shared.
  template <class E>
  bool raise(PeerId peer, const E& event) const {
    if (!port_.is_open()) return false;
    const HandlingScope handling(*port_.bus.core(), port_.id(), peer);
    port_.bus.at(EventKey()).raise(event);
    return true;
  }

  const Port& port_;
  PendingCalls& calls_;
  const PeerLimits limits_;
  std::vector<PeerId> present_;
  Table<bool> index_;
  std::deque<Departure> departures_;
  bool is_asking_hook_ = false;
};

}  // namespace detail
}  // namespace ev

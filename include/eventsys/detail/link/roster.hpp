// A link's peers: letting them in, putting them out, and telling the bus of both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "../../audience.hpp"
#include "../wire/peer_board.hpp"
#include "calls.hpp"
#include "incidents.hpp"
#include "port.hpp"

namespace ev {
namespace detail {

/// Text that a peer may have written, cut short and safe to print.
std::string printable(Text text);

/// A client has its server from the start, and a transport without peers has `PeerId::none`.
class Roster : NonCopyable {
 public:
  Roster(const Port& port, PendingCalls& calls, const PeerLimits& limits);

  std::shared_ptr<const AdmissionHook> hook;  // Shared, since it may replace itself.
  Incidents incidents;
  ListedServer listing;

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
  bool expel(PeerId peer, LeaveReason reason, const std::string& why);

  /// Counts a message that was lost by its sender's fault. A server drops that peer.
  void blame(PeerId peer, LeaveReason reason, const std::string& why);

  /// For a catch block, when `what` has thrown over something that a peer did. Unless this is a
  /// server, it throws again. A server notes the exception's text for its own error handler alone,
  /// and drops that peer if it is still here. If a task of another peer threw, that one is dropped
  /// instead.
  void blame_exception(PeerId peer, const std::string& what);

  /// As `blame_exception`, but the peer stays.
  void note_exception(PeerId peer, const std::string& what);

  /// Ends a call that got no reply by calling `end`, which runs its callback.
  template <class End>
  void end_unanswered(PendingCall& call, End end) {
    try {
      end(call);
    } catch (...) {
      note_exception(call.peer, "the callback of " + call.name);
    }
  }

  /// Admits or refuses a peer that has connected. Unless it is then present, this has told the bus.
  void join(const PeerJoined& joined, std::size_t offer_size);

  /// For an arrival that tells of a connection's end. True if it raised an event.
  bool note_end(const Arrival& arrival);

  /// Unlike a message, it is raised as this bus's own, so that it can be shared.
  template <class E>
  bool raise(PeerId peer, const E& event) {
    if (!port_.is_open()) return false;
    try {
      const HandlingScope handling(*port_.bus.core(), port_.id(), peer, port_.catcher(), true);
      port_.bus.at(EventKey()).raise(event);
    } catch (...) {
      blame_exception(peer, "a listener of " + name_of(TypeOf<E>::value));
    }
    return true;
  }

  /// Ends the calls to each peer that has left, then raises its PeerLeft. Returns how many of both.
  std::size_t announce_departures();

 private:
  struct Departure {
    PeerLeft left;
    std::uint64_t last_call;  // Of those that have been ended.
  };

  void add(PeerId peer);
  bool remove(PeerId peer, LeaveReason reason, Text why);
  Admission ask_hook(const PeerJoined& joined);
  void refuse(const PeerJoined& joined, LeaveReason reason, const std::string& why);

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

#if !defined(EVENTSYS_COMPILED)
#include "roster.ipp"
#endif

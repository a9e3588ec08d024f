// A link's peers: letting them in, putting them out, and telling the bus of both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "../../audience.hpp"
#include "../wire/handling.hpp"
#include "calls.hpp"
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

  void expel_stalled();

  /// For an arrival that tells of a peer. True if it raised an event.
  bool note(const Arrival& arrival);

  /// Ends the calls to each peer that has left, then raises its PeerLeft. Returns how many of both.
  std::size_t announce_departures();

 private:
  struct Departure {
    PeerLeft left;
    std::uint64_t last_call;  // Of those that have been ended.
  };

  void add(PeerId peer);
  bool remove(PeerId peer, LeaveReason reason, Text why);
  bool join(const Arrival& arrival);
  Admission ask_hook(const PeerJoined& joined);
  bool refuse(const PeerJoined& joined, LeaveReason reason, const std::string& why) const;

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

#if !defined(EVENTSYS_COMPILED)
#include "roster.ipp"
#endif

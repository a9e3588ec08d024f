// The calls of one link that have not ended.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "../../peer.hpp"
#include "../../reply.hpp"
#include "../extension/ticks.hpp"

namespace ev {
namespace detail {

using LinkClock = std::chrono::steady_clock;

/// A call with its event's type erased.
class PendingCall : NonCopyable {
 public:
  virtual ~PendingCall() = default;

  virtual void write_arguments(Writer& writer) const = 0;
  /// Reads what follows the id in a reply.
  virtual void read_results(Reader& reader) = 0;
  /// Runs the user's callback.
  virtual void end(CallStatus status, std::string error) = 0;

  std::string name;
  EventKey key;
  PeerId peer = PeerId::none;  // Once it is sent: the only one that may answer.
  std::chrono::milliseconds timeout{0};
  bool blocks = false;  // A forwarded raise waits for it, so its end runs no code of a user.

  // How it ends at its deadline, unless an answer comes first.
  LinkClock::time_point deadline;
  CallStatus fate = CallStatus::timeout;
  std::string why;
};

/// Taking a call out is the only way to end it, so none ends twice.
class PendingCalls {
 public:
  using Owned = std::unique_ptr<PendingCall>;

  void add(std::uint64_t id, Owned call) {
    const auto due = by_deadline_.insert(Due(call->deadline, id)).first;
    auto undo = finally([&] { by_deadline_.erase(due); });
    by_id_[id] = std::move(call);
    undo.dismiss();
  }

  /// Null if it has ended.
  const PendingCall* find(std::uint64_t id) const noexcept {
    const auto found = by_id_.find(id);
    return found != by_id_.end() ? found->second.get() : nullptr;
  }

  /// Null if it has ended.
  Owned take(std::uint64_t id) noexcept {
    const auto found = by_id_.find(id);
    if (found == by_id_.end()) return nullptr;
    Owned call = std::move(found->second);
    by_id_.erase(found);
    by_deadline_.erase(Due(call->deadline, id));
    return call;
  }

  /// A call that is due at `now`, if any. Ids after `last_id` wait, so that a callback which always
  /// calls again cannot keep one poll going.
  Owned take_due(LinkClock::time_point now, std::uint64_t last_id) noexcept {
    for (const Due& due : by_deadline_) {
      if (due.first > now) break;
      if (due.second <= last_id) return take(due.second);
    }
    return nullptr;
  }

  /// The oldest call, unless it is after `last_id`.
  Owned take_oldest(std::uint64_t last_id) noexcept {
    return !by_id_.empty() && by_id_.begin()->first <= last_id ? take(by_id_.begin()->first)
                                                               : nullptr;
  }

  /// The oldest call to `peer` whose id is above `id`, which is set to its own.
  Owned take_next_to(PeerId peer, std::uint64_t& id) noexcept {
    for (auto at = by_id_.upper_bound(id); at != by_id_.end(); ++at) {
      if (at->second->peer == peer) return take(id = at->first);
    }
    return nullptr;
  }

  /// Any call that a forwarded raise waits for.
  Owned take_blocking() noexcept {
    for (const auto& each : by_id_) {
      if (each.second->blocks) return take(each.first);
    }
    return nullptr;
  }

  LinkClock::time_point next_deadline() const noexcept {
    return by_deadline_.empty() ? (LinkClock::time_point::max)() : by_deadline_.begin()->first;
  }

 private:
  using Due = std::pair<LinkClock::time_point, std::uint64_t>;

  std::map<std::uint64_t, Owned> by_id_;
  std::set<Due> by_deadline_;
};

/// Ends a call that has no reply.
inline void fail_call(PendingCall& call, CallStatus status, const std::string& why) {
  call.end(status, "eventsys: the call of " + call.name + " failed: " + why + ".");
}

inline std::string peer_has_left(const std::string& why) { return "its peer has left: " + why; }

/// Ends a call whose deadline has come.
inline void expire(PendingCall& call) {
  fail_call(call, call.fate,
            call.fate == CallStatus::timeout
                ? "no reply came in " + signed_decimal(call.timeout.count()) + " ms"
                : call.why);
}

}  // namespace detail
}  // namespace ev

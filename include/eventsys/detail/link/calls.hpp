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

  void add(std::uint64_t id, Owned call);

  /// Null if it has ended.
  const PendingCall* find(std::uint64_t id) const noexcept;

  /// Null if it has ended.
  Owned take(std::uint64_t id) noexcept;

  /// A call that is due at `now`, if any. Ids after `last_id` wait, so that a callback which always
  /// calls again cannot keep one poll going.
  Owned take_due(LinkClock::time_point now, std::uint64_t last_id) noexcept;

  /// The oldest call, unless it is after `last_id`.
  Owned take_oldest(std::uint64_t last_id) noexcept;

  /// The oldest call to `peer` whose id is above `id`, which is set to its own.
  Owned take_next_to(PeerId peer, std::uint64_t& id) noexcept;

  /// Any call that a forwarded raise waits for.
  Owned take_blocking() noexcept;

  LinkClock::time_point next_deadline() const noexcept {
    return by_deadline_.empty() ? (LinkClock::time_point::max)() : by_deadline_.begin()->first;
  }

 private:
  using Due = std::pair<LinkClock::time_point, std::uint64_t>;

  std::map<std::uint64_t, Owned> by_id_;
  std::set<Due> by_deadline_;
};

/// Ends a call that has no reply.
void fail_call(PendingCall& call, CallStatus status, const std::string& why);

std::string peer_has_left(const std::string& why);

/// Ends a call whose deadline has come.
void expire(PendingCall& call);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "calls.ipp"
#endif

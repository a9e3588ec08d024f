// Telling observers of raises, handlers and posts.
#pragma once

#include <cstdint>

#include "walk.hpp"

namespace ev {
namespace detail {

/// Calls `visit` with each listener of an event, expired ones too. Those of one key come in calling
/// order.
template <class Visit>
void for_each_listener(Core& core, const Channel& channel, const Visit& visit) {
  const auto describe = [&](PoolId id, const Subscription& subscription) {
    visit(ListenerInfo(core, id, subscription));
    return false;
  };
  const Serial now = core.pool.last_serial();
  for (const auto& entry : channel.keyed) walk_subscriptions(core.pool, entry.value, now, describe);
  walk_subscriptions(core.pool, channel.before_keys, now, describe);
  walk_subscriptions(core.pool, channel.unkeyed, now, describe);
}

/// Tells the observers that a raise begins, and at its own end that the raise has.
class ObservedRaise : NonCopyable {
 public:
  /// Observers that are attached after `start` hear nothing of it.
  ObservedRaise(Core& core, const RaiseInfo& info, Serial start) noexcept;
  ~ObservedRaise();

  /// Calls `visit(listener, priority)` for those of a list's listeners that are part of this raise,
  /// in order, until it returns true.
  template <class Visit>
  bool for_each_due(const ListenerList& list, Visit visit) {
    return walk_subscriptions(
        core_.pool, list, start_, [&](PoolId id, const Subscription& subscription) {
          return visit(SubscriptionId{subscription.serial, id}, subscription.priority);
        });
  }

  /// Calls one listener if it is still subscribed, and not paused. True if it stopped the raise.
  bool call(SubscriptionId listener);

  /// Notes that no handler threw, and returns `stopped`.
  bool end(bool stopped) noexcept {
    outcome_ = stopped ? Outcome::stopped : Outcome::passed;
    return stopped;
  }

 private:
  void end_call(Outcome outcome) noexcept;

  Core& core_;
  const RaiseInfo& info_;
  const Serial start_;
  Outcome outcome_ = Outcome::threw;
};

/// An observer that decides in which order a list's listeners are called.
class OrderingObserver : public Observer {
 public:
  /// Passes each listener that is due to `raise.call`. True if one of those calls was.
  virtual bool call_listeners(const ListenerList& list, ObservedRaise& raise) = 0;
};

/// `walk`, for when an observer watches handlers.
bool walk_observed(Core& core, ObservedRaise& raise, const ListenerList& list);

/// What each PostInfo that an observer gets is a part of.
struct PostDetails : PostInfo {
  PostDetails(const PostInfo& info, const void* queued = nullptr, bool latest = false,
              std::uint64_t mail_marks = 0) noexcept
      : PostInfo(info), payload(queued), is_latest(latest), marks(mail_marks) {}

  const void* payload;  // As in RaiseInfo. Only for the queue.
  bool is_latest;
  std::uint64_t marks;  // For mail: the `repeat_marks` of when it was posted.
};

/// Returns the post's id, or 0 if nobody observes. `post` needs no id or event.
std::uint64_t announce_post(Core& core, const Channel& channel, PostDetails&& post) noexcept;

void announce_post_end(Core& core, std::uint64_t post) noexcept;
void announce_drain(Core& core, Route route) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "observed.ipp"
#endif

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
  ObservedRaise(Core& core, const RaiseInfo& info, Serial start) noexcept
      : core_(core), info_(info), start_(start) {
    core.observers.notify(start, [&info](Observer& each) { each.on_raise_begin(info); });
  }
  EVENTSYS_NOINLINE ~ObservedRaise() {
    core_.observers.notify(start_, [this](Observer& each) { each.on_raise_end(info_, outcome_); });
  }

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
  EVENTSYS_NOINLINE bool call(SubscriptionId listener) {
    const PoolId id = listener.id;
    if (!core_.pool.find(id, listener.serial) || core_.pool[id].traits.paused) return false;
    Subscription& subscription = core_.pool[id];
    if (subscription.is_expired()) {
      if (subscription.is_garbage()) remove(core_, id, subscription);
      return false;
    }
    const ListenerInfo info(core_, id, subscription);
    core_.observers.notify(start_, [&info](Observer& each) { each.on_handler_begin(info); });
    Outcome outcome = Outcome::threw;
    const auto returned = finally([&] { end_call(outcome); });
    // An observer may end a retention, and so run any code.
    const bool stopped =
        core_.pool.find(id, listener.serial) != nullptr &&
        call_listener(core_, subscription, slot_of(core_, subscription), info_.payload);
    outcome = stopped ? Outcome::stopped : Outcome::passed;
    return stopped;
  }

  /// Notes that no handler threw, and returns `stopped`.
  bool end(bool stopped) noexcept {
    outcome_ = stopped ? Outcome::stopped : Outcome::passed;
    return stopped;
  }

 private:
  EVENTSYS_NOINLINE void end_call(Outcome outcome) noexcept {
    core_.observers.notify(start_, [outcome](Observer& each) { each.on_handler_end(outcome); });
  }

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
inline bool walk_observed(Core& core, ObservedRaise& raise, const ListenerList& list) {
  if (core.observers.interest() == Interest::ordering) {
    Observer* const orderer = core.observers.first_with(Interest::ordering);
    return static_cast<OrderingObserver*>(orderer)->call_listeners(list, raise);
  }
  return raise.for_each_due(list, [&raise](SubscriptionId each, int) { return raise.call(each); });
}

/// What each PostInfo that an observer gets is a part of.
struct PostDetails : PostInfo {
  PostDetails(const PostInfo& info, const void* queued = nullptr, bool latest = false) noexcept
      : PostInfo(info), payload(queued), is_latest(latest) {}

  const void* payload;  // As in RaiseInfo. Only for the queue.
  bool is_latest;
};

/// Returns the post's id, or 0 if nobody observes. `post` needs no id or event.
inline std::uint64_t announce_post(Core& core, const Channel& channel,
                                   PostDetails&& post) noexcept {
  if (!core.observers.any()) return 0;
  post.id = core.observers.next_post_id();
  post.event = channel.info();
  core.observers.notify(core.pool.last_serial(), [&post](Observer& each) { each.on_post(post); });
  return post.id;
}

EVENTSYS_NOINLINE inline void announce_post_end(Core& core, std::uint64_t post) noexcept {
  core.observers.notify(core.pool.last_serial(),
                        [post](Observer& each) { each.on_post_end(post); });
}

EVENTSYS_NOINLINE inline void announce_drain(Core& core, Route route) noexcept {
  core.observers.notify(core.pool.last_serial(), [route](Observer& each) { each.on_drain(route); });
}

/// A place in a frame loop. Opt-in parts number their own from `first_of_parts` on.
enum class LoopPoint {
  before_drain,  // Of the queue. What is posted here is part of it.
  after_phase,   // A drain, or a part's call like it, is over.
  first_of_parts
};

/// An observer that follows the frame loop.
class LoopObserver : public Observer {
 public:
  /// Unlike the other calls, this may do all that a handler may. Returns how many events it raised
  /// in place of the part that is at this point, for that part to count as its own.
  virtual std::size_t on_loop_point(LoopPoint point) = 0;
};

EVENTSYS_COLD inline std::size_t tell_loop_observers(Core& core, LoopPoint point) {
  std::size_t raised = 0;
  core.observers.notify_with(Interest::loop, core.pool.last_serial(), [&](Observer& each) {
    raised += static_cast<LoopObserver&>(each).on_loop_point(point);
  });
  return raised;
}

/// The caller holds the core.
EVENTSYS_INLINE std::size_t announce_point(Core& core, LoopPoint point) {
  if (EVENTSYS_LIKELY(core.observers.interest() < Interest::loop)) return 0;
  return tell_loop_observers(core, point);
}

}  // namespace detail
}  // namespace ev

// Telling observers of raises, handlers and posts.
#pragma once

#include <cstdint>
#include <limits>

#include "walk.hpp"

namespace ev {
namespace detail {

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

  /// Calls one listener if it is still subscribed, and not paused. True if it stopped the raise.
  EVENTSYS_NOINLINE bool call(SubscriptionId id, Serial serial) {
    if (core_.pool.find(id, serial) == nullptr || core_.pool[id].traits.paused) return false;
    Subscription& record = core_.pool[id];
    if (record.is_expired()) {
      remove(core_, id, record);
      return false;
    }
    const ListenerInfo info(core_, id, record);
    core_.observers.notify(start_, [&info](Observer& each) { each.on_handler_begin(info); });
    Outcome outcome = Outcome::threw;
    const auto returned = finally([&] { end_call(outcome); });
    // An observer may end a retention, and so run any code.
    const bool stopped = core_.pool.find(id, serial) != nullptr &&
                         call_alone(core_, list_of(core_, record).slot_of(record), info_.payload);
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

/// Gives those of a list's listeners that had subscribed by `start`, one by one and in order.
/// Anything may happen between two steps.
class ListStepper {
 public:
  struct Step {
    SubscriptionId id;
    Serial serial;
    int priority;
  };

  ListStepper(SubscriptionPool& pool, const ListRef& list, Serial start) noexcept
      : pool_(pool), list_(list), start_(start) {}

  /// False at the end.
  EVENTSYS_NOINLINE bool next(Step& step) noexcept {
    ListenerList* const list = list_.find();
    if (list == nullptr) return false;
    if (const SubscriptionId id = list->lone().id) {
      step = Step{id, pool_[id].serial, pool_[id].priority};
      const bool is_due = last_.serial == 0 && step.serial <= start_;
      last_ = Position{step.priority, number(step.serial), 0};
      return is_due;
    }
    std::uint32_t at = 0;
    for (Band* band = list->resume_after(last_, at); band != nullptr; band = band->next, at = 0) {
      for (const std::uint32_t limit = band->age_of(number(start_) + 1);
           band->data()[at].age < limit; ++at) {
        const Slot& slot = band->data()[at];
        if (slot.id == 0) continue;
        last_ = Position{band->priority, number(band->base) + slot.age, at};
        step = Step{slot.id, static_cast<Serial>(last_.serial), last_.priority};
        return true;
      }
    }
    return false;
  }

 private:
  SubscriptionPool& pool_;
  const ListRef list_;
  const Serial start_;
  Position last_ = {(std::numeric_limits<int>::max)(), 0, 0};
};

/// An observer that decides in which order a list's listeners are called.
class OrderingObserver : public Observer {
 public:
  /// Passes each step of `list` to `raise.call`. True if one of those was.
  virtual bool call_listeners(ListStepper& list, ObservedRaise& raise) = 0;
};

/// `walk`, for when an observer watches handlers.
inline bool walk_observed(Core& core, ObservedRaise& raise, const ListRef& ref, Serial start) {
  ListStepper list(core.pool, ref, start);
  if (core.observers.interest() == Interest::ordering) {
    Observer* const orderer = core.observers.first_with(Interest::ordering);
    return static_cast<OrderingObserver*>(orderer)->call_listeners(list, raise);
  }
  for (ListStepper::Step step = {}; list.next(step);) {
    if (raise.call(step.id, step.serial)) return true;
  }
  return false;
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
  core.observers.notify(core.pool.clock(), [&post](Observer& each) { each.on_post(post); });
  return post.id;
}

EVENTSYS_NOINLINE inline void announce_post_end(Core& core, std::uint64_t post) noexcept {
  core.observers.notify(core.pool.clock(), [post](Observer& each) { each.on_post_end(post); });
}

EVENTSYS_NOINLINE inline void announce_drain(Core& core, Route route) noexcept {
  core.observers.notify(core.pool.clock(), [route](Observer& each) { each.on_drain(route); });
}

/// A place in a frame loop.
enum class LoopPoint {
  before_drain,    // Of the queue. What is posted here is part of it.
  before_advance,  // The clock has yet to move.
  advancing,       // It has moved.
  before_timer,
  after_phase,  // A drain or an advance is over.
  mailbox_drain,
  link_poll
};

/// An observer that follows the frame loop.
class LoopObserver : public Observer {
 public:
  /// Unlike the other calls, this may do all that a handler may. Returns how many events it raised
  /// in place of the timers, mailbox or link, for that call to count as its own.
  virtual std::size_t on_loop_point(LoopPoint point) = 0;
};

EVENTSYS_COLD inline std::size_t tell_loop_observers(Core& core, LoopPoint point) {
  std::size_t raised = 0;
  core.observers.notify_with(Interest::loop, core.pool.clock(), [&](Observer& each) {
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

// Finding the list of a subscription, and ending it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "thread_check.hpp"

namespace ev {
namespace detail {

EVENTSYS_INLINE Channel& channel_of(const Core& core, const Subscription& subscription) noexcept {
  return *core.events.channels()[subscription.list.channel];
}

EVENTSYS_INLINE ListenerList& list_of(EventSource& source,
                                      const Subscription& subscription) noexcept {
  if (!source.is_bus()) return static_cast<Signal&>(source).list;
  Channel& channel = channel_of(static_cast<Core&>(source), subscription);
  if (subscription.traits.keyed) return *channel.keyed.find(subscription.key);
  return EVENTSYS_UNLIKELY(subscription.traits.before_keys) ? channel.before_keys : channel.unkeyed;
}

EVENTSYS_INLINE Slot& slot_of(EventSource& source, const Subscription& subscription) noexcept {
  return list_of(source, subscription).slot_of(subscription);
}

/// What each SubscriptionInfo that an observer gets really is.
struct ListenerInfo : SubscriptionInfo {
  /// The listener must still be in its list.
  ListenerInfo(Core& core, PoolId pool_id, const Subscription& of) noexcept
      : SubscriptionInfo{number(of.serial),
                         channel_of(core, of).info(),
                         channel_of(core, of).key_of(of),
                         SourceLocation{of.file, static_cast<int>(of.traits.line)},
                         of.priority,
                         of.traits.once != 0,
                         nullptr},
        place(pool_id),
        subscription(&of) {
    if (!of.is_indexed()) return;
    const Slot& slot = slot_of(core, of);
    if (of.is_method()) object = slot.object();
    code = of.code_in(slot);
  }

  PoolId place;
  const Subscription* subscription;
  const void* code = nullptr;
};

// What shrinks a list or a table may allocate, which a raise must not.

/// Returns whether others are left.
EVENTSYS_INLINE bool leave_list(EventSource& source, ListenerList& list,
                                const Subscription& subscription) noexcept {
  if (!list.erase(source.pool, subscription)) return false;
  if (EVENTSYS_UNLIKELY(list.array().is_sparse()) && source.depth.count() == 0) {
    list.shrink_to_fit(source.pool);
  }
  return true;
}

EVENTSYS_NOINLINE inline void leave_key(Core& core, const Subscription& subscription) noexcept {
  KeyedLists& keyed = channel_of(core, subscription).keyed;
  const bool is_lone = subscription.position == Subscription::lone;
  if (!is_lone && leave_list(core, *keyed.find(subscription.key), subscription)) return;
  keyed.erase(subscription.key);
  if (EVENTSYS_UNLIKELY(keyed.is_sparse()) && (core.depth.count() == 0 || keyed.size() == 0)) {
    keyed.shrink_to_fit();
  }
}

/// Takes a live listener out of its list and the indexes. Its Subscription and its box stay.
EVENTSYS_INLINE void unlink(EventSource& source, PoolId id, Subscription& subscription) noexcept {
  if (EVENTSYS_UNLIKELY(source.indexes != nullptr) && subscription.is_indexed()) {
    ObjectIndex::erase(source.indexes, id);
  }
  if (subscription.traits.keyed) return leave_key(static_cast<Core&>(source), subscription);
  leave_list(source, list_of(source, subscription), subscription);
}

EVENTSYS_INLINE bool is_observed(EventSource& source) noexcept {
  return source.is_bus() && static_cast<Core&>(source).observers.any();
}

EVENTSYS_COLD inline void end_observed_listener(Core& core, PoolId id,
                                                Subscription& subscription) noexcept {
  const ListenerInfo info(core, id, subscription);
  unlink(core, id, subscription);
  subscription.serial = Serial::none;
  core.observers.notify(core.pool.last_serial(),
                        [&info](Observer& each) { each.on_unsubscribe(info); });
}

EVENTSYS_NOINLINE inline void end_wrapped(EventSource& source,
                                          const Subscription& subscription) noexcept {
  if (subscription.position != Subscription::lone) --list_of(source, subscription).array().wrapped;
  if (TaskRunner* const runner = subscription.task_runner()) {
    runner->has_ended = true;
    runner->tasks.for_each([](Dependent& task) { task.is_ending = true; });
  }
}

/// Ends a live listener, all but `recycle`. The caller holds the source.
EVENTSYS_INLINE void end_listener(EventSource& source, PoolId id,
                                  Subscription& subscription) noexcept {
  if (EVENTSYS_UNLIKELY(is_wrapped(subscription.kind()))) end_wrapped(source, subscription);
  if (EVENTSYS_UNLIKELY(is_observed(source))) {
    return end_observed_listener(static_cast<Core&>(source), id, subscription);
  }
  unlink(source, id, subscription);
  subscription.serial = Serial::none;
}

/// Returns an ended subscription to the pool. Its tasks and then its captures are destroyed last.
EVENTSYS_INLINE void recycle(EventSource& source, PoolId id, Subscription& subscription) noexcept {
  Box* const box = subscription.box();
  TaskRunner* const runner = subscription.task_runner();
  source.pool.give_back(id, subscription);
  if (EVENTSYS_UNLIKELY(runner != nullptr)) runner->tasks.end_all();
  release(box);
}

/// Ends a live subscription whose end may run users' code.
EVENTSYS_NOINLINE inline void remove_held(EventSource& source, PoolId id,
                                          Subscription& subscription) noexcept {
  const Hold hold(source);
  if (subscription.is_listener()) {
    end_listener(source, id, subscription);
  } else if (subscription.kind() == SubscriptionKind::retention) {
    channel_of(static_cast<Core&>(source), subscription).retention = nullptr;
  } else if (subscription.kind() == SubscriptionKind::observer) {
    static_cast<Core&>(source).observers.remove(subscription.serial);
    static_cast<Core&>(source).note_observers();
  }
  recycle(source, id, subscription);
}

/// Ends a live subscription of any kind.
EVENTSYS_NOINLINE inline void remove(EventSource& source, PoolId id,
                                     Subscription& subscription) noexcept {
  if (EVENTSYS_UNLIKELY(!subscription.lies_in_slot() || is_observed(source))) {
    return remove_held(source, id, subscription);
  }
  unlink(source, id, subscription);
  source.pool.give_back(id, subscription);
}

/// Gives an attachment a subscription, which holds it. The pool must have room.
inline SubscriptionId attach_box(EventSource& source, Attachment& attachment) noexcept {
  PoolId id = 0;
  Subscription& subscription = source.pool.take(id);
  subscription.traits = traits_of(SubscriptionKind::attachment);
  subscription.extra.box = &attachment;
  ++attachment.holders;
  return {subscription.serial, id};
}

/// How many of a list's listeners have not expired.
inline std::size_t count_live(EventSource& source, const ListenerList& list) noexcept {
  std::size_t count = list.size();
  if (!list.has_array() || list.array().wrapped != 0) {
    list.for_each([&](const Slot& slot) { count -= source.pool[slot.id()].is_expired(); });
  }
  return count;
}

/// Ends every subscription, or all but the observers. Nothing can be added meanwhile.
EVENTSYS_NOINLINE inline void remove_all(EventSource& source, bool observers_too) noexcept {
  EVENTSYS_ASSERT(!source.is_open());
  source.pool.for_each([&](PoolId id, Subscription& subscription) {
    if (observers_too || subscription.kind() != SubscriptionKind::observer)
      remove(source, id, subscription);
  });
}

}  // namespace detail
}  // namespace ev

// The bodies for removal.hpp.
#pragma once

#include "lifetime.hpp"
#include "removal.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL ListenerInfo::ListenerInfo(Core& core, PoolId pool_id,
                                         const Subscription& of) noexcept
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

EVENTSYS_NOINLINE EVENTSYS_IMPL void leave_key(Core& core,
                                               const Subscription& subscription) noexcept {
  KeyedLists& keyed = channel_of(core, subscription).keyed;
  const bool is_lone = subscription.position == Subscription::lone;
  if (!is_lone && leave_list(core, *keyed.find(subscription.key), subscription)) return;
  keyed.erase(subscription.key);
  if (EVENTSYS_UNLIKELY(keyed.is_sparse()) && (core.depth.count() == 0 || keyed.size() == 0)) {
    keyed.shrink_to_fit();
  }
}

EVENTSYS_COLD EVENTSYS_IMPL void end_observed_listener(Core& core, PoolId id,
                                                       Subscription& subscription) noexcept {
  const ListenerInfo info(core, id, subscription);
  unlink(core, id, subscription);
  subscription.serial = Serial::none;
  core.observers.notify(core.pool.last_serial(),
                        [&info](Observer& each) { each.on_unsubscribe(info); });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void end_wrapped(EventSource& source,
                                                 const Subscription& subscription) noexcept {
  if (subscription.position != Subscription::lone) --list_of(source, subscription).array().wrapped;
  if (TaskRunner* const runner = subscription.task_runner()) {
    runner->has_ended = true;
    runner->tasks.for_each([](Dependent& task) { task.is_ending = true; });
  }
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

EVENTSYS_NOINLINE EVENTSYS_IMPL void remove(EventSource& source, PoolId id,
                                            Subscription& subscription) noexcept {
  if (EVENTSYS_UNLIKELY(!subscription.lies_in_slot() || is_observed(source))) {
    return remove_held(source, id, subscription);
  }
  unlink(source, id, subscription);
  source.pool.give_back(id, subscription);
}

EVENTSYS_IMPL SubscriptionId attach_box(EventSource& source, Box& box,
                                        SubscriptionKind kind) noexcept {
  PoolId id = 0;
  Subscription& subscription = source.pool.take(id);
  subscription.traits = traits_of(kind);
  subscription.extra.box = &box;
  ++box.holders;
  return {subscription.serial, id};
}

EVENTSYS_IMPL std::size_t count_live(EventSource& source, const ListenerList& list) noexcept {
  std::size_t count = list.size();
  if (!list.has_array() || list.array().wrapped != 0) {
    list.for_each([&](const Slot& slot) { count -= source.pool[slot.id()].is_expired(); });
  }
  return count;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void remove_all(EventSource& source, bool observers_too) noexcept {
  EVENTSYS_ASSERT(!source.is_open());
  source.pool.for_each([&](PoolId id, Subscription& subscription) {
    if (observers_too || subscription.kind() != SubscriptionKind::observer)
      remove(source, id, subscription);
  });
}

}  // namespace detail
}  // namespace ev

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

// What shrinks a list or a table may allocate, which a raise must not.

EVENTSYS_NOINLINE EVENTSYS_IMPL void leave_list(EventSource& source, ListenerList& list,
                                                std::uint32_t position) noexcept {
  if (list.erase(source.pool, position) && EVENTSYS_UNLIKELY(list.array().is_sparse()) &&
      source.depth.count() == 0) {
    list.shrink_to_fit(source.pool);
  }
}

EVENTSYS_INLINE void erase_key(Core& core, KeyedLists& keyed, std::uint64_t key) noexcept {
  keyed.erase(key);
  if (EVENTSYS_UNLIKELY(keyed.is_sparse()) && (core.depth.count() == 0 || keyed.size() == 0)) {
    keyed.shrink_to_fit();
  }
}

EVENTSYS_NOINLINE inline void leave_shared_key(Core& core, KeyedLists& keyed, std::uint64_t key,
                                               std::uint32_t position) noexcept {
  ListenerList& list = *keyed.find(key);
  leave_list(core, list, position);
  if (list.empty()) erase_key(core, keyed, key);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void leave_key(Core& core, KeyedLists& keyed, std::uint64_t key,
                                               std::uint32_t position) noexcept {
  if (position != Subscription::lone) return leave_shared_key(core, keyed, key, position);
  erase_key(core, keyed, key);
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

/// `remove`, with every check. The end of a subscription may run users' code.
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
  if (EVENTSYS_UNLIKELY(!subscription.lies_in_slot() || is_observed(source) ||
                        is_in_index(source, subscription) || source.pool.is_due_to_trim())) {
    return remove_held(source, id, subscription);
  }
  // This is `unlink` and then `recycle`, in the other order.
  const std::uint32_t position = subscription.position;
  if (subscription.traits.keyed) {
    Core& core = static_cast<Core&>(source);
    source.pool.give_back_untrimmed(id, subscription);
    return leave_key(core, channel_of(core, subscription).keyed, subscription.key, position);
  }
  ListenerList& list = list_of(source, subscription);
  source.pool.give_back_untrimmed(id, subscription);
  leave_list(source, list, position);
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

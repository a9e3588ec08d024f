// Finding the list of a subscription, and ending it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "errors.hpp"

namespace ev {
namespace detail {

EVENTSYS_INLINE Channel& channel_of(const Core& core, const Subscription& record) noexcept {
  return *core.events.channels()[record.list.channel];
}

EVENTSYS_INLINE ListenerList& list_of(EventSource& source, const Subscription& record) noexcept {
  if (!source.is_bus()) return static_cast<Signal&>(source).list;
  Channel& channel = channel_of(static_cast<Core&>(source), record);
  if (record.traits.keyed) return *channel.keyed.find(record.key);
  return EVENTSYS_UNLIKELY(record.traits.before_keys) ? channel.before_keys : channel.unkeyed;
}

EVENTSYS_INLINE Slot& slot_of(EventSource& source, const Subscription& record) noexcept {
  return list_of(source, record).slot_of(record);
}

/// What each SubscriptionInfo that an observer gets really is.
struct ListenerInfo : SubscriptionInfo {
  /// The listener must still be in its list.
  ListenerInfo(Core& core, SubscriptionId record_id, const Subscription& of) noexcept
      : SubscriptionInfo{number(of.serial),
                         channel_of(core, of).info(),
                         channel_of(core, of).key_of(of),
                         SourceLocation{of.file, static_cast<int>(of.traits.line)},
                         of.priority,
                         of.traits.once != 0,
                         nullptr},
        place(record_id),
        record(&of) {
    if (!of.is_indexed()) return;
    const Slot& slot = slot_of(core, of);
    if (of.is_method()) object = slot.object();
    code = of.code_in(slot);
  }

  SubscriptionId place;
  const Subscription* record;
  const void* code = nullptr;
};

// What shrinks a list or a table may allocate, which a raise must not.

/// Returns whether others are left.
EVENTSYS_INLINE bool leave_list(EventSource& source, ListenerList& list,
                                const Subscription& record) noexcept {
  if (!list.erase(source.pool, record)) return false;
  if (EVENTSYS_UNLIKELY(list.array().is_sparse()) && source.depth.count() == 0) {
    list.shrink_to_fit(source.pool);
  }
  return true;
}

EVENTSYS_NOINLINE inline void leave_key(Core& core, const Subscription& record) noexcept {
  KeyedLists& keyed = channel_of(core, record).keyed;
  const bool is_lone = record.position == Subscription::lone;
  if (!is_lone && leave_list(core, *keyed.find(record.key), record)) return;
  keyed.erase(record.key);
  if (EVENTSYS_UNLIKELY(keyed.is_sparse()) && (core.depth.count() == 0 || keyed.size() == 0)) {
    keyed.shrink_to_fit();
  }
}

/// Takes a live listener out of its list and the indexes, and leaves its record and its box.
EVENTSYS_INLINE void unlink(EventSource& source, SubscriptionId id, Subscription& record) noexcept {
  if (EVENTSYS_UNLIKELY(source.indexes != nullptr) && record.is_indexed()) {
    ObjectIndex::erase(source.indexes, id);
  }
  if (record.traits.keyed) return leave_key(static_cast<Core&>(source), record);
  leave_list(source, list_of(source, record), record);
}

EVENTSYS_INLINE bool is_observed(EventSource& source) noexcept {
  return source.is_bus() && static_cast<Core&>(source).observers.interest() != Interest::none;
}

EVENTSYS_COLD inline void end_observed_listener(Core& core, SubscriptionId id,
                                                Subscription& record) noexcept {
  const ListenerInfo info(core, id, record);
  unlink(core, id, record);
  record.serial = Serial::none;
  core.observers.notify(core.pool.last_serial(),
                        [&info](Observer& each) { each.on_unsubscribe(info); });
}

EVENTSYS_NOINLINE inline void end_wrapped(EventSource& source,
                                          const Subscription& record) noexcept {
  if (record.position != Subscription::lone) --list_of(source, record).array().wrapped;
  if (TaskRunner* const runner = record.task_runner()) {
    runner->has_ended = true;
    runner->tasks.for_each([](Dependent& task) { task.is_doomed = true; });
  }
}

/// Ends a live listener, all but `recycle`. The caller holds the source.
EVENTSYS_INLINE void end_listener(EventSource& source, SubscriptionId id,
                                  Subscription& record) noexcept {
  if (EVENTSYS_UNLIKELY(is_wrapped(record.kind()))) end_wrapped(source, record);
  if (EVENTSYS_UNLIKELY(is_observed(source))) {
    return end_observed_listener(static_cast<Core&>(source), id, record);
  }
  unlink(source, id, record);
  record.serial = Serial::none;
}

/// Gives back an ended subscription's record. Its tasks and then its captures are destroyed last.
EVENTSYS_INLINE void recycle(EventSource& source, SubscriptionId id,
                             Subscription& record) noexcept {
  Box* const box = record.box();
  TaskRunner* const runner = record.task_runner();
  source.pool.give_back(id, record);
  if (EVENTSYS_UNLIKELY(runner != nullptr)) runner->tasks.end_all();
  release(box);
}

/// `remove`, where users' code may run.
EVENTSYS_NOINLINE inline void remove_held(EventSource& source, SubscriptionId id,
                                          Subscription& record) noexcept {
  const Hold hold(source);
  if (record.is_listener()) {
    end_listener(source, id, record);
  } else if (record.kind() == SubscriptionKind::retention) {
    channel_of(static_cast<Core&>(source), record).retention = nullptr;
  } else if (record.kind() == SubscriptionKind::observer) {
    static_cast<Core&>(source).observers.remove(record.serial);
    static_cast<Core&>(source).note_observers();
  }
  recycle(source, id, record);
}

/// Ends a live subscription of any kind.
EVENTSYS_NOINLINE inline void remove(EventSource& source, SubscriptionId id,
                                     Subscription& record) noexcept {
  if (EVENTSYS_UNLIKELY(!record.lies_in_slot() || is_observed(source))) {
    return remove_held(source, id, record);
  }
  unlink(source, id, record);
  source.pool.give_back(id, record);
}

/// Gives an attachment a record, which holds it. The pool must have room.
inline Subscribed attach_box(EventSource& source, Attachment& attachment) noexcept {
  SubscriptionId id = 0;
  Subscription& record = source.pool.take(id);
  record.traits = traits_of(SubscriptionKind::attachment);
  record.extra.box = &attachment;
  ++attachment.holders;
  return {record.serial, id};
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
  source.pool.for_each([&](SubscriptionId id, Subscription& record) {
    if (observers_too || record.kind() != SubscriptionKind::observer) remove(source, id, record);
  });
}

}  // namespace detail
}  // namespace ev

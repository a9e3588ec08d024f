// The middle step of a delivery: calling the listeners of one list.
//
// A walk counts itself on the list's array, so that no slot moves, and notes where the slots end,
// so that it misses those who subscribe later. For a slot that `needs_lookup`, it asks the
// Subscription first.
#pragma once

#include "removal.hpp"

namespace ev {
namespace detail {

/// Calls the handler in one slot, and no other. True if it stopped the raise.
EVENTSYS_INLINE bool call_alone(EventSource& source, const Slot& slot, const void* payload) {
  Cursor cursor(source, &slot);
  slot.thunk(slot, payload, cursor);
  return EVENTSYS_UNLIKELY(cursor.is_stopped());
}

/// Calls a live listener, unless it is paused. A `once` ends first, or is left to its TaskRunner.
/// `slot` is the listener's own.
EVENTSYS_INLINE bool call_listener(EventSource& source, Subscription& subscription,
                                   const Slot& slot, const void* payload) {
  if (subscription.traits.paused) return false;
  if (!subscription.traits.once) return call_alone(source, slot, payload);
  Box* const box = subscription.box();
  if (box != nullptr) {
    if (subscription.task_runner() != nullptr) return call_alone(source, slot, payload);
    ++box->holders;
  }
  Slot last_call = slot;
  last_call.tag = 0;
  const auto returned = finally([box] { release(box); });
  remove(source, slot.id(), subscription);
  return call_alone(source, last_call, payload);
}

/// The general walker. Calls `visit(id, subscription)`, in calling order, for those of a list's
/// listeners that had subscribed by `start` and still are, until it returns true. It may do
/// anything.
template <class Visit>
bool walk_subscriptions(SubscriptionPool& pool, const ListenerList& list, Serial start,
                        Visit visit) {
  const auto visit_slot = [&](const Slot& slot) {
    Subscription* const subscription = pool.find_until(slot.id(), start);
    return subscription != nullptr && visit(slot.id(), *subscription);
  };
  if (!list.has_array()) return visit_slot(list.lone());
  SlotArray& array = list.array();
  const SlotArray::Walker walker(array, pool);
  const Slot* const end = array.end();
  for (Slot* slot = array.begin(); (slot = skip_blanks(slot, end)) < end; ++slot) {
    if (visit_slot(*slot)) return true;
  }
  return false;
}

EVENTSYS_NOINLINE inline bool call_one_by_one(EventSource& source, const ListenerList& list,
                                              const void* payload, Serial start) {
  return walk_subscriptions(source.pool, list, start, [&](PoolId, Subscription& subscription) {
    return call_listener(source, subscription, slot_of(source, subscription), payload);
  });
}

/// Stands in for the thunk of a slot that `needs_lookup`.
EVENTSYS_NOINLINE inline void call_after_lookup(const Slot& slot, const void* payload,
                                                Cursor& cursor, const SlotArray& array) {
  if (slot.is_blank()) return cursor.skip(slot, skip_blanks(const_cast<Slot*>(&slot), cursor.end));
  EventSource& source = cursor.source;
  const bool has_moved = EVENTSYS_UNLIKELY(array.is_abandoned());
  if (has_moved && source.pool.find_until(slot.id(), array.abandoned_at()) == nullptr) return;
  Subscription& subscription = source.pool[slot.id()];
  const Slot& own = has_moved ? slot_of(source, subscription) : slot;
  if (call_listener(source, subscription, own, payload)) cursor.stop();
}

/// Calls the listener in `slot` and moves on. False at the cursor's end.
EVENTSYS_INLINE bool call_next(const Slot*& slot, const void* payload, Cursor& cursor,
                               const SlotArray& array) {
  if (EVENTSYS_LIKELY(!slot->needs_lookup())) {
    slot->thunk(*slot, payload, cursor);
  } else {
    call_after_lookup(*slot, payload, cursor, array);
  }
  return cursor.reaches(++slot);
}

/// Calls the listeners of a list that has an array, or whose one listener `needs_lookup`. True if
/// one stopped the raise.
EVENTSYS_NOINLINE inline bool walk_several(EventSource& source, const ListenerList& list,
                                           const void* payload) {
  if (EVENTSYS_UNLIKELY(!list.has_array())) {
    return call_one_by_one(source, list, payload, source.pool.last_serial());
  }
  SlotArray& array = list.array();
  const SlotArray::Walker walker(array, source.pool);
  Cursor cursor(source, array.end());
  for (const Slot* slot = array.begin();;) {
    // NOLINTBEGIN(misc-redundant-expression): each call moves `slot` on.
    while (call_next(slot, payload, cursor, array) && call_next(slot, payload, cursor, array) &&
           call_next(slot, payload, cursor, array) && call_next(slot, payload, cursor, array)) {
    }
    // NOLINTEND(misc-redundant-expression)
    if (EVENTSYS_LIKELY(slot == cursor.end)) return false;
    if (cursor.is_stopped()) return true;
    slot = cursor.resume();
    if (!cursor.reaches(slot)) return false;
  }
}

/// Calls a list's listeners. No listener or one takes no call of ours.
EVENTSYS_INLINE bool walk(EventSource& source, const ListenerList& list, const void* payload) {
  if (EVENTSYS_LIKELY(!list.lone().needs_lookup())) return call_alone(source, list.lone(), payload);
  return !list.empty() && walk_several(source, list, payload);
}

/// Calls those of a list's listeners that had subscribed by `start`. It is for a raise that has run
/// users' code since it began.
EVENTSYS_INLINE bool walk(EventSource& source, const ListenerList& list, const void* payload,
                          Serial start) {
  if (EVENTSYS_LIKELY(source.pool.last_serial() == start)) return walk(source, list, payload);
  return call_one_by_one(source, list, payload, start);
}

}  // namespace detail
}  // namespace ev

// The bodies for walk.hpp.
#pragma once

#include "walk.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL bool call_one_by_one(EventSource& source, const ListenerList& list,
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

EVENTSYS_NOINLINE EVENTSYS_IMPL bool walk_several(EventSource& source, const ListenerList& list,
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

}  // namespace detail
}  // namespace ev

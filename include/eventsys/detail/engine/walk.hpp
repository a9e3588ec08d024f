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

bool call_one_by_one(EventSource& source, const ListenerList& list, const void* payload,
                     Serial start);

/// Calls the listeners of a list that has an array, or whose one listener `needs_lookup`. True if
/// one stopped the raise.
bool walk_several(EventSource& source, const ListenerList& list, const void* payload);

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

#if !defined(EVENTSYS_COMPILED)
#include "walk.ipp"
#endif

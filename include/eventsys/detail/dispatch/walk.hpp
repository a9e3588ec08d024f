// The middle step of a delivery: calling the listeners of one list.
//
// A walk pins nothing, so handlers may add, remove, compact and free as they please. It notes the
// clock when the raise begins, and skips whoever subscribed later. If the clock has ticked during a
// call, it looks its list up again and goes on after the listener that it called last.
#pragma once

#include <cstdint>

#include "removal.hpp"

namespace ev {
namespace detail {

/// Recycles a record when its handler has returned or thrown.
struct Recycler {
  EventSource& source;
  SubscriptionId id;
  Subscription& record;
  EVENTSYS_NOINLINE ~Recycler() { recycle(source, id, record); }
};

/// Ends a `once` listener, then calls it.
EVENTSYS_NOINLINE inline void call_once(EventSource& source, const Slot& slot, const void* payload,
                                        Cursor& cursor) {
  const SubscriptionId id = slot.id;
  Subscription& record = source.pool[id];
  const Slot own = {slot.once_thunk, {record.context()}, 0, id};
  end_listener(source, id, record);
  const Recycler recycler = {source, id, record};
  own.thunk(own, payload, cursor);
}

/// Calls the listener in any slot that is not blank, and no other. True if it stopped the raise.
inline bool call_alone(EventSource& source, const Slot& slot, const void* payload) {
  BandCursor cursor(source.pool.clock(), 0);
  if (slot.thunk != nullptr) {
    slot.thunk(slot, payload, cursor);
  } else {
    call_once(source, slot, payload, cursor);
  }
  return cursor.is_stopped();
}

/// Enough to find a list again. A key's list moves, and goes with its last listener.
struct ListRef {
  ListenerList* unkeyed;  // Null for a key's list.
  const KeyedLists* keyed;
  std::uint64_t key;

  ListenerList* find() const noexcept { return unkeyed != nullptr ? unkeyed : keyed->find(key); }
};

/// A walk's place. `band` may be gone if the clock has ticked, which is why the rest is kept.
struct Place {
  Band* band;
  std::uint32_t index;
  std::uint32_t age;
  int priority;
  Serial base;
};

/// Moves on from a call after which the cursor and the clock differ, other than by a stop.
inline void step_past_news(const SubscriptionPool& pool, const ListRef& ref, BandCursor& cursor,
                           Place& at) noexcept {
  if (cursor.expected == BandCursor::ran()) {
    at.index = Band::index_in(at.band, cursor.run.last);
    at.age = cursor.run.last_age;
    cursor.expected = cursor.run.expected;
  }
  if (cursor.expected == pool.clock()) {
    ++at.index;
    return;
  }
  cursor.expected = pool.clock();
  ListenerList* const list = ref.find();
  const Position last = {at.priority, number(at.base) + at.age, at.index};
  at.band = list != nullptr ? list->resume_after(last, at.index) : nullptr;
}

/// Calls, from `from` on, those of a list's listeners that had subscribed by `start`. True if one
/// stopped the raise. If the cursor has news, the listener at `from` has been called already.
EVENTSYS_NOINLINE inline bool walk_from(EventSource& source, const ListRef& ref, Serial start,
                                        const void* payload, BandCursor& cursor,
                                        const Place& from) {
  SubscriptionPool& pool = source.pool;
  for (Place at = from;;) {
    if (cursor.is_stopped()) return true;
    if (cursor.expected != pool.clock()) step_past_news(pool, ref, cursor, at);
    if (at.band == nullptr) return false;
    at.priority = at.band->priority;
    at.base = at.band->base;
    cursor.age_limit = at.band->age_of(number(start) + 1);
    for (const Slot* slot = at.band->data() + at.index;; ++slot, ++at.index) {
      at.age = slot->age;
      if (at.age >= cursor.age_limit) {
        at.band = at.band->next;
        at.index = 0;
        break;
      }
      if (EVENTSYS_LIKELY(slot->thunk != nullptr)) {
        slot->thunk(*slot, payload, cursor);
      } else if (slot->id != 0) {
        call_once(source, *slot, payload, cursor);
      } else if (at.band->slows_raises()) {
        at.band->compact(pool);
      }
      if (EVENTSYS_UNLIKELY(cursor.expected != pool.clock())) break;
    }
  }
}

/// The same from the beginning, for a list in any state.
EVENTSYS_NOINLINE inline bool walk_all(EventSource& source, const ListenerList& list,
                                       const ListRef& ref, Serial start, const void* payload) {
  if (const SubscriptionId id = list.lone().id) {
    return source.pool[id].serial <= start && call_alone(source, list.lone(), payload);
  }
  BandCursor cursor(source.pool.clock(), 0);
  return walk_from(source, ref, start, payload, cursor, Place{list.bands(), 0, 0, 0, Serial::none});
}

/// Calls a list's lone listener, which has a thunk. Nothing is left to check afterwards.
EVENTSYS_INLINE bool call_lone(const ListenerList& list, const void* payload) {
  Cursor cursor = {Serial::first};
  list.lone().thunk(list.lone(), payload, cursor);
  return cursor.is_stopped();
}

/// Walks a list's bands, while the clock is still at `start`. It hands over to `walk_from` as soon
/// as there is more to do than call one listener after another, which spares a short list a third
/// of its time.
EVENTSYS_INLINE bool walk_bands(EventSource& source, Band* band, ListRef ref, Serial start,
                                const void* payload) {
  const Serial& clock = source.pool.clock();
  BandCursor cursor(clock, Band::end_age);
  do {
    const int priority = band->priority;
    const Serial base = band->base;
    const Slot* slot = band->data();
    std::uint32_t age = 0;
    EVENTSYS_UNROLL
    while (EVENTSYS_LIKELY(slot->thunk != nullptr)) {
      age = slot->age;
      slot->thunk(*slot, payload, cursor);
      if (EVENTSYS_UNLIKELY(cursor.expected != clock)) break;
      ++slot;
    }
    if (EVENTSYS_UNLIKELY(cursor.expected != clock || slot->age != Band::end_age)) {
      return walk_from(source, ListRef(ref), start, payload, cursor,
                       Place{band, Band::index_in(band, slot), age, priority, base});
    }
    band = band->next;
  } while (band != nullptr);
  return false;
}

/// `walk_all`, by the shortest way.
EVENTSYS_INLINE bool walk(EventSource& source, const ListenerList& list, ListRef ref, Serial start,
                          const void* payload) {
  if (EVENTSYS_LIKELY(source.pool.clock() == start)) {
    if (list.lone().thunk != nullptr) return call_lone(list, payload);
    Band* const bands = list.bands();
    if (EVENTSYS_LIKELY(bands != nullptr)) return walk_bands(source, bands, ref, start, payload);
  }
  return walk_all(source, list, ListRef(ref), start, payload);
}

}  // namespace detail
}  // namespace ev

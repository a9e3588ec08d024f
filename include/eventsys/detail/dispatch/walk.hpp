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
  EVENTSYS_INLINE ~Recycler() { recycle(source, id, record); }
};

/// For a listener whose thunk is withheld. Unless it is paused, it is `once`: this ends it, then
/// calls it.
EVENTSYS_NOINLINE inline void call_withheld(EventSource& source, const Slot& slot,
                                            const void* payload, Cursor& cursor) {
  const SubscriptionId id = slot.id;
  Subscription& record = source.pool[id];
  if (record.traits.paused) return;
  const Slot own = {slot.withheld_thunk, {record.context()}, 0, id};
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
    call_withheld(source, slot, payload, cursor);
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
        call_withheld(source, *slot, payload, cursor);
      } else if (at.band->slows_raises()) {
        at.band->compact(pool);
      } else {
        at.index = at.band->skip_blanks(at.index) - 1;
        slot = at.band->data() + at.index;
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

/// Calls the listener in `slot` and moves on. False if it has no thunk, or if there is news.
EVENTSYS_INLINE bool call_next(const Slot*& slot, std::uint32_t& age, const void* payload,
                               Cursor& cursor, const Serial& clock) {
  if (slot->thunk == nullptr) return false;
  age = slot->age;
  slot->thunk(*slot, payload, cursor);
  if (EVENTSYS_UNLIKELY(cursor.expected != clock)) return false;
  ++slot;
  return true;
}

/// Walks a list's bands in a raise that has seen no change yet. It hands over to `walk_from` as
/// soon as there is more to do than call one listener after another.
EVENTSYS_INLINE bool walk_bands(EventSource& source, Band* band, ListRef ref, const void* payload) {
  const Serial& clock = source.pool.clock();
  const Serial start = clock;
  BandCursor cursor(clock, Band::end_age);
  do {
    const int priority = band->priority;
    const Serial base = band->base;
    const Slot* slot = band->data();
    std::uint32_t age = 0;
    // Short calls are bound by the jumps that they take, and this spares three of the loop's four.
    // NOLINTBEGIN(misc-redundant-expression): each call moves `slot` on.
    while (EVENTSYS_LIKELY(call_next(slot, age, payload, cursor, clock)) &&
           EVENTSYS_LIKELY(call_next(slot, age, payload, cursor, clock)) &&
           EVENTSYS_LIKELY(call_next(slot, age, payload, cursor, clock)) &&
           EVENTSYS_LIKELY(call_next(slot, age, payload, cursor, clock)) &&
           slot->thunk != nullptr) {
    }
    // NOLINTEND(misc-redundant-expression)
    if (EVENTSYS_UNLIKELY(cursor.expected != clock || slot->age != Band::end_age)) {
      return walk_from(source, ListRef(ref), start, payload, cursor,
                       Place{band, Band::index_in(band, slot), age, priority, base});
    }
    band = band->next;
  } while (band != nullptr);
  return false;
}

/// For a list that has no key, and so never moves.
EVENTSYS_NOINLINE inline bool walk_several(EventSource& source, ListenerList& list,
                                           const void* payload) {
  const ListRef ref = {&list, nullptr, 0};
  if (EVENTSYS_LIKELY(list.lone().id == 0)) return walk_bands(source, list.bands(), ref, payload);
  return walk_all(source, list, ListRef(ref), source.pool.clock(), payload);
}

/// Walks such a list in a raise that has seen no change yet. No listener or one takes no call of
/// ours.
EVENTSYS_INLINE bool walk(EventSource& source, ListenerList& list, const void* payload) {
  if (EVENTSYS_LIKELY(list.lone().thunk != nullptr)) return call_lone(list, payload);
  return !list.empty() && walk_several(source, list, payload);
}

/// The same in a raise that began at `start`.
EVENTSYS_INLINE bool walk(EventSource& source, ListenerList& list, const void* payload,
                          Serial start) {
  if (EVENTSYS_LIKELY(source.pool.clock() == start)) return walk(source, list, payload);
  return walk_all(source, list, ListRef{&list, nullptr, 0}, start, payload);
}

/// For a key's list that is not just one listener, or in a raise that has seen a change.
EVENTSYS_NOINLINE inline bool walk_several_at(EventSource& source, const ListenerList& list,
                                              const void* payload, const KeyedLists& keyed,
                                              std::uint64_t key, Serial start) {
  if (EVENTSYS_LIKELY(source.pool.clock() == start && list.lone().id == 0)) {
    return walk_bands(source, list.bands(), ListRef{nullptr, &keyed, key}, payload);
  }
  return walk_all(source, list, ListRef{nullptr, &keyed, key}, start, payload);
}

/// Walks the list of `key`, if it has one.
EVENTSYS_INLINE bool walk(EventSource& source, const KeyedLists& keyed, std::uint64_t key,
                          const void* payload, Serial start) {
  const ListenerList* const list = keyed.find(key);
  if (list == nullptr) return false;
  if (EVENTSYS_LIKELY(list->lone().thunk != nullptr && source.pool.clock() == start)) {
    return call_lone(*list, payload);
  }
  return walk_several_at(source, *list, payload, keyed, key, start);
}

}  // namespace detail
}  // namespace ev

// Ending subscriptions, by id or by object, and following an object that has moved.
#pragma once

#include <cstddef>
#include <cstdint>

#include "errors.hpp"

namespace ev {
namespace detail {

EVENTSYS_INLINE Channel& channel_of(const Core& core, const Subscription& record) noexcept {
  return *core.events.channels()[record.channel];
}

EVENTSYS_INLINE ListenerList& list_of(EventSource& source, const Subscription& record) noexcept {
  if (!source.is_bus()) return static_cast<Signal&>(source).list;
  Channel& channel = channel_of(static_cast<Core&>(source), record);
  return record.traits.before_keys ? channel.before_keys : *channel.list_at(record.address().key);
}

/// What each SubscriptionInfo that an observer gets really is.
struct ListenerInfo : SubscriptionInfo {
  ListenerInfo(const Core& core, SubscriptionId record_id, const Subscription& of) noexcept
      : SubscriptionInfo{number(of.serial),
                         channel_of(core, of).info(),
                         of.address().key,
                         SourceLocation{of.file, static_cast<int>(of.traits.line)},
                         of.priority,
                         of.traits.once != 0,
                         of.is_method() ? of.handler.object : nullptr},
        place(record_id),
        record(&of) {}

  SubscriptionId place;
  const Subscription* record;
};

/// Calls `visit` with each listener of an event, expired ones too. Those of one key come in calling
/// order.
template <class Visit>
void for_each_listener(Core& core, const Channel& channel, const Visit& visit) {
  const auto describe = [&](SubscriptionId id) { visit(ListenerInfo(core, id, core.pool[id])); };
  for (const KeyedLists::Entry& entry : channel.keyed) entry.value.for_each(describe);
  channel.before_keys.for_each(describe);
  channel.unkeyed.for_each(describe);
}

/// Takes a live listener out of its list and the indexes, and leaves its record and its callable.
EVENTSYS_INLINE void unlink(EventSource& source, SubscriptionId id, Subscription& record) noexcept {
  const bool may_allocate = source.depth.count() == 0;  // A raise must not.
  bool is_last = record.position == Subscription::in_no_band;
  if (!is_last || !record.traits.keyed) {
    ListenerList& list = list_of(source, record);
    list.erase(source.pool, record, may_allocate);
    is_last = list.empty();
  }
  if (record.traits.keyed && is_last) {
    KeyedLists& keyed = channel_of(static_cast<Core&>(source), record).keyed;
    keyed.erase(record.key);
    if (keyed.is_sparse() && (may_allocate || keyed.size() == 0)) keyed.shrink_to_fit();
  }
  if (source.indexes != nullptr && record.is_indexed()) {
    ObjectIndex::erase(source.indexes, id);
  }
}

EVENTSYS_INLINE bool is_observed(EventSource& source) noexcept {
  return source.is_bus() && static_cast<Core&>(source).observers.interest() != Interest::none;
}

EVENTSYS_COLD inline void announce_removal(Core& core, SubscriptionId id,
                                           Subscription& record) noexcept {
  const ListenerInfo info(core, id, record);
  record.serial = Serial::none;
  core.observers.notify(core.pool.clock(), [&info](Observer& each) { each.on_unsubscribe(info); });
}

/// Ends a live listener, all but `recycle`. The caller holds the source.
EVENTSYS_INLINE void end_listener(EventSource& source, SubscriptionId id,
                                  Subscription& record) noexcept {
  unlink(source, id, record);
  if (EVENTSYS_UNLIKELY(is_observed(source))) {
    announce_removal(static_cast<Core&>(source), id, record);
  }
  record.serial = Serial::none;
}

/// Keeps an ended subscription's record from reuse, since its callable is running there.
EVENTSYS_NOINLINE inline void retire(EventSource& source, SubscriptionId id) noexcept {
  sweep_retired(source);
  source.pool[id].position = source.retired;
  source.retired = id;
  source.depth.request_tidy();
}

/// Gives back an ended subscription's record. The destructors of its captures run last.
EVENTSYS_INLINE void recycle(EventSource& source, SubscriptionId id,
                             Subscription& record) noexcept {
  if (EVENTSYS_UNLIKELY(record.is_running())) return retire(source, id);
  Box* const box = record.box();
  source.pool.give_back(id, record);
  release(box);
}

/// Detaches an observer, or ends a retention.
EVENTSYS_COLD inline void detach(Core& core, const Subscription& record) noexcept {
  if (record.kind() == SubscriptionKind::retention) {
    channel_of(core, record).retention = nullptr;
  } else if (record.kind() == SubscriptionKind::observer) {
    core.observers.remove(record.serial);
    core.update_diversion();
  }
}

/// Ends a live subscription of any kind.
EVENTSYS_NOINLINE inline void remove(EventSource& source, SubscriptionId id,
                                     Subscription& record) noexcept {
  const Hold hold(source);
  if (EVENTSYS_LIKELY(record.is_listener())) {
    end_listener(source, id, record);
  } else {
    detach(static_cast<Core&>(source), record);
  }
  recycle(source, id, record);
}

/// The wanted subscriptions in the list at `in`. A short list needs no index.
template <class Wanted>
EVENTSYS_INLINE Match find_in_list(EventSource& source, const ListenerList& list,
                                   const ListAddress& in, const Wanted& wanted) noexcept {
  SubscriptionPool& pool = source.pool;
  ObjectIndex* const index =
      list.size() > 8 ? ObjectIndex::open(source.indexes, pool, true) : nullptr;
  if (index != nullptr) return index->find(pool, wanted, &in);
  Match match = {0, 0};
  list.for_each([&](SubscriptionId id) { match.note(id, wanted(pool[id])); });
  return match;
}

/// The same in any list.
inline Match find_anywhere(EventSource& source, AnyMethodOf wanted) noexcept {
  SubscriptionPool& pool = source.pool;
  ObjectIndex* const index = ObjectIndex::open(source.indexes, pool, false);
  if (index != nullptr) return index->find(pool, wanted, nullptr);
  Match match = {0, 0};
  pool.for_each([&](SubscriptionId id, const Subscription& each) { match.note(id, wanted(each)); });
  return match;
}

/// Ends all that `find` can find, and returns how many. It asks again after each removal, since
/// observers hear of those.
template <class Find>
EVENTSYS_INLINE std::size_t remove_each(EventSource& source, Find find) noexcept {
  const Hold hold(source);
  for (std::size_t count = 0;;) {
    const Match match = find();
    if (match.count == 0) return count;
    Subscription& record = source.pool[match.id];
    count += !record.is_expired();
    remove(source, match.id, record);
    if (match.count == 1) return count;
  }
}

/// How many of a list's listeners have not expired.
inline std::size_t count_live(EventSource& source, const ListenerList& list) noexcept {
  std::size_t count = list.size();
  if (source.weak_until_sweep != 0) {
    list.for_each([&](SubscriptionId id) { count -= source.pool[id].is_expired(); });
  }
  return count;
}

/// Points a method subscription at its object's new address, `distance` bytes on.
inline void move_object(EventSource& source, SubscriptionId id, std::uintptr_t distance) noexcept {
  Subscription& record = source.pool[id];
  ObjectIndex::erase(source.indexes, id);
  const std::uintptr_t moved = reinterpret_cast<std::uintptr_t>(record.handler.object) + distance;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not span two objects.
  record.handler.object = reinterpret_cast<void*>(moved);
  ObjectIndex::insert(source.indexes, source.pool.memory(), id, record);
  Slot& slot = list_of(source, record).slot_of(record);
  if (slot.thunk != nullptr) slot.context = record.context();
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

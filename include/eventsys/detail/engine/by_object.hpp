// Finding and ending subscriptions by their object, and following an object that has moved.
//
// An index is built when it is first asked, so those who keep handles never pay for it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "removal.hpp"

namespace ev {
namespace detail {

// What a removal by object can ask for.

struct AnyMethodOf {
  const void* object;

  bool operator()(const Subscription& subscription, const Slot& slot) const noexcept {
    return slot.object() == object && subscription.is_method();
  }
};

/// Member pointers may have padding, so they cannot be compared as bytes.
using SameMethod = bool (*)(const unsigned char* one, const unsigned char* other);

struct OneMethodOf {
  const void* object;
  MethodBytes method;
  SameMethod same;

  bool operator()(const Subscription& subscription, const Slot& slot) const noexcept {
    return AnyMethodOf{object}(subscription, slot) &&
           same(subscription.method_in(slot), method.bytes);
  }
};

struct OneFunction {
  const void* object;

  bool operator()(const Subscription& subscription, const Slot& slot) const noexcept {
    return subscription.handler_kind() == SubscriptionKind::function && slot.object() == object;
  }
};

/// A user's resource may run out, and removal must stay quick then, so such a bus sets the memory
/// for one index aside as it grows. With few subscriptions it can look at them all.
EVENTSYS_NOINLINE inline void reserve_index(EventSource& source) {
  const PoolId last = source.pool.id_limit() - 1;
  if (last < 256 || (source.indexes != nullptr && source.indexes->has_room_for(last))) return;
  ObjectIndex::add_to(source.indexes, source.pool);
  ObjectIndex::drop_all(source.indexes->other, source.pool.memory());
}

/// Drops the indexes that the pool has outgrown. The newest is the largest.
EVENTSYS_NOINLINE inline void add_to_indexes(EventSource& source, PoolId id,
                                             const Subscription& subscription,
                                             void* object) noexcept {
  for (ObjectIndex** link = &source.indexes; *link != nullptr; link = &(*link)->other) {
    ObjectIndex& index = **link;
    if (!index.has_room_for(id)) return ObjectIndex::drop_all(*link, source.pool.memory());
    if (index.by() != IndexedBy::nothing_yet) index.insert(id, object, subscription.address());
  }
}

EVENTSYS_NOINLINE inline ObjectIndex* build_index(EventSource& source, IndexedBy by) noexcept {
  if (source.indexes == nullptr || source.indexes->by() != IndexedBy::nothing_yet) {
    if_memory_allows([&source] { ObjectIndex::add_to(source.indexes, source.pool); });
  }
  // With no memory for a second index, the one by object alone serves every search.
  ObjectIndex* const index = source.indexes;
  if (index == nullptr || index->by() == IndexedBy::object) return index;
  index->reset(by);
  source.pool.for_each([&](PoolId id, const Subscription& subscription) {
    if (subscription.is_indexed())
      index->insert(id, slot_of(source, subscription).object(), subscription.address());
  });
  return index;
}

/// Null if there is no memory for any.
EVENTSYS_INLINE ObjectIndex* open_index(EventSource& source, IndexedBy by) noexcept {
  for (ObjectIndex* index = source.indexes; index != nullptr; index = index->other) {
    if (index->by() == by) return index;
  }
  return build_index(source, by);
}

/// The wanted subscriptions in the list at `in`. A short list needs no index.
template <class Wanted>
EVENTSYS_INLINE Match find_in_list(EventSource& source, const ListenerList& list,
                                   const ListAddress& in, const Wanted& wanted) noexcept {
  SubscriptionPool& pool = source.pool;
  ObjectIndex* index = list.size() > 8 ? open_index(source, IndexedBy::object_and_list) : nullptr;
  if (index != nullptr) {
    return index->find(wanted.object, in, [&](PoolId id) {
      const Subscription& subscription = pool[id];
      return subscription.list.channel == in.channel && subscription.address().key == in.key &&
             wanted(subscription, slot_of(source, subscription));
    });
  }
  Match match = {0, 0};
  list.for_each([&](const Slot& slot) { match.note(slot.id(), wanted(pool[slot.id()], slot)); });
  return match;
}

/// The subscriptions of an object's methods, in any list.
inline Match find_anywhere(EventSource& source, AnyMethodOf wanted) noexcept {
  const auto matches = [&](PoolId id) {
    const Subscription& subscription = source.pool[id];
    return subscription.is_method() && wanted(subscription, slot_of(source, subscription));
  };
  ObjectIndex* const index = open_index(source, IndexedBy::object);
  if (index != nullptr) return index->find(wanted.object, ListAddress(), matches);
  Match match = {0, 0};
  source.pool.for_each([&](PoolId id, const Subscription&) { match.note(id, matches(id)); });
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
    Subscription& subscription = source.pool[match.id];
    count += !subscription.is_expired();
    remove(source, match.id, subscription);
    if (match.count == 1) return count;
  }
}

/// Points a method subscription at its object's new address, `distance` bytes on.
inline void move_object(EventSource& source, PoolId id, std::uintptr_t distance) noexcept {
  const Subscription& subscription = source.pool[id];
  Slot& slot = slot_of(source, subscription);
  ObjectIndex::erase(source.indexes, id);
  const std::uintptr_t moved = reinterpret_cast<std::uintptr_t>(slot.object()) + distance;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not span two objects.
  slot.set_object(reinterpret_cast<void*>(moved));
  add_to_indexes(source, id, subscription, slot.object());
}

}  // namespace detail
}  // namespace ev

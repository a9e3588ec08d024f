// Finding and ending subscriptions by their object, and following an object that has moved.
//
// An index is built when it is first asked, so those who keep handles never pay for it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "lifetime.hpp"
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
void reserve_index(EventSource& source);

/// Drops the indexes that the pool has outgrown. The newest is the largest.
void add_to_indexes(EventSource& source, PoolId id, const Subscription& subscription,
                    void* object) noexcept;

ObjectIndex* build_index(EventSource& source, IndexedBy by) noexcept;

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
Match find_anywhere(EventSource& source, AnyMethodOf wanted) noexcept;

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
void move_object(EventSource& source, PoolId id, std::uintptr_t distance) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "by_object.ipp"
#endif

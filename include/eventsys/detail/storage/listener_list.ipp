// The bodies for listener_list.hpp.
#pragma once

#include <new>

#include "listener_list.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void ListenerList::shrink_to_fit(SubscriptionPool& pool) noexcept {
  if (!has_array() || size() == array().capacity()) return;
  void* const block = try_allocate(pool.memory(), SlotArray::bytes_for(size()));
  if (block == nullptr) return array().put_off_shrinking();
  move_to(*::new (block) SlotArray(size(), 0), pool);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void ListenerList::make_room(SubscriptionPool& pool) {
  if (!has_array()) {
    Subscription& subscription = pool[lone_.id()];
    SlotArray& first = new_array(pool, SlotArray::smallest, subscription.priority);
    first.append(subscription) = lone_;
    first.wrapped = is_wrapped(subscription.kind());
    return set_array(first);
  }
  // Compacting must free a share of the slots, or it would soon be due again.
  const std::uint32_t live = size();
  const std::uint32_t capacity = array().capacity();
  if (live < capacity - capacity / 4 && !array().is_walked()) {
    return array().compact_into(array(), pool);
  }
  const std::uint32_t more = live < 8 ? 3 * live : live < 1024 ? live : live / 4;
  move_to(new_array(pool, live + more, 0), pool);
}

EVENTSYS_IMPL SlotArray& ListenerList::new_array(SubscriptionPool& pool, std::uint32_t capacity,
                                                 int priority) {
  return *::new (allocate(pool.memory(), SlotArray::bytes_for(capacity)))
      SlotArray(capacity, priority);
}

}  // namespace detail
}  // namespace ev

// Finding the list of a subscription, and ending it.
#pragma once

#include <cstddef>

#include "core.hpp"

namespace ev {
namespace detail {

EVENTSYS_INLINE Channel& channel_of(const Core& core, const Subscription& subscription) noexcept {
  return *core.events.channels()[subscription.list.channel];
}

EVENTSYS_INLINE ListenerList& list_of(EventSource& source,
                                      const Subscription& subscription) noexcept {
  if (!source.is_bus()) return static_cast<Signal&>(source).list;
  Channel& channel = channel_of(static_cast<Core&>(source), subscription);
  if (subscription.traits.keyed) return *channel.keyed.find(subscription.key);
  return EVENTSYS_UNLIKELY(subscription.traits.before_keys) ? channel.before_keys : channel.unkeyed;
}

EVENTSYS_INLINE Slot& slot_of(EventSource& source, const Subscription& subscription) noexcept {
  return list_of(source, subscription).slot_of(subscription);
}

/// What each SubscriptionInfo that an observer gets really is.
struct ListenerInfo : SubscriptionInfo {
  /// The listener must still be in its list.
  ListenerInfo(Core& core, PoolId pool_id, const Subscription& of) noexcept;

  PoolId place;
  const Subscription* subscription;
  const void* code = nullptr;
};

// These take a listener out of its list, and read nothing else of its Subscription. Each ends in
// any call that it makes, and so has no registers to save.
void leave_list(EventSource& source, ListenerList& list, std::uint32_t position) noexcept;
void leave_key(Core& core, KeyedLists& keyed, std::uint64_t key, std::uint32_t position) noexcept;

EVENTSYS_INLINE bool is_in_index(const EventSource& source,
                                 const Subscription& subscription) noexcept {
  return EVENTSYS_UNLIKELY(source.indexes != nullptr) && subscription.is_indexed();
}

/// Takes a live listener out of its list and the indexes. Its Subscription and its box stay.
EVENTSYS_INLINE void unlink(EventSource& source, PoolId id, Subscription& subscription) noexcept {
  if (is_in_index(source, subscription)) ObjectIndex::erase(source.indexes, id);
  if (subscription.traits.keyed) {
    Core& core = static_cast<Core&>(source);
    leave_key(core, channel_of(core, subscription).keyed, subscription.key, subscription.position);
  } else {
    leave_list(source, list_of(source, subscription), subscription.position);
  }
}

EVENTSYS_INLINE bool is_observed(EventSource& source) noexcept {
  return source.is_bus() && static_cast<Core&>(source).observers.any();
}

void end_observed_listener(Core& core, PoolId id, Subscription& subscription) noexcept;
void end_wrapped(EventSource& source, const Subscription& subscription) noexcept;

/// Ends a live listener, all but `recycle`. The caller holds the source.
EVENTSYS_INLINE void end_listener(EventSource& source, PoolId id,
                                  Subscription& subscription) noexcept {
  if (EVENTSYS_UNLIKELY(is_wrapped(subscription.kind()))) end_wrapped(source, subscription);
  if (EVENTSYS_UNLIKELY(is_observed(source))) {
    return end_observed_listener(static_cast<Core&>(source), id, subscription);
  }
  unlink(source, id, subscription);
  subscription.serial = Serial::none;
}

/// Returns an ended subscription to the pool. Its tasks and then its captures are destroyed last.
EVENTSYS_INLINE void recycle(EventSource& source, PoolId id, Subscription& subscription) noexcept {
  Box* const box = subscription.box();
  TaskRunner* const runner = subscription.task_runner();
  source.pool.give_back(id, subscription);
  if (EVENTSYS_UNLIKELY(runner != nullptr)) runner->tasks.end_all();
  release(box);
}

/// Ends a live subscription of any kind.
void remove(EventSource& source, PoolId id, Subscription& subscription) noexcept;

/// Gives an Attachment or a ListenerGroup a subscription, which holds it. The pool must have room.
SubscriptionId attach_box(EventSource& source, Box& box,
                          SubscriptionKind kind = SubscriptionKind::attachment) noexcept;

/// How many of a list's listeners have not expired.
std::size_t count_live(EventSource& source, const ListenerList& list) noexcept;

/// Ends every subscription, or all but the observers. Nothing can be added meanwhile.
void remove_all(EventSource& source, bool observers_too) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "removal.ipp"
#endif

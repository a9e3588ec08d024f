// The bodies for handles.hpp.
#pragma once

#include "handles.hpp"
#include "removal.hpp"
#include "thread_check.hpp"

namespace ev {
namespace detail {

EVENTSYS_INLINE void remove_if_live(EventSource& source, PoolId id, Serial serial) noexcept {
  if (Subscription* subscription = source.pool.find(id, serial)) remove(source, id, *subscription);
}

/// Apart from `disconnect`, so that a call that is not checked saves no registers.
EVENTSYS_NOINLINE inline void disconnect_checked(EventSource& source, PoolId id,
                                                 Serial serial) noexcept {
  EVENTSYS_CHECK_THREAD(source, );
  remove_if_live(source, id, serial);
}

EVENTSYS_IMPL void disconnect(EventSource& source, PoolId id, Serial serial) noexcept {
  if (EVENTSYS_UNLIKELY(EVENTSYS_CHECKS_THREAD(source)))
    return disconnect_checked(source, id, serial);
  remove_if_live(source, id, serial);
}

EVENTSYS_IMPL Subscription* first_live(EventSource& source, Subscription& subscription) noexcept {
  if (subscription.group() == nullptr) return subscription.is_expired() ? nullptr : &subscription;
  for (const SubscriptionId member : subscription.group()->members) {
    Subscription* const listener = source.pool.find(member.id, member.serial);
    if (listener != nullptr && !listener->is_expired()) return listener;
  }
  return nullptr;
}

inline void pause_listener(EventSource& source, SubscriptionId which, bool paused) noexcept {
  Subscription* const listener = source.pool.find(which.id, which.serial);
  if (listener == nullptr) return;
  listener->traits.paused = paused;
  slot_of(source, *listener).tag =
      paused || listener->traits.once ? which.id | Slot::lookup_bit : which.id;
}

EVENTSYS_IMPL bool Handle::set_paused(bool paused) const noexcept {
  const Subscription* const live = subscription();
  if (live == nullptr || !live->is_listener()) return live == nullptr;
  EVENTSYS_CHECK_THREAD(*source.get(), true);
  if (const ListenerGroup* const group = remains()->group()) {
    for (const SubscriptionId member : group->members)
      pause_listener(*source.get(), member, paused);
  } else {
    pause_listener(*source.get(), {serial, id}, paused);
  }
  return true;
}

EVENTSYS_IMPL Core* Handle::bus() const noexcept {
  EventSource* const own = source.get();
  return as_core(own->is_bus() ? *own
                               : *static_cast<Relay*>(remains()->box())->target.source.block());
}

}  // namespace detail
}  // namespace ev

// The bodies for handles.hpp.
#pragma once

#include "handles.hpp"
#include "removal.hpp"
#include "thread_check.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void disconnect(EventSource& source, SubscriptionId which) noexcept {
  EVENTSYS_CHECK_THREAD(source, );
  if (Subscription* subscription = source.pool.find(which.id, which.serial)) {
    remove(source, which.id, *subscription);
  }
}

EVENTSYS_IMPL bool Handle::set_paused(bool paused) const noexcept {
  Subscription* const live = subscription();
  if (live == nullptr || !live->is_listener()) return live == nullptr;
  EVENTSYS_CHECK_THREAD(*source.get(), true);
  live->traits.paused = paused;
  slot_of(*source.get(), *live).tag = paused || live->traits.once ? id | Slot::lookup_bit : id;
  return true;
}

EVENTSYS_IMPL Core* Handle::bus() const noexcept {
  EventSource* const own = source.get();
  return as_core(own->is_bus() ? *own
                               : *static_cast<Relay*>(remains()->box())->target.source.block());
}

}  // namespace detail
}  // namespace ev

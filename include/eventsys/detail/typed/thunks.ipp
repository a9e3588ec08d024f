// The bodies for thunks.hpp.
#pragma once

#include "thunks.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL void write_back(EventSource& source, PoolId id, Serial start,
                                            CallableWords changed) noexcept {
  const Subscription* const subscription = source.pool.find_until(id, start);
  if (subscription != nullptr)
    subscription->handler_in(slot_of(source, *subscription)).store(changed);
}

}  // namespace detail
}  // namespace ev

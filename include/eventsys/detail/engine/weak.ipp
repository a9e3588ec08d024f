// The bodies for weak.hpp.
#pragma once

#include <cstdint>

#include "weak.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void sweep_expired_in_turn(EventSource& source) noexcept {
  if (source.pool.weak_until_sweep-- > 1) return;
  source.pool.weak_until_sweep = 0xFFFFFFFF;  // The destructors of captures may subscribe.
  std::uint32_t left = 0;
  source.pool.for_each([&](PoolId id, Subscription& subscription) {
    if (subscription.is_garbage()) return remove(source, id, subscription);
    ++left;
  });
  source.pool.weak_until_sweep = 8 + left / 2 + source.pool.id_limit() / 256;
}

EVENTSYS_COLD EVENTSYS_IMPL void end_expired(EventSource& source, PoolId id) noexcept {
  if (id != 0) remove(source, id, source.pool[id]);  // A `once` has ended already.
}

}  // namespace detail
}  // namespace ev

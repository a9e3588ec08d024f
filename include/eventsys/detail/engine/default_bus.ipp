// The bodies for default_bus.hpp.
#pragma once

#include "default_bus.hpp"
#include "lifetime.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL void free_if_unused(Core& core) noexcept {
  bool in_use = core.holds != 1 || core.depth.count() != 0 || core.queue.pending() != 0 ||
                core.handles.has_handles();
  core.pool.for_each([&in_use](PoolId, const Subscription&) { in_use = true; });
  if (!in_use) free_contents(core);
}

}  // namespace detail
}  // namespace ev

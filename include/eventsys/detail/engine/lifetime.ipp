// The bodies for lifetime.hpp.
#pragma once

#include "core.hpp"
#include "lifetime.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void free_block(EventSource& source) noexcept {
  if (source.is_static) return;
  if (source.is_bus()) return deallocate(source.pool.memory(), as_core(source), sizeof(Core));
  deallocate(nullptr, static_cast<Signal*>(&source), sizeof(Signal));
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void free_contents(EventSource& source) noexcept {
  ObjectIndex::drop_all(source.indexes, source.pool.memory());
  source.pool.clear();
  if (Core* const core = as_core(source)) {
    core->queue.by_key.clear();
    core->queue.ordinary.shrink_to_fit();
    core->queue.latest.shrink_to_fit();
    core->events.clear();
    core->parts.free_states(&core->memory);
  }
}

/// Lets go of a signal's RefusedSignals, which are its only attachments, and run no user's code.
EVENTSYS_COLD inline void release_ring(EventSource& signal) noexcept {
  signal.has_ring = false;
  signal.pool.for_each([&signal](PoolId id, Subscription& subscription) {
    if (subscription.kind() != SubscriptionKind::attachment) return;
    Box* const refused = subscription.box();
    signal.pool.give_back(id, subscription);
    release(refused);
  });
}

EVENTSYS_IMPL void tidy(EventSource& source) noexcept {
  if (source.holds == 0) {
    free_contents(source);
    if (source.handles.drop_contents()) free_block(source);
    return;
  }
  if (Core* const core = as_core(source)) {
    core->keys.clear();
    core->nesting.end_refusals();
    core->update_slow_path();
  }
  source.depth.note_tidied();
  source.is_in_ring = false;
  if (source.has_ring) release_ring(source);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void tidy_soon(EventSource& source) noexcept {
  source.depth.request_tidy();
  if (source.depth.count() == 0) tidy(source);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void leave_untidy(EventSource& source) noexcept {
  source.depth.leave();
  tidy_soon(source);
}

}  // namespace detail
}  // namespace ev

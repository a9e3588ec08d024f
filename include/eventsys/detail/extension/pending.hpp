// Shows a tool the events that a bus has yet to raise. What a visitor is given stays valid until
// users' code runs, so it must run none.
#pragma once

#include <cstdint>

#include "core_access.hpp"

namespace ev {
namespace detail {

inline EventInfo info_of(const StoredEvent& stored) noexcept { return info_of(channel_of(stored)); }

/// Calls `visit` with the StoredEvent of each pending post, in the order of delivery.
template <class Visit>
void for_each_pending_post(const Core& core, const Visit& visit) {
  const ChunkQueue& ordinary = core.queue.ordinary;
  LatestPost* latest = core.queue.latest.oldest();
  ChunkQueue::Place place = {};
  while (StoredEvent* const stored = ordinary.next(place, ordinary.pushed())) {
    for (; latest != nullptr && latest->queued_before < place.passed; latest = latest->next)
      visit(latest->stored());
    if (stored->event != nullptr) visit(*stored);  // Otherwise it is still being built.
  }
  for (; latest != nullptr; latest = latest->next) visit(latest->stored());
}

/// Calls `visit` with each timer's ScheduledEvent and the number of its clock, in no order. The
/// oldest clock on the bus is 1.
template <class Visit>
void for_each_pending_timer(const Core& core, const Visit& visit) {
  std::uint32_t clock = 0;
  core.parts.for_each([&](const PartHook& hook) { clock += hook.route == Route::timer ? 1 : 0; });
  core.parts.for_each([&](const PartHook& hook) {
    if (hook.route != Route::timer) return;
    hook.for_each_scheduled([&](const ScheduledEvent& timer) { visit(timer, clock); });
    --clock;
  });
}

}  // namespace detail
}  // namespace ev

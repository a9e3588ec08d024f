// The bodies for upkeep.hpp.
#pragma once

#include <new>

#include "by_object.hpp"
#include "drain.hpp"
#include "errors.hpp"
#include "upkeep.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL Core* new_core(const Resource& resource) {
  Memory first = {resource, 0, false};
  return ::new (allocate(&first, sizeof(Core))) Core(resource);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void shrink_to_fit(Core& core) noexcept {
  if (!core.is_open()) return;  // A payload that is being discarded may be in use.
  const bool keeps_index = core.has_resource() && core.indexes != nullptr;
  ObjectIndex::drop_all(core.indexes, core.pool.memory());
  for (Channel* channel : core.events.channels()) {
    channel->unkeyed.shrink_to_fit(core.pool);
    channel->before_keys.shrink_to_fit(core.pool);
    for (KeyedLists::Entry& entry : channel->keyed) entry.value.shrink_to_fit(core.pool);
    channel->keyed.shrink_to_fit();
    if (channel->router != nullptr) channel->router->shrink_to_fit(*channel);
  }
  core.pool.shrink_to_fit();
  if (keeps_index) if_memory_allows([&core] { reserve_index(core); });
  core.parts.for_each([](PartHook& hook) { hook.shrink_to_fit(); });
  core.queue.latest.shrink_to_fit();
  if (core.queue.is_busy()) return;
  core.queue.by_key.clear();
  core.queue.ordinary.shrink_to_fit();
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void close(Core& core) noexcept {
  core.stage = Stage::closing;
  core.update_slow_path();
  remove_all(core, false);
  destroy_posts(core);
  core.parts.close_where([](const PartHook&) { return true; });
  remove_all(core, true);
  while (core.errors.handler != nullptr) replace_error_handler(core, nullptr);
  core.stage = Stage::closed;
  core.memory.counts = false;
  if (--core.holds == 0) tidy_soon(core);
}

}  // namespace detail
}  // namespace ev

// The bodies for core.hpp.
#pragma once

#include "core.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Core::Core(const Resource& resource) noexcept
    : EventSource(&memory),
      events(&memory),
      queue(&memory),
      observers(&memory),
      memory{resource, sizeof(Core), true} {
  update_slow_path();
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void Core::update_slow_path() noexcept {
  const bool always = !is_open() || observers.any();
  const std::uint32_t watched = always ? 0 : nesting.watched_from();
  slow_path_depth =
      Depth(watched < CurrentKeys::own_places ? watched : std::uint32_t{CurrentKeys::own_places});
  queue.set_checks_all(always);
  depth.request_tidy();  // This also makes a drain look again.
}

EVENTSYS_IMPL void Core::note_observers() noexcept {
  update_slow_path();
  parts.for_each([this](PartHook& hook) { hook.set_observed(observers.any()); });
}

}  // namespace detail
}  // namespace ev

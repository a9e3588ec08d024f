// The storage of the default bus, which static objects may use in any order.
#pragma once

#include <atomic>
#include <cstddef>

#include "core.hpp"

namespace ev {

class Bus;

namespace detail {

/// Zero before any code runs, and never destroyed.
struct DefaultBus {
  std::atomic<Bus*> current;
  SpinLock<> lock;
  std::atomic<std::size_t> source_files;
  Bus* own;
  Core* own_core;
  alignas(Core) unsigned char core_memory[sizeof(Core)];
  alignas(void*) unsigned char bus_memory[sizeof(void*)];
};

/// Frees the default bus's memory if nothing is left on it. The bus stays usable.
void free_if_unused(Core& core) noexcept;

// Which modules share a default bus follows from the visibility that users build with. The
// library's own must have no say in that.
#if defined(EVENTSYS_BUILDING_LIBRARY)
extern DefaultBus default_bus_state;
#else
// NOLINTNEXTLINE(misc-definitions-in-headers): the linker keeps one.
EVENTSYS_MERGED DefaultBus default_bus_state = {};

/// Returns the default bus's memory after the last static object of a program or plugin is gone.
struct DefaultBusUser : NonCopyable {
  DefaultBusUser() noexcept { ++default_bus_state.source_files; }
  ~DefaultBusUser() {
    Core* const core = default_bus_state.own_core;
    if (--default_bus_state.source_files == 0 && core != nullptr) free_if_unused(*core);
  }
};

static const DefaultBusUser default_bus_user;
#endif

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "default_bus.ipp"
#endif

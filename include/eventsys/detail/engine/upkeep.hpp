// What is done to a bus as a whole: making it, trimming its memory, and closing it.
#pragma once

#include "core.hpp"

namespace ev {
namespace detail {

Core* new_core(const Resource& resource);
void shrink_to_fit(Core& core) noexcept;

/// Destructors that run here may use the bus, which ignores whatever they raise, post or add.
void close(Core& core) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "upkeep.ipp"
#endif

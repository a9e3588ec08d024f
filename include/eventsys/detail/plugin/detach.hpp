// Ending all that a bus, its timers and its mailboxes hold of one module.
#pragma once

#include <cstddef>

#include "../engine/core.hpp"

namespace ev {
namespace detail {

std::size_t detach_module_at(Core& core, const void* address);

/// Only a module that has a call of `detach_module` instantiates this, and pays for signing posts.
template <class Unused>
struct EVENTSYS_PER_MODULE Detachable {
  static const bool is_set_up;
};
template <class Unused>
const bool Detachable<Unused>::is_set_up = make_detachable(module_events());

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detach.ipp"
#endif

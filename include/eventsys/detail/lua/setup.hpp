// Puts a host's table `events` into a Lua state.
#pragma once

#include <string>

#include "host.hpp"

namespace ev {
namespace detail {
namespace lua {

/// Returns what went wrong, or nothing.
std::string set_up(Host& host);

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "setup.ipp"
#endif

// Gives each of the mods that share a Lua state its own `events`.
//
// The global is the newest host's, and code belongs to the host that was newest when its chunk ran.
// Lua does not tell when that is. So just before the global changes hands, all functions that
// still look at it are found, and bound to their mod's environment: a table that holds `events`,
// and passes all other names on to the globals. A host that has its state to itself binds nothing.
//
// Shared code is never bound: the game's own, from before the first host, what `require` loads, and
// what has an environment of the game's making. Its calls of `events` are taken for those of the
// mod that called it.
//
// Any call here may end in a Lua error, so no function has an object with a destructor.
#pragma once

#include "bridge.hpp"

namespace ev {
namespace detail {
namespace lua {

/// Makes a host the newest, and sets the global. It takes the indexes of the host's Bridge, its
/// `run_job` and its table `events`. True if the state has other hosts.
bool join_roster(lua_State* state, int bridge, int runner, int events);

/// A Job that takes the Bridge. If its host was the newest, the global becomes the next newest's.
int leave_roster(lua_State* state, void* bridge);

/// The Bridge of the mod on whose behalf a function of `called` is running.
Bridge& bridge_of_caller(lua_State* state, Bridge& called);

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "roster.ipp"
#endif

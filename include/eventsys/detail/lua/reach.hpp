// Finds the Lua functions of a state. Like all that runs in a Job, it may end in a Lua error.
#pragma once

#include "api.hpp"

namespace ev {
namespace detail {
namespace lua {

/// Pushes a list of the functions that are written in Lua and can be reached from the registry, the
/// globals or the running thread. A whole chunk counts only while a thread has it to run: one that
/// is merely kept belongs to no mod.
void push_lua_functions(lua_State* state);

void push_globals(lua_State* state);

/// Pushes the table in which the Lua function at `index` finds its globals, or nil if it uses none.
void push_environment(lua_State* state, int index);

/// Pops a table, and makes it the environment of a function that has one. Functions that it makes
/// later get that too.
void set_environment(lua_State* state, int index);

bool is_lua_function(lua_State* state, int index);

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "reach.ipp"
#endif

// What LuaJIT needs when a script's FFI call raises an event that has a Lua handler.
//
// LuaJIT must not compile an FFI call that comes back into Lua. It learns of such a call only from
// an FFI callback, and never from `lua_pcall`. So a handler that may be inside one ends with a
// callback that does nothing.
#pragma once

#include "api.hpp"

namespace ev {
namespace detail {
namespace lua {

#if LUA_VERSION_NUM == 501
/// Whether a script is running on the main thread, or has resumed a coroutine from there.
inline bool is_inside_script(lua_State* state) noexcept {
  lua_Debug running;
  return lua_getstack(state, 0, &running) != 0;
}

/// Drops the trace that LuaJIT may be recording, which would take what runs next for the script's.
void stop_recording(lua_State* state) noexcept;

/// A Job. LuaJIT will not compile calls of the C function that the FFI is in, if it is in one.
int warn_of_callback(lua_State* state, void* unused);
#endif

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "ffi.ipp"
#endif

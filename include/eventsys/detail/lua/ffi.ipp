// The bodies for ffi.hpp.
#pragma once

#include "ffi.hpp"

namespace ev {
namespace detail {
namespace lua {

#if LUA_VERSION_NUM == 501
EVENTSYS_IMPL void stop_recording(lua_State* state) noexcept {
  // Setting a hook does that, and cannot fail. But it would restart the count of one that limits a
  // script's steps, and that hook works only where the compiler is off.
  const int mask = lua_gethookmask(state);
  if ((mask & LUA_MASKCOUNT) == 0)
    lua_sethook(state, lua_gethook(state), mask, lua_gethookcount(state));
}

EVENTSYS_IMPL int warn_of_callback(lua_State* state, void*) {
  const char* const key = "eventsys.callback";  // One for each state, since they are never freed.
  lua_getfield(state, LUA_REGISTRYINDEX, key);
  if (lua_isnil(state, -1)) {
    lua_getfield(state, LUA_REGISTRYINDEX, "_LOADED");
    if (!lua_istable(state, -1)) return 0;
    lua_getfield(state, -1, "ffi");
    if (!lua_istable(state, -1)) return 0;
    lua_getfield(state, -1, "cast");
    lua_pushstring(state, "void (*)(void)");
    luaL_loadstring(state, "");
    lua_call(state, 2, 1);
    lua_pushvalue(state, -1);
    lua_setfield(state, LUA_REGISTRYINDEX, key);
  }
  lua_call(state, 0, 0);
  return 0;
}
#endif

}  // namespace lua
}  // namespace detail
}  // namespace ev

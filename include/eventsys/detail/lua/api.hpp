// Lua's own headers.
#pragma once

// <lua.hpp> gives Lua's functions C linkage, which a Lua that was built as C++ does not have.
#if defined(EVENTSYS_LUA_AS_CXX)
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#else
#include <lua.hpp>
#endif

#if LUA_VERSION_NUM != 501 && LUA_VERSION_NUM < 504
#error "eventsys: lua.hpp needs Lua 5.4, Lua 5.5 or LuaJIT"
#endif

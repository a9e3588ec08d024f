// The bodies for setup.hpp.
#pragma once

#include <new>

#include "calls.hpp"
#include "roster.hpp"
#include "setup.hpp"

namespace ev {
namespace detail {
namespace lua {

/// The Bridge's finalizer. While a host lives, it runs only if the game closes Lua first.
inline int end_with_lua(lua_State* state) {
  Bridge& bridge = *static_cast<Bridge*>(lua_touserdata(state, 1));
  if (Host* const host = bridge.host) {
    bridge.host = nullptr;
    bridge.is_open = false;
    host->bridge = nullptr;
    host->close();
  }
  return 0;
}

/// Takes the Host as its argument.
inline int install(lua_State* state) {
  Host& host = *static_cast<Host*>(lua_touserdata(state, 1));
  Bridge* const bridge = ::new (lua_newuserdata(state, sizeof(Bridge))) Bridge();
  lua_createtable(state, 0, 1);
  lua_pushcfunction(state, &end_with_lua);
  lua_setfield(state, -2, "__gc");
  lua_setmetatable(state, 2);

  lua_pushvalue(state, 2);
  lua_newtable(state);
  lua_pushcclosure(state, &run_job, 2);
  lua_pushvalue(state, 3);
  host.runner = luaL_ref(state, LUA_REGISTRYINDEX);
  host.bridge = bridge;
  bridge->host = &host;
  bridge->is_open = true;

  lua_newtable(state);
  const luaL_Reg functions[] = {
      {"on", [](lua_State* own) { return enter(own, "events.on", &ScriptCall::on); }},
      {"raise", [](lua_State* own) { return enter(own, "events.raise", &ScriptCall::raise); }},
      {"post", [](lua_State* own) { return enter(own, "events.post", &ScriptCall::post); }},
      {"after", [](lua_State* own) { return enter(own, "events.after", &ScriptCall::after); }},
      {"every", [](lua_State* own) { return enter(own, "events.every", &ScriptCall::every); }},
      {"declare",
       [](lua_State* own) { return enter(own, "events.declare", &ScriptCall::declare); }},
      {nullptr, nullptr}};
  lua_pushvalue(state, 2);
  luaL_setfuncs(state, functions, 1);
  // All hosts of one state use one value, so that any of them knows it.
  lua_pushlightuserdata(state, host.state);
  lua_setfield(state, -2, "stop");
  bridge->has_elders = join_roster(state, 2, 3, 4);
  return 0;
}

EVENTSYS_IMPL std::string set_up(Host& host) {
  lua_State* const state = host.state;
  if (state == nullptr) return "its lua_State is null";
  if (!make_room(state)) return "Lua's stack is full";
  const StackScope scope(state, lua_gettop(state));
#if LUA_VERSION_NUM >= 504
  lua_pushcfunction(state, &install);
  lua_pushlightuserdata(state, &host);
  const int status = lua_pcall(state, 1, 0, 0);
#else
  const int status = lua_cpcall(state, &install, &host);
#endif
  return status != 0 ? error_at_top(state) : "";
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

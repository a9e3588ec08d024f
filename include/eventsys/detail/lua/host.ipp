// The bodies for host.hpp.
#pragma once

#include <utility>

#include "host.hpp"

namespace ev {
namespace detail {
namespace lua {

EVENTSYS_IMPL Bridge& bridge_of_running_function(lua_State* state) {
  return *static_cast<Bridge*>(lua_touserdata(state, lua_upvalueindex(1)));
}

EVENTSYS_IMPL Host::Host(Shared<CatalogState> events, lua_State* lua) noexcept
    : catalog(std::move(events)), state(lua) {}

EVENTSYS_IMPL Host::~Host() {
  if (bridge == nullptr) return;
  bridge->host = nullptr;
  tidy(
      [](lua_State* lua, void* self) {
        // The finalizer's code may be in a plugin that is about to be unloaded.
        lua_pushnil(lua);
        lua_setmetatable(lua, lua_upvalueindex(1));
        return luaL_unref(lua, LUA_REGISTRYINDEX, static_cast<Host*>(self)->runner), 0;
      },
      this);
}

EVENTSYS_IMPL void Host::tidy(Job job, void* context) const noexcept {
  if (bridge == nullptr || !make_room(state)) return;
  if (!protect(state, job, context, 0, 0)) lua_pop(state, 1);
}

EVENTSYS_IMPL std::string error_at_top(lua_State* state) {
  std::size_t size = 0;
  if (lua_type(state, -1) != LUA_TSTRING)
    return std::string("its error is a ") + luaL_typename(state, -1);
  const char* const text = lua_tolstring(state, -1, &size);
  return std::string(text, size);
}

EVENTSYS_IMPL StackScope::~StackScope() { lua_settop(state_, top_); }

}  // namespace lua
}  // namespace detail
}  // namespace ev

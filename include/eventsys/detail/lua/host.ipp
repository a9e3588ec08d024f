// The bodies for host.hpp.
#pragma once

#include <utility>

#include "host.hpp"
#include "roster.hpp"

namespace ev {
namespace detail {
namespace lua {

#if LUA_VERSION_NUM == 501
EVENTSYS_IMPL bool make_room_in_script(lua_State* state) noexcept {
  stop_recording(state);
  // LuaJIT's lua_checkstack raises an error where it should fail.
  if (lua_cpcall(state, [](lua_State*) { return 0; }, nullptr) == 0) return true;
  lua_pop(state, 1);
  return false;
}
#endif

EVENTSYS_IMPL Host::Host(Shared<CatalogState> events, lua_State* lua,
                         std::unique_ptr<Clock> timers) noexcept
    : catalog(std::move(events)), state(lua), clock(std::move(timers)) {}

EVENTSYS_IMPL Host::~Host() {
  if (bridge == nullptr) return;
  bridge->host = nullptr;
  bridge->is_open = false;
  tidy(
      [](lua_State* lua, void* self) {
        // The finalizer's code may be in a plugin that is about to be unloaded.
        lua_pushnil(lua);
        lua_setmetatable(lua, bridge_index);
        return luaL_unref(lua, LUA_REGISTRYINDEX, static_cast<Host*>(self)->runner), 0;
      },
      this);
}

EVENTSYS_IMPL void Host::tidy(Job job, void* context) const noexcept {
  if (bridge == nullptr || !make_room(state)) return;
  if (!protect(state, job, context, 0, 0)) lua_pop(state, 1);
}

EVENTSYS_IMPL void Host::close() noexcept {
  is_open = false;
  if (bridge != nullptr) bridge->is_open = false;
  tidy(&leave_roster, bridge);
  owned.disconnect_all();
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

// Lets Lua scripts use the events of a Catalog. Needs Lua 5.4, Lua 5.5 or LuaJIT. For a Lua
// that was built as C++, define EVENTSYS_LUA_AS_CXX.
//
//   ev::LuaHost mod(catalog, state);  // sets the global `events`
//   luaL_dofile(state, "mod.lua");
//
//   local h = events.on("Damage", function(e, key) if e.amount > 9 then return events.stop end end,
//                       {key = 7, priority = 1, once = true})
//   h:off()
//   events.raise("Damage", {amount = 5}, 7)  -- the key is optional; also events.post
//   events.declare("mod.Storm", {"wind"})
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <string>

#include "catalog.hpp"
#include "detail/lua/host.hpp"

namespace ev {

/// Gives a Lua state the table `events`, through which scripts reach a catalog's events and no
/// others. A script's mistake in a call is a Lua error. An error in its handler goes to the bus's
/// error handler, and if that returns, the other listeners still run. Scripts' handlers may nest 32
/// deep; a raise beyond that is refused as a cycle.
///
/// Use it on the bus's thread. It may be destroyed before or after the catalog, the bus and the Lua
/// state.
class LuaHost {
 public:
  /// Sets the global `events`. `state` must be a main thread, as from `luaL_newstate`, and not a
  /// coroutine. You still own it. Handlers run on it, and cannot yield. A failure to set up goes to
  /// the bus's error handler.
  LuaHost(Catalog& catalog, lua_State* state);
  LuaHost(const LuaHost&) = delete;
  LuaHost& operator=(const LuaHost&) = delete;

  /// Ends the scripts' subscriptions and declarations, from inside a handler too. Their later calls
  /// of this host's `events` are Lua errors.
  ~LuaHost() { host_->close(); }

 private:
  detail::Shared<detail::lua::Host> host_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/lua/lua.ipp"
#endif

EVENTSYS_END_HEADER

// Lets Lua scripts use the events of a Catalog. Needs Lua 5.4, Lua 5.5 or LuaJIT. For a Lua
// that was built as C++, define EVENTSYS_LUA_AS_CXX.
//
//   ev::LuaHost mod(catalog, state, timers);  // sets the global `events`; the timers are optional
//   luaL_dofile(state, "mod.lua");
//
//   local h = events.on("Damage", function(e, key) if e.amount > 9 then return events.stop end end,
//                       {key = 7, priority = 1, once = true})
//   h:off()
//   events.raise("Damage", {amount = 5}, 7)  -- the key is optional; also events.post
//   events.after(2.5, "Damage", {amount = 5})  -- also events.every; both return a handle
//   events.declare("mod.Storm", {"wind"})
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <memory>

#include "catalog.hpp"
#include "detail/lua/host.hpp"
#include "timers.hpp"

namespace ev {

/// One mod. It gives a Lua state the table `events`, through which scripts reach a catalog's events
/// and no others. Several hosts may share a state: a script keeps the `events` of the host that was
/// the newest when it ran.
///
/// A script's mistake in a call is a Lua error. An error in its handler, or a cycle of handlers,
/// goes to the bus's error handler if one was set, and otherwise to stderr. The other listeners
/// still run.
///
/// Use it on the bus's thread. It may be destroyed before or after the catalog, the timers, the bus
/// and the Lua state.
class LuaHost {
 public:
  /// Sets the global `events`. `state` must be a main thread, as from `luaL_newstate`, and not a
  /// coroutine. You still own it. Handlers run on it, and cannot yield. A failure to set up goes to
  /// the bus's error handler.
  LuaHost(Catalog& catalog, lua_State* state) : LuaHost(catalog, state, ClockPointer()) {}

  /// Also lets scripts call `events.after` and `events.every`. `timers` must be of the catalog's
  /// bus.
  template <class Clock = detail::lua::ScheduleClock<detail::Schedule>>
  LuaHost(Catalog& catalog, lua_State* state, Timers& timers)
      : LuaHost(catalog, state, ClockPointer(new Clock(detail::Access::schedule(timers)))) {}

  LuaHost(const LuaHost&) = delete;
  LuaHost& operator=(const LuaHost&) = delete;

  /// Ends the scripts' subscriptions, declarations and timers, from inside a handler too. Their
  /// later calls of this host's `events` are Lua errors. If this was the state's newest host, the
  /// global becomes that of the newest that is left.
  ~LuaHost() { host_->close(); }

 private:
  using ClockPointer = std::unique_ptr<detail::lua::Clock>;

  LuaHost(Catalog& catalog, lua_State* state, ClockPointer clock);

  detail::Shared<detail::lua::Host> host_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/lua/lua.ipp"
#endif

EVENTSYS_END_HEADER

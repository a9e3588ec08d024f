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
//
// Numbers. With LUA_32BITS, an integer beyond a signed 32 bits arrives as a string of digits, and a
// double as the nearest float. A float from 2^24 up is then refused as an integer or a key, since
// it may have been rounded. In other builds, reals are exact.
//
// Changing an event. What a handler did not change stays as it was, even where Lua cannot hold it,
// as with the nils at the end of a list. Members of a struct that EVENTSYS_FIELDS does not list:
// - stay if the script edits an item, `e.items[1].count = 9`, or gives a struct's member a new
//   table, `e.from = {x = 1, y = 2}`;
// - follow an item's table if that moves, also to another container. Outside a container or an
//   array, they follow only if the struct's move constructor is noexcept;
// - have their defaults in an item that is made from a new table, `e.items[1] = {count = 9}`;
// - are not copied if one table is put in two places. The item that stays in its container keeps
//   them.
// It is an error to reorder an array whose items cannot be moved, to change a container whose
// length C++ changed during the same call, and to pass a table that contains itself.
//
// Several mods in one state. `_G.events` is that of the newest host that is left. Code whose
// environment only inherits `events` uses that of the mod whose handler is running, or else the
// newest host's. A compiled chunk that you keep belongs to no mod, so it may be run again for
// another host. If the newest mod ends after replacing an older one's global functions, as a failed
// reload does, its code passes to that mod. These may get the newest host's `events` by mistake:
// - A chunk that an older mod runs later, from `dofile` or `load`. Use `require`, or run it with
//   the mod.
// - A mod whose chunk has the same name as one of the game's own. Give it another name.
// - In Lua 5.4 and 5.5, stripped bytecode. Begin such a script with `local events = events`.
// - A tail call of shared code, such as `return util.listen()`, and in LuaJIT one from shared code,
//   such as `return events.on(name, handler)`. Put the call in parentheses. Shared code is the
//   game's own and what `require` loads.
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
/// still run. A cycle is found when scripts' handlers nest 32 deep on one bus, or near Lua's own
/// limit on C calls. Its events are then refused until the outermost raise ends.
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
  /// bus. A script's timer also ends with the catalog, and when the module whose code builds its
  /// event no longer exposes that.
  template <class Clock = detail::lua::ScheduleClock<detail::Schedule>>
  LuaHost(Catalog& catalog, lua_State* state, Timers& timers)
      : LuaHost(catalog, state, ClockPointer(new Clock(detail::Access::schedule(timers)))) {}

  LuaHost(const LuaHost&) = delete;
  LuaHost& operator=(const LuaHost&) = delete;

  /// Ends the scripts' subscriptions, declarations and timers, from inside a handler too. Their
  /// later calls of this host's `events` are Lua errors. If this was the state's newest host, the
  /// global becomes that of the newest that is left, which takes a search of Lua's heap. So at
  /// exit, close the state first, or destroy the oldest host first.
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

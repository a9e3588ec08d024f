// The state behind a LuaHost, and the one way in which it runs what may end in a Lua error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "../catalog/state.hpp"
#include "bridge.hpp"
#include "clock.hpp"
#include "ffi.hpp"

namespace ev {
namespace detail {
namespace lua {

#if LUA_VERSION_NUM == 501
/// `make_room` for a state on which a script is running.
bool make_room_in_script(lua_State* state) noexcept;
#endif

/// Makes room for two values. False if the stack is full.
EVENTSYS_INLINE bool make_room(lua_State* state) noexcept {
#if LUA_VERSION_NUM >= 504
  return lua_checkstack(state, 2) != 0;
#else
  // A stack grows as values are pushed, so it can only be full while a script runs on it.
  return !is_inside_script(state) || make_room_in_script(state);
#endif
}

class Host : NonCopyable {
 public:
  Host(Shared<CatalogState> events, lua_State* lua, std::unique_ptr<Clock> timers) noexcept;
  ~Host();

  /// Runs a job with the top `arguments` of `thread`, which has room for two more. If it fails, its
  /// error is on the stack in place of the results. Nothing that comes before the job allocates.
  EVENTSYS_INLINE bool protect(lua_State* thread, Job job, void* context, int arguments,
                               int results) const noexcept {
    // A hook or a finalizer may start another job before this one has begun.
    const Job outer_job = bridge->job;
    void* const outer_context = bridge->context;
    bridge->job = job;
    bridge->context = context;
    lua_rawgeti(thread, LUA_REGISTRYINDEX, runner);
    if (arguments != 0) lua_insert(thread, -1 - arguments);
    const bool succeeded = lua_pcall(thread, arguments, results, 0) == 0;
    bridge->job = outer_job;
    bridge->context = outer_context;
    return succeeded;
  }

  /// For a job whose failure leaves no more than garbage.
  void tidy(Job job, void* context) const noexcept;

  /// Ends its subscriptions, declarations and timers.
  void close() noexcept;

  const Shared<CatalogState> catalog;
  lua_State* const state;
  const std::unique_ptr<Clock> clock;  // Null if it was given no Timers.
  Bridge* bridge = nullptr;            // Null before it is set up, and once Lua is closed.
  int runner = LUA_NOREF;              // `run_job`, in the registry.
  bool is_open = true;
  Listener owned;
  OwningTable<Connection> handlers;      // By number.
  OwningTable<Connection> declarations;  // By the event's id.
  std::uint64_t last_handler = 0;
  std::size_t raising_at = 0;  // How many raises were under way in its innermost `events.raise`.
  std::unique_ptr<Snapshot> spare_snapshot;
  std::size_t holders = 1;
};

/// The value at the top, for an error message.
std::string error_at_top(lua_State* state);

/// Puts the stack back as it was.
class StackScope : NonCopyable {
 public:
  StackScope(lua_State* state, int top) noexcept : state_(state), top_(top) {}
  ~StackScope();

 private:
  lua_State* const state_;
  const int top_;
};

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "host.ipp"
#endif

// The state behind a LuaHost, and the one way in which it runs what may end in a Lua error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "../catalog/state.hpp"
#include "api.hpp"

namespace ev {
namespace detail {
namespace lua {

class Host;

/// Runs under `lua_pcall`, and returns how many results it has. It must not throw, and must have no
/// object with a destructor. It finds the table of the handlers' functions at `handlers_index`.
using Job = int (*)(lua_State* state, void* context);
constexpr int handlers_index = lua_upvalueindex(2);

/// A userdata that each of the host's Lua functions has as its first upvalue.
struct Bridge {
  Host* host;  // Null once that is gone.
  Job job;
  void* context;
};

Bridge& bridge_of_running_function(lua_State* state);

inline int run_job(lua_State* state) {
  const Bridge& bridge = bridge_of_running_function(state);
  return bridge.job(state, bridge.context);
}

/// Makes room for two values. False if the stack is full.
EVENTSYS_INLINE bool make_room(lua_State* state) noexcept {
#if LUA_VERSION_NUM >= 504
  return lua_checkstack(state, 2) != 0;
#else
  // LuaJIT's lua_checkstack raises an error where it should fail. A stack grows as values are
  // pushed, so it can only be full while a script runs on it.
  lua_Debug running;
  if (lua_getstack(state, 0, &running) == 0) return true;
  if (lua_cpcall(state, [](lua_State*) { return 0; }, nullptr) == 0) return true;
  lua_pop(state, 1);
  return false;
#endif
}

class Host : NonCopyable {
 public:
  Host(Shared<CatalogState> events, lua_State* lua) noexcept;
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

  /// Ends its subscriptions and declarations.
  void close() noexcept {
    is_open = false;
    owned.disconnect_all();
  }

  const Shared<CatalogState> catalog;
  lua_State* const state;
  Bridge* bridge = nullptr;  // Null before it is set up, and once Lua is closed.
  int runner = LUA_NOREF;    // `run_job`, in the registry.
  bool is_open = true;
  Listener owned;
  OwningTable<Connection> handlers;      // By number.
  OwningTable<Connection> declarations;  // By the event's id.
  std::uint64_t last_handler = 0;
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

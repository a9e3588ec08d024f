// How a host's Lua functions find it.
#pragma once

#include "api.hpp"

namespace ev {
namespace detail {
namespace lua {

class Host;

/// Runs under `lua_pcall`, and returns how many results it has. It must not throw, and must have no
/// object with a destructor. It finds its host's Bridge at `bridge_index`, and the table of the
/// handlers' functions at `handlers_index`.
using Job = int (*)(lua_State* state, void* context);
constexpr int bridge_index = lua_upvalueindex(1);
constexpr int handlers_index = lua_upvalueindex(2);

/// A userdata that each of the host's Lua functions has as its first upvalue.
struct Bridge {
  Host* host;  // Null once that is gone.
  Job job;
  void* context;
  bool is_open;     // False from when the host is closed.
  bool has_elders;  // Whether the state had other hosts when this one was made.
};

inline Bridge& bridge_of_running_function(lua_State* state) {
  return *static_cast<Bridge*>(lua_touserdata(state, bridge_index));
}

inline int run_job(lua_State* state) {
  const Bridge& bridge = bridge_of_running_function(state);
  return bridge.job(state, bridge.context);
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

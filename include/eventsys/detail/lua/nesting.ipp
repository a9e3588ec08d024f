// The bodies for nesting.hpp.
#pragma once

#include <algorithm>

#include "../extension/foreign_errors.hpp"
#include "nesting.hpp"

namespace ev {
namespace detail {
namespace lua {

#if LUA_VERSION_NUM >= 504
/// Calls itself as many times as its argument says.
inline int descend(lua_State* state) {
  const lua_Integer levels = lua_tointeger(state, 1);
  if (levels <= 1) return 0;
  lua_pushcfunction(state, &descend);
  lua_pushinteger(state, levels - 1);
  lua_call(state, 1, 0);
  return 0;
}

EVENTSYS_IMPL bool ScriptNesting::has_room_on(lua_State* thread) const noexcept {
  // Lua allows 200, and does not tell how many are left. The turns so far have shared those.
  const std::size_t levels = (std::max)(std::size_t{32}, 200 / depth);
  if (lua_checkstack(thread, 2) == 0) return false;
  lua_pushcfunction(thread, &descend);
  lua_pushinteger(thread, static_cast<lua_Integer>(levels));
  const int status = lua_pcall(thread, 1, 0, 0);
  if (status != LUA_OK) lua_pop(thread, 1);
  return status == LUA_OK || status == LUA_ERRMEM;
}
#else
// LuaJIT has no such limit.
EVENTSYS_IMPL bool ScriptNesting::has_room_on(lua_State*) const noexcept { return true; }
#endif

EVENTSYS_IMPL bool ScriptNesting::admits(Core& core, Channel& event, lua_State* state,
                                         const std::string& file, int line) {
  if (is_refused(core, event)) return false;  // Catching up is no raise, so the bus has not asked.
  if (depth < limit && !is_raiser_out_of_room && has_room_on(state)) return true;
  frames[depth] = Frame{&event, depth_of(core)};
  const std::string cycle = refuse_cycle(core);
  if (cycle.empty() || !is_open(core)) return false;
  report_foreign(core, "Lua handlers nested " + decimal(depth) + " deep: " + cycle +
                           ". Post one of them instead of raising it. The handler of " +
                           info_of(event).name + " at " + file + ":" + signed_decimal(line) +
                           " was not called.");
  return false;
}

EVENTSYS_COLD EVENTSYS_IMPL std::string ScriptNesting::refuse_cycle(Core& core) {
  std::size_t first = depth;
  while (first != 0 && !is_refused(core, *frames[first - 1].event)) --first;

  // The innermost repeat, or else all: the cycle may be longer than the limit.
  std::size_t outer = first;
  std::size_t inner = depth;
  bool repeats = false;
  for (std::size_t end = depth; end > first && !repeats; --end) {
    for (std::size_t start = end; start-- != first && !repeats;) {
      repeats = frames[start].event == frames[end].event;
      if (repeats) outer = start, inner = end;
    }
  }
  const bool is_whole = repeats && frames[inner].raises - frames[outer].raises <= inner - outer;
  for (std::size_t at = outer; at < inner; ++at) refuse_as_cycle(core, *frames[at].event, is_whole);

  std::string names;
  for (std::size_t at = outer; at <= inner && outer != inner; ++at)
    names.append(at != outer ? " -> " : "").append(info_of(*frames[at].event).name);
  return names;
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

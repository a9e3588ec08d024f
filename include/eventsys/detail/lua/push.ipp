// The bodies for push.hpp.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <string>

#include "push.hpp"

namespace ev {
namespace detail {
namespace lua {

EVENTSYS_IMPL Digits digits_of(std::uint64_t bits, bool is_negative) noexcept {
  Digits digits;
  std::snprintf(digits.text, sizeof digits.text, "%s%" PRIu64, is_negative ? "-" : "",
                is_negative ? 0 - bits : bits);
  return digits;
}

EVENTSYS_COLD EVENTSYS_IMPL void push_digits(lua_State* state, std::uint64_t bits,
                                             bool is_negative) {
  lua_pushstring(state, digits_of(bits, is_negative).text);
}

/// Lua 5.4 finds a C string by its address. LuaJIT would measure it each time.
constexpr bool sets_by_address = LUA_VERSION_NUM >= 504;

/// `push_table` for a list, or for a map whose keys are values.
EVENTSYS_NOINLINE inline const Cell* push_items(lua_State* state, const Snapshot& snapshot,
                                                const Cell* head, int origins) {
  const bool is_list = head->kind == Value::Kind::list;
  const int size = static_cast<int>(head->size);
  lua_createtable(state, is_list ? size : 0, is_list ? 0 : size);
  const Cell* next = head + 1;
  for (int position = 1; position <= size; ++position) {
    if (!is_list) next = push(state, snapshot, next);
    next = push(state, snapshot, next, origins);
    is_list ? lua_rawseti(state, -2, position) : lua_rawset(state, -3);
  }
  return next;
}

EVENTSYS_IMPL const Cell* push_table(lua_State* state, const Snapshot& snapshot, const Cell* head,
                                     int origins) {
  const Cell* next = head + 1;
  if (head->size == 0 || next->name == nullptr) return push_items(state, snapshot, head, origins);
  lua_createtable(state, 0, static_cast<int>(head->size));
  for (std::size_t left = head->size; left != 0; --left) {
    const std::string& name = *next->name;
    if (!sets_by_address) lua_pushlstring(state, name.data(), name.size());
    next = push(state, snapshot, next, origins);
    sets_by_address ? lua_setfield(state, -2, name.c_str()) : lua_rawset(state, -3);
  }
  return next;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL const Cell* push_inner_table(lua_State* state,
                                                             const Snapshot& snapshot,
                                                             const Cell* head, int origins) {
  luaL_checkstack(state, 4, "events");
  const Cell* const next = push_table(state, snapshot, head, origins);
  if (origins == 0) return next;
  lua_pushvalue(state, -1);
  lua_pushinteger(state, static_cast<lua_Integer>(head - snapshot.cells()));
  lua_rawset(state, origins);
  return next;
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

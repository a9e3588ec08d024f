// The bodies for push.hpp.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <string>

#include "push.hpp"

namespace ev {
namespace detail {
namespace lua {

EVENTSYS_IMPL void push_integer(lua_State* state, std::uint64_t bits, bool is_negative) {
  const std::uint64_t magnitude = is_negative ? 0 - bits : bits;
#if LUA_VERSION_NUM >= 504
  if (is_negative || bits <= INT64_MAX)
    return lua_pushinteger(state, static_cast<lua_Integer>(bits));
#else
  if (magnitude <= largest_exact_integer) {
    return lua_pushnumber(state, static_cast<lua_Number>(static_cast<std::int64_t>(bits)));
  }
#endif
  char digits[24];
  std::snprintf(digits, sizeof digits, "%s%" PRIu64, is_negative ? "-" : "", magnitude);
  lua_pushstring(state, digits);
}

/// Lua 5.4 finds a C string by its address. LuaJIT would measure it each time.
constexpr bool sets_by_address = LUA_VERSION_NUM >= 504;

EVENTSYS_IMPL const Cell* push_table(lua_State* state, const Snapshot& snapshot, const Cell* head) {
  const bool is_list = head->kind == Value::Kind::list;
  const int size = static_cast<int>(head->size);
  lua_createtable(state, is_list ? size : 0, is_list ? 0 : size);
  const Cell* next = head + 1;
  for (int position = 1; position <= size; ++position) {
    const std::string* const name = next->name;
    if (!is_list && name == nullptr) next = push(state, snapshot, next);
    if (name != nullptr && !sets_by_address) lua_pushlstring(state, name->data(), name->size());
    next = push(state, snapshot, next);
    if (is_list) {
      lua_rawseti(state, -2, position);
    } else if (name != nullptr && sets_by_address) {
      lua_setfield(state, -2, name->c_str());
    } else {
      lua_rawset(state, -3);
    }
  }
  return next;
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

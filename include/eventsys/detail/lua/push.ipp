// The bodies for push.hpp.
#pragma once

#include <cinttypes>
#include <cstdio>
#include <string>

#include "push.hpp"

namespace ev {
namespace detail {
namespace lua {

EVENTSYS_COLD EVENTSYS_IMPL void push_digits(lua_State* state, std::uint64_t bits,
                                             bool is_negative) {
  char digits[24];
  std::snprintf(digits, sizeof digits, "%s%" PRIu64, is_negative ? "-" : "",
                is_negative ? 0 - bits : bits);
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

// Builds Lua values from a Snapshot. Any call here may end in a Lua error, which is a longjmp, so
// it runs only in a Job, and no function here has an object with a destructor.
#pragma once

#include <cstdint>

#include "../catalog/snapshot.hpp"
#include "numbers.hpp"

namespace ev {
namespace detail {
namespace lua {

struct Digits {
  char text[24];
};
Digits digits_of(std::uint64_t bits, bool is_negative) noexcept;

void push_digits(lua_State* state, std::uint64_t bits, bool is_negative);

/// One that Lua's numbers cannot hold is given as its digits, so that it is never rounded.
inline void push_integer(lua_State* state, std::uint64_t bits, bool is_negative) {
  if (EVENTSYS_UNLIKELY(!is_lua_integer(bits, is_negative)))
    return push_digits(state, bits, is_negative);
#if LUA_VERSION_NUM >= 504
  lua_pushinteger(state, static_cast<lua_Integer>(bits));
#else
  lua_pushnumber(state, static_cast<lua_Number>(static_cast<std::int64_t>(bits)));
#endif
}

/// Pushes the list or map that starts at `head`, and returns the cell after it. It needs four free
/// places on the stack. Unless `origins` is 0, the table at that index gets the position of the
/// cell of each table within this one.
const Cell* push_table(lua_State* state, const Snapshot& snapshot, const Cell* head,
                       int origins = 0);

const Cell* push_inner_table(lua_State* state, const Snapshot& snapshot, const Cell* head,
                             int origins);

/// Pushes the value that starts at `cell`, and returns the cell after it.
EVENTSYS_INLINE const Cell* push(lua_State* state, const Snapshot& snapshot, const Cell* cell,
                                 int origins = 0) {
  if (cell->kind == Value::Kind::integer) {
    push_integer(state, cell->bits, cell->is_negative);
  } else if (cell->kind == Value::Kind::real) {
    lua_pushnumber(state, to_lua_real(cell->real));
  } else if (cell->kind == Value::Kind::text) {
    lua_pushlstring(state, snapshot.text_of(*cell).data, cell->size);
  } else if (cell->kind == Value::Kind::boolean) {
    lua_pushboolean(state, cell->bits != 0);
  } else if (cell->kind == Value::Kind::none) {
    lua_pushnil(state);
  } else {
    return push_inner_table(state, snapshot, cell, origins);
  }
  return cell + 1;
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "push.ipp"
#endif

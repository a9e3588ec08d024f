// What Lua's numbers can hold. luaconf.h chooses their types: with LUA_32BITS both have 32 bits.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "../catalog/assign.hpp"
#include "api.hpp"

namespace ev {
namespace detail {
namespace lua {

constexpr bool has_narrow_integers = LUA_VERSION_NUM >= 504 && sizeof(lua_Integer) < 8;
constexpr bool has_narrow_reals = sizeof(lua_Number) < sizeof(double);

/// Whether Lua has a number for an integer.
inline bool is_lua_integer(std::uint64_t bits, bool is_negative) noexcept {
#if LUA_VERSION_NUM >= 504
  return (is_negative ? ~bits : bits) <= static_cast<std::uint64_t>(LUA_MAXINTEGER);
#else
  return (is_negative ? 0 - bits : bits) <= largest_exact_integer;
#endif
}

/// The nearest that Lua has.
inline lua_Number to_lua_real(double number) noexcept {
  using Limits = std::numeric_limits<lua_Number>;
  // Converting a number that is out of range is undefined.
  if (has_narrow_reals && std::fabs(number) > static_cast<double>((Limits::max)()))
    return number < 0 ? -Limits::infinity() : Limits::infinity();
  return static_cast<lua_Number>(number);
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

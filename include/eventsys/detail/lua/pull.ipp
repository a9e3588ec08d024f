// The bodies for pull.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "../../error.hpp"
#include "../catalog/assign.hpp"
#include "pull.hpp"

namespace ev {
namespace detail {
namespace lua {

EVENTSYS_IMPL Text text_at(lua_State* state, int index) {
  Text text = {nullptr, 0};
  text.data = lua_tolstring(state, index, &text.size);
  return text;
}

inline Value number_at(lua_State* state, int index) {
  const double number = lua_tonumber(state, index);
#if LUA_VERSION_NUM >= 504
  if (lua_isinteger(state, index) != 0) return lua_tointeger(state, index);
#else
  std::uint64_t bits = 0;
  if (std::fabs(number) <= static_cast<double>(largest_exact_integer) && is_whole(number, bits) &&
      std::signbit(number) == (number < 0)) {
    return integer_value(bits, number < 0);
  }
#endif
  return number;
}

EVENTSYS_IMPL bool is_unchanged(lua_State* state, int original, int now) {
  if (!lua_istable(state, original) || !lua_istable(state, now)) {
    return lua_rawequal(state, original, now) != 0;
  }
  const int top = lua_gettop(state);
  std::size_t unmatched = 0;
  for (lua_pushnil(state); lua_next(state, now) != 0; lua_pop(state, 1)) ++unmatched;
  bool is_same = true;
  for (lua_pushnil(state); is_same && lua_next(state, original) != 0; lua_pop(state, 2)) {
    lua_pushvalue(state, top + 1);
    lua_rawget(state, now);
    is_same = is_unchanged(state, top + 2, top + 3);
    --unmatched;
  }
  lua_settop(state, top);
  return is_same && unmatched == 0;
}

EVENTSYS_IMPL Pull::Pull(lua_State* state, std::string subject) noexcept
    : state_(state), place_(std::move(subject)) {}

EVENTSYS_IMPL bool Pull::value(int index, Value& into) {
  if (++values_ > most_values)
    return refuse("there are more than " + decimal(most_values) + " values");
  switch (lua_type(state_, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
      return into = Value(), true;
    case LUA_TBOOLEAN:
      return into = lua_toboolean(state_, index) != 0, true;
    case LUA_TNUMBER:
      return into = number_at(state_, index), true;
    case LUA_TSTRING:
      // One string may be referred to many times.
      text_ += text_at(state_, index).size;
      if (text_ > most_text) return refuse("there are more than 64 MiB of text");
      return into = text_at(state_, index).copy(), true;
    case LUA_TTABLE:
      return table(index, into);
    default:
      return refuse(std::string("an event cannot hold a ") + luaL_typename(state_, index));
  }
}

EVENTSYS_IMPL bool Pull::changes(int original, int now, Value& into) {
  entered_.push_back(lua_topointer(state_, now));
  const int key = lua_gettop(state_) + 1;
  Entries entries;
  for (const int walked : {now, original}) {
    for (lua_pushnil(state_); lua_next(state_, walked) != 0; lua_settop(state_, key)) {
      lua_pushvalue(state_, key);
      lua_rawget(state_, walked == now ? original : now);
      const bool differs =
          walked == now ? !is_unchanged(state_, key + 2, key + 1) : lua_isnil(state_, key + 2);
      if (differs && !entry(key, walked == now ? key + 1 : key + 2, entries)) return false;
    }
  }
  return into = Value::map(std::move(entries)), true;
}

EVENTSYS_IMPL bool Pull::refuse(const std::string& why) {
  error_ = place_ + ": " + why + ".";
  return false;
}

EVENTSYS_IMPL bool Pull::entry(int key, int item, Entries& entries) {
  entries.emplace_back();
  Entry& added = entries.back();
  if (lua_istable(state_, key)) return refuse("a table cannot be a key");
  if (!value(key, added.first)) return false;
  const std::size_t outer = place_.size();
  place_ += added.first.kind() == Value::Kind::text ? "." + ValueAccess::label(added.first)
                                                    : "[" + ValueAccess::label(added.first) + "]";
  const bool is_whole = value(item, added.second);
  place_.resize(outer);
  return is_whole;
}

EVENTSYS_IMPL bool Pull::table(int index, Value& into) {
  const void* const identity = lua_topointer(state_, index);
  if (std::find(entered_.begin(), entered_.end(), identity) != entered_.end()) {
    return refuse("the table is cyclic");
  }
  if (entered_.size() == deepest_value) return refuse("tables are nested more than 32 deep");
  entered_.push_back(identity);
  Entries entries;
  const int key = lua_gettop(state_) + 1;
  for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) {
    if (!entry(key, key + 1, entries)) return false;
  }
  entered_.pop_back();
  into = list_or_map(std::move(entries));
  return true;
}

EVENTSYS_IMPL bool Pull::comes_before(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return a.kind() < b.kind();
  return a.kind() == Value::Kind::text      ? a.as_text() < b.as_text()
         : a.kind() == Value::Kind::boolean ? !a.as_bool() && b.as_bool()
         : a.kind() == Value::Kind::integer ? a.as_int() < b.as_int()
                                            : a.as_real() < b.as_real();
}

EVENTSYS_IMPL Value Pull::list_or_map(Entries entries) {
  const auto by_key = [](const Entry& a, const Entry& b) { return comes_before(a.first, b.first); };
  if (!std::is_sorted(entries.begin(), entries.end(), by_key))
    std::sort(entries.begin(), entries.end(), by_key);
  if (!entries.empty() && (entries.front().first != 1 || entries.back().first != entries.size())) {
    return Value::map(std::move(entries));
  }
  std::vector<Value> items;
  items.reserve(entries.size());
  for (Entry& each : entries) items.push_back(std::move(each.second));
  return Value::list(std::move(items));
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

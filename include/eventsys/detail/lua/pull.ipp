// The bodies for pull.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "../../error.hpp"
#include "../catalog/assign.hpp"
#include "numbers.hpp"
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
  const auto number = static_cast<double>(lua_tonumber(state, index));
#if LUA_VERSION_NUM >= 504
  if (lua_isinteger(state, index) != 0) return lua_tointeger(state, index);
  if (has_narrow_reals) {
    Value real = static_cast<float>(number);
    const double first_that_may_be_rounded = 16777216;
    if (std::fabs(number) >= first_that_may_be_rounded) ValueAccess::set_narrow(real);
    return real;
  }
#else
  std::uint64_t bits = 0;
  if (std::fabs(number) <= static_cast<double>(largest_exact_integer) && is_whole(number, bits) &&
      std::signbit(number) == (number < 0)) {
    return integer_value(bits, number < 0);
  }
#endif
  return number;
}

EVENTSYS_IMPL Pull::Pull(lua_State* state, std::string subject) noexcept
    : state_(state), place_(std::move(subject)), values_left_(most_values) {}

EVENTSYS_IMPL bool Pull::value(int index, Value& into) {
  if (values_left_ == 0) return refuse("there are more than " + decimal(most_values) + " values");
  --values_left_;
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
      if (text_at(state_, index).size > text_left_)
        return refuse("there are more than 64 MiB of text");
      text_left_ -= text_at(state_, index).size;
      into = text_at(state_, index).copy();
      if (has_narrow_integers) ValueAccess::set_narrow(into);
      return true;
    case LUA_TTABLE:
      return table(index, into);
    default:
      return refuse(std::string("an event cannot hold a ") + luaL_typename(state_, index));
  }
}

EVENTSYS_IMPL bool Pull::refuse(const std::string& why) {
  error_ = place_ + ": " + why + ".";
  return false;
}

EVENTSYS_IMPL bool Pull::entry(int key, ReadItem read_item, Entry& into) {
  if (lua_istable(state_, key)) return refuse("a table cannot be a key");
  if (!value(key, into.first)) return false;
  const std::size_t outer = place_.size();
  place_ += into.first.kind() == Value::Kind::text ? "." + ValueAccess::label(into.first)
                                                   : "[" + ValueAccess::label(into.first) + "]";
  const bool is_whole = read_item(key + 1, into);
  place_.resize(outer);
  return is_whole;
}

EVENTSYS_IMPL bool Pull::entries(int index, ReadItem read_item, Entries& into) {
  const void* const identity = lua_topointer(state_, index);
  if (std::find(entered_.begin(), entered_.end(), identity) != entered_.end()) {
    return refuse("the table is cyclic");
  }
  if (entered_.size() == deepest_value) return refuse("tables are nested more than 32 deep");
  entered_.push_back(identity);
  const int key = lua_gettop(state_) + 1;
  for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) {
    into.emplace_back();
    if (!entry(key, read_item, into.back())) return false;
  }
  entered_.pop_back();
  return true;
}

EVENTSYS_IMPL bool Pull::table(int index, Value& into) {
  Entries all;
  if (!entries(index, [this](int item, Entry& own) { return value(item, own.second); }, all))
    return false;
  return into = list_or_map(std::move(all)), true;
}

EVENTSYS_IMPL bool Pull::comes_before(const Value& a, const Value& b) {
  if (a.kind() != b.kind()) return a.kind() < b.kind();
  if (a.kind() == Value::Kind::text) return a.as_text() < b.as_text();
  if (a.kind() == Value::Kind::real) return a.as_real() < b.as_real();
  if (ValueAccess::is_negative(a) != ValueAccess::is_negative(b))
    return ValueAccess::is_negative(a);
  return ValueAccess::bits(a) < ValueAccess::bits(b);
}

EVENTSYS_IMPL void Pull::sort(Entries& entries) {
  const auto by_key = [](const Entry& a, const Entry& b) { return comes_before(a.first, b.first); };
  if (!std::is_sorted(entries.begin(), entries.end(), by_key))
    std::sort(entries.begin(), entries.end(), by_key);
}

EVENTSYS_IMPL Value Pull::list_or_map(Entries entries) {
  sort(entries);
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

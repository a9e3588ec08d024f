// The bodies for changes.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "changes.hpp"
#include "push.hpp"

namespace ev {
namespace detail {
namespace lua {

inline bool is_real(lua_State* state, int index) {
#if LUA_VERSION_NUM >= 504
  if (lua_isinteger(state, index) != 0) return false;
#endif
  return lua_type(state, index) == LUA_TNUMBER;
}

inline bool is_text(lua_State* state, int index, Text expected) {
  if (lua_type(state, index) != LUA_TSTRING) return false;
  const Text found = text_at(state, index);
  return found.size == expected.size && std::memcmp(found.data, expected.data, found.size) == 0;
}

inline bool is_integer_as_pushed(lua_State* state, int index, const Cell& cell) {
  if (!is_lua_integer(cell.bits, cell.is_negative))
    return is_text(state, index, text_of(digits_of(cell.bits, cell.is_negative).text));
#if LUA_VERSION_NUM >= 504
  return lua_isinteger(state, index) != 0 &&
         lua_tointeger(state, index) == static_cast<lua_Integer>(cell.bits);
#else
  return is_real(state, index) && lua_tonumber(state, index) ==
                                      static_cast<lua_Number>(static_cast<std::int64_t>(cell.bits));
#endif
}

inline bool is_same_real(lua_Number a, lua_Number b) noexcept {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// False for a list or a map.
inline bool is_scalar_as_pushed(lua_State* state, int index, const Snapshot& snapshot,
                                const Cell& cell) {
  switch (cell.kind) {
    case Value::Kind::none:
      return lua_isnil(state, index);
    case Value::Kind::boolean:
      return lua_isboolean(state, index) && (lua_toboolean(state, index) != 0) == (cell.bits != 0);
    case Value::Kind::integer:
      return is_integer_as_pushed(state, index, cell);
    case Value::Kind::real:
      return is_real(state, index) &&
             is_same_real(lua_tonumber(state, index), to_lua_real(cell.real));
    case Value::Kind::text:
      return is_text(state, index, snapshot.text_of(cell));
    default:
      return false;
  }
}

/// The cell that the table at `index` was made from, or null.
inline const Cell* origin_of(lua_State* state, int index, const Snapshot& snapshot, int origins) {
  if (!lua_istable(state, origins)) return nullptr;
  lua_pushvalue(state, index);
  lua_rawget(state, origins);
  const lua_Integer position = lua_tointeger(state, -1);
  lua_pop(state, 1);
  return position != 0 ? snapshot.cells() + position : nullptr;
}

/// Compares the table at the top with the list or map at `head`.
inline Untouched compare_entries(lua_State* state, const Snapshot& snapshot, const Cell* head,
                                 int origins) {
  luaL_checkstack(state, 4, "events");
  Untouched untouched = {true, 0};
  std::size_t present = 0;
  const Cell* next = head + 1;
  for (std::size_t at = 0; at < head->size; ++at, next = end_of(next)) {
    if (has_key_cell(*head, *next)) {
      next = push(state, snapshot, next);
    } else if (next->name != nullptr) {
      lua_pushlstring(state, next->name->data(), next->name->size());
    } else {
      push_integer(state, at + 1, false);
    }
    lua_rawget(state, -2);
    const bool is_same = is_table(*next)
                             ? origin_of(state, -1, snapshot, origins) == next &&
                                   compare_entries(state, snapshot, next, origins).is_all
                             : is_scalar_as_pushed(state, -1, snapshot, *next);
    lua_pop(state, 1);
    present += next->kind != Value::Kind::none;
    untouched.is_all = untouched.is_all && is_same;
    if (is_same && at < 64) untouched.fields |= std::uint64_t{1} << at;
  }
  if (!untouched.is_all) return untouched;
  for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1)) --present;
  untouched.is_all = present == 0;
  return untouched;
}

EVENTSYS_IMPL Untouched find_untouched(lua_State* state, const Snapshot& event, int origins) {
  return compare_entries(state, event, event.cells(), origins);
}

/// The entries that a table had when it was pushed.
class Changes::OldEntries : NonCopyable {
 public:
  struct Entry {
    Value key;
    const Cell* cell;
    std::size_t now_at;  // Its position among the entries that were read, or `gone`.
  };
  enum : std::size_t { gone = SIZE_MAX };

  /// `of` may be null.
  OldEntries(const Snapshot& snapshot, const Cell* of) : head(of) {
    const Cell* next = head != nullptr ? head + 1 : nullptr;
    for (std::size_t at = 0; head != nullptr && at < head->size; ++at, next = end_of(next)) {
      Value key = has_key_cell(*head, *next) ? snapshot.value_of(next++)
                  : next->name != nullptr    ? Value(*next->name)
                                             : Value(at + 1);
      all.push_back(Entry{std::move(key), next, gone});
      if (is_rounded(*next) && head->kind == Value::Kind::list) rounded_.push_back(next->real);
    }
    for (Entry& entry : all) by_key_.push_back(&entry);
    std::sort(by_key_.begin(), by_key_.end(),
              [](const Entry* a, const Entry* b) { return Pull::comes_before(a->key, b->key); });
    std::sort(rounded_.begin(), rounded_.end());
  }

  /// Null if the key is new.
  Entry* find(const Value& key) const {
    Entry* const found = find_exactly(key);
    return found != nullptr ? found : find_exactly(as_integer(key));
  }

  bool holds(const Cell* cell) const {
    const auto found = std::lower_bound(all.begin(), all.end(), cell,
                                        [](const Entry& a, const Cell* b) { return a.cell < b; });
    return found != all.end() && found->cell == cell;
  }

  /// The double that Lua got as this float, for one that has only moved in its list. Null if none.
  const double* unrounded(lua_Number number) const {
    const auto found = std::lower_bound(rounded_.begin(), rounded_.end(), number,
                                        [](double a, lua_Number b) { return to_lua_real(a) < b; });
    return found != rounded_.end() && to_lua_real(*found) == number ? &*found : nullptr;
  }

  /// Whether the script has removed an entry. It never saw one that had no value.
  static bool is_removed(const Entry& entry) noexcept {
    return entry.now_at == gone && entry.cell->kind != Value::Kind::none;
  }

  /// A map's entries in their old order, with those that Lua could not hold, and then the new ones.
  Value as_map(Pull::Entries read) const {
    Pull::Entries entries;
    for (const Entry& entry : all) {
      if (is_removed(entry)) continue;
      entries.emplace_back(entry.key,
                           entry.now_at != gone ? std::move(read[entry.now_at].second) : Value());
    }
    const auto is_old = [this](const Pull::Entry& entry) { return find(entry.first) != nullptr; };
    read.erase(std::remove_if(read.begin(), read.end(), is_old), read.end());
    Pull::sort(read);
    for (Pull::Entry& added : read) entries.push_back(std::move(added));
    return Value::map(std::move(entries));
  }

  /// Adds the nils at a list's end, which Lua could not hold. Returns the list's length.
  std::uint64_t restore_end(Pull::Entries& read) const {
    std::uint64_t last = 0;
    for (const Pull::Entry& entry : read) {
      if (entry.first.kind() == Value::Kind::integer && !ValueAccess::is_negative(entry.first))
        last = (std::max)(last, entry.first.as_uint());
    }
    std::size_t old_last = all.size();
    while (old_last != 0 && all[old_last - 1].cell->kind == Value::Kind::none) --old_last;
    const std::uint64_t length = last < old_last ? last + (all.size() - old_last)
                                                 : (std::max)(last, std::uint64_t{all.size()});
    if (length != last) read.emplace_back(length, Value());
    return length;
  }

  const Cell* const head;
  std::vector<Entry> all;

 private:
  static bool is_rounded(const Cell& cell) noexcept {
    return has_narrow_reals && cell.kind == Value::Kind::real && !std::isnan(cell.real) &&
           static_cast<double>(to_lua_real(cell.real)) != cell.real;
  }

  Entry* find_exactly(const Value& key) const {
    const auto found = std::lower_bound(
        by_key_.begin(), by_key_.end(), key,
        [](const Entry* a, const Value& b) { return Pull::comes_before(a->key, b); });
    return found != by_key_.end() && (*found)->key == key ? *found : nullptr;
  }

  std::vector<Entry*> by_key_;
  std::vector<double> rounded_;
};

EVENTSYS_IMPL Changes::Changes(lua_State* state, const std::string& subject, int origins,
                               Rewrite& rewrite)
    : state_(state),
      origins_(origins),
      rewrite_(rewrite),
      before_(rewrite.before()),
      pull_(state, subject) {
  pull_.allow(2 * before_.size(), before_.text_size() + 128 * before_.size());  // Names count too.
}

EVENTSYS_IMPL bool Changes::read(int index, std::uint64_t untouched_fields, Value& into) {
  OldEntries fields(before_, before_.cells());
  Pull::Entries changed;
  const auto read_field = [&](int at, Pull::Entry& entry) {
    OldEntries::Entry* const old = fields.find(entry.first);
    const auto position = static_cast<std::size_t>(old != nullptr ? old - fields.all.data() : 64);
    if (old != nullptr) old->now_at = position;
    if (position < 64 && (untouched_fields >> position & 1) != 0) return true;
    bool is_same = false;
    Value value;
    if (!item(at, old != nullptr ? old->cell : nullptr, fields, value, is_same)) return false;
    if (!is_same) changed.emplace_back(entry.first, std::move(value));
    return true;
  };
  Pull::Entries keys;
  if (!pull_.entries(index, read_field, keys)) return false;
  for (const OldEntries::Entry& field : fields.all) {
    if (OldEntries::is_removed(field)) changed.emplace_back(field.key, Value());
  }
  return into = Value::map(std::move(changed)), true;
}

EVENTSYS_IMPL bool Changes::item(int index, const Cell* old, const OldEntries& siblings,
                                 Value& into, bool& is_same) {
  if (lua_istable(state_, index)) return table(index, old, siblings, into, is_same);
  if (!pull_.value(index, into)) return false;
  is_same = old != nullptr && is_scalar_as_pushed(state_, index, before_, *old);
  if (is_same) {
    into = before_.value_of(old);
  } else if (has_narrow_reals && is_real(state_, index)) {
    if (const double* const exact = siblings.unrounded(lua_tonumber(state_, index))) into = *exact;
  }
  return true;
}

EVENTSYS_IMPL bool Changes::table(int index, const Cell* old, const OldEntries& siblings,
                                  Value& into, bool& is_same) {
  const Cell* const origin = origin_of(state_, index, before_, origins_);
  // A new table may have been filled from the one that it replaces.
  OldEntries was(before_, origin != nullptr                  ? origin
                          : old != nullptr && is_table(*old) ? old
                                                             : nullptr);
  Pull::Entries entries;
  bool is_intact = true;
  bool has_new_key = false;
  const auto read_item = [&](int at, Pull::Entry& entry) {
    OldEntries::Entry* const own = was.find(entry.first);
    if (own != nullptr) own->now_at = entries.size() - 1;
    bool is_as_it_was = false;
    const bool fits =
        item(at, own != nullptr ? own->cell : nullptr, was, entry.second, is_as_it_was);
    has_new_key = has_new_key || own == nullptr;
    is_intact = is_intact && is_as_it_was;
    return fits;
  };
  if (!pull_.entries(index, read_item, entries)) return false;
  is_same = false;
  if (origin == nullptr) return into = Pull::list_or_map(std::move(entries)), true;

  const bool has_lost_key = std::any_of(was.all.begin(), was.all.end(), &OldEntries::is_removed);
  TableHistory history = {origin, is_intact && !has_lost_key, !has_new_key && !has_lost_key,
                          siblings.holds(origin), origin == old};
  if (origin->kind == Value::Kind::list)
    history.has_same_keys = was.restore_end(entries) == origin->size;
  into = origin->size != 0 && has_key_cell(origin[0], origin[1])
             ? was.as_map(std::move(entries))
             : Pull::list_or_map(std::move(entries));
  rewrite_.add(into, history);
  is_same = history.is_intact && history.is_in_its_slot;
  return true;
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

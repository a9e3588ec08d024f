// The bodies for roster.hpp.
#pragma once

#include <cstddef>
#include <cstring>

#include "reach.hpp"
#include "roster.hpp"

namespace ev {
namespace detail {
namespace lua {

/// A view of the tables that all hosts of a state share, in its registry. It puts them on the
/// stack. A mod is known by its environment, whose metatable has its Bridge and its `events`.
class Roster {
 public:
  explicit Roster(lua_State* state) : state_(state) {
    luaL_checkstack(state, 24, "events");
    push_globals(state);
    globals_ = lua_gettop(state);
    lua_getfield(state, LUA_REGISTRYINDEX, "eventsys.mods");
    is_first_ = lua_isnil(state, -1);
    if (is_first_) {
      lua_pop(state, 1);
      lua_newtable(state);
      lua_pushvalue(state, -1);
      lua_setfield(state, LUA_REGISTRYINDEX, "eventsys.mods");
    }
    mods_ = lua_gettop(state);
    shared_ = push_part("shared");
    runners_ = push_part("runners");
    chunks_ = push_part("chunks");
    names_ = push_part("names");
    asked_ = push_part("asked");
    while (lua_rawgeti(state, mods_, count_ + 1), !lua_isnil(state, -1))
      lua_pop(state, 1), ++count_;
    lua_pop(state, 1);
  }

  bool join(int bridge, int runner, int events) {
    if (is_first_) note_games_code();
    if (count_ != 0) {
      lua_rawgeti(state_, mods_, count_);
      bind_loose_code(lua_gettop(state_), false);
      note_owners_of_globals();
      renew_part("asked", asked_);
    }
    lua_createtable(state_, 0, 1);
    const int mod = lua_gettop(state_);
    set(mod, "events", events);
    lua_createtable(state_, 0, 4);
    set(mod + 1, "__index", globals_);
    set(mod + 1, "__newindex", globals_);
    set(mod + 1, "eventsys.bridge", bridge);
    set(mod + 1, "events", events);
    lua_setmetatable(state_, mod);

    lua_createtable(state_, 0, 1);
    lua_pushstring(state_, "k");
    lua_setfield(state_, -2, "__mode");
    lua_setmetatable(state_, runners_);
    lua_pushvalue(state_, runner);
    lua_pushvalue(state_, mod);
    lua_rawset(state_, runners_);

    lua_rawseti(state_, mods_, count_ + 1);
    set(globals_, "events", events);  // Raw, for games that forbid new globals.
    return count_ != 0;
  }

  void leave(const Bridge* bridge) {
    int place = count_;
    while (place != 0 && bridge_at(place) != bridge) --place;
    if (place == 0) return;
    lua_rawgeti(state_, mods_, place);
    const int mod = lua_gettop(state_);
    for (int at = place; at <= count_; ++at) {
      lua_rawgeti(state_, mods_, at + 1);
      lua_rawseti(state_, mods_, at);
    }
    const bool was_newest = place == count_--;
    if (!was_newest || count_ == 0) return;

    get(globals_, "events");
    push_note(mod, "events");
    if (lua_rawequal(state_, -1, -2) != 0) {  // The game may have taken the global away.
      lua_rawgeti(state_, mods_, count_);
      push_note(lua_gettop(state_), "events");
      set(globals_, "events", lua_gettop(state_));
    }
    // A reload that failed has replaced some of the old mod's functions, which that mod now calls.
    bind_loose_code(push_overwritten_mod() ? lua_gettop(state_) : mod, true);
  }

  /// Null if the call is the newest host's own.
  Bridge* find_caller(const Bridge& called) const {
    if (count_ == 0 || bridge_at(count_) != &called) return nullptr;
    const int function = lua_gettop(state_) + 1;
    bool is_through_shared_code = false;
    Bridge* loader = nullptr;
    lua_Debug frame;
    for (int level = 1; lua_getstack(state_, level, &frame) != 0; ++level) {
      lua_settop(state_, function - 1);
      lua_getinfo(state_, "Sf", &frame);
      lua_pushvalue(state_, function);
      lua_rawget(state_, runners_);
      if (!lua_isnil(state_, -1)) return bridge_of(function + 1);  // A handler began here.
      if (!is_lua_function(state_, function)) continue;
      note_if_required(frame, level);
      const bool is_loading = std::strcmp(frame.what, "main") == 0;
      get(shared_, frame.source);
      push_environment(state_, function);
      if (!lua_isnil(state_, function + 2) || (!is_loading && inherits_events(function + 3))) {
        if (!is_through_shared_code && has_own_events(function)) return nullptr;
        is_through_shared_code = true;
        if (is_loading || is_live(function + 2))
          loader = is_loading ? nullptr : bridge_of(function + 2);
        continue;
      }
      if (!is_through_shared_code || lua_rawequal(state_, -1, globals_) != 0) return nullptr;
      Bridge* const owner = bridge_of(function + 3);
      if (owner != nullptr || is_loading) return owner;
    }
    return loader;
  }

 private:
  void get(int table, const char* name) const {
    lua_pushstring(state_, name);
    lua_rawget(state_, table);
  }

  void set(int table, const char* name, int value) const {
    lua_pushstring(state_, name);
    lua_pushvalue(state_, value);
    lua_rawset(state_, table);
  }

  int push_part(const char* name) const {
    get(mods_, name);
    if (lua_isnil(state_, -1)) renew_part(name, lua_gettop(state_));
    return lua_gettop(state_);
  }

  void renew_part(const char* name, int index) const {
    lua_newtable(state_);
    lua_replace(state_, index);
    set(mods_, name, index);
  }

  /// Pushes nil for what is no mod.
  void push_note(int mod, const char* name) const {
    if (lua_getmetatable(state_, mod) == 0) return lua_pushnil(state_);
    get(lua_gettop(state_), name);
    lua_remove(state_, -2);
  }

  /// Null for what is no mod.
  Bridge* bridge_of(int mod) const {
    push_note(mod, "eventsys.bridge");
    Bridge* const bridge = static_cast<Bridge*>(lua_touserdata(state_, -1));
    lua_pop(state_, 1);
    return bridge;
  }

  Bridge* bridge_at(int place) const {
    lua_rawgeti(state_, mods_, place);
    Bridge* const bridge = bridge_of(lua_gettop(state_));
    lua_pop(state_, 1);
    return bridge;
  }

  bool is_live(int mod) const {
    const Bridge* const bridge = bridge_of(mod);
    return bridge != nullptr && bridge->is_open;
  }

  /// Whether an environment is of the game's making, and has no `events` of its own.
  bool inherits_events(int environment) const {
    if (!lua_istable(state_, environment) || lua_rawequal(state_, environment, globals_) != 0)
      return false;
    get(environment, "events");
    const bool has_none = lua_isnil(state_, -1);
    return lua_pop(state_, 1), has_none;
  }

  /// Whether a function is of a script that says `local events = events`.
  bool has_own_events(int function) const {
    for (int at = 1; const char* const name = lua_getupvalue(state_, function, at); ++at) {
      lua_pop(state_, 1);
      if (std::strcmp(name, "events") == 0) return true;
    }
    return false;
  }

  /// The name of its chunk, which lasts as long as the function.
  const char* source_of(int function) const {
    lua_Debug info;
    lua_pushvalue(state_, function);
    lua_getinfo(state_, ">S", &info);
    return info.source;
  }

  void note_games_code() const {
    push_lua_functions(state_);
    const int all = lua_gettop(state_);
    for (lua_pushnil(state_); lua_next(state_, all) != 0; lua_settop(state_, all + 1)) {
      lua_pushboolean(state_, 1);
      set(shared_, source_of(all + 2), all + 3);
    }
    lua_settop(state_, all - 1);
  }

  /// Whether a chunk's name is that of the file in which `require` looks for `module`.
  static bool is_file_of(const char* source, const char* module, const char* ending) {
    const std::size_t size = std::strlen(source);
    const std::size_t name = std::strlen(module);
    const std::size_t end = name + std::strlen(ending);
    if (size <= end || std::strchr("@/\\", source[size - end - 1]) == nullptr) return false;
    for (std::size_t at = 0; at < end; ++at) {
      const char found = source[size - end + at];
      const char wanted = at < name ? module[at] : ending[at - name];
      if (found != wanted && (wanted != '.' || std::strchr("/\\", found) == nullptr)) return false;
    }
    return true;
  }

  /// Lua's own libraries have names such as `debug`, which a mod's file may have too.
  bool has_c_function(int module) const {
    if (!lua_istable(state_, module)) return false;
    for (lua_pushnil(state_); lua_next(state_, module) != 0; lua_pop(state_, 1)) {
      if (lua_iscfunction(state_, -1) != 0) return lua_pop(state_, 2), true;
    }
    return false;
  }

  bool is_required(const char* source) const {
    const int loaded = lua_gettop(state_) + 1;
    get(LUA_REGISTRYINDEX, "_LOADED");
    bool is_found = false;
    lua_pushnil(state_);
    while (source[0] == '@' && !is_found && lua_istable(state_, loaded) &&
           lua_next(state_, loaded) != 0) {
      const char* const name = lua_type(state_, -2) == LUA_TSTRING ? lua_tostring(state_, -2) : "";
      is_found = (is_file_of(source, name, ".lua") || is_file_of(source, name, ".init.lua")) &&
                 !has_c_function(loaded + 2);
      lua_pop(state_, 1);
    }
    lua_settop(state_, loaded - 1);
    return is_found;
  }

  /// A module is noted with the mod that loaded it, for when the game calls it directly.
  bool is_shared(const char* source, int loader) const {
    const int known = lua_gettop(state_) + 1;
    get(shared_, source);
    const bool is_known = !lua_isnil(state_, known);
    const bool needs_loader =
        is_known ? lua_istable(state_, known) && !is_live(known) : is_required(source);
    if (needs_loader) set(shared_, source, loader);
    lua_pop(state_, 1);
    return is_known || needs_loader;
  }

  /// Notes a module that was loaded since the newest host joined, or is being loaded.
  void note_if_required(const lua_Debug& frame, int level) const {
    if (frame.source[0] != '@') return;
    const int top = lua_gettop(state_);
    lua_rawgeti(state_, mods_, count_);
    get(asked_, frame.source);
    if (lua_isnil(state_, -1) && !is_shared(frame.source, top + 1)) {
      if (std::strcmp(frame.what, "main") == 0 && is_require(level + 1))
        set(shared_, frame.source, top + 1);
      lua_pushboolean(state_, 1);
      set(asked_, frame.source, lua_gettop(state_));
    }
    lua_settop(state_, top);
  }

  bool is_require(int level) const {
    lua_Debug frame;
    if (lua_getstack(state_, level, &frame) == 0) return false;
    lua_getinfo(state_, "f", &frame);
    get(globals_, "require");
    const bool is_same = lua_rawequal(state_, -1, -2) != 0;
    return lua_pop(state_, 2), is_same;
  }

  /// Binds each function that looks at the global `events`. If its host `has_ended`, a function
  /// goes to a mod that has a chunk of the same name, if there is one.
  void bind_loose_code(int mod, bool has_ended) const {
    if (!has_ended) renew_part("chunks", chunks_);
    push_lua_functions(state_);
    const int all = lua_gettop(state_);
    const int function = all + 2;
    const int environment = all + 3;
    for (lua_pushnil(state_); lua_next(state_, all) != 0; lua_settop(state_, all + 1)) {
      const char* const source = source_of(function);
      push_environment(state_, function);
      if (lua_rawequal(state_, environment, globals_) != 0 && !is_shared(source, mod)) {
        get(chunks_, source);
        lua_pushvalue(state_, has_ended && is_live(environment + 1) ? environment + 1 : mod);
        lua_replace(state_, environment);
        lua_pushvalue(state_, environment);
        set_environment(state_, function);
      }
      if (!has_ended && is_live(environment)) set(chunks_, source, environment);
    }
    lua_settop(state_, all - 1);
  }

  /// Pushes the environment of the function at `index`, or of one in the table there, if it is a
  /// live mod's, or for `loose` if it is the globals. False, with nothing pushed, if there is none.
  bool push_owner(int index, bool loose, bool may_be_table = true) const {
    const int top = lua_gettop(state_);
    if (is_lua_function(state_, index)) {
      push_environment(state_, index);
      get(shared_, source_of(index));
      const bool is_wanted =
          lua_isnil(state_, -1) &&
          (loose ? lua_rawequal(state_, top + 1, globals_) != 0 : is_live(top + 1));
      return lua_settop(state_, is_wanted ? top + 1 : top), is_wanted;
    }
    if (!may_be_table || !lua_istable(state_, index) || lua_rawequal(state_, index, globals_) != 0)
      return false;
    for (lua_pushnil(state_); lua_next(state_, index) != 0; lua_pop(state_, 1)) {
      if (push_owner(top + 2, loose, false))
        return lua_replace(state_, top + 1), lua_pop(state_, 1), true;
    }
    return false;
  }

  void note_owners_of_globals() const {
    renew_part("names", names_);
    const int name = lua_gettop(state_) + 1;
    for (lua_pushnil(state_); lua_next(state_, globals_) != 0; lua_settop(state_, name)) {
      if (!push_owner(name + 1, false)) continue;
      lua_pushvalue(state_, name);
      lua_insert(state_, -2);
      lua_rawset(state_, names_);
    }
  }

  /// Pushes a mod whose global now holds a function that is not bound. False if there is none.
  bool push_overwritten_mod() const {
    const int name = lua_gettop(state_) + 1;
    for (lua_pushnil(state_); lua_next(state_, names_) != 0; lua_settop(state_, name)) {
      lua_pushvalue(state_, name);
      lua_rawget(state_, globals_);
      if (is_live(name + 1) && push_owner(name + 2, true))
        return lua_settop(state_, name + 1), true;
    }
    return false;
  }

  lua_State* const state_;
  bool is_first_;
  int count_ = 0;

  // Indexes on the stack.
  int globals_;
  int mods_;     // The live ones, from the oldest.
  int shared_;   // From a shared chunk's name to the mod that loaded it, or to true for the game's.
  int runners_;  // From each host's `run_job` to its mod.
  int chunks_;   // From a chunk's name to its mod, as of when the newest joined.
  int names_;    // From a global's name to the mod whose functions it held then.
  int asked_;    // The names of the chunks that `note_if_required` has looked for.
};

EVENTSYS_IMPL bool join_roster(lua_State* state, int bridge, int runner, int events) {
  return Roster(state).join(bridge, runner, events);
}

EVENTSYS_IMPL int leave_roster(lua_State* state, void* bridge) {
  return Roster(state).leave(static_cast<Bridge*>(bridge)), 0;
}

EVENTSYS_IMPL Bridge& bridge_of_caller(lua_State* state, Bridge& called) {
  const int top = lua_gettop(state);
  Bridge* const caller = Roster(state).find_caller(called);
  lua_settop(state, top);
  return caller != nullptr ? *caller : called;
}

}  // namespace lua
}  // namespace detail
}  // namespace ev

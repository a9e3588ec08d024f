// The bodies for reach.hpp.
#pragma once

#include <cstring>

#include "reach.hpp"

namespace ev {
namespace detail {
namespace lua {

inline bool is_chunk(lua_State* state, int index) {
  if (!is_lua_function(state, index)) return false;
  lua_Debug info;
  lua_pushvalue(state, index);
  lua_getinfo(state, ">S", &info);
  return std::strcmp(info.what, "main") == 0;
}

/// A search that does not recurse, since a script's data may nest to any depth.
struct Search {
  lua_State* state;
  int found;    // The index of a list.
  int seen;     // The index of a set.
  int waiting;  // The index of a stack.
  int count;    // Of those that wait.
  int listed;   // How many were found.

  /// Pops a value, and has it visited unless it has been.
  void add() {
    const int type = lua_type(state, -1);
    if (type == LUA_TTABLE || type == LUA_TFUNCTION || type == LUA_TUSERDATA ||
        type == LUA_TTHREAD) {
      if (is_new(-1)) return lua_rawseti(state, waiting, ++count);
    }
    lua_pop(state, 1);
  }

  bool is_new(int index) const {
    lua_pushvalue(state, index);
    lua_pushvalue(state, -1);
    lua_rawget(state, seen);
    if (!lua_isnil(state, -1)) return lua_pop(state, 2), false;
    lua_pop(state, 1);
    lua_pushboolean(state, 1);
    lua_rawset(state, seen);
    return true;
  }

  void list(int index) {
    lua_pushvalue(state, index);
    lua_rawseti(state, found, ++listed);
  }

  void add_from(lua_State* thread, bool is_run_by_it) {
    if (thread != state) lua_xmove(thread, state, 1);
    if (is_run_by_it && is_chunk(state, -1)) list(-1);
    add();
  }

  void visit_thread(lua_State* thread) {
    if (lua_checkstack(thread, 2) == 0) return;
    lua_Debug frame;
    for (int level = 0; lua_getstack(thread, level, &frame) != 0; ++level) {
      lua_getinfo(thread, "f", &frame);
      add_from(thread, true);
      for (int at = 1; lua_getlocal(thread, &frame, at) != nullptr; ++at) add_from(thread, false);
    }
    // A coroutine that has not begun has its function here.
    for (int at = 1; thread != state && at <= lua_gettop(thread); ++at) {
      lua_pushvalue(thread, at);
      add_from(thread, true);
    }
  }

  void visit(int object) {
    if (is_lua_function(state, object) && !is_chunk(state, object)) list(object);
    if (lua_getmetatable(state, object) != 0) add();
    if (lua_istable(state, object)) {
      for (lua_pushnil(state); lua_next(state, object) != 0;) {
        add();
        lua_pushvalue(state, -1);
        add();
      }
      return;
    }
    if (lua_isthread(state, object)) visit_thread(lua_tothread(state, object));
    for (int at = 1; lua_isfunction(state, object) && lua_getupvalue(state, object, at) != nullptr;
         ++at)
      add();
#if LUA_VERSION_NUM >= 504
    if (lua_type(state, object) != LUA_TUSERDATA) return;
    for (int at = 1; lua_getiuservalue(state, object, at) != LUA_TNONE; ++at) add();
#else
    lua_getfenv(state, object);
    add();
#endif
  }
};

EVENTSYS_IMPL void push_lua_functions(lua_State* state) {
  luaL_checkstack(state, 12, "events");
  const int found = lua_gettop(state) + 1;
  Search search = {state, found, found + 1, found + 2, 0, 0};
  for (int own = found; own <= search.waiting; ++own) lua_newtable(state);
  // They are on this thread's stack, and would grow while they were walked.
  for (int own = found; own <= search.waiting; ++own) search.is_new(own);
  lua_pushvalue(state, LUA_REGISTRYINDEX);
  search.add();
  push_globals(state);
  search.add();
  lua_pushthread(state);
  search.add();
  const int object = search.waiting + 1;
  for (; search.count != 0; lua_settop(state, search.waiting)) {
    lua_rawgeti(state, search.waiting, search.count--);
    search.visit(object);
  }
  lua_settop(state, found);
}

EVENTSYS_IMPL bool is_lua_function(lua_State* state, int index) {
  return lua_isfunction(state, index) && lua_iscfunction(state, index) == 0;
}

#if LUA_VERSION_NUM >= 504
EVENTSYS_IMPL void push_globals(lua_State* state) { lua_pushglobaltable(state); }

/// The number of the upvalue `_ENV`, or 0.
inline int environment_upvalue(lua_State* state, int index) {
  for (int at = 1; const char* const name = lua_getupvalue(state, index, at); ++at) {
    lua_pop(state, 1);
    if (std::strcmp(name, "_ENV") == 0) return at;
  }
  return 0;
}

EVENTSYS_IMPL void push_environment(lua_State* state, int index) {
  const int upvalue = environment_upvalue(state, index);
  upvalue != 0 ? void(lua_getupvalue(state, index, upvalue)) : lua_pushnil(state);
}

EVENTSYS_IMPL void set_environment(lua_State* state, int index) {
  // The function shares its upvalue with its chunk, so it takes that of an empty one instead.
  if (luaL_loadstring(state, "") != LUA_OK) lua_error(state);
  lua_insert(state, -2);
  lua_setupvalue(state, -2, 1);
  lua_upvaluejoin(state, index, environment_upvalue(state, index), -1, 1);
  lua_pop(state, 1);
}
#else
EVENTSYS_IMPL void push_globals(lua_State* state) { lua_pushvalue(state, LUA_GLOBALSINDEX); }

EVENTSYS_IMPL void push_environment(lua_State* state, int index) { lua_getfenv(state, index); }

EVENTSYS_IMPL void set_environment(lua_State* state, int index) { lua_setfenv(state, index); }
#endif

}  // namespace lua
}  // namespace detail
}  // namespace ev

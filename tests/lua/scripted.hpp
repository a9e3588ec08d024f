// A Lua state with a host, whose memory can be made to run out.
#pragma once

#include <cstdlib>
#include <cstring>
#include <eventsys/lua.hpp>
#include <functional>

#include "catalog/exposed.hpp"

class LuaState {
 public:
  LuaState() : state_(luaL_newstate()) {
    luaL_openlibs(state_);
    allocate_ = lua_getallocf(state_, &allocator_);
    lua_setallocf(state_, &LuaState::allocate, this);
  }
  LuaState(const LuaState&) = delete;
  LuaState& operator=(const LuaState&) = delete;
  ~LuaState() { close(); }

  void close() {
    if (state_ == nullptr) return;
    lua_setallocf(state_, allocate_, allocator_);
    lua_close(state_);
    state_ = nullptr;
  }

  operator lua_State*() const { return state_; }

  /// Runs `code` as a file. Returns its error, or else its result as text.
  std::string run(const std::string& code, const char* file = "@mod.lua") {
    const int top = lua_gettop(state_);
    if (luaL_loadbuffer(state_, code.data(), code.size(), file) == 0) {
      lua_pcall(state_, 0, 1, 0);
    }
    EXPECT_EQ(lua_gettop(state_), top + 1);
    allocations_left = SIZE_MAX;
    const std::string result = lua_isstring(state_, -1) ? lua_tostring(state_, -1)
                               : lua_isboolean(state_, -1)
                                   ? lua_toboolean(state_, -1) ? "true" : "false"
                                   : "";
    lua_settop(state_, top);
    return result;
  }

  /// Makes `action` the global function `name`. It must not throw.
  void define(const char* name, std::function<void()>& action) {
    lua_pushlightuserdata(state_, &action);
    lua_pushcclosure(
        state_,
        [](lua_State* state) {
          return (*static_cast<std::function<void()>*>(
                     lua_touserdata(state, lua_upvalueindex(1))))(),
                 0;
        },
        1);
    lua_setglobal(state_, name);
  }

  std::size_t allocations_left = SIZE_MAX;
  bool ran_out = false;

 private:
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
    LuaState& lua = *static_cast<LuaState*>(self);
    if (size > (block != nullptr ? old_size : 0)) {
      if (lua.allocations_left == 0) return lua.ran_out = true, nullptr;
      --lua.allocations_left;
    }
    return lua.allocate_(lua.allocator_, block, old_size, size);
  }

  lua_State* state_;
  lua_Alloc allocate_;
  void* allocator_ = nullptr;
};

struct Scripted : Exposed {
  Scripted() { lua.run("said = '' function say(text) said = said .. tostring(text) .. ' ' end"); }

  /// What scripts gave to `say` since the last call.
  std::string said() { return lua.run("local all = said; said = ''; return all"); }

  LuaState lua;
  std::unique_ptr<ev::LuaHost> host{new ev::LuaHost(catalog, lua)};
};

#define RUN_LUA(code) ASSERT_EQ(lua.run(code), "")

// --mod.
#pragma once

#include <eventsys/catalog.hpp>
#include <memory>
#include <stdexcept>
#include <string>

#ifdef ARENA_MODS
#include <eventsys/lua.hpp>

/// The script has all of Lua's libraries, so it is trusted as a program would be.
class Mod {
 public:
  Mod(ev::Catalog& catalog, const std::string& path)
      : lua_(luaL_newstate(), &lua_close), host_(catalog, lua_.get()) {
    lua_State* const lua = lua_.get();
    luaL_openlibs(lua);
    if (luaL_dofile(lua, path.c_str()) == 0) return;
    throw std::runtime_error(lua_isstring(lua, -1) != 0 ? lua_tostring(lua, -1) : path + " failed");
  }

 private:
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_;
  ev::LuaHost host_;
};

#else

struct Mod {
  Mod(ev::Catalog& /*catalog*/, const std::string& /*path*/) {
    throw std::runtime_error("--mod needs a build with Lua");
  }
};

#endif

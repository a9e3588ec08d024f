// A raise to a Lua handler, through a LuaHost and through a binding written for that one event.
#include <eventsys/lua.hpp>
#include <memory>
#include <string>

#include "table.hpp"

namespace {

struct Damage {
  int amount;
  int target;
  EVENTSYS_FIELDS(amount, target);
};

struct Chat {
  std::string text;
  float x;
  float y;
  int amount;
  int target;
  EVENTSYS_FIELDS(text, x, y, amount, target);
};

constexpr int batch = 100;
using Lua = std::unique_ptr<lua_State, void (*)(lua_State*)>;

Lua lua_with_handler() {
  Lua lua(luaL_newstate(), &lua_close);
  luaL_openlibs(lua.get());
  luaL_dostring(lua.get(), R"(
    local sum = 0
    function handler(e) sum = sum + e.amount + e.target end
    function total() return sum end)");
  return lua;
}

void set_integer(lua_State* lua, const char* name, int value) {
  lua_pushinteger(lua, value);
  lua_setfield(lua, -2, name);
}

void set_real(lua_State* lua, const char* name, double value) {
  lua_pushnumber(lua, value);
  lua_setfield(lua, -2, name);
}

void push(lua_State* lua, const Damage& damage) {
  lua_createtable(lua, 0, 2);
  set_integer(lua, "amount", damage.amount);
  set_integer(lua, "target", damage.target);
}

void push(lua_State* lua, const Chat& chat) {
  lua_createtable(lua, 0, 5);
  lua_pushlstring(lua, chat.text.data(), chat.text.size());
  lua_setfield(lua, -2, "text");
  set_real(lua, "x", chat.x);
  set_real(lua, "y", chat.y);
  set_integer(lua, "amount", chat.amount);
  set_integer(lua, "target", chat.target);
}

template <class E>
void raise_all(benchmark::State& state, ev::Bus& bus, lua_State* lua, E event) {
  for (auto _ : state) {
    for (int at = 0; at < batch; ++at) bench::opaque(&bus)->raise(*bench::opaque(&event));
  }
  luaL_dostring(lua, "return total()");
  const auto expected = state.iterations() * batch * (event.amount + event.target);
  if (lua_tonumber(lua, -1) != static_cast<double>(expected)) state.SkipWithError("a wrong sum");
}

template <class E>
void add_row(const std::string& title, const std::string& name, const E& event) {
  const auto hosted = [=](benchmark::State& state) {
    const Lua lua = lua_with_handler();
    ev::Bus bus;
    ev::Catalog catalog(bus);
    catalog.expose<E>();
    const ev::LuaHost host(catalog, lua.get());
    luaL_dostring(lua.get(), ("events.on('" + name + "', handler)").c_str());
    raise_all(state, bus, lua.get(), event);
  };
  const auto by_hand = [=](benchmark::State& state) {
    const Lua lua = lua_with_handler();
    ev::Bus bus;
    lua_getglobal(lua.get(), "handler");
    const int handler = luaL_ref(lua.get(), LUA_REGISTRYINDEX);
    bus.subscribe<E>([own = lua.get(), handler](const E& heard) {
      lua_rawgeti(own, LUA_REGISTRYINDEX, handler);
      push(own, heard);
      if (lua_pcall(own, 1, 0, 0) != 0) lua_pop(own, 1);
    });
    raise_all(state, bus, lua.get(), event);
  };
  const char* const flavour = LUA_VERSION_NUM == 501 ? "LuaJIT" : "Lua 5.4";
  bench::work(flavour + title, batch).ours(hosted).peer("by hand", by_hand, 1.5);
}

const bench::Section rows(80, [] {
  add_row(": an event of two integers", "Damage", Damage{5, 7});
  add_row(": an event of five fields, with text", "Chat", Chat{"well played", 1.5F, 2.5F, 5, 7});
});

}  // namespace

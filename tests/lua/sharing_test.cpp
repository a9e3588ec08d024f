// Several mods in one state, and reloading them.
#include "scripted.hpp"
#include "support/heap.hpp"

namespace {

using Mod = std::unique_ptr<ev::LuaHost>;

struct Sharing : Exposed {
  Sharing() { lua.run("function listen() events.on('Damage', function() end) end", "@game.lua"); }

  /// Null if the script fails.
  Mod load(const std::string& code, const char* file) {
    catalog.expose<Damage>();
    Mod mod(new ev::LuaHost(catalog, lua, timers));
    if (!lua.run(code, file).empty()) mod.reset();
    return mod;
  }

  /// Calls a global as a game does.
  void call(const char* name) {
    lua_getglobal(lua, name);
    ASSERT_EQ(lua_pcall(lua, 0, 0, 0), 0) << lua_tostring(lua, -1);
  }

  /// How many listeners end with a mod.
  std::size_t unload(Mod& mod) {
    const std::size_t before = bus.subscriptions().size();
    mod.reset();
    return before - bus.subscriptions().size();
  }

  std::size_t lua_bytes() {
    for (int round = 0; round < 3; ++round) lua_gc(lua, LUA_GCCOLLECT, 0);
    return static_cast<std::size_t>(lua_gc(lua, LUA_GCCOUNT, 0)) * 1024;
  }

  LuaState lua;
  ev::Timers timers{bus};
};

TEST_F(Sharing, EachModKeepsItsOwnEventsWhoeverCallsIt) {
  const char* const ways[] = {
      "function step() events.on('Damage', print) end",
      "function step() return events.on('Damage', print) end",
      "function step() listen() end",
      "local events = events function step() events.on('Damage', print) end",
      "step = coroutine.wrap(function() events.on('Damage', print) end)",
      "step = coroutine.wrap(function() coroutine.yield() listen() end) step()",
      "events.on('Chat', listen, {once = true}) function step() relay() end",
      "events.on('Chat', function() events.on('Damage', print) end, {once = true}) step = relay",
      "function step() local later = function() events.on('Damage', print) end later() end"};
  for (const char* way : ways) {
    Mod first = load(way, "@a.lua");
    Mod later = load(R"(
      events.on('Tree', function() events.raise('Chat') events.on('Damage', print) end)
      function relay() events.raise('Tree') end
      function other_step() listen() end
      step = step or relay)",
                     "@b.lua");
    call("step");
    call("other_step");
    const bool has_relayed = std::strstr(way, "relay") != nullptr;
    EXPECT_EQ(unload(first), 1U) << way;
    EXPECT_EQ(unload(later), has_relayed ? 3U : 2U) << way;
    RUN_LUA("step, relay = nil");
  }
  EXPECT_EQ(errors.count(), 0U);
}

TEST_F(Sharing, AKeptChunkBelongsToTheHostForWhichItRuns) {
  RUN_LUA(R"lua(
    local code = "events.on('Chat', print) function step() events.on('Damage', print) end"
    kept = (loadstring or load)(code, '@a.lua'))lua");
  Mod mod;
  Mod other;
  for (int round = 0; round < 4; ++round) {
    Mod fresh(new ev::LuaHost(catalog, lua));
    call("kept");
    other = load("", "@b.lua");
    call("step");
    if (round % 2 == 0) {
      EXPECT_EQ(unload(fresh), 2U);
    } else {
      EXPECT_EQ(unload(other), 0U);
    }
    mod = std::move(fresh);
  }
  EXPECT_EQ(unload(mod), 2U);
}

TEST_F(Sharing, AChunkThatACoroutineRunsKeepsItsMod) {
  for (const char* start : {"", " step()"}) {
    Mod first = load(std::string(R"lua(
      step = coroutine.wrap((loadstring or load)(
        "for _ = 1, 2 do events.on('Damage', print) coroutine.yield() end")))lua") +
                         start,
                     "@a.lua");
    Mod later = load("", "@b.lua");
    call("step");
    EXPECT_EQ(unload(later), 0U) << start;
  }
}

TEST_F(Sharing, AHandlerInASandboxActsForItsMod) {
  for (const char* own : {"{}", "{events = events}"}) {
    const std::string code = std::string("local own = ") + own + R"lua(
      local code = "events.on('Chat', function() events.on('Damage', print) listen() end)"
      load(code, '=sandboxed', 't', setmetatable(own, {__index = _G}))())lua";
    Mod first = load(code, "@a.lua");
    Mod later = load(code, "@b.lua");
    bus.raise<Chat>(0, "");
    EXPECT_EQ(unload(first), 3U) << own;
    EXPECT_EQ(unload(later), 3U) << own;
  }
}

TEST_F(Sharing, ModsShareTheirGlobals) {
  const Mod first = load("gold = 1 function earn() gold = gold + 1 fresh = _G.gold end", "@a.lua");
  const Mod later = load("gold = gold * 10 earn()", "@b.lua");
  EXPECT_EQ(lua.run("return gold .. ' ' .. rawget(_G, 'fresh')"), "11 11");
}

TEST_F(Sharing, WhatAnUnloadedModLeftBehindDoesNotActForAnother) {
  Mod first = load("function a() events.raise('Chat') end", "@a.lua");
  const Mod later = load("", "@b.lua");
  Mod third = load("function c() events.raise('Chat') end", "@c.lua");
  first.reset();
  third.reset();
  EXPECT_HOLDS(lua.run("a()"), "its LuaHost was destroyed");
  EXPECT_HOLDS(lua.run("c()"), "its LuaHost was destroyed");
}

TEST_F(Sharing, ARequiredModuleActsForTheModThatCallsIt) {
  const char* const code = R"(
    package.preload['lib.util'] = (loadstring or load)(
      "return {on = function() events.on('Damage', print) end}", '@./lib/util.lua')
    local util = require 'lib.util'
    util.on()
    direct = util.on)";
  Mod mod = load(code, "@a.lua");
  mod = load(code, "@a.lua");
  Mod other = load("require('lib.util').on()", "@b.lua");
  call("direct");
  EXPECT_EQ(unload(other), 1U);
  EXPECT_EQ(unload(mod), 2U);
}

TEST_F(Sharing, AnOlderModMayRequireAModuleLater) {
  Mod first = load(R"lua(
    function step()
      package.preload.late = (loadstring or load)(
        "events.on('Tree', print) return function() events.on('Chat', print) end", '@late.lua')
      require('late')()
    end)lua",
                   "@a.lua");
  const Mod later = load("", "@b.lua");
  call("step");
  EXPECT_EQ(unload(first), 2U);
}

TEST_F(Sharing, TheOldModGoesOnWhenAReloadFails) {
  const std::string code = R"(
    events.declare('mod.Storm', {'wind'})
    deep = {er = {storm = function() events.raise('mod.Storm', {wind = 1}) end}}
    function storm() deep.er.storm() events.raise('mod.Storm', {wind = 2}) end
    events.on('Chat', function() storm() end))";
  const Mod mod = load(code + " old = events", "@a.lua");
  log_fields("mod.Storm");
  const std::pair<std::string, const char*> attempts[] = {
      {"a typo", "@a.lua"},
      {code + " error('halfway')", "@a.lua"},
      {code + " error('halfway')", "=another name"},
      {"deep.er.storm = function() events.raise('mod.Storm', {wind = 1}) end error('')", "@a.lua"},
      {"events.declare('mod.Storm', {'rain'}) error('halfway')", "@a.lua"}};
  for (const auto& attempt : attempts) {
    EXPECT_EQ(load(attempt.first, attempt.second), nullptr);
    EXPECT_EQ(lua.run("return events == old"), "true");
    bus.raise<Chat>(0, "");
    EXPECT_EQ(take_log(), "{wind: 1}{wind: 2}") << attempt.first;
  }
  EXPECT_EQ(errors.count(), 0U);
}

TEST_F(Sharing, OnlyAReloadMayChangeTheFieldsOfItsEvent) {
  Mod mod = load("events.declare('mod.Storm', {'wind'})", "@a.lua");
  EXPECT_EQ(load("events.declare('mod.Storm', {'rain'})", "@b.lua"), nullptr);
  log_fields("mod.Storm");
  mod = load("events.declare('mod.Storm', {'wind', 'rain'})", "@a.lua");
  EXPECT_HOLDS(lua.run("events.declare('mod.Storm', {})", "@a.lua"), "with other fields");
  RUN_LUA("events.raise('mod.Storm', {rain = 2})");
  EXPECT_EQ(log, "{wind: nil, rain: 2}");
}

TEST_F(Sharing, ReloadingTakesNoMoreMemoryEachTime) {
  const std::string code = R"(
    events.declare('mod.Storm', {'wind'})
    function update() events.raise('mod.Storm') end
    events.on('mod.Storm', function() end)
    events.every(1, 'Damage'))";
  Mod mod;
  const auto reload = [&](int times) {
    for (int at = 0; at < times; ++at) {
      if (at % 3 == 0) mod.reset();
      mod = load(code, "@a.lua");
      load(code + " error('')", "@a.lua");
    }
  };
  reload(30);
  const std::size_t in_lua = lua_bytes();
  const std::ptrdiff_t on_heap = heap::live_bytes();  // The bus's memory is part of it.
  reload(150);
  EXPECT_LE(lua_bytes(), in_lua + 2048);
  EXPECT_LE(heap::live_bytes(), on_heap);
}

}  // namespace

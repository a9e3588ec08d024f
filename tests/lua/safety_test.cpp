// Errors that pass between Lua and C++, and the ends of hosts and states.
#include <stdexcept>

#include "scripted.hpp"
#include "support/heap.hpp"

namespace {

using Host = Scripted;

TEST_F(Host, ReportsAHandlersErrorWithItsLineAndGoesOn) {
  RUN_LUA("events.on('Damage', function(e)\n\n  return e.missing.field\nend)");
  RUN_LUA("events.on('Chat', function() error({}) end)");
  RUN_LUA("events.on('Tree', function() coroutine.yield() end)");
  bus.subscribe<Damage>(note('t'));
  bus.raise(Damage());
  EXPECT_TRUE(errors.one_with("the Lua handler of Damage at mod.lua:1 failed: mod.lua:3: attempt"));
  EXPECT_EQ(log, "t");
  bus.raise<Chat>(1, "");
  EXPECT_TRUE(errors.one_with("at mod.lua:1 failed: its error is a table"));
  RUN_LUA(R"(
    events.on('Attack', function() error(setmetatable({}, {__tostring = function() return 'told' end})) end)
    events.on('Priced', function() error(42, 0) end)
    events.raise('Attack'))");
  EXPECT_TRUE(errors.one_with("failed: told"));
  RUN_LUA("events.raise('Priced')");
  EXPECT_TRUE(errors.one_with("failed: 42"));
  RUN_LUA("coroutine.wrap(function() events.raise('Tree') end)()");
  EXPECT_TRUE(errors.one_with("yield"));
  EXPECT_EQ(lua_gettop(lua), 0);
}

TEST_F(Host, LogsAScriptsMistakesByDefaultAndGoesOn) {
  bus.set_error_handler(nullptr);
  RUN_LUA("events.on('Attack', function(e)\n  return e.amuont + 1\nend)");
  RUN_LUA("\n\nevents.on('Attack', function(e) e.amount = 'much' return events.stop end)");
  bus.subscribe<Attack>(note('t'));
  testing::internal::CaptureStderr();
  bus.raise(Attack());
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_HOLDS(printed, "Attack at mod.lua:1 failed: mod.lua:2: attempt");
  EXPECT_HOLDS(printed, "Attack at mod.lua:3 failed: Attack.amount: expected an integer");
  EXPECT_EQ(log, "t");
}

TEST_F(Host, NestsHandlers32Deep) {
  RUN_LUA(R"(
    calls = 0
    events.on('Damage', function()
      calls = calls + 1
      for branch = 1, 2 do pcall(pcall, pcall, events.raise, 'Damage') end
    end))");
  bus.raise(Damage());
  EXPECT_TRUE(errors.one_with("Damage"));
  EXPECT_EQ(lua.run("return calls"), "32");
}

TEST_F(Host, SurvivesCallsFromACoroutineWhileTheMainStackOverflows) {
  RUN_LUA(R"(
    events.on('Chat', function() end)
    local step = coroutine.wrap(function()
      while true do
        pcall(function() events.on('Tree', print):off() events.raise('Chat') end)
        coroutine.yield()
      end
    end)
    local deepest = 0
    local function dive(depth, from)
      deepest = depth
      if depth > from then step() end
      return 1 + dive(depth + 1, from)
    end
    pcall(dive, 0, math.huge)
    say(select(2, pcall(dive, 0, deepest - 100)):match('stack overflow')))");
  EXPECT_EQ(said(), "stack overflow ");
  EXPECT_EQ(bus.subscriptions().size(), 1U);
}

TEST_F(Host, KeepsOneDeclarationHoweverOftenItIsRepeated) {
  RUN_LUA("events.declare('mod.Storm', {'wind'}) events.declare('mod.Storm', {'wind'})");
  const std::ptrdiff_t before = heap::live_bytes();
  RUN_LUA("for i = 1, 1000 do events.declare('mod.Storm', {'wind'}) end");
  EXPECT_LT(heap::live_bytes() - before, 1000);
}

TEST_F(Host, StopsCatchingUpOnceItIsDestroyed) {
  std::function<void()> unload = [this] { host.reset(); };
  lua.define("unload", unload);
  const ev::Connection retention = bus.retain<Damage>(ev::per_key);
  for (const int key : {1, 2}) bus.at(key).raise(Damage());
  RUN_LUA("events.on('Damage', function() unload() say('heard') end, {catch_up = true})");
  EXPECT_EQ(said(), "heard ");
}

// It may have been made by a plugin, whose code is then unloaded.
TEST_F(Host, LeavesNoFinalizerInTheState) {
  const char* const has_one =
      "return debug.getmetatable((select(2, debug.getupvalue(events.on, 1)))) ~= nil";
  EXPECT_EQ(lua.run(has_one), "true");
  host.reset();
  EXPECT_EQ(lua.run(has_one), "false");
}

TEST_F(Host, EndsItsSubscriptionsAndDeclarationsSoThatAModCanBeReloaded) {
  const char* const mod = R"(
    events.declare('mod.Storm', {'wind'})
    events.on('mod.Storm', function(e) say(e.wind) end))";
  RUN_LUA(mod);
  RUN_LUA("old = events handle = events.on('Damage', print)");
  host.reset();
  EXPECT_TRUE(bus.subscriptions().empty());
  EXPECT_EQ(catalog.events().size(), 6U);
  RUN_LUA("handle:off()");
  host.reset(new ev::LuaHost(catalog, lua));
  RUN_LUA(mod);
  RUN_LUA("events.raise('mod.Storm', {wind = 3})");
  EXPECT_EQ(said(), "3 ");
  EXPECT_HOLDS(lua.run("old.raise('Damage')"),
               "mod.lua:1: events.raise: its LuaHost was destroyed.");
}

TEST_F(Host, MayBeDestroyedByItsOwnHandler) {
  std::function<void()> unload = [this] { host.reset(); };
  lua.define("unload", unload);
  RUN_LUA(R"(
    events.on('Attack', function(e) unload() collectgarbage() e.amount = 2 say('first') end)
    events.on('Attack', function() say('second') end))");
  bus.subscribe<Attack>(note('t'));
  EXPECT_EQ(lua.run("local e = {} events.raise('Attack', e) return e.amount"), "2");
  EXPECT_EQ(said(), "first ");
  EXPECT_EQ(log, "t");
  EXPECT_EQ(errors.count(), 0U);
}

TEST_F(Host, LetsLuaCollectAHandlerThatHasEnded) {
  RUN_LUA(R"(
    alive = setmetatable({}, {__mode = 'k'})
    function handler() local own = {} alive[own] = true return function() return own end end
    function count() collectgarbage() local n = 0 for _ in pairs(alive) do n = n + 1 end return n end
    events.on('Damage', handler()):off()
    events.on('Damage', handler(), {once = true})
    events.on('Damage', handler()))");
  bus.raise(Damage());
  EXPECT_EQ(lua.run("return count()"), "1");
  host.reset();
  EXPECT_EQ(lua.run("return count()"), "0");
}

TEST_F(Host, SharesAStateWithAnother) {
  RUN_LUA("local events = events events.on('Damage', function() say('a') end)");
  {
    const ev::LuaHost later(catalog, lua);
    RUN_LUA("events.on('Damage', function() say('b') end)");
    bus.raise(Damage());
  }
  bus.raise(Damage());
  EXPECT_EQ(said(), "a b a ");
}

TEST_F(Host, MayOutliveItsState) {
  RUN_LUA("events.on('Damage', print)");
  lua.close();
  EXPECT_TRUE(bus.subscriptions().empty());
  const ev::LuaHost without_state(catalog, nullptr);
  EXPECT_TRUE(errors.one_with("its lua_State is null"));
}

TEST(Hosts, MayLoseTheirCatalogAndBusInsideAHandler) {
  LuaState lua;
  std::unique_ptr<ev::Bus> bus(new ev::Bus());
  std::unique_ptr<ev::Catalog> catalog(new ev::Catalog(*bus));
  catalog->expose<Attack>();
  const ev::LuaHost host(*catalog, lua);
  std::function<void()> quit = [&] { bus.reset(), catalog.reset(); };
  lua.define("quit", quit);
  RUN_LUA("events.on('Attack', function(e) quit() e.amount = 1 end) events.raise('Attack', {})");
  EXPECT_HOLDS(lua.run("events.raise('Attack')"), "the bus of Attack was destroyed.");
}

// A longjmp across a C++ frame would leak what that holds, or leave the bus inside a raise.
TEST(HostAlone, SurvivesLuaRunningOutOfMemoryAnywhere) {
  const std::string mod = R"(
    events.declare('mod.Storm', {'wind'})
    local h = events.on('Attack', function(e) e.tags[2] = 'b' events.post('mod.Storm', {wind = e}) end)
    local e = {tags = {'a'}}
    events.raise('Attack', e, 1)
    h:off()
    pcall(events.raise, 'Attack', {tgas = 1})
    return e.tags[2])";
  std::ptrdiff_t settled = 0;
  std::size_t allowed = 0;
  for (bool ran_out = true; ran_out; ++allowed) {
    {
      ev::Bus bus;
      bus.set_error_handler([](const ev::Error&) {});
      ev::Catalog catalog(bus);
      catalog.expose<Attack>();
      LuaState fresh;
      fresh.allocations_left = allowed == 0 ? SIZE_MAX : allowed - 1;
      std::unique_ptr<ev::LuaHost> host(new ev::LuaHost(catalog, fresh));
      const std::string result = fresh.run(mod);
      ran_out = fresh.ran_out || allowed == 0;
      EXPECT_TRUE(fresh.ran_out || result == "b") << result;
      host.reset();
      bus.drain();
      ASSERT_TRUE(bus.subscriptions().empty());
    }
    if (allowed == 0) settled = heap::live_bytes();
    ASSERT_EQ(heap::live_bytes(), settled) << allowed;
  }
  EXPECT_GT(allowed, 50U);
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(Host, TurnsACppExceptionIntoALuaError) {
  bus.subscribe<Damage>([] { throw std::runtime_error("the shield broke"); });
  bus.subscribe<Chat>([] { throw 1; });
  EXPECT_EQ(lua.run("events.raise('Damage')"), "mod.lua:1: events.raise: the shield broke");
  EXPECT_HOLDS(lua.run("events.raise('Chat')"), "no std::exception");
}

TEST_F(Host, LetsAThrowingErrorHandlerReachTheRaiserThroughScripts) {
  bus.set_error_handler([](const ev::Error& error) { throw error; });
  RUN_LUA("events.on('Damage', function() events.raise('Chat') end)");
  RUN_LUA("\nevents.on('Chat', function() error('no') end)");
  try {
    bus.raise(Damage());
  } catch (const ev::Error& error) {
    log = error.what();
  }
  EXPECT_EQ(log, "eventsys: the Lua handler of Chat at mod.lua:2 failed: mod.lua:2: no");
  EXPECT_EQ(lua_gettop(lua), 0);
}

TEST_F(Host, SurvivesCppRunningOutOfMemoryAnywhere) {
  bus.set_error_handler([](const ev::Error&) {});
  RUN_LUA(R"(
    function play()
      local h = events.on('Attack', function(e) e.tags = {string.rep('b', 40)} end, {once = true})
      local e = {}
      events.raise('Attack', e)
      return #e.tags
    end)");
  std::size_t allowed = 0;
  for (bool failed = true; failed; ++allowed) {
    lua_getglobal(lua, "play");
    {
      const heap::FailAfter shortage(allowed);
      lua_pcall(lua, 0, 1, 0);
      failed = shortage.failed();
    }
    ASSERT_EQ(lua_gettop(lua), 1);
    EXPECT_TRUE(failed || lua_tonumber(lua, 1) == 1);
    lua_pop(lua, 1);
    bus.raise(Attack());
  }
  EXPECT_GT(allowed, 10U);
  EXPECT_TRUE(bus.subscriptions().empty());
}
#endif

}  // namespace

// events.after and events.every.
#include <algorithm>

#include "scripted.hpp"
#include "support/heap.hpp"

namespace {

struct ScriptTimers : Scripted {
  ScriptTimers() { host.reset(new ev::LuaHost(catalog, lua, timers)); }

  std::size_t pass(int milliseconds) {
    return timers.advance(std::chrono::milliseconds(milliseconds));
  }

  ev::Timers timers{bus};
};

TEST_F(ScriptTimers, FireAtTheirKeyUntilTheyAreCancelled) {
  log_fields("Damage", 7);
  RUN_LUA(R"(
    events.declare('mod.Storm', {'wind'})
    events.on('mod.Storm', function(e) say(e.wind) if said == '3 3 ' then storm:off() end end)
    once = events.after(2.5, 'Damage', {amount = 5}, 7)
    storm = events.every(0.5, 'mod.Storm', {wind = 3})
    events.after(1, 'Damage', nil, 7):off()
    collectgarbage())");
  EXPECT_EQ(pass(2499), 2U);
  EXPECT_EQ(said(), "3 3 ");
  EXPECT_EQ(pass(1), 1U);
  EXPECT_EQ(log, R"({amount: 5, source: ""})");
  RUN_LUA("events.after(-1, 'Chat') once:off() storm:off()");
  EXPECT_EQ(pass(0), 1U);
}

TEST_F(ScriptTimers, GiveEachFiringItsOwnWritableEvent) {
  RUN_LUA(R"(
    events.on('Attack', function(e) say(e.amount .. #e.tags) e.amount = 9 e.tags = {} end)
    events.every(1, 'Attack', {amount = 5, tags = {'a'}}))");
  pass(2000);
  EXPECT_EQ(said(), "51 51 ");
}

TEST_F(ScriptTimers, EndWithTheirHostOrTheirEventsExposure) {
  const ev::Connection exposure = catalog.expose<Renamed>();
  RUN_LUA("events.every(1, 'world.Reset') h = events.every(1, 'Damage') events.after(1, 'Chat')");
  timers.after(std::chrono::seconds(1), Damage());
  exposure.disconnect();
  EXPECT_EQ(timers.pending(), 3U);
  host.reset();
  RUN_LUA("h:off()");
  EXPECT_EQ(pass(5000), 1U);
}

TEST_F(ScriptTimers, LeaveNothingBehindOnceTheyHaveFired) {
  const auto fire = [this] {
    RUN_LUA("for i = 1, 100 do events.after(0, 'Damage') end");
    EXPECT_EQ(pass(0), 100U);
  };
  fire();
  const std::ptrdiff_t before = heap::live_bytes();
  for (int round = 0; round < 5; ++round) fire();
  EXPECT_EQ(heap::live_bytes(), before);
}

TEST_F(ScriptTimers, MistakesAreLuaErrors) {
  const char* const mistakes[][2] = {
      {"events.after(0/0, 'Damage')", "mod.lua:1: events.after: the seconds cannot be NaN"},
      {"events.every(1/0, 'Damage')", "events.every: the seconds cannot be NaN or infinite."},
      {"events.every(0, 'Damage')", "expected a period of more than zero but found 0."},
      {"events.every(-1, 'Damage')", "expected a period of more than zero but found -1."},
      {"events.after('Damage', 1)", "expected a number for the seconds but found a string."},
      {"events.after(1, 'Damge')", "The nearest is Damage."},
      {"events.after(1, 'Damage', {amount = 'a'})", "Damage.amount: expected an integer"},
      {"events.after(1, 'Priced', {'axe', 1})", "Priced cannot be put on a timer"}};
  for (const auto& mistake : mistakes) EXPECT_HOLDS(lua.run(mistake[0]), mistake[1]);
  EXPECT_EQ(timers.pending(), 0U);

  host.reset(new ev::LuaHost(catalog, lua));
  EXPECT_HOLDS(lua.run("events.after(1, 'Damage')"), "its LuaHost has no Timers");
  ev::Bus other_bus;
  {
    ev::Timers other(other_bus);
    host.reset(new ev::LuaHost(catalog, lua, other));
    EXPECT_HOLDS(lua.run("events.after(1, 'Damage')"), "of another bus");
  }
  EXPECT_HOLDS(lua.run("events.after(1, 'Damage')"), "the Timers of its LuaHost were destroyed");
  EXPECT_EQ(errors.count(), 0U);
}

TEST(TimedHosts, MayEndInAnyOrderWithAllThatTheyUse) {
  int order[] = {0, 1, 2, 3, 4};
  do {
    std::unique_ptr<ev::Bus> bus(new ev::Bus());
    std::unique_ptr<ev::Catalog> catalog(new ev::Catalog(*bus));
    std::unique_ptr<ev::Timers> timers(new ev::Timers(*bus));
    LuaState lua;
    catalog->expose<Attack>();
    std::unique_ptr<ev::LuaHost> host(new ev::LuaHost(*catalog, lua, *timers));
    RUN_LUA("events.declare('Storm') events.every(1, 'Storm') h = events.every(1, 'Attack')");
    for (const int next : order) {
      const std::function<void()> ends[] = {[&] { bus.reset(); }, [&] { catalog.reset(); },
                                            [&] { timers.reset(); }, [&] { lua.close(); },
                                            [&] { host.reset(); }};
      ends[next]();
      if (lua != nullptr) lua.run("h:off() events.after(0, 'Attack')");
      EXPECT_EQ(timers ? timers->advance(std::chrono::seconds(1)) : 0, 0U);
    }
  } while (std::next_permutation(order, order + 5));
}

}  // namespace

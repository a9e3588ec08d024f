// What scripts can do with `events`, and their mistakes.
#include <fstream>
#include <iterator>

#include "scripted.hpp"

namespace {

using Script = Scripted;

Damage damage_of(int amount) {
  Damage damage;
  damage.amount = amount;
  damage.source = "trap";
  return damage;
}

TEST_F(Script, HearsFieldsAndTheKeyUntilItStopsListening) {
  RUN_LUA("h = events.on('Damage', function(e, key) say(e.amount) say(e.source) say(key) end)");
  bus.raise(damage_of(5));
  bus.at(-7).raise(damage_of(6));
  RUN_LUA("h:off() h:off()");
  bus.raise(damage_of(7));
  EXPECT_EQ(said(), "5 trap nil 6 trap -7 ");
  EXPECT_EQ(lua_gettop(lua), 0);
}

TEST_F(Script, KeysHaveNoKindSoAnyKindClearsThem) {
  enum class Mob {};
  RUN_LUA("events.on('Damage', say, {key = 7})");
  EXPECT_EQ(bus.at(Mob{7}).clear(), 1U);
}

TEST_F(Script, KeepsListeningWhenItsHandleIsCollected) {
  RUN_LUA("events.on('Chat', function(e) say(e[1]) say(e[2]) end) collectgarbage()");
  bus.raise<Chat>(3, "hi");
  EXPECT_EQ(said(), "3 hi ");
}

TEST_F(Script, TakesOptionsAndStops) {
  const ev::Connection retention = bus.retain<Damage>();
  bus.raise(damage_of(1));
  bus.subscribe<Damage>(note('t'));
  RUN_LUA(R"(
    events.on('Damage', function(e) if e.amount > 9 then return events.stop end return true end,
              {priority = 1})
    events.on('Damage', function() say('keyed') end, {key = 7, once = true})
    events.on('Damage', function() say('first') end, {before_keys = true, once = true})
    events.on('Damage', function(e) say(e.amount) end, {catch_up = true, once = true}))");
  EXPECT_FALSE(bus.at(7).raise(damage_of(2)));
  EXPECT_TRUE(bus.at(7).raise(damage_of(10)));
  EXPECT_EQ(said(), "1 first keyed ");
  EXPECT_EQ(log, "t");
}

TEST_F(Script, RaisesAndPostsAtKeys) {
  log_fields("Damage", 7);
  log_fields("Chat");
  bus.subscribe<Chat>([] { return ev::Flow::stop; });
  EXPECT_EQ(lua.run("return events.raise('Damage', {amount = 5}, 7)"), "false");
  EXPECT_EQ(lua.run("return events.raise('Chat', {1, 'a'})"), "true");
  RUN_LUA("events.raise('Damage', {amount = 6}) events.post('Damage', nil, 7)");
  EXPECT_EQ(take_log(), R"({amount: 5, source: ""}[1, "a"])");
  bus.drain();
  EXPECT_EQ(log, R"({amount: 1, source: ""})");
}

TEST_F(Script, PassesEveryTypeAndKeyOnUnchanged) {
  std::vector<Value> heard;
  const ev::EventKey large = INT64_MAX;
  catalog.subscribe("Everything", [&](const Value& fields) { heard.push_back(fields); }, large);
  RUN_LUA(
      "events.on('Everything', function(e, key) events.post('Everything', e, key) end, {once = "
      "true})");
  Everything all = everything();
  all.real = static_cast<lua_Number>(all.real);
  bus.at(large).raise(all);
  bus.drain();
  ASSERT_EQ(heard.size(), 2U);
  EXPECT_EQ(heard[0], heard[1]);
}

TEST_F(Script, UsesAnUnsignedIdAsAKey) {
  RUN_LUA(R"(
    events.on('Attack', function(e)
      events.on('Damage', function() say('heard') end, {key = e.attacker})
      events.raise('Damage', {}, e.attacker)
    end))");
  Attack attack;
  attack.attacker = 0xF000000000000001;
  log_fields("Damage", attack.attacker);
  bus.raise(attack);
  EXPECT_EQ(said(), "heard ");
  EXPECT_NE(log, "");
}

TEST_F(Script, DeclaresEventsThatCppHearsByName) {
  RUN_LUA(R"(
    events.declare('mod.Storm', {'wind', 'path'})
    events.on('mod.Storm', function(e) say(e.wind) say(e.path[2].x) end))");
  log_fields("mod.Storm");
  RUN_LUA("events.post('mod.Storm', {wind = 2.5, path = {'a', {x = true}}})");
  bus.drain();
  EXPECT_EQ(said(), "2.5 true ");
  EXPECT_EQ(log, R"({wind: 2.5, path: ["a", {x: true}]})");
}

TEST_F(Script, WritesToWritableEventsAndReferenceParameters) {
  RUN_LUA(R"(
    events.on('Attack', function(e) e.amount = e.amount * 2 e.from.y = 4 table.insert(e.tags, 'b') end)
    events.on('Attack', function(e) say(e.amount) end)
    events.on('Priced', function(e) e[2] = e[2] + #e[1] e[1] = 'not writable' end)
    events.on('Damage', function(e) e.amount = 0 end))");
  Attack attack;
  attack.amount = 3;
  attack.from.x = 0.1F;
  attack.tags = {"a"};
  attack.attacker = UINT64_MAX - 1;
  bus.raise(attack);
  EXPECT_EQ(said(), "6 ");
  EXPECT_EQ(std::make_tuple(attack.amount, attack.from.x, attack.from.y, attack.attacker),
            std::make_tuple(6, 0.1F, 4.0F, UINT64_MAX - 1));
  EXPECT_EQ(attack.tags, (std::vector<std::string>{"a", "b"}));

  log_fields("Priced");
  log_fields("Damage");
  int price = 10;
  bus.raise<Priced>("axe", price);
  bus.raise(damage_of(5));
  EXPECT_EQ(price, 13);
  EXPECT_EQ(log, R"(["axe", 13]{amount: 5, source: "trap"})");
}

TEST_F(Script, SeesWhatHandlersWroteToItsRaise) {
  bus.subscribe<Attack>([](Attack& attack) { attack.amount += 1; });
  bus.subscribe<Priced>([](const std::string&, int& price) { price = 30; });
  EXPECT_EQ(lua.run("local e = {amount = 4} events.raise('Attack', e) return e.amount"), "5");
  EXPECT_EQ(lua.run("local e = {'axe'} events.raise('Priced', e) return e[2]"), "30");
}

TEST_F(Script, WritesAllOrNothing) {
  RUN_LUA("\nevents.on('Attack', function(e) e.amount = 9 e.tags = {1} end)");
  Attack attack;
  bus.raise(attack);
  EXPECT_TRUE(errors.one_with("Attack at mod.lua:2 failed: Attack.tags[1]: expected text"));
  EXPECT_EQ(attack.amount, 0);
}

TEST_F(Script, MistakesInCallsAreLuaErrorsThatNameThem) {
  const char* const mistakes[][2] = {
      {"events.raise('Ping')", "mod.lua:1: events.raise: no event is exposed as Ping."},
      {"events.on('Damge', print)",
       "events.on: no event is exposed as Damge. The nearest is Damage."},
      {"events.post('Damage', {amout = 1})", "Damage has no field amout. The nearest is amount."},
      {"events.raise('Damage', {amount = 2^31})", "Damage.amount: expected an integer"},
      {"events.raise('Damage', {amount = 0/0})", "Damage.amount: expected an integer from"},
      {"events.raise('Damage', {source = print})",
       "Damage.source: an event cannot hold a function"},
      {"events.raise('Damage', 5)", "expected a table for Damage but found a number."},
      {"events.raise('Damage', {}, 1.5)", "the key: expected an integer"},
      {"events.raise('Damage', {}, 1, 2)", "expected at most 3 arguments but found 4."},
      {"events:raise('Damage')", "expected a string for the event's name but found a table."},
      {"events.on('Damage')", "expected a function for the handler but found nil."},
      {"events.on('Damage', print, {prioirty = 1})", "no field prioirty. The nearest is priority."},
      {"events.on('Damage', print, {key = 1, before_keys = true})", "both a key and before_keys"},
      {"events.post('Priced', {'axe', 1})", "Priced cannot be posted"},
      {"events.declare('Damage', {})", "it is a C++ event"},
      {"events.declare('Storm', {1})", "the fields[1]: expected text but found 1."},
      {"events.raise('%s%n')", "no event is exposed as \"%s%n\"."},
      {"local t = {} t.children = {t} events.raise('Tree', t)",
       "Tree.children[1]: the table is cyclic"},
      {"local t = {} for i = 1, 16 do t = {children = {t}} end events.raise('Tree', t)",
       "nested more than 32 deep"},
      {"local t = {} for i = 1, 24 do t = {t, t} end events.raise('Tree', t)",
       "more than 262144 values"}};
  for (const ev::ExposedEvent& event : catalog.events()) log_fields(event.name);
  for (const auto& mistake : mistakes) EXPECT_HOLDS(lua.run(mistake[0]), mistake[1]);
  bus.drain();
  EXPECT_EQ(log, "");
  EXPECT_EQ(errors.count(), 0U);
  EXPECT_EQ(bus.subscriptions().size(), catalog.events().size());
}

TEST_F(Script, MayCallFromACoroutineThatThenDies) {
  RUN_LUA(R"(
    coroutine.wrap(function()
      events.on('Damage', function(e) say(e.amount) end)
      events.raise('Damage', {amount = 1})
      say(select(2, pcall(events.raise, 'Nothing')):match('no event'))
    end)()
    collectgarbage())");
  bus.raise(damage_of(2));
  EXPECT_EQ(said(), "1 no event 2 ");
}

namespace manual {
struct Damage {
  int amount;
  EVENTSYS_FIELDS(amount);
  EVENTSYS_WRITABLE;
};
}  // namespace manual

TEST(ManualsScript, WeakensDamageAndBlocksTheSmallest) {
  std::ifstream file(LUA_MANUAL);
  const std::string page(std::istreambuf_iterator<char>(file), {});
  const std::size_t start = page.find("```lua\n") + 7;

  ev::Bus bus;
  ev::Catalog catalog(bus);
  catalog.expose<manual::Damage>();
  LuaState lua;
  const ev::LuaHost host(catalog, lua);
  RUN_LUA(page.substr(start, page.find("```", start) - start));
  std::string blocked;
  catalog.subscribe("armour.Blocked", [&](const Value& all) { blocked += all.to_string(); }, 7);

  manual::Damage heavy = {5}, light = {2};
  EXPECT_FALSE(bus.at(7).raise(heavy));
  EXPECT_EQ(heavy.amount, 3);
  EXPECT_TRUE(bus.at(7).raise(light));
  bus.drain();
  EXPECT_EQ(blocked, "{amount: 2}");
}

TEST_F(Script, IsTracedByFileAndLine) {
  const ev::Tracer tracer(bus);
  bus.subscribe<Chat>([&] { log = causes_of(tracer); });
  RUN_LUA("\nevents.on('Damage', function() events.raise('Chat') end)\nevents.post('Damage')");
  bus.drain();
  EXPECT_HOLDS(log, "by the handler of Damage at mod.lua:2");
  EXPECT_HOLDS(log, "from mod.lua:3");
  host.reset();
  lua.close();
  EXPECT_HOLDS(report_of(tracer), "mod.lua:2");
}

}  // namespace

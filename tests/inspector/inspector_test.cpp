#include <imgui_internal.h>

#include <chrono>

#include "inspecting.hpp"
#include "support/heap.hpp"

namespace {

TEST_F(Inspecting, TablesEventsWithTheirListenersRatesAndUnheardRaises) {
  listen<Damage>(1);
  inspector.reset(new ev::Inspector(catalog));
  listen<Damage>(2);
  listen<Damage>(3).disconnect();
  bus.raise(Ping{});
  each_frame = [this] { hit(1, 1), hit(2, 2), hit(3, 3); };
  screen.frames(70);
  const std::string shown = screen.text();
  EXPECT_HOLDS(shown, "\nAttack|0|0.00|0.000\n");
  EXPECT_HOLDS(shown, "\nDamage|2|3.00|");
  EXPECT_HOLDS(shown, "\nPing|0|0.00|0.000|1\n");
  screen.click("Raises/frame");
  EXPECT_HOLDS(screen.text(), "Unheard\nDamage|");
}

TEST_F(Inspecting, ShowsListenersInCallingOrderAndPausesOne) {
  Shield shield;
  listen<Damage>(1, note('a'));
  bus.subscribe<Damage, &Shield::absorb>(&shield, ev::priority(5), {"game.cpp", 2});
  bus.at(8).subscribe<Damage>(note('k'), {}, {"game.cpp", 3});
  screen.click("Damage");
  bus.at(7).subscribe<Damage>(note('k'), ev::once, {"game.cpp", 4});
  bus.subscribe<Damage>(note('b'), ev::before_keys, {"game.cpp", 5});
  EXPECT_HOLDS(screen.text(),
               "\nbefore keys|0|a function|game.cpp:5"
               "\n7|0|a function (once)|game.cpp:4"
               "\n8|0|a function|game.cpp:3"
               "\n5|Shield::absorb|game.cpp:2"
               "\n0|a function|game.cpp:1\n");
  screen.click("game.cpp:1", "Paused");
  hit(1, 7);
  EXPECT_LACKS(screen.text(), "game.cpp:4");
  screen.click("game.cpp:1", "Paused");
  hit(1, 7);
  EXPECT_EQ(log, "bkba");
  EXPECT_EQ(shield.hits, 2);
}

TEST_F(Inspecting, DrawsOnlyTheListenersThatShowAndFindsThoseOfAKey) {
  const int count = 3000;
  screen.click("Damage");
  std::vector<ev::Connection> all;
  for (int at = 0; at < count; ++at) {
    const int key = at * 7 % count;
    all.push_back(bus.at(key).subscribe<Damage>(Ignore(), {}, {"mob.cpp", key + 1}));
  }
  for (std::size_t at = 1; at < all.size(); at += 2) all[at].disconnect();
  EXPECT_HOLDS(screen.text(), "1500 listeners, in calling order");
  EXPECT_HOLDS(screen.text(), "\n0|0|a function|mob.cpp:1\n2|0|a function|mob.cpp:3\n");
  EXPECT_LT(ImGui::GetDrawData()->TotalVtxCount, 10000);
  screen.scroll_to_end("mob.cpp:3");
  EXPECT_HOLDS(screen.text(), "mob.cpp:2997\n2998|0|a function|mob.cpp:2999\n");
  listen<Damage>(1);
  screen.click("any key");
  screen.type("700");
  EXPECT_HOLDS(screen.text(), "\n700|0|a function|mob.cpp:701\n0|a function|game.cpp:1\n");
  EXPECT_HOLDS(screen.text(), "2 of 1501 listeners");
}

TEST_F(Inspecting, TimesEachListenerApartFromTheOthersOfItsLine) {
  const auto take_its_time = [](const Damage& damage) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(damage.amount);
    while (std::chrono::steady_clock::now() < end) {
    }
  };
  const auto subscribe = [&](int key) {
    return bus.at(key).subscribe<Damage>(take_its_time, {}, {"mob.cpp", key / 10});
  };
  const ev::Connection first = subscribe(11);
  subscribe(12), subscribe(13);
  hit(0, 11), hit(4, 11), hit(0, 11), hit(0, 11), hit(0, 12);
  screen.click("Damage");
  const std::string shown = screen.text();
  const std::string start = "\n11|0|a function|mob.cpp:1|4|";
  ASSERT_NE(shown.find(start), std::string::npos) << shown;
  std::size_t digits = 0;
  const std::string times = shown.substr(shown.find(start) + start.size());
  const double mean = std::stod(times, &digits);
  const double worst = std::stod(times.substr(digits + 1));
  EXPECT_GE(worst, 3900);
  EXPECT_GE(mean, worst / 4 - 0.01);
  EXPECT_LT(mean, worst);
  EXPECT_HOLDS(shown, "\n12|0|a function|mob.cpp:1|1|");
  EXPECT_HOLDS(shown, "\n13|0|a function|mob.cpp:1|0|");
  EXPECT_EQ(occurrences(shown, times.substr(digits, times.find('\n') + 1 - digits)), 2U)
      << "One that was not called shows its line's worst time:" << shown;

  first.disconnect();
  subscribe(14);
  EXPECT_HOLDS(screen.text(), "\n14|0|a function|mob.cpp:1|0|");
  hit(0, 14);
  EXPECT_HOLDS(screen.text(), "\n14|0|a function|mob.cpp:1|1|");
  screen.click("Reset times");
  EXPECT_LACKS(screen.text(), "mob.cpp:1|");
}

TEST_F(Inspecting, FiltersEventsAndListenersByTermsThatShowOrHide) {
  Shield shield;
  catalog.expose<Renamed>();
  bus.subscribe<Damage, &Shield::absorb>(&shield, {}, {"game.cpp", 1});
  listen<Damage>(2, Ignore(), "mod.cpp");
  listen<Damage>(3, Ignore(), "hud.cpp");
  screen.click("Damage");
  screen.click("any handler");
  screen.type("shield, MOD");
  EXPECT_HOLDS(screen.text(), "|game.cpp:1\n0|a function|mod.cpp:2\n");
  EXPECT_LACKS(screen.text(), "hud.cpp");
  EXPECT_HOLDS(screen.text(), "world.Reset");
  screen.click("filter by name");
  screen.type("-renamed,chat,world,tree");
  EXPECT_HOLDS(screen.text(), "Unheard\nChat|0|0.00|0.000\nTree|0|0.00|0.000\nListeners");
}

TEST_F(Inspecting, LogsValuesNewestFirstAndEventsThatAreNotExposedWithout) {
  listen<Damage>(
      1, [](const Damage& damage) { return damage.amount > 5 ? ev::Flow::stop : ev::Flow::pass; });
  hit(5, 7);
  bus.raise(Ping{42});
  screen.frames(2);
  hit(6, {}, "100%s ##x");
  screen.click("Log");
  EXPECT_HOLDS(screen.text(),
               "\n3|Damage|amount: 6, source: \"100%s ##x\"|1, stopped"
               "\n1|Ping|not exposed|unheard"
               "\n1|Damage|7|amount: 5, source: \"trap\"|1\n");
  screen.click("Clear");
  EXPECT_LACKS(screen.text(), "Damage");
}

TEST_F(Inspecting, FiltersTheLogByNameAndKeyAndFreezesIt) {
  hit(1, 7), hit(2, 8);
  bus.at(7).raise<Chat>(0, "hello");
  screen.click("Log");
  screen.click("filter by key");
  screen.type("7");
  EXPECT_HOLDS(screen.text(), "hello");
  screen.click("filter by name");
  screen.type("-chat,-ping");
  for (int count = 0; count < 5000; ++count) bus.raise(Ping{});
  hit(3, 7);
  screen.click("Freeze");
  hit(4, 7);
  const std::string shown = screen.text();
  EXPECT_EQ(occurrences(shown, "unheard"), 2U) << shown;
  EXPECT_HOLDS(shown, "amount: 1,");
  EXPECT_HOLDS(shown, "amount: 3,");
  screen.click("Freeze");
  hit(5, 7);
  EXPECT_HOLDS(screen.text(), "amount: 5,");
}

TEST_F(Inspecting, ShowsAnEntrysCausesAndHandlersAfterTheLogHasMovedOn) {
  Shield shield;
  listen<Ping>(1, [this] { bus.post(Pong{}); });
  listen<Pong>(2, [this] { hit(5, {}); });
  bus.subscribe<Damage, &Shield::absorb>(&shield, {}, {"game.cpp", 3});
  listen<Damage>(4, [] { return ev::Flow::stop; });
  listen<Damage>(5);
  bus.raise(Ping{});
  bus.drain();
  screen.click("Log");
  screen.click("amount: 5");
  for (int count = 0; count < 5000; ++count) bus.raise(Renamed{});
  const std::string shown = screen.text();
  EXPECT_HOLDS(shown, "\nDamage in frame 1: amount: 5, source: \"trap\"\nBecause of\n");
  EXPECT_HOLDS(shown, "by the handler of Pong at game.cpp:2");
  EXPECT_HOLDS(shown, "by the handler of Ping at game.cpp:1");
  EXPECT_HOLDS(shown, "\nHandlers that ran\ngame.cpp:3 (Shield::absorb), ");
  EXPECT_HOLDS(shown, " ms, stopped\n");
  EXPECT_LACKS(shown, "game.cpp:5");
}

TEST_F(Inspecting, RaisesAndPostsFromAForm) {
  log_fields("Attack", 7);
  screen.click("Attack");
  screen.click("Raise or post");
  screen.click("at no key");
  screen.type("7");
  screen.click("from.y", "Value");
  screen.type("2.5");
  screen.click("Add");
  screen.click("tags[1]", "Value");
  screen.type("fire");
  screen.click("Post");
  EXPECT_EQ(log, "");
  bus.drain();
  EXPECT_EQ(take_log(), R"({amount: 0, from: {x: 0, y: 2.5}, tags: ["fire"], attacker: 0})");

  screen.click("amount", "Value");
  screen.type("x");
  screen.click("Post");
  EXPECT_HOLDS(screen.text(), "Attack.amount: expected an integer from");
  EXPECT_EQ(bus.drain() + errors.count(), 0U);
}

TEST_F(Inspecting, KeepsWhatWasTypedForOneEventOutOfAnothersForm) {
  log_fields("Damage", 77);
  log_fields("Attack");
  screen.click("Damage");
  screen.click("Raise or post");
  screen.click("at no key");
  screen.type("77");
  screen.click("amount", "Value");
  screen.type("23");
  screen.click("Attack");  // While the input is active.
  screen.click("Raise");
  EXPECT_HOLDS(take_log(), "{amount: 0,");
  screen.click("Damage");
  screen.click("Raise");
  EXPECT_HOLDS(take_log(), "{amount: 23,");
}

TEST_F(Inspecting, GivesTheInputsOfEachEventsFormTheirOwnIds) {
  const auto id_of_amount = [this](const char* event) {
    screen.click(event);
    screen.click("Raise or post");
    screen.click("amount", "Value");
    return ImGui::GetActiveID();
  };
  const ImGuiID of_damage = id_of_amount("Damage");
  EXPECT_NE(id_of_amount("Attack"), of_damage);
  EXPECT_EQ(id_of_amount("Damage"), of_damage);
}

TEST_F(Inspecting, MayBeDestroyedByTheEventThatItRaises) {
  const ev::Tracer tracer(bus);
  listen<Chat>(1, [&] { inspector.reset(), log = causes_of(tracer); });
  screen.click("Chat");
  screen.click("Raise or post");
  screen.click("Raise");
  EXPECT_HOLDS(log, "from the inspector");
}

TEST_F(Inspecting, OffersNoFormOnceAnEventIsNoLongerExposed) {
  const ev::Connection declaration = catalog.declare("mod.Storm", {"wind"});
  log_fields("mod.Storm");
  screen.click("mod.Storm");
  screen.click("Raise or post");
  screen.click("wind", "Value");
  screen.type("true");
  screen.click("Post");
  bus.drain();
  EXPECT_EQ(log, "{wind: true}");
  declaration.disconnect();
  EXPECT_HOLDS(screen.text(), "Expose this event in the catalog");
}

TEST_F(Inspecting, OutlivesItsBus) {
  {
    ev::Bus brief;
    ev::Catalog its_catalog(brief);
    inspector.reset(new ev::Inspector(its_catalog));
    brief.subscribe<Ping>(Ignore());
    screen.click("Ping");
  }
  EXPECT_HOLDS(screen.text(), "The bus was destroyed.");
}

TEST_F(Inspecting, TakesNoMoreMemoryOnceItsLogIsFull) {
  listen<Ping>(1, [this] { bus.post(Ping{}), hit(1, {}, std::string(1000, 's').c_str()); });
  bus.post(Ping{});
  const auto play = [this] {
    for (int key = 0; key < 4096; ++key) {
      const ev::ScopedConnection brief = bus.at(key).subscribe<Damage>(Ignore());
      bus.drain();
    }
    screen.frames(1);
  };
  play();
  play();
  const std::ptrdiff_t full = heap::live_bytes();
  play();
  EXPECT_LT(heap::live_bytes() - full, 4096);
}

}  // namespace

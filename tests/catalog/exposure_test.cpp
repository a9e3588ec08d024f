// How long an event stays in a catalog, and the catalog itself.
#include "exposed.hpp"
#include "support/heap.hpp"

#ifdef PLUGIN
#include "plugin/library.hpp"
DECLARE_EVENT_TRAIT(CatalogWanted, ev::Catalog*&);
#endif

namespace other {
struct Damage {};
}  // namespace other
template <class T>
struct Boxed {};

namespace {

using Exposure = Exposed;

TEST_F(Exposure, LastsUntilEachCallIsUndone) {
  const ev::Connection first = catalog.expose<Renamed>();
  const ev::Connection later = catalog.expose<Renamed>();
  const ev::Connection by_name = log_fields("world.Reset");
  bus.subscribe<Renamed>(note('t'));
  first.disconnect();
  catalog.raise("world.Reset", Value::map({}));
  later.disconnect();
  EXPECT_FALSE(by_name.connected());
  bus.raise(Renamed{});
  EXPECT_EQ(log, "{}tt");
  catalog.raise("world.Reset", Value::map({}));
  EXPECT_TRUE(errors.one_with("no event is exposed as world.Reset"));
}

TEST_F(Exposure, RepeatedCallsTakeNoMoreMemoryAndEachCanStillBeUndone) {
  const auto repeat = [this](int times) {
    for (int at = 0; at < times; ++at) {
      catalog.expose<Damage>();
      catalog.declare("Storm", {"wind"});
      const ev::ScopedConnection brief = catalog.expose<Damage>();
    }
  };
  repeat(20);
  const std::ptrdiff_t before = heap::live_bytes();
  repeat(500);
  EXPECT_LE(heap::live_bytes(), before);

  std::vector<ev::Connection> kept(5);
  for (ev::Connection& each : kept) each = catalog.expose<Renamed>();
  const ev::Connection by_name = log_fields("world.Reset");
  for (const ev::Connection& each : kept) {
    EXPECT_TRUE(each.connected() && by_name.connected());
    for (int twice = 0; twice < 2; ++twice) each.disconnect();
    EXPECT_FALSE(each.connected());
  }
  EXPECT_FALSE(by_name.connected());
}

TEST_F(Exposure, ARepeatedCallLastsThoughItsConnectionIsNotKept) {
  std::unique_ptr<ev::Catalog> brief(new ev::Catalog(bus));
  const ev::Connection first = brief->expose<Renamed>();
  for (int at = 0; at < 5; ++at) brief->expose<Renamed>();
  const ev::Connection last = brief->expose<Renamed>();
  first.disconnect();
  last.disconnect();
  EXPECT_EQ(brief->events().size(), 1U);
  const ev::Connection outliving = brief->expose<Renamed>();
  brief.reset();
  EXPECT_FALSE(outliving.connected());
}

TEST_F(Exposure, IsNoListener) {
  EXPECT_TRUE(bus.subscriptions().empty());
  for (int twice = 0; twice < 2; ++twice) {
    catalog.expose<Renamed>().pause();
    EXPECT_TRUE(errors.one_with("only a listener can be paused"));
  }
}

TEST_F(Exposure, RefusesNamesThatClashOrAreMalformed) {
  EXPECT_FALSE(catalog.expose<other::Damage>().connected());
  EXPECT_TRUE(errors.one_with("another event has the name Damage"));
  catalog.expose<Boxed<int>>();
  EXPECT_TRUE(errors.one_with("Name it with EVENTSYS_WIRE_NAME"));
  catalog.declare("Damage", {});
  EXPECT_TRUE(errors.one_with("it is a C++ event"));
  catalog.declare("two words", {});
  EXPECT_TRUE(errors.one_with("\"two words\""));
  catalog.declare("Storm", {"wind", "wind"});
  EXPECT_TRUE(errors.one_with("lists the field wind twice"));
  catalog.declare("Storm", std::vector<std::string>(257));
  EXPECT_TRUE(errors.one_with("more than 256 fields"));
  catalog.declare("Storm", {"wind"});
  catalog.declare("Storm", {"rain"});
  EXPECT_TRUE(errors.one_with("declared already, with other fields"));
}

TEST_F(Exposure, ListenersOfADeclaredEventWaitForItsReturn) {
  const ev::Connection first = catalog.declare("Storm", {"wind"});
  log_fields("Storm");
  catalog.post("Storm", Value::map({{"wind", 1}}));
  first.disconnect();
  catalog.declare("Storm", {"rain"});
  catalog.raise("Storm", Value::map({{"rain", 2}}));
  bus.drain();
  EXPECT_EQ(log, "{rain: 2}{wind: 1}");
}

TEST_F(Exposure, MayEndInsideAHandler) {
  const ev::Connection exposure = catalog.expose<Renamed>();
  catalog.subscribe("world.Reset", [&] { exposure.disconnect(); });
  log_fields("world.Reset");
  bus.subscribe<Renamed>(note('t'));
  catalog.raise("world.Reset", Value::map({}));
  EXPECT_EQ(log, "t");
}

TEST_F(Exposure, TheCatalogMayEndInsideItsOwnRaise) {
  std::unique_ptr<ev::Catalog> brief(new ev::Catalog(bus));
  brief->expose<Attack>();
  brief->declare("Storm", {"wind"});
  brief->post("Storm", Value::map({{"wind", std::string(100, 'w')}}));
  brief->subscribe("Attack", [&] { brief.reset(); });
  brief->subscribe("Attack", [this] { log += 'n'; });
  bus.subscribe<Attack>(note('t'));
  Value result;
  brief->raise("Attack", Value::map({}), {}, result);
  EXPECT_EQ(bus.drain(), 1U);
  EXPECT_EQ(log, "t");
  EXPECT_EQ(bus.subscriptions().size(), 1U);
}

TEST_F(Exposure, CallsNoListenerByNameOnceItIsUndone) {
  const ev::Connection exposure = catalog.expose<Renamed>();
  for (int count = 0; count < 2; ++count) {
    const std::shared_ptr<void> farewell(nullptr, [this](void*) { bus.raise(Renamed{}); });
    catalog.subscribe("world.Reset", [this, farewell] { log += 'n'; });
  }
  exposure.disconnect();
  EXPECT_EQ(log, "");

  std::unique_ptr<ev::Catalog> brief(new ev::Catalog(bus));
  brief->expose<Damage>();
  const ev::Connection retention = bus.retain<Damage>(ev::per_key);
  for (const int key : {1, 2}) bus.at(key).raise(Damage());
  brief->subscribe("Damage", [&] { brief.reset(), log += 'c'; }, {}, ev::catch_up);
  EXPECT_EQ(log, "c");
}

TEST(Catalogs, MayOutliveTheirBusAndLeaveNothingBehind) {
  const std::ptrdiff_t before = heap::live_bytes();
  {
    std::unique_ptr<ev::Bus> bus(new ev::Bus());
    ev::Catalog catalog(*bus);
    catalog.expose<Damage>();
    catalog.declare("Storm", {"wind"});
    catalog.post("Storm", Value::map({{"wind", std::string(100, 'w')}}));
    catalog.subscribe("Damage", [&] { bus.reset(); });
    catalog.raise("Damage", Value::map({}));
    EXPECT_EQ(bus, nullptr);
    EXPECT_TRUE(catalog.events().empty());
    EXPECT_FALSE(catalog.expose<Damage>().connected());
  }
  EXPECT_EQ(heap::live_bytes(), before);
}

#ifdef PLUGIN
TEST_F(Exposure, APluginUndoesItsOwnAndCanBeLoadedAgain) {
  bus.subscribe<CatalogWanted>([this](ev::Catalog*& wanted) { wanted = &catalog; });
  const ev::Tracer tracer(catalog);
  log_fields("Damage");
  for (const char* stop : {"plugin_undo", "plugin_detach"}) {
    Library plugin;
    plugin.load(PLUGIN);
    plugin.call("plugin_start", bus);
    const ev::Connection by_name = log_fields("Quake");
    catalog.raise("Quake", Value::map({{"centre", Value::map({{"y", 2}})}}));
    catalog.raise("plugin.Note", Value::map({}));
    EXPECT_EQ(catalog.events().size(), 8U);
    catalog.post("Damage", Value::map({}));
    plugin.call(stop, bus);
    plugin.unload();
    EXPECT_FALSE(Library::is_loaded(PLUGIN));

    EXPECT_FALSE(by_name.connected());
    EXPECT_EQ(catalog.events().size(), 6U);
    bus.drain();
    EXPECT_EQ(take_log(), R"({centre: {x: 0, y: 2}}{amount: 1, source: ""})");
  }
  const std::string timeline = written(tracer, &ev::Tracer::write_chrome_trace);
  EXPECT_EQ(occurrences(timeline, R"("fields":{"centre":{"x":0,"y":2}})"), 2U);
  EXPECT_EQ(errors.count(), 0U);
}
#endif

// Declared events make a long cycle without a type for each.
TEST_F(Exposure, CycleOf128EventsThatBranchesIsNamedWholeInOneError) {
  const auto name = [](int step) { return "Step" + std::to_string(step % 128); };
  int calls = 0;
  std::string cycle = "deep: Step0";
  for (int step = 0; step < 128; ++step) {
    const std::string next = name(step + 1);
    cycle += " -> " + next;
    catalog.declare(name(step), {});
    catalog.subscribe(name(step), [&, next](const Value&) {
      ASSERT_LT(++calls, 1000);
      for (int branch = 0; branch < 2; ++branch) catalog.raise(next, Value::map({}));
    });
  }
  catalog.raise(name(0), Value::map({}));
  EXPECT_TRUE(errors.one_with(cycle + ". "));
}

}  // namespace

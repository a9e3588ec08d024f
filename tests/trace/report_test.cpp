// The tracer's totals, and its life among buses and handlers.
#include <iomanip>
#include <locale>

#include "support/heap.hpp"
#include "support/traced.hpp"

namespace {

/// The lines under a title of the report.
std::string section_of(const ev::Tracer& tracer, const std::string& title) {
  const std::string report = report_of(tracer) + "\n";
  const std::size_t start = report.find('\n', report.find(title)) + 1;
  return report.substr(start, report.find("\n\n", start) + 1 - start);
}

struct Row {
  int calls;
  double total;
  double worst;
  double own;
};

/// The row of a table that ends in `name`.
Row row_of(const ev::Tracer& tracer, const std::string& name) {
  const std::string report = report_of(tracer);
  Row row = {-1, 0, 0, 0};
  const std::size_t end = report.find("  " + name + "\n");
  if (end == std::string::npos) return row;
  std::istringstream(report.substr(report.rfind('\n', end))) >> row.calls >> row.total >>
      row.worst >> row.own;
  return row;
}

void work_for_ms(int count) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(count);
  while (std::chrono::steady_clock::now() < end) {
  }
}

const double rounding = 0.002;

using Report = TracedBus;

TEST_F(Report, ChargesNestedTimeToTheHandlerThatSpentIt) {
  listen<Ping>(1, [&](const Ping& ping) { bus.raise(Pong{ping.value}); });
  listen<Pong>(2, [](const Pong& pong) { work_for_ms(pong.value); });
  const ev::Tracer tracer(bus);
  bus.raise(Ping{4});
  bus.raise(Ping{2});
  const Row outer = row_of(tracer, "Ping at game.cpp:1");
  const Row inner = row_of(tracer, "Pong at game.cpp:2");
  EXPECT_EQ(inner.calls, 2);
  EXPECT_GE(inner.worst, 3.5);
  EXPECT_GE(inner.total, inner.worst + 1.5);
  EXPECT_EQ(inner.own, inner.total);
  EXPECT_NEAR(outer.own + inner.total, outer.total, rounding);
  EXPECT_EQ(row_of(tracer, "Ping").calls, 2);
  EXPECT_EQ(row_of(tracer, "Ping").total, outer.total);
  EXPECT_EQ(row_of(tracer, "Pong").worst, inner.worst);
  const std::string handlers = section_of(tracer, "Handlers, by own time");
  EXPECT_EQ(handlers.find("game.cpp:2") < handlers.find("game.cpp:1"), inner.own > outer.own);
}

TEST_F(Report, CountsTheTimeOfRecursionOnce) {
  listen<Ping>(1, [&](const Ping& ping) {
    if (ping.value == 0) return work_for_ms(2);
    bus.raise(Ping{ping.value - 1});
  });
  const ev::Tracer tracer(bus);
  bus.raise(Ping{3});
  const Row row = row_of(tracer, "Ping at game.cpp:1");
  EXPECT_EQ(row.calls, 4);
  EXPECT_EQ(row.total, row.worst);
  EXPECT_NEAR(row.own, row.total, rounding);
}

TEST_F(Report, NamesUnheardEventsAndWhoFirstRaisedThem) {
  bus.at(1).subscribe<Pong>(Ignore());
  listen<Ping>(1, [&](const Ping& ping) { bus.at(ping.value).post(Pong{}); });
  const ev::Tracer tracer(bus);
  EXPECT_EQ(section_of(tracer, "nobody heard"), "  none\n");
  for (const int key : {1, -2, 3}) bus.raise(Ping{key});
  bus.drain();
  EXPECT_EQ(section_of(tracer, "nobody heard"),
            "  Pong: 2 of 3 raises. The first was\n"
            "    Pong at key -2: post by the handler of Ping at game.cpp:1\n");
}

TEST_F(Report, NamesWhoStoppedAnEventAndWhoNeverRan) {
  listen<Ping>(1, [](const Ping&) { return ev::Flow::stop; });
  listen<Ping>(2);
  const ev::Tracer tracer(bus);
  listen<Pong>(3).disconnect();
  listen<Pong>(3);
  bus.raise(Ping{});
  EXPECT_EQ(section_of(tracer, "stopped an event"),
            "  Ping at game.cpp:1: stopped it in 1 of 1 call\n");
  EXPECT_EQ(section_of(tracer, "never ran"),
            "  Ping at game.cpp:2: 1 subscription\n  Pong at game.cpp:3: 2 subscriptions\n");
}

TEST_F(Report, CoversWhatTheRingDropped) {
  listen<Ping>(1);
  for (const std::size_t capacity : {0U, 1U, 7U, 200U}) {
    const ev::Tracer tracer(bus, capacity);
    for (int count = 0; count < 100; ++count) bus.raise(Ping{});
    EXPECT_EQ(tracer.dropped(), 200 - capacity);
    EXPECT_HOLDS(report_of(tracer), "dropped " + std::to_string(200 - capacity) + ".");
    EXPECT_EQ(row_of(tracer, "Ping at game.cpp:1").calls, 100);
    EXPECT_HOLDS(dot_of(tracer), "game.cpp:1\\n100 calls");
  }
}

TEST_F(Report, JoinsSubscriptionsByTheTextOfTheirPlace) {
  const ev::Tracer tracer(bus);
  for (const char* name : {"a.cpp", "a.cpp", "b.cpp"}) {
    const std::string file = name;  // Freed below, like the memory of a plugin.
    const ev::ScopedConnection held = listen<Ping>(1, Ignore(), file.c_str());
    bus.raise(Ping{});
  }
  listen<Ping>(0, Ignore(), nullptr);
  EXPECT_EQ(row_of(tracer, "Ping at a.cpp:1").calls, 2);
  EXPECT_EQ(row_of(tracer, "Ping at b.cpp:1").calls, 1);
  EXPECT_HOLDS(report_of(tracer), "Ping at an unknown line");
}

using Tracing = TracedBus;

TEST_F(Tracing, MayBeginAndEndInsideHandlers) {
  std::unique_ptr<ev::Tracer> tracer;
  listen<Ping>(1, [&](const Ping&) {
    tracer.reset(new ev::Tracer(bus));
    bus.raise(Pong{});
  });
  listen<Pong>(2, [&](const Pong&) {
    EXPECT_EQ(row_of(*tracer, "Pong at game.cpp:2").calls, 1);
    EXPECT_HOLDS(section_of(*tracer, "never ran"), "game.cpp:1");
    bus.post(Pong{});
    tracer.reset();
  });
  listen<Pong>(3, note('a'));
  bus.raise(Ping{});
  EXPECT_EQ(log, "a");
}

TEST_F(Tracing, OutlivesABusThatAHandlerDestroyed) {
  std::unique_ptr<ev::Bus> doomed(new ev::Bus);
  const ev::Tracer tracer(*doomed);
  doomed->subscribe<Ping>([&](const Ping&) { doomed.reset(); }, {}, {"game.cpp", 1});
  doomed->post(Pong{});
  doomed->raise(Ping{});
  EXPECT_EQ(row_of(tracer, "Ping at game.cpp:1").calls, 1);
  EXPECT_HOLDS(dot_of(tracer), "Pong");
  EXPECT_EQ(causes_of(tracer), "No traced handler is running.\n");
}

TEST_F(Tracing, RefusesACapacityBeyondItsLimit) {
  Errors errors(bus);
  const ev::Tracer tracer(bus, 16777217);
  EXPECT_TRUE(errors.one_with("cannot keep 16777217 records. Ask for at most 16777216."));
  bus.raise(Ping{});
  EXPECT_LACKS(report_of(tracer), "Ping");
  EXPECT_LACKS(written(tracer, &ev::Tracer::write_chrome_trace), "Ping");
}

TEST_F(Tracing, OutputIgnoresTheStreamsLocaleAndFlags) {
  std::unique_ptr<ev::Bus> finished(new ev::Bus);
  const ev::Tracer tracer(*finished, 20);
  finished->subscribe<Ping>(Ignore());
  for (int count = 0; count < 1234; ++count) finished->at(count).raise(Ping{});
  finished.reset();
  for (const Writer writer :
       {&ev::Tracer::write_report, &ev::Tracer::write_dot, &ev::Tracer::write_chrome_trace}) {
    std::ostringstream odd;
#if defined(__cpp_rtti)  // The standard library needs it of a facet.
    struct Grouped : std::numpunct<char> {
      char do_decimal_point() const override { return ','; }
      std::string do_grouping() const override { return "\1"; }
    };
    odd.imbue(std::locale(odd.getloc(), new Grouped));
#endif
    odd << std::hex << std::showpos << std::scientific << std::setw(100000);
    (tracer.*writer)(odd);
    EXPECT_EQ(odd.str(), written(tracer, writer));
  }
}

TEST_F(Tracing, ARaiseAllocatesNothingOnceItsEventIsKnown) {
  const ev::Tracer tracer(bus, 8);
  listen<Ping>(1, [&](const Ping&) { bus.raise(Pong{}); });
  bus.raise(Ping{});
  EXPECT_EQ(heap::allocations_in([&] { bus.at(5).raise(Ping{}); }), 0U);
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(Report, NamesWhoThrew) {
  listen<Ping>(1, [](const Ping&) { throw 1; });
  const ev::Tracer tracer(bus);
  EXPECT_THROW(bus.raise(Ping{}), int);
  EXPECT_EQ(section_of(tracer, "stopped an event"), "  Ping at game.cpp:1: threw in 1 of 1 call\n");
}

TEST_F(Tracing, StopsAndSaysSoWhenMemoryRunsOut) {
  listen<Ping>(1, [&](const Ping&) { bus.post(Pong{}); });
  listen<Pong>(2, note('a'));
  const auto play = [&] {
    log.clear();
    bus.raise(Ping{});
    bus.drain();
    bus.raise(Ear());
  };
  {
    const ev::Tracer so_that_the_bus_has_its_memory(bus, 8);
    play();
  }
  for (std::size_t successes = 0;; ++successes) {
    const ev::Tracer tracer(bus, 8);
    bool failed = false;
    {
      const heap::FailAfter failure(successes);
      play();
      failed = failure.failed();
    }
    EXPECT_EQ(log, "a");
    for (const Writer writer : {&ev::Tracer::write_report, &ev::Tracer::write_dot,
                                &ev::Tracer::write_chrome_trace, &ev::Tracer::write_causes}) {
      EXPECT_EQ(occurrences(written(tracer, writer), "memory ran out"), failed ? 1U : 0U);
    }
    if (failed) continue;
    EXPECT_GT(successes, 5U);
    break;
  }
}
#endif

}  // namespace

struct Beacon {
  void blink(const Ping&) const {}
};

template <class Light, int Count>
struct Garland {
  void blink() {}
};

TEST(NamesInTheReport, AreThoseOfTheClassAndOfAMethodThatIsBoundAtCompileTime) {
  ev::Bus bus;
  const Beacon beacon;
  bus.subscribe<Ping>(&beacon, &Beacon::blink);
  const int line = __LINE__ - 1;
  const ev::Tracer tracer(bus);
  EXPECT_HOLDS(report_of(tracer), ".cpp:" + std::to_string(line) + " (Beacon");
#if EVENTSYS_HAS_AUTO_PARAMETERS
  Garland<Beacon, 6> garland;
  bus.subscribe<Pong, &Garland<Beacon, 6>::blink>(&garland);
  EXPECT_HOLDS(report_of(tracer), " (Garland<Beacon, 6>::blink)");
#endif
}

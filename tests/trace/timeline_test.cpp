// The Chrome trace, read by a real JSON parser.
#include "timeline.hpp"

#include <random>
#include <thread>

namespace {

using ChromeTrace = TracedBus;
using Strings = std::vector<std::string>;

TEST_F(ChromeTrace, IsValidWhenEmpty) { EXPECT_EQ(Timeline(ev::Tracer(bus)).records, 0U); }

TEST_F(ChromeTrace, NestsHandlersInRaisesAndTellsTheirOutcome) {
  listen<Ping>(1, [&](const Ping&) { bus.at(~std::uint64_t{0} >> 1).raise(Pong{}); });
  listen<Ping>(2, [](const Ping&) { return ev::Flow::stop; }, "src/ui/menu.cpp");
  const ev::Tracer tracer(bus);
  bus.raise(Ping{});
  const Timeline timeline(tracer);
  ASSERT_EQ(timeline.outline, "Ping(game.cpp:1(Pong())menu.cpp:2())");
  EXPECT_EQ(timeline.slices[2].args.at("key"), "9223372036854775807");
  EXPECT_EQ(timeline.slices[2].args.at("outcome"), "unheard");
  EXPECT_EQ(timeline.slices[3].args.at("outcome"), "stopped");
  EXPECT_EQ(timeline.slices[3].args.at("subscribed"), "src/ui/menu.cpp:2");
}

TEST_F(ChromeTrace, HasAnArrowPerDeliveryAndAMarkPerDrain) {
  ev::Timers timers(bus);
  listen<Ping>(1, [&](const Ping&) { timers.every<Pong>(second, 0); });
  const ev::Tracer tracer(bus);
  bus.post_latest(Ping{});
  bus.post_latest(Ping{});
  bus.drain();
  timers.advance(2 * second);
  bus.drain();
  const Timeline timeline(tracer);
  EXPECT_EQ(timeline.outline,
            "post Ping()post Ping()drain;Ping(game.cpp:1(timer Pong()))Pong()Pong()drain;");
  EXPECT_EQ(timeline.arrows,
            (Strings{"post Ping -> Ping", "timer Pong -> Pong", "timer Pong -> Pong"}));
}

TEST_F(ChromeTrace, ShowsASendOnItsSendersTrackWhenItWasMade) {
  ev::Mailbox mailbox(bus);
  ev::Sender early = mailbox.sender();
  early.post(Pong{});
  const ev::Tracer tracer(bus);
  std::thread([](ev::Sender sender) { sender.post(Ping{}); }, mailbox.sender()).join();
  bus.raise(Ear());
  mailbox.drain();
  const Timeline timeline(tracer);
  ASSERT_EQ(timeline.outline, "Ear()mailbox drain;Pong()Ping()");
  ASSERT_EQ(timeline.arrows, (Strings{"send Pong -> Pong", "send Ping -> Ping"}));
  EXPECT_EQ(timeline.slices[1].start, 0);
  EXPECT_EQ(timeline.slices[3].track, 3);
  EXPECT_GT(timeline.slices[3].start, 0);
  EXPECT_LE(timeline.slices[3].start, timeline.slices[0].start);
}

TEST_F(ChromeTrace, KeepsTheNewestRecordsAndTheSlicesAroundThem) {
  listen<Ping>(1, [&](const Ping&) {
    for (int count = 0; count < 10; ++count) bus.raise(Pong{});
  });
  const ev::Tracer tracer(bus, 4);
  bus.raise(Ping{});
  const Timeline timeline(tracer);
  EXPECT_EQ(timeline.outline, "Ping(game.cpp:1(Pong()Pong()))");
  EXPECT_EQ(timeline.json.at("otherData").at("dropped"), 8);
}

TEST_F(ChromeTrace, ClosesWhatIsUnderWayWhenWrittenInsideAHandler) {
  const ev::Tracer tracer(bus);
  listen<Ping>(1);
  listen<Ping>(2, [&](const Ping&) {
    bus.raise(Pong{});
    const Timeline timeline(tracer);
    log = timeline.outline + timeline.slices.at(2).args.at("outcome").get<std::string>();
  });
  bus.raise(Ping{});
  EXPECT_EQ(log, "Ping(game.cpp:1()game.cpp:2(Pong()))unfinished");
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(ChromeTrace, StaysBalancedThroughThrowsAndWrapsOfAnySize) {
  std::mt19937 random(4);
  ev::Timers timers(bus);
  int budget = 0;
  std::string expected;
  const auto act = [&](const Ping&) {
    expected += "Ping(game.cpp:1(";
    const auto close = ev::detail::finally([&] { expected += "))"; });
    while (--budget > 0 && random() % 3 != 0) {
      const auto choice = random() % 8;
      if (choice == 0) throw 1;
      expected += choice == 1 ? "post Ping()" : choice == 2 ? "timer Ping()" : "";
      if (choice == 1) bus.post(Ping{});
      if (choice == 2) timers.after<Ping>(second, 0);
      if (choice > 2) bus.raise(Ping{});
    }
  };
  listen<Ping>(1, act);
  const ev::Tracer whole(bus);
  std::vector<std::unique_ptr<ev::Tracer>> rings(40);
  for (std::size_t size = 0; size < rings.size(); ++size)
    rings[size].reset(new ev::Tracer(bus, size));
  int thrown = 0;
  for (int round = 0; round < 30; ++round) {
    budget = 12;
    try {
      bus.raise(Ping{});
      expected += "drain;";
      bus.drain();
      timers.advance(second);
    } catch (int) {
      ++thrown;
    }
  }
  const Timeline all(whole);
  EXPECT_GT(thrown, 3);
  EXPECT_EQ(all.outline, expected);
  for (std::size_t size = 0; size < rings.size(); ++size) {
    EXPECT_EQ(Timeline(*rings[size]).records, size);
    EXPECT_EQ(rings[size]->dropped(), all.records - size);
  }
}
#endif

TEST_F(ChromeTrace, KeepsAwkwardTextAsText) {
  using Awkward = Quoted<'"', '\\', '<'>;
  for (const AwkwardText& text : awkward_texts) listen<Awkward>(1, Ignore(), text.given);
  const ev::Tracer tracer(bus);
  bus.raise(Awkward{});
  const std::string name = bus.events().at(0).name;
  bus.raise(Größe{});
  const Timeline timeline(tracer);
  std::size_t at = 0;
  EXPECT_EQ(timeline.slices.at(at++).name, name);
  for (const AwkwardText& text : awkward_texts) {
    EXPECT_EQ(timeline.slices.at(at++).args.at("subscribed"), text.shown + std::string(":1"));
  }
  EXPECT_EQ(timeline.slices.at(at).name, "Größe");
}

TEST_F(ChromeTrace, IsValidForAnyBytesInAPath) {
  std::mt19937 random(5);
  const ev::Tracer tracer(bus);
  for (int round = 0; round < 500; ++round) {
    std::string path;
    for (int count = 0; count < 8; ++count) path += static_cast<char>(1 + random() % 255);
    const ev::ScopedConnection held = listen<Ping>(1, Ignore(), path.c_str());
    bus.raise(Ping{});
  }
  EXPECT_EQ(Timeline(tracer).records, 1000U);
}

}  // namespace

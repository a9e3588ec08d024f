// The chain of causes. How exactly the outside call is named is tested in tools_test.cpp.
#include "support/traced.hpp"

namespace {

struct Boom {};

struct Causes : TracedBus {
  /// Keeps the causes of the last `E`.
  template <class E>
  void ask_in(int line) {
    listen<E>(line, [this](const E&) { causes = causes_of(tracer); });
  }

  /// The chain without the address of the outside call.
  std::string chain() const { return causes.substr(0, causes.rfind(" from ")); }

  ev::Tracer tracer{bus, 2};  // Causes must not depend on the ring.
  std::string causes;
};

TEST_F(Causes, AreNoneOutsideHandlers) {
  ask_in<Ping>(1);
  bus.raise(Ping{});
  EXPECT_EQ(causes_of(tracer), "No traced handler is running.\n");
}

TEST_F(Causes, LeadBackThroughNestedRaises) {
  listen<Ping>(1, [&](const Ping&) { bus.at(7).raise(Pong{}); });
  ask_in<Pong>(2);
  bus.raise(Ping{});
  EXPECT_EQ(chain(),
            "In the handler of Pong at game.cpp:2, because of\n"
            "  Pong at key 7: raise by the handler of Ping at game.cpp:1\n"
            "  Ping: raise");
}

TEST_F(Causes, LeadBackAcrossPostsAndTimersToASender) {
  ev::Timers timers(bus);
  ev::Mailbox mailbox(bus);
  listen<Ping>(1, [&](const Ping&) { bus.raise(Ear()); });
  listen<Ear>(2, [&](const Ear&) { bus.post(Pong{}); });
  listen<Pong>(3, [&](const Pong&) { timers.every<Boom>(second); });
  ask_in<Boom>(4);
  mailbox.sender().post(Ping{});
  mailbox.drain();
  bus.drain();
  timers.advance(3 * second);
  EXPECT_EQ(chain(),
            "In the handler of Boom at game.cpp:4, because of\n"
            "  Boom: timer by the handler of Pong at game.cpp:3\n"
            "  Pong: post by the handler of Ear at game.cpp:2\n"
            "  Ear: raise by the handler of Ping at game.cpp:1\n"
            "  Ping: send by mailbox sender 1");
}

TEST_F(Causes, BlameWhoPostedAndNotWhoDrained) {
  ev::Mailbox mailbox(bus);
  listen<Ping>(1, [&](const Ping&) { EXPECT_EQ(bus.drain() + mailbox.drain(), 1U); });
  ask_in<Pong>(2);
  bus.post(Pong{});
  bus.raise(Ping{});
  EXPECT_EQ(chain(), "In the handler of Pong at game.cpp:2, because of\n  Pong: post");
  mailbox.sender().post(Pong{});
  bus.raise(Ping{});
  EXPECT_EQ(chain(),
            "In the handler of Pong at game.cpp:2, because of\n  Pong: send by mailbox sender 1");
}

TEST_F(Causes, BlameTheLatestOfReplacedPosts) {
  for (const int line : {1, 2}) listen<Ping>(line, [&](const Ping&) { bus.post_latest(Pong{}); });
  ask_in<Pong>(3);
  bus.raise(Ping{});
  bus.drain();
  EXPECT_HOLDS(causes, "Pong: post by the handler of Ping at game.cpp:2\n");
}

TEST_F(Causes, OutliveATimerThatCancelsItself) {
  ev::Timers timers(bus);
  ev::Timer timer;
  listen<Ping>(1, [&](const Ping&) { timer = timers.every<Boom>(second); });
  listen<Boom>(2, [&](const Boom&) { timer.cancel(); });
  ask_in<Boom>(3);
  bus.raise(Ping{});
  timers.advance(second);
  EXPECT_HOLDS(causes, "Boom: timer by the handler of Ping at game.cpp:1\n");
}

TEST_F(Causes, AdmitNotKnowingAPostMadeBeforeTracing) {
  bus.post(Ping{});
  const ev::Tracer late(bus);
  listen<Ping>(1, [&](const Ping&) { causes = causes_of(late); });
  bus.drain();
  EXPECT_HOLDS(causes, "\n  Ping: post from an unknown place\n");
}

TEST_F(Causes, OfAnEndlessChainKeepItsStartAndNewestStepsAndCountTheRest) {
  listen<Boom>(1, [&](const Boom&) { bus.at(0).post(Ping{0}); });
  ask_in<Ping>(2);
  listen<Ping>(3, [&](const Ping& ping) { bus.at(ping.value + 1).post(Ping{ping.value + 1}); });
  bus.raise(Boom{});
  for (std::size_t pings = 1; pings <= 200; ++pings) {
    bus.drain();
    const std::size_t shown = occurrences(causes, "Ping at key");
    const std::size_t gap = causes.find("\n  (");
    const std::size_t left_out = gap != std::string::npos ? std::stoul(causes.substr(gap + 4)) : 0;
    ASSERT_EQ(shown + left_out, pings) << causes;
    ASSERT_GE(shown, pings < 32 ? pings : 32);
    ASSERT_LE(shown, 64U);
    ASSERT_EQ(occurrences(causes, "key " + std::to_string(left_out) + ":"), 1U) << causes;
    ASSERT_EQ(occurrences(causes, "\n  Boom: raise from "), 1U) << causes;
  }
}

}  // namespace

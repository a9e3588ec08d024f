#include <eventsys.h>

#include "support/fixtures.hpp"

namespace {

using Pausing = BusTest;

TEST_F(Pausing, ListenerKeepsItsPlaceAndMissesWhatIsRaisedMeanwhile) {
  for (const std::size_t others : {0U, 2U, 30U}) {  // Alone, in a list, and in a run of its type.
    for (std::size_t at = 0; at < others / 2; ++at) bus.subscribe<Ping>(note('a'));
    const ev::ScopedConnection own = bus.subscribe<Ping>(note('b'));
    for (std::size_t at = 0; at < others / 2; ++at) bus.subscribe<Ping>(note('c'));
    const std::string before(others / 2, 'a');
    const std::string after(others / 2, 'c');
    log.clear();
    own.pause();
    own.pause();
    bus.raise(Ping{});
    EXPECT_EQ(log, before + after);
    EXPECT_TRUE(own.paused() && own.connected());
    EXPECT_EQ(bus.listener_count<Ping>(), others + 1);
    log.clear();
    own.resume();
    bus.raise(Ping{});
    EXPECT_EQ(log, std::string(before).append("b").append(after));
    bus.clear();
  }
}

TEST_F(Pausing, ActsAtOnceAndDoesNotSpendOnce) {
  ev::Connection later;
  bus.at(1).subscribe<Ping>(
      [&](const Ping& ping) { ping.value == 0 ? later.pause() : later.resume(); });
  later = bus.subscribe<Ping>(note('o'), ev::once);
  bus.at(1).raise(Ping{0});
  EXPECT_EQ(log, "");
  EXPECT_TRUE(later.connected());
  bus.at(1).raise(Ping{1});
  bus.at(1).raise(Ping{1});
  EXPECT_EQ(log, "o");
  later.pause();
  EXPECT_FALSE(later.paused());
}

TEST_F(Pausing, ListenerObjectPausesAllThatItHoldsAndMayMoveMeanwhile) {
  struct Sleeper : ev::Listener, Ear {
  } first;
  ev::SpecEvent<Ping> signal;
  bus.subscribe<Ping>(&first, &Ear::ping);
  bus.at(1).subscribe<Pong>(&first, &Ear::pong);
  signal.Bind(&first, &Ear::ping);
  first.own(bus.subscribe<Ping>(note('l')));
  first.own(bus.retain<Pong>());
  const auto raise_all = [&] {
    bus.raise(Ping{1});
    bus.at(1).raise(Pong{10});
    signal.Call(Ping{100});
  };
  first.pause_all();
  raise_all();
  Sleeper second = std::move(first);
  second.resume_all();
  raise_all();
  EXPECT_EQ(second.sum, 111);
  EXPECT_EQ(log, "l");
}

TEST_F(Pausing, ObserversHearNothingOfAPausedListenerAndCannotBePaused) {
  struct Calls : ev::Observer {
    void on_handler_begin(const ev::SubscriptionInfo&) noexcept override { ++count; }
    int count = 0;
  } calls;
  Errors errors(bus);
  const ev::ScopedConnection watching = bus.observe(calls);
  watching.pause();
  EXPECT_TRUE(errors.one_with("only a listener can be paused"));
  bus.subscribe<Ping>(note('a')).pause();
  bus.subscribe<Ping>(note('b'));
  bus.raise(Ping{});
  EXPECT_EQ(log, "b");
  EXPECT_EQ(calls.count, 1);
}

}  // namespace

#include <eventsys/timers.hpp>
#include <limits>
#include <stdexcept>

#include "support/fixtures.hpp"
#include "support/heap.hpp"

namespace {

using std::chrono::milliseconds;
using std::chrono::nanoseconds;
using std::chrono::seconds;
using RealSeconds = std::chrono::duration<double>;

struct GameTime : BusTest {
  GameTime() {
    bus.subscribe<Ping>([this](const Ping& ping) { log += std::to_string(ping.value); });
  }
  ev::Timers timers{bus};
};

TEST_F(GameTime, FiresInsideAdvanceByDueTimeThenCreationOrder) {
  timers.after<Ping>(seconds(2), 1);
  timers.every(seconds(1), Ping{2});
  timers.after<Ping>(milliseconds(2000), 3);
  timers.after<Ping>(milliseconds(1500), 4);
  timers.after<Ping>(seconds(-1), 5);
  EXPECT_EQ(log, "");
  EXPECT_EQ(timers.advance(seconds(2)), 6U);
  EXPECT_EQ(log, "524123");
  EXPECT_EQ(timers.pending(), 1U);
  EXPECT_EQ(timers.now(), seconds(2));
}

TEST_F(GameTime, RepeatingTimerDoesNotDrift) {
  using Frames = std::chrono::duration<int, std::ratio<1, 60>>;
  timers.every(Frames(1), Pong{});
  timers.every(milliseconds(100), Pong{});
  std::size_t fired = 0;
  for (int step = 0; step < 144 * 100; ++step) fired += timers.advance(RealSeconds(1.0 / 144));
  EXPECT_EQ(fired, 6000U + 1000U);
  EXPECT_EQ(timers.advance(std::chrono::minutes(1)), 3600U + 600U);
  for (int step = 0; step < 30; ++step)
    timers.advance(std::chrono::duration<int, std::ratio<1, 30>>(1));
  EXPECT_EQ(timers.now(), seconds(161));
}

TEST_F(GameTime, CancelledTimerNeverFires) {
  const ev::Timer sibling = timers.after<Ping>(seconds(2), 9);
  ev::Timer self;
  bus.subscribe<Ping>([&](const Ping&) {
    sibling.cancel();
    self.cancel();
  });
  self = timers.every<Ping>(seconds(1), 1);
  EXPECT_TRUE(self.active());
  timers.advance(seconds(5));
  EXPECT_EQ(log, "1");
  EXPECT_FALSE(self.active() || sibling.active() || ev::Timer().active());
}

TEST_F(GameTime, StaleHandleNeverTouchesANewerTimer) {
  const ev::Timer stale = timers.after<Ping>(seconds(0), 1);
  timers.advance(seconds(0));
  timers.after<Ping>(seconds(0), 2);
  stale.cancel();
  timers.advance(seconds(0));
  EXPECT_EQ(log, "12");
}

TEST_F(GameTime, BadTimesAreErrorsThatChangeNothing) {
  Errors errors(bus);
  const RealSeconds nan(std::numeric_limits<double>::quiet_NaN());
  timers.every(seconds(0), Ping{});
  EXPECT_TRUE(errors.one_with("a timer for Ping needs a period of more than zero"));
  timers.every(RealSeconds(-0.5), Ping{});
  EXPECT_TRUE(errors.one_with("more than zero"));
  timers.after(nan, Ping{});
  EXPECT_TRUE(errors.one_with("NaN"));
  timers.advance(nan);
  EXPECT_TRUE(errors.one_with("NaN"));
  timers.advance(nanoseconds(-1));
  EXPECT_TRUE(errors.one_with("negative"));
  timers.advance(std::chrono::hours::max());
  EXPECT_TRUE(errors.one_with("146 years"));
  EXPECT_EQ(timers.pending(), 0U);
  EXPECT_EQ(timers.now(), seconds(0));
}

TEST_F(GameTime, RunsFor146Years) {
  const std::chrono::hours year(8766);
  Errors errors(bus);
  timers.after<Ping>(146 * year, 1);
  EXPECT_EQ(timers.advance(146 * year), 1U);
  timers.advance(year);
  EXPECT_TRUE(errors.one_with("146 years"));
}

TEST_F(GameTime, TimerMadeByAHandlerWaitsForTheNextAdvance) {
  bus.subscribe<Ping>([&](const Ping& ping) {
    timers.after<Ping>(seconds(0), ping.value + 1);
    EXPECT_EQ(timers.advance(seconds(1)), 0U);
  });
  timers.after<Ping>(seconds(1), 1);
  EXPECT_EQ(timers.advance(seconds(100)), 1U);
  EXPECT_EQ(timers.advance(seconds(0)), 1U);
  EXPECT_EQ(log, "12");
  EXPECT_EQ(timers.now(), seconds(102));
}

TEST_F(GameTime, TellsWhenTheNextIsDue) {
  timers.after(std::chrono::hours::max(), Ping{});
  EXPECT_EQ(timers.time_to_next(), nanoseconds::max());
  const ev::Timer first = timers.after(seconds(2), Ping{});
  timers.after(seconds(5), Ping{});
  timers.advance(milliseconds(500));
  EXPECT_EQ(timers.time_to_next(), milliseconds(1500));
  first.cancel();
  EXPECT_EQ(timers.advance(timers.time_to_next()), 1U);
  EXPECT_EQ(timers.now(), seconds(5));
}

TEST_F(GameTime, FiresAtAKey) {
  bus.at(3).subscribe<Ping>(note('k'));
  timers.at(3).after<Ping>(seconds(1), 1);
  timers.at(4).every<Ping>(seconds(1), 2);
  timers.advance(seconds(1));
  EXPECT_EQ(log, "k12");
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(GameTime, ThrowLeavesTheRestDue) {
  bus.subscribe<Pong>([](const Pong&) { throw std::domain_error("no"); });
  timers.after(seconds(1), Pong{});
  timers.after<Ping>(seconds(2), 1);
  EXPECT_THROW(timers.advance(seconds(3)), std::domain_error);
  EXPECT_EQ(timers.time_to_next(), seconds(0));
  EXPECT_EQ(timers.advance(seconds(0)), 1U);
}

TEST_F(GameTime, FailedAllocationStartsNoTimerAndLeaksNoPayload) {
  Tally tally;
  for (std::size_t successes = 0; successes < 20; ++successes) {
    ev::Timers fresh(bus);
    const heap::FailAfter injection(successes % 4);
    try {
      fresh.after<Counted>(seconds(1), tally);
    } catch (const std::bad_alloc&) {
      EXPECT_EQ(tally.alive, 0);
    }
    EXPECT_EQ(fresh.pending(), injection.failed() ? 0U : 1U);
  }
}
#endif

TEST(GameTimeLifetimes, HandlerMayDestroyTheTimersOrTheBus) {
  for (const bool bus_first : {false, true}) {
    Tally tally;
    std::unique_ptr<ev::Bus> bus(new ev::Bus);
    std::unique_ptr<ev::Timers> timers(new ev::Timers(*bus));
    bus->subscribe<Counted>([&](const Counted& event) {
      bus_first ? bus.reset() : timers.reset();
      EXPECT_EQ(event.value, 1);
    });
    const ev::Timer first = timers->every<Counted>(seconds(1), tally, 1);
    const ev::Timer second = timers->after<Counted>(seconds(1), tally, 2);
    EXPECT_EQ(timers->advance(seconds(9)), 1U);
    if (timers) {
      EXPECT_FALSE(timers->after(seconds(1), Ping{}).active());
      EXPECT_EQ(timers->advance(seconds(9)), 0U);
    }
    EXPECT_FALSE(first.active() || second.active());
    EXPECT_EQ(tally.alive, 0);
    second.cancel();
  }
}

TEST_F(GameTime, SteadyFrameAllocatesNothing) {
  timers.every(milliseconds(3), Pong{});
  const auto frames = [&] {
    for (int frame = 0; frame < 100; ++frame) {
      for (int key = 0; key < 20; ++key) {
        timers.at(key).after(milliseconds(key * 10), Pong{});
        timers.after(seconds(100), Pong{}).cancel();
      }
      timers.advance(milliseconds(16));
    }
  };
  frames();
  EXPECT_EQ(heap::allocations_in(frames), 0U);
}

TEST_F(GameTime, ClearingAKeyOrAllLeavesTheRestInOrder) {
  Tally tally;
  EXPECT_EQ(timers.at(1).clear(), 0U);
  for (int key = 1; key <= 3; ++key) {
    timers.at(key).after<Ping>(seconds(1), key);
    timers.at(key).after<Counted>(seconds(9), tally);
    timers.at(key).after<Counted>(seconds(9), tally).cancel();
    timers.at(key).every<Ping>(seconds(2), key + 5);
  }
  const ev::Timer unkeyed = timers.after<Ping>(seconds(9), 0);
  EXPECT_EQ(timers.at(2).clear(), 3U);
  EXPECT_EQ(tally.alive, 2);
  timers.advance(seconds(2));
  EXPECT_EQ(log, "1368");
  EXPECT_EQ(timers.at(1).clear(), 2U);
  EXPECT_EQ(timers.clear(), 3U);
  EXPECT_FALSE(unkeyed.active());
  EXPECT_EQ(tally.alive, 0);
  EXPECT_EQ(timers.time_to_next(), nanoseconds::max());
}

TEST_F(GameTime, HandlersMayClearAndDestructorsMayAdvanceOrDestroy) {
  struct Bomb {
    std::shared_ptr<void> burns;
  };
  bus.at(1).subscribe<Ping>([this] { log += std::to_string(timers.at(1).clear()) + " "; });
  timers.at(1).every<Ping>(seconds(1), 7);
  timers.at(1).every<Ping>(seconds(1), 8);
  EXPECT_EQ(timers.advance(seconds(5)), 1U);

  std::unique_ptr<ev::Timers> own(new ev::Timers(bus));
  own->after<Ping>(seconds(1), 9);
  own->after(seconds(1), Bomb{on_destruction([&] {
               own->advance(seconds(5));
               own.reset();
             })});
  own->after<Ping>(seconds(1), 9);
  EXPECT_EQ(own->clear(), 3U);
  EXPECT_EQ(log, "2 7");
}

TEST_F(GameTime, EachFiringOfAWritableEventGetsAFreshCopy) {
  struct Poison {
    std::string name;
    EVENTSYS_WRITABLE;
  };
  bus.subscribe<Poison>([this](Poison& poison) { log += std::string(std::move(poison.name)); });
  timers.every(seconds(1), Poison{"venom "});
  timers.advance(seconds(2));
  EXPECT_EQ(log, "venom venom ");
}

TEST_F(GameTime, FollowsAMovedBus) {
  timers.after<Ping>(seconds(1), 1);
  const ev::Bus moved = std::move(bus);
  timers.after<Ping>(seconds(1), 2);
  timers.advance(seconds(1));
  EXPECT_EQ(log, "12");
}

TEST_F(GameTime, PausedTimerKeepsItsRemainingTimeAndItsOrder) {
  const ev::Timer paused = timers.every(seconds(3), Ping{1});
  timers.after(seconds(12), Ping{2});
  timers.advance(seconds(1));
  paused.pause();
  timers.advance(seconds(9));
  paused.pause();
  EXPECT_TRUE(paused.active() && paused.paused());
  EXPECT_EQ(paused.remaining(), seconds(2));
  paused.resume();
  timers.advance(seconds(5));
  EXPECT_EQ(log, "121");
  EXPECT_EQ(paused.remaining(), seconds(3));
  paused.pause();
  EXPECT_EQ(timers.time_to_next(), nanoseconds::max());
  paused.cancel();
  EXPECT_FALSE(paused.paused());
  EXPECT_EQ(paused.remaining(), seconds(0));
  EXPECT_EQ(timers.after(nanoseconds::max(), Pong{}).remaining(), nanoseconds::max());
}

TEST_F(GameTime, ResumingAllocatesNothing) {
  std::vector<ev::Timer> all(100);
  for (ev::Timer& timer : all) (timer = timers.after(seconds(1), Pong{})).pause();
  bus.shrink_to_fit();
  EXPECT_EQ(heap::allocations_in([&] {
              for (const ev::Timer& timer : all) timer.resume();
            }),
            0U);
  EXPECT_EQ(timers.advance(seconds(1)), 100U);
}

TEST_F(GameTime, PeakIsGivenBackAlthoughAStaleHandleRemains) {
  for (const bool destroys : {false, true}) {
    std::unique_ptr<ev::Timers> busy(new ev::Timers(bus));
    const ev::Timer lasting = busy->every(seconds(9), Pong{});
    ev::Timer stale;
    for (int count = 0; count < 10000; ++count) stale = busy->after(seconds(1), Pong{});
    busy->advance(seconds(1));
    destroys ? busy.reset() : bus.shrink_to_fit();
    EXPECT_LT(bus.memory_used(), 8000U);
    EXPECT_FALSE(stale.active());
    EXPECT_EQ(lasting.active(), !destroys);
  }
}

}  // namespace

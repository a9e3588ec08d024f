// The tracer's clock, on made-up hardware.
#include <gtest/gtest.h>

#include <cstdint>
#include <eventsys/detail/trace/clock.hpp>

namespace {

struct Machine {
  std::int64_t time;
  std::uint64_t ticks;
  int readings;
  std::int64_t interruption;  // Strikes once, inside a reading of the real clock.

  void run(std::int64_t nanoseconds, std::int64_t ticks_per_ns) {
    time += nanoseconds;
    ticks += static_cast<std::uint64_t>(nanoseconds * ticks_per_ns);
  }
} machine;

struct FakeHardware {
  static std::int64_t time() {
    ++machine.readings;
    machine.run(machine.interruption, 3);
    machine.interruption = 0;
    return machine.time;
  }
  static std::uint64_t ticks() { return machine.ticks; }
};

struct TraceClock : testing::Test {
  TraceClock() { machine = Machine{5000000000, 7000000000, 0, 0}; }

  /// The largest error over 10 ms, with a reading each microsecond.
  std::int64_t worst_error(std::int64_t ticks_per_ns) {
    std::int64_t worst = 0;
    for (int step = 0; step < 10000; ++step) {
      machine.run(1000, ticks_per_ns);
      const std::int64_t before = clock.latest();
      const std::int64_t now = clock.now();
      EXPECT_GE(now, before);
      const std::int64_t error = now > machine.time ? now - machine.time : machine.time - now;
      if (error > worst) worst = error;
    }
    return worst;
  }

  ev::detail::trace::Clock<FakeHardware> clock;
};

TEST_F(TraceClock, AgreesWithTheRealClockButSeldomReadsIt) {
  EXPECT_LE(worst_error(3), 1);
  machine.readings = 0;
  EXPECT_LE(worst_error(3), 1);
  EXPECT_LT(machine.readings, 100);
}

TEST_F(TraceClock, IsTheRealClockWhereThereIsNoCounter) {
  machine.ticks = 0;
  EXPECT_EQ(worst_error(0), 0);
}

TEST_F(TraceClock, IsNotMisledByJumpsSleepOrInterruptions) {
  worst_error(3);
  machine.ticks = 12345;
  EXPECT_LE(worst_error(3), 1);
  machine.ticks += 1000000000000;
  EXPECT_LE(worst_error(3), 1);
  machine.interruption = 100000;
  EXPECT_LE(worst_error(3), 1);
  machine.run(1000000, 3);
  machine.run(5000000000, 0);
  EXPECT_LE(worst_error(3), 1);
}

TEST_F(TraceClock, RecoversFromAChangeOfRate) {
  worst_error(1);
  EXPECT_LT(worst_error(4), 1000000);
  EXPECT_LE(worst_error(4), 1);
}

}  // namespace

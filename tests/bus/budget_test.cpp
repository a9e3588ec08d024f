#include <chrono>
#include <eventsys/bus.hpp>
#include <limits>

#include "support/fixtures.hpp"

namespace {

struct Budget : BusTest {
  Budget() {
    bus.subscribe<Ping>([this](const Ping& ping) { log += std::to_string(ping.value); });
    for (int value = 0; value < 6; ++value) {
      value % 3 == 2 ? bus.at(value).post_latest(Ping{value}) : bus.at(value).post(Ping{value});
    }
  }
};

TEST_F(Budget, ByCountLeavesTheRestInOrder) {
  bus.at(1).discard_all();
  EXPECT_EQ(bus.drain_up_to(0), 0U);
  EXPECT_EQ(bus.drain_up_to(2), 2U);
  EXPECT_EQ(log, "02");
  bus.post(Ping{6});
  EXPECT_EQ(bus.pending(), 4U);
  bus.subscribe<Ping>([this] { bus.post(Ping{7}); }, ev::once);
  EXPECT_EQ(bus.drain_up_to(100), 4U);
  EXPECT_EQ(log, "023456");
}

TEST_F(Budget, ByTimeDeliversAtLeastOneAndStopsOnceTimeIsUp) {
  EXPECT_EQ(bus.drain_for(std::chrono::seconds(0)), 1U);
  EXPECT_EQ(bus.drain_for(std::chrono::hours::min()), 1U);
  const std::chrono::milliseconds budget(2);
  bus.subscribe<Ping>([budget] {
    const auto start = std::chrono::steady_clock::now();
    while (std::chrono::steady_clock::now() - start <= budget) {
    }
  });
  EXPECT_EQ(bus.drain_for(budget), 1U);
  EXPECT_EQ(bus.drain_for(std::chrono::hours::max()), 3U);
  EXPECT_EQ(log, "012345");
}

TEST_F(Budget, ThatIsNotFiniteIsAnError) {
  Errors errors(bus);
  const std::chrono::duration<double> unknown(std::numeric_limits<double>::quiet_NaN());
  EXPECT_EQ(bus.drain_for(unknown), 0U);
  EXPECT_TRUE(errors.one_with("drain_for"));
  EXPECT_EQ(bus.pending(), 6U);
}

}  // namespace

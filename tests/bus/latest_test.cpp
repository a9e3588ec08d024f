// `post_latest` across drains, and calls that a payload's constructor makes.
#include <functional>
#include <stdexcept>

#include "support/fixtures.hpp"

namespace {

/// Its constructor runs an action.
struct Busy {
  explicit Busy(const std::function<void()>& action) { action(); }
  std::string text;
};

struct Latest : BusTest {
  Latest() {
    bus.subscribe<Ping>([this](const Ping& ping) { log += std::to_string(ping.value); });
    bus.subscribe<Busy>(note('b'));
  }
};

TEST_F(Latest, ThatIsRenewedInEachDrainArrives) {
  int frame = 0;
  bus.subscribe<Pong>([&] {
    bus.post(Pong{});
    bus.at(7).post_latest(Ping{++frame});
  });
  bus.post(Pong{});
  while (frame < 5) bus.drain();
  EXPECT_EQ(log, "1234");
}

TEST_F(Latest, ArrivesWhateverTheBudgetAndAtMostTwoArePending) {
  for (int each = 0; each < 3; ++each) bus.post(Pong{});
  for (int frame = 1; frame <= 4; ++frame) {
    bus.post_latest(Ping{0});
    bus.post_latest(Ping{frame});
    EXPECT_EQ(bus.pending(), static_cast<std::size_t>(4 - frame + (frame == 1 ? 1 : 2)));
    bus.drain_up_to(1);
  }
  EXPECT_EQ(log, "1");
  bus.drain();
  EXPECT_EQ(log, "14");
}

TEST_F(Latest, BothPendingOnesAreCleared) {
  bus.at(7).post_latest(Ping{1});
  bus.drain_up_to(0);
  bus.at(7).post_latest(Ping{2});
  EXPECT_EQ(bus.at(7).clear(), 2U);
  EXPECT_EQ(bus.drain(), 0U);
}

TEST_F(Latest, PeakOfKeysIsGivenBackWhileOneIsPending) {
  for (int key = 0; key < 10000; ++key) bus.at(key).post_latest(Pong{});
  bus.drain();
  bus.at(0).post_latest(Pong{});
  bus.shrink_to_fit();
  EXPECT_LT(bus.memory_used(), 8000U);
  EXPECT_EQ(bus.drain(), 1U);
}

TEST_F(Latest, KeepsItsPlaceAmongPostsThatAConstructorMakes) {
  bus.post<Busy>([this] {
    bus.post(Ping{1});
    bus.post_latest(Ping{2});
    bus.post(Ping{3});
    EXPECT_EQ(bus.pending(), 3U);
  });
  bus.post(Ping{4});
  bus.drain();
  EXPECT_EQ(log, "b1234");
}

TEST_F(Latest, PostThatWasBeingBuiltDuringAClearIsFoundByTheNext) {
  bus.at(7).post<Busy>([this] {
    bus.at(7).post(Ping{1});
    EXPECT_EQ(bus.at(7).clear(), 1U);
  });
  EXPECT_EQ(bus.at(7).clear(), 1U);
  EXPECT_EQ(bus.pending(), 0U);
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(Latest, KeepsItsPlaceBehindAConstructorThatThrew) {
  const std::function<void()> fails = [this] {
    bus.post(Ping{1});
    bus.post_latest(Ping{2});
    throw std::runtime_error("no");
  };
  EXPECT_THROW(bus.post<Busy>(fails), std::runtime_error);
  bus.post(Ping{3});
  EXPECT_EQ(bus.pending(), 3U);
  EXPECT_EQ(bus.drain(), 3U);
  EXPECT_EQ(log, "123");
}
#endif

}  // namespace

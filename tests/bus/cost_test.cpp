// Allocations: how many there are, and what happens when one fails.
#include <functional>
#include <tuple>
#include <utility>

#include "support/fixtures.hpp"
#include "support/heap.hpp"

namespace {

struct Cost : BusTest {};

TEST_F(Cost, RaiseAllocatesNothing) {
  struct Unheard {};
  Ear ear;
  bus.subscribe<Pong>(&ear, &Ear::pong);
  bus.subscribe<Pong>(&ear, &Ear::pong, ev::once);
  bus.at(1).subscribe<Ping>(&ear, &Ear::ping);
  bus.subscribe<Ping>([&](const Ping&) { bus.raise(Pong{1}); });
  EXPECT_EQ(heap::allocations_in([&] {
              bus.raise(Ping{1});
              bus.at(1).raise(Ping{1});
              bus.at(2).raise(Ping{1});
              bus.raise(Unheard{});
            }),
            0U);
  EXPECT_EQ(ear.sum, 5);
}

TEST_F(Cost, RaiseAllocatesNothingAsItDropsExpiredAndRemovedListeners) {
  Ear kept;
  std::shared_ptr<Ear> expiring(new Ear);
  std::vector<ev::Connection> removed(500);
  for (ev::Connection& each : removed) {
    bus.subscribe<Ping>(expiring, &Ear::ping);
    each = bus.subscribe<Ping>(&kept, &Ear::ping);
  }
  bus.subscribe<Ping>(&kept, &Ear::ping);
  bus.subscribe<Ping>(
      [&removed] {
        for (const ev::Connection& each : removed) each.disconnect();
      },
      ev::before_keys);
  expiring.reset();
  const std::size_t before = bus.memory_used();
  EXPECT_EQ(heap::allocations_in([this] { bus.raise(Ping{1}); }), 0U);
  EXPECT_EQ(kept.sum, 1);
  EXPECT_LT(bus.memory_used(), before);
}

TEST_F(Cost, ObservedRaiseAllocatesOnlyForAnEventThatIsNewToTheBus) {
  struct Idle : ev::Observer {
  } observer;
  const ev::ScopedConnection watching = bus.observe(observer);
  bus.subscribe<Ping>([] {});
  bus.raise(Pong{});
  EXPECT_EQ(heap::allocations_in([this] {
              bus.at(1).raise(Ping{});
              bus.raise(Pong{});
            }),
            0U);
}

TEST_F(Cost, RetainingOneValueAddsNoAllocationToARaise) {
  Tally tally;
  const ev::ScopedConnection retention = bus.retain<Counted>();
  EXPECT_EQ(heap::allocations_in([&] {
              for (int key = 0; key < 5; ++key) bus.at(key).raise<Counted>(tally);
            }),
            0U);
  EXPECT_EQ(tally.copies, 5);
}

TEST_F(Cost, EventThatIsNeverRaisedCollectsNoDeadSlots) {
  std::vector<ev::ScopedConnection> window(100);
  const auto churn = [&](std::size_t rounds) {
    for (std::size_t at = 0; at < rounds; ++at) window[at % 100] = bus.subscribe<Ping>(note('a'));
  };
  churn(1000);
  const std::ptrdiff_t settled = heap::live_bytes();
  churn(20000);
  EXPECT_LE(heap::live_bytes(), settled + 4096);
}

TEST_F(Cost, SubscribingAllocatesInBatches) {
  std::vector<Ear> ears(10000);
  const std::ptrdiff_t before = heap::live_bytes();
  EXPECT_LT(heap::allocations_in([&] {
              for (Ear& ear : ears) bus.subscribe<Ping>(&ear, &Ear::ping);
            }),
            500U);
  for (Ear& ear : ears) bus.unsubscribe<Ping>(&ear);
  const std::ptrdiff_t index_of_objects = 150000;
  EXPECT_LT(heap::live_bytes() - before, index_of_objects + 20000);
  bus.shrink_to_fit();
  EXPECT_LT(heap::live_bytes() - before, 2000);
}

// Neither closure is trivially copyable to g++, though nothing is to be done to copy it.
TEST_F(Cost, SmallLambdaAllocatesNothingHoweverItIsAssigned) {
  int sum = 0;
  const std::pair<int*, int> bonus(&sum, 10);
  const auto holds_pair = [bonus](const Ping& ping) { *bonus.first += bonus.second + ping.value; };
  auto was_in_tuple = std::make_tuple([&sum](const Pong& pong) { sum += pong.value; });
  const ev::Connection first = bus.subscribe<Ping>([] {});
  bus.subscribe<Pong>([] {}).disconnect();
  first.disconnect();
  EXPECT_EQ(heap::allocations_in([&] {
              bus.subscribe<Ping>(holds_pair);
              bus.subscribe<Pong>(std::get<0>(was_in_tuple));
            }),
            0U);
  bus.raise(Ping{1});
  bus.raise(Pong{100});
  EXPECT_EQ(sum, 111);
}

TEST_F(Cost, KeysMemoryGoesWithItsLastListener) {
  bus.at(0).subscribe<Ping>(note('a')).disconnect();
  const std::ptrdiff_t before = heap::live_bytes();
  for (int key = 0; key < 5000; ++key) {
    bus.at(key).subscribe<Ping>([](const Ping&) {}, ev::once);
    bus.at(key).raise(Ping{});
    bus.at(-key).subscribe<Ping>(note('a')).disconnect();
  }
  EXPECT_EQ(heap::live_bytes(), before);
}

TEST_F(Cost, ListenerForgetsEndedSubscriptions) {
  ev::Listener listener;
  const auto churn = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      listener.own(bus.subscribe<Ping>([](const Ping&) {}, ev::once));
      bus.raise(Ping{});
    }
  };
  churn(10);
  const std::ptrdiff_t settled = heap::live_bytes();
  churn(1000);
  EXPECT_EQ(heap::live_bytes(), settled);
}

TEST_F(Cost, ClearingAKeyInEachFrameAllocatesNothing) {
  Ear ear;
  bus.subscribe<Ping>(&ear, &Ear::ping);
  const auto frames = [this] {
    for (int frame = 0; frame < 5; ++frame) {
      for (int key = 0; key < 1000; ++key) bus.at(1000 * frame + key).post(Ping{1});
      bus.at(1000 * frame + 3).clear();
      bus.drain();
      bus.at(0).clear();
    }
  };
  frames();
  EXPECT_EQ(heap::allocations_in(frames), 0U);
  EXPECT_EQ(ear.sum, 2 * 5 * 999);
}

TEST_F(Cost, SteadyPostingAndDrainingAllocateNothing) {
  Ear ear;
  Tally tally;
  bus.subscribe<Ping>(&ear, &Ear::ping);
  bus.subscribe<Counted>([&](const Counted&) { bus.post(Ping{1}); });
  const auto frames = [&] {
    for (int frame = 0; frame < 10; ++frame) {
      for (int key = 0; key < 1000; ++key) {
        bus.post<Counted>(tally);
        bus.at(key).post(Ping{1});
        bus.at(key % 50).post_latest(Pong{1});
      }
      bus.drain();
    }
  };
  frames();
  EXPECT_EQ(heap::allocations_in(frames), 0U);
  EXPECT_EQ(ear.sum, 39000);
}

TEST_F(Cost, SteadyLargePostsAllocateNothing) {
  struct Large {
    char bytes[100000];
  };
  static Large large;
  const auto frames = [this] {
    for (int frame = 0; frame < 3; ++frame) {
      bus.post(Ping{});
      bus.post(large);
      bus.post_latest(large);
      ASSERT_EQ(bus.drain(), 3U);
    }
  };
  frames();
  EXPECT_EQ(heap::allocations_in(frames), 0U);
}

#if EVENTSYS_HAS_EXCEPTIONS
struct Follower : ev::Listener, Ear {};

/// Goes through every call that allocates, and repeats each one that fails.
int play_with_retries() {
  const auto retry = [](const std::function<void()>& step) {
    try {
      step();
    } catch (const std::bad_alloc&) {
      step();
    }
  };
  struct Scene {
    std::unique_ptr<ev::Bus> bus;
    Follower followers[40];
    Ear ear;
    Tally tally;
    ev::Connection added[8];
  } scene;
  Scene& s = scene;
  retry([&s] { s.bus.reset(new ev::Bus); });
  for (Follower& follower : s.followers) {
    retry([&] { s.bus->subscribe<Ping>(&follower, &Follower::ping); });
    retry([&] { s.bus->at(&follower - s.followers).subscribe<Pong>(&follower, &Follower::pong); });
    retry([&] {
      const Counted boxed(s.tally);
      follower.own(s.bus->at(-1).subscribe<Pong>([boxed](const Pong&) {}));
    });
  }
  retry([&s] { s.bus->retain<Counted>(); });
  retry([&s] {
    const Counted captured(s.tally, 1000);
    const auto add_more = [&s, captured](const Ping&) {
      for (ev::Connection& each : s.added) {
        try {
          each = s.bus->subscribe<Ping>(&s.ear, &Ear::ping, ev::priority(1));
        } catch (const std::bad_alloc&) {
          each = s.bus->subscribe<Ping>(&s.ear, &Ear::ping, ev::priority(1));
        }
      }
      s.ear.sum += captured.value;
    };
    s.followers[0].own(s.bus->subscribe<Ping>(add_more, ev::once | ev::priority(2)));
  });
  retry([&s] { s.bus->post(Ping{1}); });
  retry([&s] { s.bus->post(Ping{2}); });
  retry([&s] { s.bus->at(3).post_latest(Pong{100}); });
  retry([&s] { s.bus->post<Counted>(s.tally, 10000); });
  s.bus->drain();
  retry([&s] {
    s.bus->subscribe<Counted>([&s](const Counted& last) { s.ear.sum += last.value; }, ev::catch_up);
  });
  EXPECT_EQ(s.bus->listener_count<Counted>(), 1U);

  int sum = s.ear.sum;
  for (Follower& follower : s.followers) {
    sum += follower.sum;
    follower.disconnect_all();
  }
  EXPECT_EQ(s.bus->listener_count<Ping>(), 8U);
  s.bus.reset();
  EXPECT_EQ(s.tally.alive, 0);
  return sum;
}

TEST(OutOfMemory, BusStaysWholeAtEachAllocation) {
  std::size_t successes = 0;
  for (bool failed = true; failed; ++successes) {
    const std::ptrdiff_t before = heap::live_bytes();
    int sum = 0;
    {
      const heap::FailAfter injection(successes);
      sum = play_with_retries();
      failed = injection.failed();
    }
    ASSERT_EQ(sum, 40 * 3 + 8 * 2 + 100 + 1000 + 10000) << "allocation " << successes;
    ASSERT_EQ(heap::live_bytes(), before) << "allocation " << successes;
  }
  EXPECT_GT(successes, 100U);
}
#endif

}  // namespace

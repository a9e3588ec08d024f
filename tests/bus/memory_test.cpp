// A bus with a resource of its own, and the memory that long raises and signals take.
#include <eventsys.h>

#include <eventsys/timers.hpp>
#include <functional>

#include "support/arena.hpp"
#include "support/fixtures.hpp"
#include "support/heap.hpp"

#if __cplusplus >= 201703L && defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 9
#include <memory_resource>
#define HAS_PMR
#endif

namespace {

DECLARE_EVENT_TRAIT(Carried, int, const Counted&);

struct Crowd {
  struct Member : ev::Listener, Ear {};
  Member members[30];
  Ear ears[30];
  Tally tally;
};

/// Makes every kind of allocation. `attempt` runs each step, and may run it again if it throws.
template <class Attempt>
int play(ev::MemoryResource& resource, const std::size_t& resource_bytes, Attempt attempt) {
  struct alignas(64) Wide {
    Counted counted;
    void operator()(const Ping&) const {}
  };
  struct Idle : ev::Observer {
  } observer;
  Crowd crowd;
  alignas(ev::Bus) char bus_room[sizeof(ev::Bus)];
  alignas(ev::Timers) char timers_room[sizeof(ev::Timers)];
  ev::Bus* bus = nullptr;
  ev::Timers* timers = nullptr;
  attempt([&] { bus = ::new (bus_room) ev::Bus(resource); });
  attempt([&] { timers = ::new (timers_room) ev::Timers(*bus); });
  attempt([&] { bus->set_error_handler([](const ev::Error&) { ADD_FAILURE(); }); });
  attempt([&] { bus->retain<Carried>(); });
  ev::ScopedConnection watching;
  attempt([&] { watching = bus->observe(observer); });
  ev::Timer timer;
  for (int at = 0; at < 30; ++at) {
    Crowd::Member& member = crowd.members[at];
    attempt([&] { bus->subscribe<Ping>(&member, &Ear::ping, ev::priority(at % 3)); });
    attempt([&] { bus->at(at).subscribe<Pong>(&member, &Ear::pong); });
    attempt([&] { member.own(bus->subscribe<Ping>(Wide{Counted(crowd.tally)})); });
    attempt([&] { bus->subscribe<Ping>(&crowd.ears[at], &Ear::ping); });
    attempt([&] { bus->at(at).post_latest(Pong{1}); });
    attempt([&] { bus->post<Carried>(at, Counted(crowd.tally)); });
    attempt([&] { timer = timers->after(std::chrono::seconds(at), Ping{1}); });
  }
  for (int at = 0; at < 10; ++at) EXPECT_EQ(bus->unsubscribe<Ping>(&crowd.ears[at]), 1U);
  for (int at = 10; at < 20; ++at) EXPECT_EQ(bus->unsubscribe_all(&crowd.ears[at]), 1U);
  EXPECT_EQ(bus->drain(), 60U);
  bus->shrink_to_fit();
  timers->advance(std::chrono::seconds(4));
  EXPECT_EQ(bus->memory_used(), resource_bytes);

  bus->~Bus();  // The timers, the handles and the Listeners outlive it.
  timers->~Timers();
  int sum = 0;
  for (const Ear& ear : crowd.ears) sum += ear.sum;
  for (const Ear& ear : crowd.members) sum += ear.sum;
  return sum + crowd.tally.alive;
}

constexpr int sum_of_play = 5 * (10 + 30) + 30;

struct JustOnce {
  template <class Step>
  void operator()(Step step) const {
    step();
  }
};

TEST(Resources, GiveAllTheMemoryAndGetItAllBack) {
  CheckedArena arena;
  int sum = 0;
  EXPECT_EQ(heap::allocations_in([&] { sum = play(arena, arena.bytes, JustOnce()); }), 0U);
  EXPECT_EQ(sum, sum_of_play);
  EXPECT_EQ(arena.bytes, 0U);
}

#if EVENTSYS_HAS_EXCEPTIONS
struct Again {
  template <class Step>
  void operator()(Step step) const {
    try {
      step();
    } catch (const CheckedArena::Full&) {
      step();
    }
  }
};

TEST(Resources, MayThrowAtAnyAllocation) {
  std::size_t failing_call = 1;
  for (;; ++failing_call) {
    CheckedArena arena;
    arena.failing_call = failing_call;
    ASSERT_EQ(play(arena, arena.bytes, Again()), sum_of_play) << "call " << failing_call;
    if (arena.calls < failing_call) break;
  }
  EXPECT_GT(failing_call, 100U);
}
#endif

#ifdef HAS_PMR
TEST(Resources, MayBeOfTheStandardKind) {
  static char buffer[1 << 16];
  std::pmr::monotonic_buffer_resource pool(buffer, sizeof buffer, std::pmr::null_memory_resource());
  Ear ear;
  EXPECT_EQ(heap::allocations_in([&] {
              ev::Bus first(pool);
              ev::Bus second(static_cast<std::pmr::memory_resource&>(pool));
              first.subscribe<Ping>(&ear, &Ear::ping);
              first.post(Ping{3});
              first.drain();
            }),
            0U);
  EXPECT_EQ(ear.sum, 3);
}
#endif

struct Footprint : BusTest {};

TEST_F(Footprint, ShrinkingGivesBackWhatAPeakLeft) {
  std::vector<Ear> ears(5000);
  bus.subscribe<Ping>(note('a'));
  bus.at(0).subscribe<Pong>(note('b'));
  bus.shrink_to_fit();
  const std::size_t before = bus.memory_used();
  for (Ear& ear : ears) {
    const std::ptrdiff_t key = &ear - ears.data() + 1;
    bus.subscribe<Ping>(&ear, &Ear::ping);
    bus.at(key).subscribe<Pong>(&ear, &Ear::pong);
    bus.at(key).post(Pong{});
    bus.at(key).post_latest(Pong{});
  }
  bus.drain();
  for (Ear& ear : ears) bus.unsubscribe_all(&ear);
  EXPECT_GT(bus.memory_used(), before + 100000);
  bus.shrink_to_fit();
  EXPECT_LE(bus.memory_used(), before + 128);
  bus.post(Ping{});
  bus.at(0).post(Pong{});
  bus.shrink_to_fit();
  bus.drain();
  EXPECT_EQ(log, "ab");
}

TEST_F(Footprint, NothingPilesUpWhileOneRaiseLastsLong) {
  std::vector<ev::ScopedConnection> window(20);
  std::size_t next = 0;
  std::function<void()> wait_again = [&] {
    const std::size_t own = next++ % window.size();
    window[own] = bus.subscribe<Ping>([&wait_again](const Ping&) { wait_again(); });
  };
  bus.subscribe<Ping>(
      [&](const Ping& ping) {
        if (ping.value == 0) return;
        for (std::size_t count = 0; count < window.size(); ++count) wait_again();
        for (int count = 0; count < 50; ++count) bus.raise(Ping{0});
        const std::size_t settled = bus.memory_used();
        for (int count = 0; count < 1000; ++count) bus.raise(Ping{0});
        EXPECT_LE(bus.memory_used(), settled + 4096);
      },
      ev::priority(-1));
  bus.raise(Ping{1});
  EXPECT_GT(next, 1000U);
}

TEST_F(Footprint, RaiseAllocatesNothingAsListsAndKeysEmpty) {
  bus.retain<Ping>();
  bus.subscribe<Ping>([](const Ping&) {});
  bus.at(-1).subscribe<Pong>([](const Pong&) {});
  for (int key = 0; key < 1000; ++key) {
    bus.subscribe<Ping>([](const Ping&) {}, ev::once);
    bus.at(key).subscribe<Pong>([](const Pong&) {}, ev::once);
  }
  EXPECT_EQ(heap::allocations_in([&] {
              for (int key = 0; key < 1000; ++key) {
                bus.raise(Ping{});
                bus.at(key).raise(Pong{});
              }
            }),
            0U);
  EXPECT_EQ(bus.subscriptions().size(), 2U);
}

TEST_F(Footprint, SignalWithOneListenerIsOneSmallBlock) {
  Crowd::Member member;
  ev::SpecEvent<Ping> signal;
  const std::ptrdiff_t before = heap::live_bytes();
  EXPECT_EQ(heap::allocations_in([&] { signal.Bind(&member, &Ear::ping); }), 1U);
  EXPECT_LE(heap::live_bytes() - before + std::ptrdiff_t{sizeof signal}, 192);
}

}  // namespace

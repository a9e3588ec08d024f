// Exceptions, handles, the end of a bus, cycles and Listener.
#include <algorithm>
#include <functional>
#include <stdexcept>

#include "support/fixtures.hpp"

namespace {

#if EVENTSYS_HAS_EXCEPTIONS
struct Exceptions : BusTest {};

TEST_F(Exceptions, ReachTheRaiserAndSkipTheRest) {
  bus.subscribe<Ping>(note('a'));
  bus.subscribe<Ping>([](const Ping& ping) {
    if (ping.value != 0) throw std::domain_error("no");
  });
  bus.subscribe<Ping>(note('b'));
  bus.set_nesting_limit(1);
  EXPECT_THROW(bus.raise(Ping{1}), std::domain_error);
  bus.raise(Ping{0});
  EXPECT_EQ(log, "aab");
}

TEST_F(Exceptions, FromACopySubscribeNothingAndKeepTheRetainedValue) {
  struct Brittle {  // An event, and a handler.
    explicit Brittle(char own) : letter(own) {}
    Brittle(const Brittle& other) : letter(other.letter) {
      if (letter == 'x') throw std::domain_error("no");
    }
    Brittle& operator=(const Brittle&) = delete;
    void operator()(const Ping&) const {}
    char letter;
  };
  EXPECT_THROW(bus.subscribe<Ping>(Brittle('x')), std::domain_error);
  EXPECT_EQ(bus.listener_count<Ping>(), 0U);

  bus.retain<Brittle>();
  bus.raise(Brittle('a'));
  EXPECT_THROW(bus.raise(Brittle('x')), std::domain_error);
  bus.subscribe<Brittle>([this](const Brittle& last) { log += last.letter; }, ev::catch_up);
  EXPECT_EQ(log, "a");
}

TEST_F(Exceptions, DefaultErrorHandlerThrowsError) {
  EXPECT_THROW(bus.subscribe<Ping>(static_cast<Ear*>(nullptr), &Ear::ping), ev::Error);
}
#elif GTEST_HAS_DEATH_TEST
TEST(Exceptions, WithoutThemAnErrorIsPrintedAndAborts) {
  ev::Bus bus;
  EXPECT_DEATH(bus.subscribe<Ping>(static_cast<Ear*>(nullptr), &Ear::ping), "eventsys: a null");
}
#endif

struct Lifetimes : BusTest {};

TEST_F(Lifetimes, HandlerMayDestroyTheBusAtAnyDepth) {
  for (int depth = 0; depth < 3; ++depth) {
    std::unique_ptr<ev::Bus> doomed(new ev::Bus);
    const std::string text(40, 'a');
    doomed->subscribe<Ping>([&, text](const Ping& ping) {
      if (ping.value == 0) {
        doomed.reset();
      } else {
        doomed->raise(Ping{ping.value - 1});
      }
      log += text[0];
    });
    doomed->subscribe<Ping>(note('x'));
    EXPECT_FALSE(doomed->raise(Ping{depth}));
  }
  EXPECT_EQ(log, "aaaaaa");
}

TEST_F(Lifetimes, HandlesMayOutliveTheBus) {
  ev::Connection plain;
  ev::ScopedConnection scoped;
  ev::Listener listener;
  {
    ev::Bus brief;
    plain = brief.subscribe<Ping>(note('a'));
    scoped = brief.subscribe<Ping>(note('b'));
    listener.own(brief.subscribe<Ping>(note('c')));
    EXPECT_TRUE(plain.connected() && scoped.connected());
  }
  EXPECT_FALSE(plain.connected() || scoped.connected());
  plain.disconnect();
}

TEST_F(Lifetimes, CapturesMayUseADyingBus) {
  auto* dying = new ev::Bus;
  {
    const auto token = on_destruction([&] {
      EXPECT_FALSE(dying->subscribe<Ping>(note('x')).connected());
      dying->raise(Pong{});
      dying->post(Pong{});
      log += '~';
    });
    dying->subscribe<Ping>([token](const Ping&) {});
  }
  dying->subscribe<Pong>(note('x'));
  delete dying;
  EXPECT_EQ(log, "~");
}

TEST_F(Lifetimes, StaleHandleNeverTouchesANewerSubscription) {
  std::vector<ev::Connection> stale(200);
  for (ev::Connection& each : stale) each = bus.subscribe<Ping>(note('x'));
  for (const ev::Connection& each : stale) each.disconnect();
  for (int count = 0; count < 200; ++count) bus.subscribe<Ping>(note('a'));
  for (const ev::Connection& each : stale) each.disconnect();
  EXPECT_EQ(bus.listener_count<Ping>(), 200U);
}

TEST_F(Lifetimes, ScopedConnectionEndsWhatItHeld) {
  {
    ev::ScopedConnection held = bus.subscribe<Ping>(note('a'));
    held = bus.subscribe<Ping>(note('b'));
    ev::ScopedConnection& same = held;
    held = std::move(same);
    const ev::ScopedConnection moved = std::move(held);
    ev::ScopedConnection(bus.subscribe<Ping>(note('c'))).release();
    bus.raise(Ping{});
  }
  bus.raise(Ping{});
  EXPECT_EQ(log, "bcc");
}

TEST_F(Lifetimes, NullIsAnErrorAtSubscribe) {
  Errors errors(bus);
  Ear ear;
  void (Ear::*no_method)(const Ping&) = nullptr;
  void (*no_function)(const Ping&) = nullptr;
  EXPECT_FALSE(bus.subscribe<Ping>(static_cast<Ear*>(nullptr), &Ear::ping).connected());
  EXPECT_TRUE(errors.one_with("null object, method or function cannot subscribe to Ping"));
  bus.subscribe<Ping>(&ear, no_method);
  bus.subscribe<Ping>(no_function);
  bus.subscribe<Ping>(std::function<void(const Ping&)>());
  EXPECT_EQ(errors.count(), 3U);
  EXPECT_EQ(bus.listener_count<Ping>(), 0U);
}

struct Cycles : BusTest {};

TEST_F(Cycles, AreAnErrorThatNamesTheirEvents) {
  struct Start {};
  Errors errors(bus);
  int calls = 0;
  bus.subscribe<Start>([&](const Start&) { bus.raise(Ping{}); });
  bus.subscribe<Ping>([&](const Ping&) { bus.raise(Pong{++calls}); });
  bus.subscribe<Pong>([&](const Pong&) { bus.raise(Ping{++calls}); });
  bus.raise(Ping{});
  EXPECT_EQ(calls, 256);
  EXPECT_TRUE(errors.one_with("eventsys: raises nested 256 deep: Ping -> Pong -> Ping. Post"));

  bus.set_nesting_limit(4);
  bus.raise(Start{});
  EXPECT_EQ(calls, 259);
  EXPECT_TRUE(errors.one_with("nested 4 deep: Pong -> Ping -> Pong."));
}

TEST_F(Cycles, LimitOfZeroIsRefused) {
  Errors errors(bus);
  bus.set_nesting_limit(0);
  EXPECT_TRUE(errors.one_with("at least 1"));
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(Cycles, LeaveTheBusWorking) {
  int calls = 0;
  bus.subscribe<Ping>([&](const Ping& ping) {
    ++calls;
    if (ping.value != 1) bus.raise(Ping{ping.value - 1});
  });
  EXPECT_THROW(bus.raise(Ping{257}), ev::Error);
  bus.raise(Ping{256});
  EXPECT_EQ(calls, 512);
}
#endif

struct Body {
  virtual ~Body() = default;
  Body() = default;
  Body(Body&&) = default;
  Body& operator=(Body&&) = default;
  long mass = 0;
};

struct Mob : Body, ev::Listener {
  Mob(ev::Bus& bus, int number) : id(number) {
    bus.subscribe<Ping>(this, &Mob::hear);
#if EVENTSYS_HAS_AUTO_PARAMETERS
    bus.at(id).subscribe<Ping, &Mob::hear>(this);
#else
    bus.at(id).subscribe<Ping>(this, &Mob::hear);
#endif
  }
  void hear(const Ping& ping) { sum += ping.value; }

  int id;
  int sum = 0;
};

static_assert(!std::is_copy_constructible<Mob>::value, "");
static_assert(std::is_nothrow_move_constructible<Mob>::value, "");

struct Listeners : BusTest {
  std::vector<Mob> spawn(int count) {
    std::vector<Mob> mobs;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): growing is what is tested.
    for (int id = 0; id < count; ++id) mobs.emplace_back(bus, id);
    return mobs;
  }
};

TEST_F(Listeners, FollowThroughGrowthErasureAndSorting) {
  std::vector<Mob> mobs = spawn(50);
  mobs.erase(mobs.begin() + 3);
  std::sort(mobs.begin(), mobs.end(), [](const Mob& a, const Mob& b) { return a.id > b.id; });
  EXPECT_EQ(bus.listener_count<Ping>(), 49U);
  bus.at(7).raise(Ping{1});
  for (const Mob& mob : mobs) EXPECT_EQ(mob.sum, mob.id == 7 ? 2 : 1) << mob.id;
  EXPECT_EQ(bus.unsubscribe_all(&mobs[10]), 2U);
  mobs.clear();
  EXPECT_EQ(bus.listener_count<Ping>(), 0U);
}

TEST_F(Listeners, FollowDuringARaise) {
  std::vector<Mob> mobs = spawn(8);
  bus.subscribe<Ping>(
      [&](const Ping&) {
        mobs.erase(mobs.begin());
        for (int id = 8; id < 40; ++id) mobs.emplace_back(bus, id);
      },
      ev::priority(1));
  bus.raise(Ping{1});
  for (const Mob& mob : mobs) EXPECT_EQ(mob.sum, mob.id < 8 ? 1 : 0) << mob.id;
}

TEST_F(Listeners, WorkAsPrivateAndVirtualBases) {
  class Private : ev::Listener, public Ear {
   public:
    explicit Private(ev::Bus& on) { on.subscribe<Ping>(this, &Private::ping, ev::once); }
  };
  struct Virtual : Ear, virtual ev::Listener {};
  {
    Private first(bus);
    const Private moved(std::move(first));
    Virtual shared;
    bus.subscribe<Ping>(&shared, &Virtual::ping);
    const Virtual moved_too(std::move(shared));
    bus.raise(Ping{2});
    EXPECT_EQ(moved.sum + moved_too.sum, 4);
  }
  EXPECT_EQ(bus.listener_count<Ping>(), 0U);
}

TEST_F(Listeners, HoldOnlyWhatSubscribesThroughAPointerToAListener) {
  struct Both : Ear, ev::Listener {
  } both;
  Ear* const base = &both;
  const ev::Connection held = bus.subscribe<Ping>(&both, &Ear::ping);
  const ev::Connection loose = bus.subscribe<Ping>(base, &Ear::ping);
  both.disconnect_all();
  EXPECT_FALSE(held.connected());
  EXPECT_TRUE(loose.connected());
}

TEST_F(Listeners, OwnOtherConnections) {
  {
    ev::Listener first;
    first.own(bus.subscribe<Ping>(note('a')));
    const ev::Listener second(std::move(first));
    bus.raise(Ping{});
  }
  bus.raise(Ping{});
  EXPECT_EQ(log, "a");
}

}  // namespace

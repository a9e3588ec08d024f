// Ending many things at once, and moving a bus.
#include <eventsys.h>

#include <functional>

#include "support/arena.hpp"
#include "support/fixtures.hpp"

namespace {

/// Its last copy runs an action.
struct Fuse {
  std::shared_ptr<void> burns;
};

struct Teardown : BusTest {
  void log_values() {
    bus.subscribe<Ping>([this](const Ping& ping) { log += std::to_string(ping.value); });
  }
};

TEST_F(Teardown, ClearListenersEndsOneEventAtEveryKeyOrAtOne) {
  const ev::Connection unkeyed = bus.subscribe<Ping>(note('u'));
  bus.subscribe<Ping>(note('f'), ev::before_keys);
  bus.subscribe<Pong>(note('o'));
  for (int key = 1; key <= 2; ++key) {
    bus.at(key).subscribe<Ping>(note('a'));
    bus.at(key).subscribe<Ping>(note('b'), ev::once | ev::priority(1));
  }
  EXPECT_EQ(bus.at(1).clear_listeners<Ping>(), 2U);
  bus.at(1).raise(Ping{});
  EXPECT_EQ(log, "fu");
  EXPECT_EQ(bus.clear_listeners<Ping>(), 4U);
  EXPECT_FALSE(unkeyed.connected());
  bus.at(2).raise(Ping{});
  bus.raise(Pong{});
  EXPECT_EQ(log, "fuo");
  EXPECT_EQ(bus.clear_listeners<Ping>() + bus.clear_listeners<Fuse>(), 0U);
}

TEST_F(Teardown, ClearedListenersMissTheRestOfTheRaiseAndWhatDestructorsRaise) {
  for (int each = 0; each < 3; ++each) {
    const std::shared_ptr<void> raises = on_destruction([this] { bus.raise(Ping{}); });
    bus.subscribe<Ping>([this, raises] { log += 'x'; });
  }
  bus.at(1).subscribe<Ping>([this] { log += std::to_string(bus.clear_listeners<Ping>()); });
  bus.at(1).raise(Ping{});
  EXPECT_EQ(log, "4");
}

TEST_F(Teardown, DiscardDestroysEachPayloadOnceAndKeepsTheOrderOfTheRest) {
  log_values();
  Tally tally;
  for (int at = 0; at < 3; ++at) {
    bus.post<Counted>(tally);
    bus.at(at).post(Ping{at});
    bus.at(at).post_latest<Counted>(tally);
    bus.at(at).post_latest(Ping{at + 5});
  }
  EXPECT_EQ(bus.at(1).discard<Counted>(), 1U);
  EXPECT_EQ(bus.discard<Counted>(), 5U);
  EXPECT_EQ(tally.alive, 0);
  EXPECT_EQ(bus.at(1).discard_all(), 2U);
  EXPECT_EQ(bus.pending(), 4U);
  EXPECT_EQ(bus.drain(), 4U);
  EXPECT_EQ(log, "0527");
  bus.post(Ping{});
  EXPECT_EQ(bus.discard<Fuse>(), 0U);
  EXPECT_EQ(bus.discard_all(), 1U);
  EXPECT_EQ(bus.drain(), 0U);
}

TEST_F(Teardown, HandlerMayDiscardAndItsOwnPayloadStays) {
  Tally tally;
  bus.subscribe<Counted>([&](const Counted& event) {
    EXPECT_EQ(bus.discard_all(), 2U);
    bus.post(Ping{7});
    EXPECT_EQ(tally.alive, 1);
    log += std::to_string(event.value);
  });
  log_values();
  for (int value = 1; value <= 3; ++value) bus.post<Counted>(tally, value);
  EXPECT_EQ(bus.drain(), 1U);
  EXPECT_EQ(log, "1");
  EXPECT_EQ(bus.drain(), 1U);
  EXPECT_EQ(log, "17");
}

TEST_F(Teardown, DestructorOfADiscardedPostCannotDeliverTheNextButMayPost) {
  log_values();
  bus.post(Fuse{on_destruction([this] {
    EXPECT_EQ(bus.drain(), 0U);
    bus.post(Ping{2});
  })});
  bus.post(Ping{1});
  EXPECT_EQ(bus.discard_all(), 2U);
  bus.drain();
  EXPECT_EQ(log, "2");
}

TEST_F(Teardown, DiscardedPostsGiveTheirRoomBack) {
  const Errors errors(bus);
  bus.set_queue_limit(4096);
  std::size_t memory = 0;
  for (int round = 0; round < 1000; ++round) {
    for (int each = 0; each < 100; ++each) bus.at(each % 2).post(Ping{});
    ASSERT_EQ(bus.at(1).discard_all() + bus.at(0).clear(), 100U);
    if (round == 10) memory = bus.memory_used();
  }
  EXPECT_EQ(errors.count(), 0U);
  EXPECT_LT(bus.memory_used(), 2 * memory);
}

TEST_F(Teardown, ClearingAKeyEndsAllThatItHasOfEveryEvent) {
  bus.retain<Ping>(ev::per_key);
  bus.retain<Pong>();
  log_values();
  for (int key = 2; key >= 1; --key) {
    bus.at(key).raise(Ping{key});
    bus.at(key).raise(Pong{key});
    bus.at(key).subscribe<Ping>(note('i'));
    bus.at(key).subscribe<Pong>(note('o'));
    bus.at(key).post(Ping{key});
    bus.at(key).post_latest(Pong{key});
  }
  log.clear();
  EXPECT_EQ(bus.at(1).clear(), 6U);
  bus.at(1).subscribe<Ping>(note('x'), ev::catch_up);
  bus.at(1).subscribe<Pong>(note('x'), ev::catch_up);
  bus.at(2).subscribe<Ping>(note('r'), ev::catch_up | ev::once);
  bus.drain();
  EXPECT_EQ(log, "ri2o");
}

TEST_F(Teardown, ClearingTheBusLeavesObserversAndSettings) {
  struct Ends : ev::Observer {
    void on_unsubscribe(const ev::SubscriptionInfo&) noexcept override { ++listeners; }
    void on_post_end(std::uint64_t) noexcept override { ++posts; }
    int listeners = 0;
    int posts = 0;
  } ends;
  Errors errors(bus);
  const ev::ScopedConnection watching = bus.observe(ends);
  const ev::Connection retention = bus.retain<Ping>();
  bus.raise(Ping{1});
  bus.subscribe<Ping>(note('x'));
  bus.at(1).subscribe<Pong>(note('x'));
  bus.post(Ping{2});
  bus.at(1).post_latest(Pong{});
  EXPECT_EQ(bus.clear(), 5U);
  EXPECT_EQ(ends.listeners, 2);
  EXPECT_EQ(ends.posts, 2);
  EXPECT_TRUE(watching.connected() && retention.connected());
  bus.subscribe<Ping>(note('a'), ev::catch_up);
  EXPECT_EQ(log, "");
  bus.raise(Ping{});
  bus.subscribe<Ping>(note('b'), ev::catch_up);
  EXPECT_EQ(log, "ab");
  bus.set_nesting_limit(0);
  EXPECT_TRUE(errors.one_with("nesting limit"));
}

TEST_F(Teardown, DestructorOfARetainedValueFindsTheOthersGoneAndMayRaiseAnew) {
  bus.retain<Fuse>();
  bus.retain<Ping>();
  bus.raise(Ping{1});
  const auto log_value = [this](const Ping& ping) { log += std::to_string(ping.value); };
  bus.raise(Fuse{on_destruction([&] {
    bus.subscribe<Ping>(log_value, ev::catch_up).disconnect();
    bus.raise(Ping{2});
  })});
  EXPECT_EQ(bus.clear(), 2U);
  bus.subscribe<Ping>(log_value, ev::catch_up);
  EXPECT_EQ(log, "2");
}

TEST(TeardownAnywhere, AnyDestructorMayDestroyTheBus) {
  for (int culprit = 0; culprit < 4; ++culprit) {
    for (const bool at_key : {false, true}) {
      std::unique_ptr<ev::Bus> bus(new ev::Bus);
      int burnt = 0;
      const auto fuse = [&](int which) {
        return Fuse{on_destruction([&, which] {
          ++burnt;
          if (which == culprit) bus.reset();
        })};
      };
      bus->retain<Fuse>(ev::per_key);
      bus->at(1).raise(fuse(0));
      bus->at(1).post(fuse(1));
      bus->at(1).post_latest(fuse(2));
      bus->at(1).subscribe<Ping>(std::bind([](const Fuse&) {}, fuse(3)));
      at_key ? bus->at(1).clear() : bus->clear();
      EXPECT_EQ(bus, nullptr);
      EXPECT_EQ(burnt, 4);
    }
  }
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST(TeardownAnywhere, ClearingAKeyNeedsNoMemory) {
  for (std::size_t failing = 1; failing < 12; ++failing) {
    CheckedArena arena;
    ev::Bus bus(arena);
    for (int at = 0; at < 100; ++at) bus.at(at % 20).post(Ping{});
    arena.failing_call = arena.calls + failing;
    EXPECT_EQ(bus.at(3).clear(), 5U);
    EXPECT_EQ(bus.at(4).clear(), 5U);
    EXPECT_EQ(bus.drain(), 90U);
  }
}
#endif

struct TwoEars {
  virtual ~TwoEars() = default;
  virtual void left(const Ping&) { log += 'l'; }
  void right(const Ping&) { log += 'r'; }
  std::string log;
};
struct ThirdEar {
  virtual ~ThirdEar() = default;
  virtual void third(const Ping&) { ++heard; }
  int heard = 0;
};
struct ThreeEars : TwoEars, ThirdEar {};

int free_calls = 0;
void count_one(const Ping&) { ++free_calls; }
void count_ten(const Ping&) { free_calls += 10; }

TEST_F(Teardown, UnsubscribesOneMethodOfOneObject) {
  for (const int others : {0, 20}) {  // A long list is searched through an index.
    ThreeEars ears;
    std::vector<TwoEars> crowd(static_cast<std::size_t>(others));
    for (TwoEars& each : crowd) bus.subscribe<Ping>(&each, &TwoEars::left);
    bus.subscribe<Ping>(&ears, &ThreeEars::left);
    bus.subscribe<Ping>(&ears, &ThreeEars::left, ev::before_keys);
    bus.subscribe<Ping>(&ears, &ThreeEars::right);
    bus.subscribe<Ping>(&ears, &ThreeEars::third);
    bus.at(1).subscribe<Ping>(&ears, &ThreeEars::left);
    EXPECT_EQ(bus.unsubscribe<Ping>(&ears, &ThreeEars::left), 2U);
    EXPECT_EQ(bus.at(1).unsubscribe<Ping>(&ears, &ThreeEars::right), 0U);
    bus.at(1).raise(Ping{});
    EXPECT_EQ(ears.log, "lr");
    EXPECT_EQ(ears.heard, 1);
    EXPECT_EQ(bus.clear(), crowd.size() + 3);
  }
}

TEST_F(Teardown, UnsubscribesOneFunction) {
  free_calls = 0;
  bus.subscribe<Ping>(count_one);
  bus.subscribe<Ping>(&count_one, ev::once);
  bus.subscribe<Ping>(&count_ten);
  bus.at(1).subscribe<Ping>(&count_ten);
  EXPECT_EQ(bus.unsubscribe<Ping>(&count_one), 2U);
  EXPECT_EQ(bus.at(1).unsubscribe<Ping>(count_ten), 1U);
  bus.at(1).raise(Ping{});
  EXPECT_EQ(free_calls, 10);
}

TEST_F(Teardown, SignalUnbindsOneHandlerOrAllAndCounts) {
  free_calls = 0;
  TwoEars ears;
  ev::SpecEvent<Ping> signal;
  EXPECT_EQ(signal.ListenerCount() + signal.UnbindAll(), 0U);
  signal.Bind(&ears, &TwoEars::left);
  signal.Bind(&ears, &TwoEars::right);
  signal.Bind(count_one);
  signal.Bind([&] { log += std::to_string(signal.UnbindAll()); });
  signal.Bind(count_ten);
  EXPECT_EQ(signal.Unbind(&ears, &TwoEars::left) + signal.Unbind(&count_one), 2U);
  EXPECT_EQ(signal.ListenerCount(), 3U);
  signal.Call(Ping{});
  EXPECT_EQ(ears.log + log, "r3");
  EXPECT_EQ(free_calls, 0);
  EXPECT_EQ(signal.ListenerCount(), 0U);
}

TEST_F(Teardown, MovedBusTakesAllAlongAlsoFromAHandler) {
  std::vector<ev::Bus> levels(1);
  const ev::Connection old = levels[0].subscribe<Ping>(note('x'));
  bus.subscribe<Ping>([&] { levels[0] = std::move(bus); }, ev::once);
  const ev::Connection handle = bus.subscribe<Ping>(note('a'));
  bus.post(Ping{});
  bus.post(Ping{});
  EXPECT_EQ(bus.drain(), 2U);
  EXPECT_FALSE(old.connected());
  levels.resize(100);
  levels[0].raise(Ping{});
  EXPECT_EQ(log, "aaa");
  handle.disconnect();
  EXPECT_EQ(levels[0].listener_count<Ping>(), 0U);
#if EVENTSYS_HAS_EXCEPTIONS
  EXPECT_THROW(bus.drain(), ev::Error);
#endif
  bus = ev::Bus();
  EXPECT_FALSE(bus.raise(Ping{}));
}

}  // namespace

// Order, removal, addition, once and captures.
#include <algorithm>
#include <functional>

#include "support/fixtures.hpp"

namespace {

struct Order : BusTest {};

TEST_F(Order, HigherPriorityComesFirstThenSubscriptionOrder) {
  bus.subscribe<Ping>(note('c'));
  bus.subscribe<Ping>(note('e'), ev::priority(-1));
  bus.subscribe<Ping>(note('a'), ev::priority(5));
  bus.subscribe<Ping>(note('d'));
  bus.subscribe<Ping>(note('b'), ev::priority(5));
  EXPECT_FALSE(bus.raise(Ping{}));
  EXPECT_EQ(log, "abcde");
}

TEST_F(Order, RemovalsNeverReorder) {
  std::vector<ev::Connection> all;
  for (char letter = 'a'; letter <= 'z'; ++letter) all.push_back(bus.subscribe<Ping>(note(letter)));
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (at % 5 != 0) all[at].disconnect();
  }
  bus.subscribe<Ping>(note('!'));
  bus.raise(Ping{});
  EXPECT_EQ(log, "afkpuz!");
  EXPECT_EQ(bus.listener_count<Ping>(), 7U);
}

TEST_F(Order, StopEndsThatRaiseOnly) {
  bus.subscribe<Ping>(
      [](const Ping& ping) { return ping.value ? ev::Flow::stop : ev::Flow::pass; });
  bus.subscribe<Ping>(note('a'));
  EXPECT_TRUE(bus.raise(Ping{1}));
  EXPECT_EQ(log, "");
  EXPECT_FALSE(bus.raise(Ping{0}));
  EXPECT_EQ(log, "a");
}

TEST_F(Order, OtherResultsAreIgnored) {
  bus.subscribe<Ping>([](const Ping&) { return 1; });
  bus.subscribe<Ping>(note('a'));
  EXPECT_FALSE(bus.raise(Ping{}));
  EXPECT_EQ(log, "a");
}

TEST_F(Order, RaisingToNobodyIsFine) {
  EXPECT_FALSE(bus.raise(Ping{}));
  bus.subscribe<Ping>(note('a')).disconnect();
  EXPECT_FALSE(bus.raise(Ping{}));
  EXPECT_EQ(bus.listener_count<Ping>(), 0U);
}

struct Removal : BusTest {};

TEST_F(Removal, RemovedListenerMissesTheRaiseUnderWay) {
  ev::Connection victim;
  bus.subscribe<Ping>([&](const Ping&) { victim.disconnect(); });
  victim = bus.subscribe<Ping>(note('x'));
  bus.subscribe<Ping>(note('a'));
  bus.raise(Ping{});
  EXPECT_EQ(log, "a");
  EXPECT_FALSE(victim.connected());
}

struct Duelist {
  ev::Bus& bus;
  std::vector<std::unique_ptr<Duelist>>& all;
  std::vector<std::size_t>& heard;
  std::size_t index;

  ~Duelist() { bus.unsubscribe<Ping>(this); }
  void hear(const Ping& ping) {
    heard.push_back(index);
    if (index == 2) all[static_cast<std::size_t>(ping.value)].reset();
  }
};

TEST_F(Removal, HandlerMayDestroyAnyNeighbourOfItsTypeOrItself) {
  for (std::size_t victim = 0; victim < 5; ++victim) {
    std::vector<std::size_t> heard;
    std::vector<std::size_t> expected;
    std::vector<std::unique_ptr<Duelist>> all;
    for (std::size_t index = 0; index < 5; ++index) {
      all.emplace_back(new Duelist{bus, all, heard, index});
      bus.subscribe<Ping>(all.back().get(), &Duelist::hear);
      if (index <= 2 || index != victim) expected.push_back(index);
    }
    bus.raise(Ping{static_cast<int>(victim)});
    EXPECT_EQ(heard, expected) << victim;
  }
}

TEST_F(Removal, UnsubscribeCountsWhatEnded) {
  Ear ear;
  Ear other;
  bus.subscribe<Ping>(&ear, &Ear::ping);
  bus.subscribe<Ping>(&ear, &Ear::ping);
  bus.subscribe<Pong>(&ear, &Ear::pong);
  bus.at(1).subscribe<Ping>(&ear, &Ear::ping);
  bus.subscribe<Ping>(&other, &Ear::ping);
  EXPECT_EQ(bus.unsubscribe<Ping>(&ear), 2U);
  EXPECT_EQ(bus.unsubscribe<Ping>(&ear), 0U);
  EXPECT_EQ(bus.unsubscribe_all(&ear), 2U);
  bus.at(1).raise(Ping{1});
  EXPECT_EQ(ear.sum, 0);
  EXPECT_EQ(other.sum, 1);
}

TEST_F(Removal, UnsubscribeMatchesThePointerAsGiven) {
  struct Padding {
    long unused = 0;
  };
  struct Both : Padding, Ear {
  } both;
  bus.subscribe<Ping>(&both, &Ear::ping);
  bus.raise(Ping{3});
  EXPECT_EQ(both.sum, 3);
  EXPECT_EQ(bus.unsubscribe<Ping>(static_cast<Ear*>(&both)), 0U);
  EXPECT_EQ(bus.unsubscribe<Ping>(&both), 1U);
}

struct Addition : BusTest {};

TEST_F(Addition, LatecomerMissesTheRaiseUnderWayButHearsNestedOnes) {
  for (const int level : {-1, 0, 1}) {
    ev::Bus fresh;
    std::vector<int> heard;
    fresh.subscribe<Ping>([&](const Ping& ping) {
      if (ping.value != 1) return;
      fresh.subscribe<Ping>([&](const Ping& seen) { heard.push_back(seen.value); },
                            ev::priority(level));
      fresh.raise(Ping{2});
    });
    fresh.raise(Ping{1});
    fresh.raise(Ping{3});
    EXPECT_EQ(heard, (std::vector<int>{2, 3})) << level;
  }
}

TEST_F(Addition, ListMayGrowUnderTheRaise) {
  bus.subscribe<Ping>([&](const Ping&) {
    for (int count = 0; count < 100; ++count) bus.subscribe<Ping>(note('x'));
  });
  bus.subscribe<Ping>(note('a'));
  bus.raise(Ping{});
  EXPECT_EQ(log, "a");
  EXPECT_EQ(bus.listener_count<Ping>(), 102U);
}

struct Once : BusTest {};

TEST_F(Once, MeansOnceAlsoWhenTheHandlerRaisesAgain) {
  const ev::Connection connection = bus.subscribe<Ping>(
      [&](const Ping&) {
        log += 'a';
        bus.raise(Ping{});
      },
      ev::once);
  bus.raise(Ping{});
  bus.raise(Ping{});
  EXPECT_EQ(log, "a");
  EXPECT_FALSE(connection.connected());
}

TEST_F(Once, IsNotSpentByARaiseThatStoppedBeforeIt) {
  bus.subscribe<Ping>(note('a'), ev::once);
  bus.subscribe<Ping>([](const Ping&) { return ev::Flow::stop; }, ev::priority(1) | ev::once);
  EXPECT_TRUE(bus.raise(Ping{}));
  EXPECT_FALSE(bus.raise(Ping{}));
  EXPECT_EQ(log, "a");
}

struct Captures : BusTest {};

TEST_F(Captures, LiveUntilTheirHandlerReturns) {
  ev::Connection self;
  {
    const auto token = on_destruction([&] { log += '~'; });
    self = bus.subscribe<Ping>([&, token](const Ping&) {
      self.disconnect();
      log += 'a';
    });
  }
  bus.raise(Ping{});
  EXPECT_EQ(log, "a~");
}

TEST_F(Captures, DieAtOnceOnRemoval) {
  auto token = std::make_shared<int>();
  const ev::Connection connection = bus.subscribe<Ping>([token](const Ping&) {});
  EXPECT_EQ(token.use_count(), 2);
  connection.disconnect();
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Captures, ChangesPersistWhileTheListMovesUnderThem) {
  static ev::Bus* growing = nullptr;
  static std::vector<int> counts;
  growing = &bus;
  counts.clear();
  int count = 0;
  bus.subscribe<Ping>([count](const Ping&) mutable {
    for (int added = 0; added < 20; ++added) growing->subscribe<Ping>([](const Ping&) {});
    counts.push_back(++count);
  });
  for (int round = 0; round < 3; ++round) bus.raise(Ping{});
  EXPECT_EQ(counts, (std::vector<int>{1, 2, 3}));
}

TEST_F(Captures, DestructorsMayUseTheBus) {
  bus.subscribe<Pong>(note('p'));
  ev::Connection connection;
  {
    const auto token = on_destruction([&] {
      bus.subscribe<Ping>(note('n'));
      bus.raise(Pong{});
    });
    connection = bus.subscribe<Ping>([token](const Ping&) {});
  }
  connection.disconnect();
  bus.raise(Ping{});
  EXPECT_EQ(log, "pn");
}

void add_to_total(const Counted& event) { event.tally->moves += 100; }

TEST_F(Captures, AnyCallableSubscribes) {
  struct MoveOnly {
    std::unique_ptr<int> amount;
    void operator()(const Counted& event) const { event.tally->moves += *amount; }
  };
  struct alignas(128) Aligned {
    void operator()(const Counted& event) const {
      event.tally->moves += reinterpret_cast<std::uintptr_t>(this) % 128 == 0 ? 10 : 0;
    }
  };
  bus.subscribe<Counted>(MoveOnly{std::unique_ptr<int>(new int(1))});
  bus.subscribe<Counted>(Aligned());
  bus.subscribe<Counted>(add_to_total);
  bus.subscribe<Counted>(&add_to_total, ev::priority(1));
  bus.subscribe<Counted>(std::function<void(const Counted&)>(add_to_total));
  Tally tally;
  bus.raise<Counted>(tally);
  EXPECT_EQ(tally.moves, 311);
}

TEST_F(Captures, VirtualConstAndOverloadedMethodsSubscribe) {
  struct Base {
    virtual ~Base() = default;
    virtual void hear(const Ping&) {}
  };
  struct Derived : virtual Base {
    explicit Derived(std::string& text) : out(text) {}
    void hear(const Ping&) override { out += 'v'; }
    void look(Ping) const { out += 'c'; }
    void on(const Ping&) { out += 'o'; }
    void on(const Pong&) { out += 'x'; }
    std::string& out;
  } object(log);
  bus.subscribe<Ping>(&object, &Base::hear);
  bus.subscribe<Ping>(static_cast<const Derived*>(&object), &Derived::look);
  bus.subscribe<Ping>(&object, &Derived::on);
  bus.raise(Ping{});
  EXPECT_EQ(log, "vco");
}

#if EVENTSYS_HAS_AUTO_PARAMETERS
TEST_F(Captures, MethodBindsAtCompileTime) {
  Ear ear;
  bus.subscribe<Ping, &Ear::ping>(&ear);
  bus.raise(Ping{4});
  EXPECT_EQ(bus.unsubscribe<Ping>(&ear), 1U);
  bus.raise(Ping{4});
  EXPECT_EQ(ear.sum, 4);
}
#endif

}  // namespace

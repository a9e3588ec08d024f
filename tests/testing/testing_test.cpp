// Spy, ScopedDefaultBus and Shuffle.
#include <eventsys.h>

#include <eventsys/testing.hpp>
#include <set>
#include <tuple>

#include "support/traced.hpp"

namespace {

struct Shape {
  virtual ~Shape() = default;
  virtual int sides() const = 0;
};
struct Square : Shape {
  int sides() const override { return 4; }
};
struct Batch {
  std::vector<std::unique_ptr<int>> items;
};

DECLARE_EVENT_TRAIT(Said, const std::string&, int&);
DECLARE_EVENT_TRAIT(Quit);
DECLARE_EVENT_TRAIT(Drawn, const Shape&);
DECLARE_EVENT_TRAIT(Given, std::unique_ptr<int>);

using Spies = TracedBus;

TEST_F(Spies, RecordStructsInOrderAndPostsOnDelivery) {
  ev::Spy<Ping> spy(bus);
  bus.post(Ping{2});
  bus.raise(Ping{1});
  bus.raise(Pong{9});
  EXPECT_EQ(spy.count(), 1U);
  bus.drain();
  ASSERT_EQ(spy.events().size(), 2U);
  EXPECT_EQ(spy.events()[0].value, 1);
  EXPECT_EQ(spy.last().value, 2);
  spy.clear();
  bus.raise(Ping{3});
  EXPECT_EQ(spy.count(), 1U);
  EXPECT_EQ(spy.keys().size(), 1U);
  EXPECT_EQ(spy.events().at(0).value, 3);
}

TEST_F(Spies, CopyATraitsArgumentsAsTheyWereRaised) {
  bus.subscribe<Said>([](const std::string&, int& answer) { ++answer; });
  const ev::Spy<Said> said(bus);
  const ev::Spy<Quit> quit(bus);
  int answer = 1;
  bus.raise<Said>("a temporary that is too long to be inline", answer);
  bus.raise<Quit>();
  EXPECT_EQ(said.last(), std::make_tuple("a temporary that is too long to be inline", 1));
  EXPECT_EQ(quit.events().size(), 1U);
}

TEST_F(Spies, SeeEveryKeyOrJustTheirOwn) {
  const ev::Spy<Ping> all(bus);
  const ev::Spy<Ping> one(bus.at(0));
  bus.raise(Ping{1});
  bus.at(0).raise(Ping{2});
  bus.at(8).raise(Ping{3});
  EXPECT_EQ(all.keys(), (std::vector<ev::EventKey>{ev::EventKey(), 0, 8}));
  EXPECT_EQ(one.count(), 1U);
  EXPECT_EQ(one.last().value, 2);
}

TEST_F(Spies, AreNoListenersAndCannotBeStopped) {
  const ev::Spy<Ping> spy(bus);
  EXPECT_EQ(bus.listener_count<Ping>(), 0U);
  bus.retain<Ping>();
  bus.at(1).subscribe<Ping>([](const Ping&) { return ev::Flow::stop; });
  EXPECT_TRUE(bus.at(1).raise(Ping{}));
  bus.subscribe<Ping>(note('a'), ev::catch_up);
  EXPECT_EQ(log, "a");
  EXPECT_EQ(spy.count(), 1U);
}

TEST_F(Spies, CountWhatTheyCannotCopy) {
  const ev::Spy<Given> given(bus);
  const ev::Spy<Drawn> drawn(bus);
  const ev::Spy<Batch, false> batch(bus);
  bus.raise<Given>(std::unique_ptr<int>());
  bus.raise<Drawn>(Square());
  bus.at(4).raise(Batch());
  EXPECT_EQ(given.count(), 1U);
  EXPECT_EQ(drawn.count(), 1U);
  EXPECT_EQ(batch.keys(), std::vector<ev::EventKey>{4});
}

TEST_F(Spies, OutliveTheBus) {
  std::unique_ptr<ev::Bus> doomed(new ev::Bus);
  const ev::Spy<Ping> spy(*doomed);
  doomed->raise(Ping{6});
  doomed.reset();
  EXPECT_EQ(spy.last().value, 6);
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(Spies, NameTheEventWhenThereIsNoLastOne) {
  try {
    ev::Spy<Ping>(bus).last();
    FAIL();
  } catch (const ev::Error& error) {
    EXPECT_HOLDS(error.what(), "the Spy has seen no Ping.");
  }
}

struct Brittle {
  Brittle() = default;
  Brittle(const Brittle&) { throw 1; }
};

TEST_F(Spies, KeepAFailedCopyFromTheRaiserAndThrowItToTheTest) {
  ev::Spy<Brittle> spy(bus);
  bus.raise(Brittle());
  EXPECT_EQ(spy.count(), 1U);
  EXPECT_THROW(spy.events(), int);
  spy.clear();
  EXPECT_TRUE(spy.events().empty());
}
#endif

using FreshBus = TracedBus;

TEST_F(FreshBus, IsolatesClassicCodeAndPutsThePreviousBusBack) {
  ev::Bus* const original = &ev::default_bus();
  {
    const ev::ScopedDefaultBus outer;
    ev::subscribe_event<Ping>(note('o'));
    {
      const ev::ScopedDefaultBus inner;
      const ev::Spy<Ping> spy;
      ev::subscribe_event<Ping>(note('i'));
      ev::raise_event(Ping{});
      ev::post_event(Ping{});
      EXPECT_EQ(spy.count(), 1U);
    }
    EXPECT_EQ(ev::drain_events(), 0U);
    ev::raise_event(Ping{});
  }
  EXPECT_EQ(log, "io");
  EXPECT_EQ(&ev::default_bus(), original);
}

TEST_F(FreshBus, KeepsItsHandlersDestructorsFromThePreviousBus) {
  const ev::ScopedDefaultBus outer;
  const ev::Spy<Pong> spy;
  {
    const ev::ScopedDefaultBus inner;
    const auto farewell = on_destruction([&] {
      log += "ended";
      ev::raise_event(Pong{});
    });
    ev::subscribe_event<Ping>([farewell](const Ping&) {});
  }
  EXPECT_EQ(log, "ended");
  EXPECT_EQ(spy.count(), 0U);
}

struct Shuffling : TracedBus {
  void add(const std::string& letters, int level = 0) {
    for (const char letter : letters) bus.subscribe<Ping>(note(letter), ev::priority(level));
  }
  std::string order() {
    log.clear();
    bus.at(1).raise(Ping{});
    return log;
  }
  std::set<std::string> orders() {
    std::set<std::string> seen;
    for (int round = 0; round < 200; ++round) seen.insert(order());
    return seen;
  }
};

TEST_F(Shuffling, ReachesEveryOrderOfEqualsAndEndsWithItsScope) {
  add("abc");
  {
    const ev::Shuffle shuffle(bus, 1);
    EXPECT_EQ(orders().size(), 6U);
  }
  const ev::Spy<Ping> keeps_the_bus_observed(bus);
  EXPECT_EQ(orders(), std::set<std::string>{"abc"});
}

TEST_F(Shuffling, KeepsPrioritiesAndKeysInOrder) {
  add("z", -1);
  add("ab");
  add("AB", 5);
  bus.at(1).subscribe<Ping>(note('k'), ev::priority(-9));
  const ev::Shuffle shuffle(bus, 2);
  EXPECT_EQ(orders(), (std::set<std::string>{"kABabz", "kABbaz", "kBAabz", "kBAbaz"}));
}

TEST_F(Shuffling, GivesTheSameOrdersForASeedEverywhere) {
  add("abcdefgh");
  const auto first_two = [&](std::uint64_t seed) {
    const ev::Shuffle shuffle(bus, seed);
    const std::string first = order();
    return first + " " + order();
  };
  EXPECT_EQ(first_two(42), "ehfbcagd hgdafbec");
  EXPECT_NE(first_two(43), first_two(42));
}

TEST_F(Shuffling, KeepsTheRulesOfStoppingRemovalAndAddition) {
  const ev::Shuffle shuffle(bus, 3);
  std::set<std::string> seen;
  for (int round = 0; round < 50; ++round) {
    ev::ScopedConnection pair[2];
    ev::ScopedConnection added;
    for (const int self : {0, 1}) {
      pair[self] = bus.subscribe<Ping>([&, self](const Ping&) {
        log += "ab"[self];
        added = bus.subscribe<Ping>(note('n'), ev::priority(1));
        pair[1 - self].disconnect();
      });
    }
    const ev::ScopedConnection stop = listen<Ping>(1, [](const Ping&) { return ev::Flow::stop; });
    seen.insert(order());
  }
  EXPECT_EQ(seen, (std::set<std::string>{"", "a", "b"}));
}

TEST_F(Shuffling, MayEndInsideAHandlerOrAfterTheBus) {
  std::unique_ptr<ev::Shuffle> shuffle(new ev::Shuffle(bus, 4));
  bus.subscribe<Ping>([&](const Ping&) { shuffle.reset(); }, ev::priority(1));
  add("aaa");
  EXPECT_EQ(order(), "aaa");
  ev::Bus shorter_lived;
  shuffle.reset(new ev::Shuffle(shorter_lived, 5));
}

TEST_F(Shuffling, TwiceOnOneBusIsAnErrorThatLeavesTheFirst) {
  Errors errors(bus);
  add("ab");
  const ev::Shuffle shuffle(bus, 6);
  {
    const ev::Shuffle again(bus, 7);
  }
  EXPECT_TRUE(errors.one_with("has a Shuffle already"));
  EXPECT_EQ(orders().size(), 2U);
}

}  // namespace

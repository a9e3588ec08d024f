#include <eventsys.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "input.hpp"
#include "support/arena.hpp"
#include "support/heap.hpp"

#if EVENTSYS_HAS_COROUTINES
#include <eventsys/coro.hpp>
#endif

namespace {

DECLARE_EVENT_TRAIT(Dragged, int, int);

struct Healed {
  EVENTSYS_WRITABLE;
  int amount;
};

struct Menu {
  void hear(const InputEvent& input) { heard += input.letter; }
  void count() { heard += '+'; }

  std::string heard;
};

struct Screen : ev::Listener, Menu {};

int free_calls = 0;
void count_freely(const InputEvent&) { ++free_calls; }

struct AnyOfTest : BusTest {
  std::function<void(const InputEvent&)> letters() {
    return [this](const InputEvent& input) { log += input.letter; };
  }
};

TEST_F(AnyOfTest, AHandlerTakesTheCommonBaseOrNothing) {
  bus.subscribe<Input>([this](const InputEvent& input) { log += input.letter; });
  bus.subscribe<Input>([this] { log += '.'; });
  raise_each(bus);
  bus.raise(Ping{1});
  bus.post(Clicked());
  bus.drain();
  EXPECT_EQ(log, "p.c.s.c.");
}

TEST_F(AnyOfTest, AGenericHandlerGetsEachEventAsItsOwnTypeWithItsOwnResult) {
  struct Generic {
    ev::Flow operator()(const Ping& ping) const {
      return ping.value < 0 ? ev::Flow::stop : ev::Flow::pass;
    }
    void operator()(int x, int y) const { *sum += x * y; }
    void operator()(Healed& healed) const { healed.amount *= 2; }
    int* sum;
  };
  int sum = 0;
  bus.subscribe<ev::AnyOf<Ping, Dragged, Healed>>(Generic{&sum});
  EXPECT_FALSE(bus.raise(Ping{1}));
  EXPECT_TRUE(bus.raise(Ping{-1}));
  EXPECT_FALSE(bus.raise<Dragged>(3, 4));
  Healed healed = {5};
  bus.raise(healed);
  EXPECT_EQ(sum, 12);
  EXPECT_EQ(healed.amount, 10);
}

TEST_F(AnyOfTest, NestsAndHearsARepeatedEventOnce) {
  struct Pointer : ev::AnyOf<Clicked, Scrolled> {};
  bus.subscribe<ev::AnyOf<Clicked, Input, const Pressed, ev::AnyOf<Pointer>>>(letters());
  raise_each(bus);
  EXPECT_EQ(log, "pcs");
}

TEST_F(AnyOfTest, ALayerSwallowsAllInputUntilItIsPaused) {
  bus.subscribe<Input>(letters());
  const ev::Connection layer =
      bus.subscribe<Input>([] { return ev::Flow::stop; }, ev::priority(10));
  raise_each(bus);
  EXPECT_EQ(log, "");
  EXPECT_FALSE(layer.paused());
  layer.pause();
  EXPECT_TRUE(layer.paused());
  raise_each(bus);
  EXPECT_EQ(log, "pcs");
  layer.resume();
  raise_each(bus);
  EXPECT_EQ(log, "pcs");
  EXPECT_TRUE(layer.connected());
  layer.disconnect();
  EXPECT_FALSE(layer.connected());
  raise_each(bus);
  EXPECT_EQ(log, "pcspcs");
}

TEST_F(AnyOfTest, WorksAtAKeyAndBeforeKeys) {
  const ev::Connection keyed = bus.at(1).subscribe<Input>(letters());
  bus.subscribe<Input>(note('<'), ev::before_keys);
  raise_each(bus.at(1));
  raise_each(bus.at(2));
  EXPECT_EQ(log, "<p<c<s<<<");
  bus.at(1).clear();
  EXPECT_FALSE(keyed.connected());
}

TEST_F(AnyOfTest, OnceIsSharedAlsoWhenTheHandlerRaisesAnotherOfTheEvents) {
  ev::Connection once;
  once = bus.subscribe<Input>(
      [&](const InputEvent& input) {
        log += input.letter;
        EXPECT_FALSE(once.connected());
        raise_each(bus);
      },
      ev::once);
  once.pause();
  bus.raise(Pressed());
  once.resume();
  bus.raise(Clicked());
  raise_each(bus);
  EXPECT_EQ(log, "c");
  EXPECT_TRUE(bus.subscriptions().empty());
}

TEST_F(AnyOfTest, TheEventsShareOneCallable) {
  struct Counter {
    void operator()() const { *log += std::to_string(++calls); }
    std::string* log;
    mutable int calls;
  };
  bus.subscribe<Input>(Counter{&log, 0});
  raise_each(bus);
  EXPECT_EQ(log, "123");

  struct MoveOnly {
    void operator()() const {}
    std::unique_ptr<Counted> counted;
  };
  Tally tally;
  const ev::Connection owner =
      bus.subscribe<Input>(MoveOnly{std::unique_ptr<Counted>(new Counted(tally))});
  EXPECT_EQ(tally.alive, 1);
  owner.disconnect();
  EXPECT_EQ(tally.alive, 0);
}

TEST_F(AnyOfTest, CapturesLiveUntilTheHandlerReturnsAndHearNothingAsTheyDie) {
  ev::Connection self;
  {
    const auto capture = on_destruction([this] {
      log += '~';
      raise_each(bus);
    });
    self = bus.subscribe<Input>([this, &self, capture] {
      self.disconnect();
      raise_each(bus);
      log += 'h';
    });
  }
  bus.raise(Scrolled());
  EXPECT_EQ(log, "h~");
}

TEST(AnyOf, AHandlerMayDestroyTheBusAndTheHandleMayOutliveIt) {
  for (const ev::Options options : {ev::Options(), ev::once, ev::catch_up}) {
    std::unique_ptr<ev::Bus> bus(new ev::Bus);
    bus->retain<Pressed>();
    bus->retain<Clicked>();
    raise_each(*bus);
    int calls = 0;
    const ev::ScopedConnection held = bus->subscribe<Input>(
        [&] {
          ++calls;
          bus.reset();
        },
        options);
    if (bus) bus->raise(Clicked());
    EXPECT_EQ(calls, 1);
    EXPECT_FALSE(held.connected());
  }
}

TEST(AnyOf, TheCallablesConstructorMayDestroyTheBus) {
  struct Wrecker {
    explicit Wrecker(std::unique_ptr<ev::Bus>& owner) : bus(&owner) {}
    Wrecker(const Wrecker& other) : bus(other.bus) { bus->reset(); }
    Wrecker& operator=(const Wrecker&) = delete;
    ~Wrecker() = default;
    void operator()() const {}
    std::unique_ptr<ev::Bus>* bus;
  };
  std::unique_ptr<ev::Bus> bus(new ev::Bus);
  const Wrecker wrecker(bus);
  EXPECT_FALSE(bus->subscribe<Input>(wrecker).connected());
}

TEST_F(AnyOfTest, EndingOneEventsListenersLeavesTheOthersAndTheLastFreesAll) {
  bus.subscribe<Input>(letters()).disconnect();
  bus.shrink_to_fit();
  const std::size_t memory = bus.memory_used();
  const ev::Connection all = bus.subscribe<Input>(letters());
  EXPECT_EQ(bus.listener_count<Input>(), 3U);
  EXPECT_EQ(bus.clear_listeners<Pressed>(), 1U);
  EXPECT_TRUE(all.connected());
  all.pause();
  EXPECT_TRUE(all.paused());
  all.resume();
  raise_each(bus);
  EXPECT_EQ(log, "cs");
  EXPECT_EQ(bus.clear_listeners<Input>(), 2U);
  EXPECT_FALSE(all.connected());
  bus.shrink_to_fit();
  EXPECT_EQ(bus.memory_used(), memory);
}

TEST_F(AnyOfTest, DiscardsThePostsOfEachEvent) {
  bus.post(Pressed());
  bus.post(Ping{1});
  bus.at(1).post(Scrolled());
  bus.at(2).post(Clicked());
  EXPECT_EQ(bus.at(2).discard<Input>(), 1U);
  EXPECT_EQ(bus.discard<Input>(), 2U);
  EXPECT_EQ(bus.pending(), 1U);
}

TEST_F(AnyOfTest, TeardownEndsAllOfTheEventsBeforeADestructorRunsAndLeavesWhatThatAdds) {
  {
    const auto capture = on_destruction([this] {
      bus.subscribe<Clicked>(note('n'));
      bus.raise(Clicked());
    });
    bus.subscribe<Pressed>([capture] {});
  }
  bus.subscribe<Clicked>(note('o'));
  EXPECT_EQ(bus.clear_listeners<Input>(), 2U);
  bus.raise(Clicked());
  EXPECT_EQ(log, "nn");

  struct Parcel {
    std::shared_ptr<void> contents;
  };
  bus.post(Parcel{on_destruction([this] { bus.post(Clicked()); })});
  bus.post(Clicked());
  EXPECT_EQ((bus.discard<ev::AnyOf<Parcel, Clicked>>()), 2U);
  EXPECT_EQ(bus.pending(), 1U);
}

TEST_F(AnyOfTest, TakesMethodsAndFunctionsAndFindsThemAgain) {
  Menu menu;
  free_calls = 0;
  const ev::Connection hears = bus.subscribe<Input>(&menu, &Menu::hear);
  bus.subscribe<Input>(&menu, &Menu::count, ev::before_keys);
  bus.subscribe<Input>(count_freely);
  raise_each(bus);
  EXPECT_EQ(menu.heard, "+p+c+s");
  EXPECT_EQ(free_calls, 3);
  EXPECT_EQ(bus.subscriptions().at(0).object, &menu);

  EXPECT_EQ(bus.unsubscribe<Input>(&menu, &Menu::hear), 3U);
  EXPECT_FALSE(hears.connected());
  EXPECT_EQ(bus.unsubscribe<Input>(count_freely), 3U);
  EXPECT_EQ(bus.unsubscribe<Clicked>(&menu), 1U);
  EXPECT_EQ(bus.unsubscribe<Input>(&menu), 2U);
  bus.at(1).subscribe<Input>(&menu, &Menu::hear);
  EXPECT_EQ(bus.unsubscribe_all(&menu), 3U);
  EXPECT_TRUE(bus.subscriptions().empty());
}

TEST(AnyOf, WorksInTheClassicApi) {
  Menu menu;
  ev::subscribe_event<Input>(&menu, &Menu::hear);
  ev::raise_event(Scrolled());
  ev::unsubscribe_event<Input>(&menu);
  ev::raise_event(Pressed());
  EXPECT_EQ(menu.heard, "s");
}

TEST_F(AnyOfTest, FollowsAListenerAndPausesAndEndsWithIt) {
  std::vector<Screen> screens(1);
  const ev::Connection first = bus.subscribe<Input>(screens.data(), &Screen::hear);
  screens[0].own(bus.subscribe<Input>(note('o')));
  screens.resize(100);
  raise_each(bus);
  EXPECT_EQ(screens[0].heard, "pcs");
  screens[0].pause_all();
  EXPECT_TRUE(first.paused());
  raise_each(bus);
  EXPECT_EQ(screens[0].heard + log, "pcsooo");
  screens.clear();
  EXPECT_FALSE(first.connected());
  EXPECT_TRUE(bus.subscriptions().empty());
}

TEST_F(AnyOfTest, AMoveEndsALambdaThatCapturedItsListener) {
  Errors errors(bus);
  Screen screen;
  screen.own(bus.subscribe<Input>([&screen] { screen.count(); }));
  const Screen moved(std::move(screen));
  EXPECT_TRUE(errors.one_with("a Listener was moved"));
  EXPECT_TRUE(bus.subscriptions().empty());
}

TEST_F(AnyOfTest, HoldsASharedObjectWeakly) {
  std::shared_ptr<Menu> menu = std::make_shared<Menu>();
  const ev::Connection method = bus.subscribe<Input>(menu, &Menu::hear);
  const ev::Connection lambda = bus.subscribe<Input>(ev::while_alive(menu, letters()));
  raise_each(bus);
  EXPECT_EQ(menu->heard + log, "pcspcs");
  menu.reset();
  EXPECT_FALSE(method.connected());
  EXPECT_FALSE(lambda.connected());
  EXPECT_EQ(bus.listener_count<Input>(), 0U);
  raise_each(bus);
  EXPECT_EQ(log, "pcs");
}

TEST_F(AnyOfTest, OneRaiseFreesTheCapturesOfAnExpiredOne) {
  std::shared_ptr<Menu> menu = std::make_shared<Menu>();
  const std::shared_ptr<int> capture = std::make_shared<int>();
  bus.subscribe<Input>(ev::while_alive(menu, [capture] {}));
  menu.reset();
  bus.raise(Clicked());
  EXPECT_EQ(capture.use_count(), 1);
}

TEST_F(AnyOfTest, ExpiredOnesDoNotPileUp) {
  const auto churn = [this] {
    for (int round = 0; round < 500; ++round) {
      bus.subscribe<Input>(std::make_shared<Menu>(), &Menu::hear);
    }
    return bus.memory_used();
  };
  const std::size_t early = churn();
  for (int round = 0; round < 4; ++round) churn();
  EXPECT_LT(churn(), 2 * early);
}

TEST_F(AnyOfTest, CatchesUpWithEachRetainedEventOrOnceWithTheFirst) {
  bus.retain<Clicked>();
  bus.retain<Scrolled>();
  raise_each(bus);
  bus.subscribe<Input>(letters(), ev::catch_up);
  EXPECT_EQ(log, "cs");
  EXPECT_FALSE(bus.subscribe<Input>(letters(), ev::catch_up | ev::once).connected());
  EXPECT_EQ(log, "csc");
}

TEST(AnyOf, WhatAHandlerRaisesWhileItCatchesUpIsHeardOnce) {
  struct Forwarder {
    void operator()(const Ping&) const { bus->at(2).raise(Pong{3}); }
    void operator()(const Pong& pong) const { *log += std::to_string(pong.value); }
    ev::Bus* bus;
    std::string* log;
  };
  for (const bool is_per_key : {false, true}) {
    ev::Bus bus;
    std::string log;
    bus.retain<Ping>();
    is_per_key ? bus.retain<Pong>(ev::per_key) : bus.retain<Pong>();
    bus.raise(Ping{0});
    bus.at(1).raise(Pong{1});
    bus.at(2).raise(Pong{2});
    bus.subscribe<ev::AnyOf<Ping, Pong>>(Forwarder{&bus, &log}, ev::catch_up);
    EXPECT_EQ(log, is_per_key ? "31" : "3");
  }
}

TEST_F(AnyOfTest, CatchesUpWithARaiseDuringWhichItSubscribed) {
  bus.retain<Clicked>();
  bus.subscribe<Clicked>([this] { bus.subscribe<Input>(letters(), ev::catch_up); },
                         ev::before_keys);
  bus.raise(Clicked());
  EXPECT_EQ(log, "c");
}

TEST_F(AnyOfTest, AMistakeIsOneErrorAndSubscribesToNone) {
  Errors errors(bus);
  EXPECT_FALSE(bus.subscribe<Input>(static_cast<Menu*>(nullptr), &Menu::hear).connected());
  EXPECT_TRUE(errors.one_with("cannot subscribe to Pressed"));
  EXPECT_FALSE(bus.at(1).subscribe<Input>(letters(), ev::before_keys).connected());
  EXPECT_TRUE(errors.one_with("both a key and ev::before_keys"));

  bus.retain<Scrolled>();
  bus.raise(Scrolled());
  bus.set_nesting_limit(1);
  bus.subscribe<Ping>([this] { bus.subscribe<Input>(letters(), ev::catch_up); }, ev::once);
  bus.raise(Ping{0});
  EXPECT_TRUE(errors.one_with("Scrolled"));
  EXPECT_TRUE(bus.subscriptions().empty());
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST(AnyOf, SubscribesToAllOrToNoneWhenMemoryRunsOutAndUsesOnlyTheResource) {
  bool has_failed = true;
  for (std::size_t call = 1; has_failed; ++call) {
    CheckedArena arena;
    ev::Bus bus(arena);
    Screen screen;
    arena.failing_call = arena.calls + call;
    try {
      EXPECT_EQ(heap::allocations_in([&] { bus.at(1).subscribe<Input>(&screen, &Screen::hear); }),
                0U);
      has_failed = false;
    } catch (const CheckedArena::Full&) {
      EXPECT_GE(arena.calls, arena.failing_call);
    }
    raise_each(bus.at(1));
    EXPECT_EQ(screen.heard, has_failed ? "" : "pcs") << "at call " << call;
  }
}

TEST_F(AnyOfTest, AHandlerThatThrowsWhileItCatchesUpIsNotSubscribed) {
  bus.retain<Clicked>();
  bus.raise(Clicked());
  EXPECT_THROW(bus.subscribe<Input>([] { throw Ping{0}; }, ev::catch_up), Ping);
  EXPECT_TRUE(bus.subscriptions().empty());
}
#endif

#if EVENTSYS_HAS_AUTO_PARAMETERS
TEST_F(AnyOfTest, TakesGenericLambdasAndMethodsBoundAtCompileTime) {
  Menu menu;
  bus.subscribe<Input, &Menu::hear>(&menu);
  bus.subscribe<Input>([this](const auto& input) { log += input.letter; });
  bus.subscribe<ev::AnyOf<Pressed, Dragged>>(
      [this](const auto&... all) { log += std::to_string(sizeof...(all)); });
  raise_each(bus);
  bus.raise<Dragged>(1, 2);
  EXPECT_EQ(menu.heard, "pcs");
  EXPECT_EQ(log, "p1cs2");
}
#endif

#if EVENTSYS_HAS_COROUTINES
TEST_F(AnyOfTest, ACoroutinesTasksEndWithTheSubscriptionButNotWithOnce) {
  const auto echo = [this](InputEvent input) -> ev::Task {
    co_await ev::next<Ping>(bus);
    log += input.letter;
  };
  const ev::Connection lasting = bus.subscribe<Input>(echo);
  raise_each(bus);
  bus.raise(Ping{0});
  raise_each(bus);
  lasting.disconnect();
  bus.raise(Ping{0});
  EXPECT_EQ(log, "pcs");

  for (const bool is_cancelled : {false, true}) {
    log.clear();
    const ev::Connection once = bus.subscribe<Input>(echo, ev::once);
    bus.raise(Clicked());
    EXPECT_FALSE(once.connected());
    raise_each(bus);
    if (is_cancelled) once.disconnect();
    bus.raise(Ping{0});
    EXPECT_EQ(log, is_cancelled ? "" : "c");
    EXPECT_TRUE(bus.subscriptions().empty());
  }
}

TEST_F(AnyOfTest, AMoveEndsTheTaskOfAOnceThatCapturedItsListener) {
  Errors errors(bus);
  Screen screen;
  screen.own(bus.subscribe<Input>(
      [this, &screen]() -> ev::Task {
        co_await ev::next<Ping>(bus);
        screen.count();
      },
      ev::once));
  bus.raise(Clicked());
  const Screen moved(std::move(screen));
  EXPECT_TRUE(errors.one_with("a Listener was moved"));
  EXPECT_TRUE(bus.subscriptions().empty());
}

TEST_F(AnyOfTest, UnsubscribingEndsAllOfTheEventsBeforeATaskIsCancelled) {
  struct Door {
    ev::Task swing(InputEvent input) {
      *log += input.letter;
      const auto local = on_destruction([this] { raise_each(*bus); });
      co_await ev::next<Ping>(*bus);
    }
    ev::Bus* bus;
    std::string* log;
  } door = {&bus, &log};
  bus.subscribe<Input>(&door, &Door::swing);
  bus.raise(Pressed());
  bus.unsubscribe<Input>(&door);
  EXPECT_EQ(log, "p");
}
#endif

}  // namespace

#include <chrono>
#include <eventsys/mailbox.hpp>
#include <eventsys/testing.hpp>
#include <eventsys/timers.hpp>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "input.hpp"
#include "support/arena.hpp"
#include "support/heap.hpp"

namespace {

/// Each key's parent is the one below it, and 0 is the root.
ev::EventKey one_less(ev::EventKey child) {
  return child.value() != 0 ? ev::EventKey(child.value() - 1) : ev::EventKey();
}

/// A button in a panel in a window. Each is keyed by its letter, which it logs.
struct BubbleTest : BusTest {
  BubbleTest() {
    for (const char node : {'w', 'p', 'b', 'x'}) bus.at(node).subscribe<Ping>(note(node));
    bus.subscribe<Ping>(note('u'));
    bubbling = ev::bubble<Ping>(bus, parents_in(parents));
  }

  static std::function<ev::EventKey(ev::EventKey)> parents_in(const std::map<char, char>& tree) {
    return [&tree](ev::EventKey child) {
      const auto found = tree.find(child.as<char>());
      return found != tree.end() ? ev::EventKey(found->second) : ev::EventKey();
    };
  }

  /// What a raise at `key` logs.
  std::string hit(ev::EventKey key) {
    log.clear();
    bus.at(key).raise(Ping{0});
    return log;
  }

  std::map<char, char> parents = {{'b', 'p'}, {'p', 'w'}};
  ev::Connection bubbling;
};

TEST_F(BubbleTest, ClimbsToTheRootAndThenReachesTheUnkeyedOnce) {
  EXPECT_EQ(hit('b'), "bpwu");
  EXPECT_EQ(hit('p'), "pwu");
  EXPECT_EQ(hit('x'), "xu");
  EXPECT_EQ(hit(ev::EventKey()), "u");
  bus.at('b').clear();
  bus.at('p').clear();
  EXPECT_EQ(hit('b'), "wu");
}

TEST_F(BubbleTest, OtherEventsDoNotClimb) {
  bus.at('p').subscribe<Pong>(note('P'));
  bus.at('b').raise(Pong{0});
  EXPECT_EQ(log, "");
}

TEST_F(BubbleTest, AStopEndsTheClimbAndTheKeyStaysTheOneThatWasHit) {
  bus.at('p').subscribe<Ping>([this] {
    bus.at('x').raise(Pong{0});
    log += bus.current_key().as<char>();
    return ev::Flow::stop;
  });
  EXPECT_TRUE(bus.at('b').raise(Ping{0}));
  EXPECT_EQ(log, "bpb");
  EXPECT_FALSE(bus.at('w').raise(Ping{0}));
}

TEST_F(BubbleTest, ItsConnectionTurnsItOffAtOnceAndClearDoesNot) {
  bus.clear();
  bus.at('w').subscribe<Ping>(note('w'));
  bus.subscribe<Ping>(note('u'));
  EXPECT_EQ(hit('b'), "wu");
  bus.at('p').subscribe<Ping>([this] { bubbling.disconnect(); });
  EXPECT_EQ(hit('b'), "u");
  EXPECT_EQ(hit('b'), "u");
  EXPECT_FALSE(bubbling.connected());
}

TEST_F(BubbleTest, HoldsForPostsTimersAndMail) {
  ev::Timers timers(bus);
  ev::Mailbox mailbox(bus);
  bus.post(Pong{0});  // The next post follows a plain one.
  bus.at('b').post(Ping{0});
  bus.at('p').post_latest(Ping{0});
  bus.drain();
  EXPECT_EQ(log, "bpwupwu");
  log.clear();
  timers.at('b').after(std::chrono::seconds(1), Ping{0});
  timers.advance(std::chrono::seconds(1));
  mailbox.at('p').post(Ping{0});
  mailbox.drain();
  EXPECT_EQ(log, "bpwupwu");
}

TEST_F(BubbleTest, IsOneRaiseToVetoesRetentionAndObservers) {
  bus.retain<Ping>();
  bus.subscribe<Ping>(
      [this](const Ping& ping) {
        log += '<';
        return ping.value < 0 ? ev::Flow::stop : ev::Flow::pass;
      },
      ev::before_keys);
  EXPECT_EQ(hit('b'), "<bpwu");

  struct Calls : ev::Observer {
    void on_handler_begin(const ev::SubscriptionInfo&) noexcept override { ++count; }
    int count = 0;
  } calls;
  const ev::ScopedConnection watching = bus.observe(calls);
  const ev::Spy<Ping> spy(bus);
  EXPECT_EQ(hit('b'), "<bpwu");
  EXPECT_EQ(spy.count(), 1U);
  EXPECT_EQ(calls.count, 5);

  log.clear();
  bus.at('b').raise(Ping{-1});
  bus.at('b').subscribe<Ping>([this](const Ping& ping) { log += std::to_string(ping.value); },
                              ev::catch_up);
  EXPECT_EQ(log, "<0");
}

TEST_F(BubbleTest, AListenerThatJoinsOnTheWayMissesTheRaise) {
  bus.at('b').subscribe<Ping>(
      [this] {
        bus.at('w').subscribe<Ping>(note('W'));
        bus.subscribe<Ping>(note('U'));
      },
      ev::once);
  EXPECT_EQ(hit('b'), "bpwu");
  EXPECT_EQ(hit('b'), "bpwWuU");
}

TEST(Bubble, AHandlerMayDestroyAnyNodeOnTheWay) {
  struct Node : ev::Listener {
    ev::EventKey parent;
  };
  for (int destroyer = 0; destroyer < 4; ++destroyer) {
    for (int victim = 0; victim < 4; ++victim) {
      ev::Bus bus;
      std::map<int, Node> nodes;
      std::string log;
      std::string expected;
      for (int id = 3; id >= 0; --id) {
        nodes[id].parent = one_less(id);
        nodes[id].own(bus.at(id).subscribe<Ping>([&, id] {
          log += std::to_string(id);
          if (id == destroyer) nodes.erase(victim);
        }));
        if (id != victim || victim >= destroyer) expected += std::to_string(id);
      }
      ev::bubble<Ping>(bus, [&](ev::EventKey child) { return nodes.at(child.as<int>()).parent; });
      bus.at(3).raise(Ping{0});
      EXPECT_EQ(log, expected) << destroyer << " destroyed " << victim;
    }
  }
}

TEST(Bubble, AHandlerOrTheFunctionMayDestroyTheBus) {
  for (const bool is_the_function : {false, true}) {
    std::unique_ptr<ev::Bus> bus(new ev::Bus);
    std::string log;
    const std::shared_ptr<int> questions = std::make_shared<int>(0);
    bus->at(0).subscribe<Ping>(Note{&log, '0'});
    bus->at(1).subscribe<Ping>([&] { bus.reset(); });
    const ev::ScopedConnection bubbling =
        ev::bubble<Ping>(*bus, [&, questions](ev::EventKey child) {
          if (is_the_function) bus.reset();
          ++*questions;
          return one_less(child);
        });
    bus->at(2).raise(Ping{0});
    EXPECT_EQ(log, "");
    EXPECT_EQ(*questions, is_the_function ? 1 : 3);
    EXPECT_EQ(questions.use_count(), 1);
  }
}

TEST_F(BubbleTest, ALoopOfAnyLengthAtAnyHeightIsAnErrorThatNamesTheEvent) {
  Errors errors(bus);
  for (char top = 'b'; top < 'n'; ++top) {
    for (char back = 'b'; back <= top; ++back) {
      for (char node = 'b'; node < top; ++node) parents[node] = static_cast<char>(node + 1);
      parents[top] = back;
      EXPECT_EQ(hit('b'), "");
      EXPECT_TRUE(errors.one_with("Ping cannot bubble: the parents of the key 98 form a loop"));
    }
  }
  EXPECT_EQ(hit('p'), "pwu");
}

TEST_F(BubbleTest, ParentsWithoutEndAreAnError) {
  Errors errors(bus);
  ev::bubble<Ping>(bus, one_less);
  bus.at(0).subscribe<Ping>(note('0'));
  EXPECT_EQ(hit(1000000), "xwpb0u");
  EXPECT_EQ(hit(1000001), "");
  EXPECT_TRUE(errors.one_with("go on past 1,000,000"));
}

TEST(Bubble, AllocatesOnlyForTheFirstLongPathAndFromTheResource) {
  CheckedArena arena;
  ev::Bus bus(arena);
  int next = 0;
  for (int id = 0; id <= 1000; ++id) {
    bus.at(id).subscribe<Ping>([&next, id] { next -= next == id ? 1 : 0; });
  }
  const auto allocations_from = [&](int key) {
    const std::size_t before = arena.calls;
    next = key;
    EXPECT_EQ(heap::allocations_in([&] { bus.at(key).raise(Ping{0}); }), 0U);
    EXPECT_EQ(next, -1);
    return arena.calls - before;
  };
  EXPECT_EQ(heap::allocations_in([&] { ev::bubble<Ping>(bus, one_less); }), 0U);
  EXPECT_EQ(allocations_from(64), 0U);
  bus.shrink_to_fit();
  const std::size_t memory = bus.memory_used();
  EXPECT_GT(allocations_from(1000), 0U);
  EXPECT_EQ(allocations_from(1000), 0U);
  bus.shrink_to_fit();
  EXPECT_EQ(bus.memory_used(), memory);
}

TEST_F(BubbleTest, ANestedRaiseHasAPathOfItsOwn) {
  parents['x'] = 'w';
  bus.at('b').subscribe<Ping>([this] { bus.at('x').raise(Ping{0}); });
  EXPECT_EQ(hit('b'), "bxwupwu");
}

TEST_F(BubbleTest, ClimbsTheNewestTreeThatHasAParentForTheKey) {
  const std::map<char, char> second = {{'b', 'x'}};
  const std::map<char, char> third = {{'x', 'w'}};
  const ev::Connection middle = ev::bubble<Ping>(bus, parents_in(second));
  const ev::Connection newest = ev::bubble<Ping>(bus, parents_in(third));
  EXPECT_EQ(hit('b'), "bxu");
  EXPECT_EQ(hit('p'), "pwu");
  EXPECT_EQ(hit('x'), "xwu");
  middle.disconnect();
  EXPECT_EQ(hit('b'), "bpwu");
  bubbling.disconnect();
  EXPECT_EQ(hit('b'), "bu");
  EXPECT_EQ(hit('x'), "xwu");
  newest.disconnect();
  EXPECT_EQ(hit('x'), "xu");
}

TEST_F(BubbleTest, TheFunctionMayEndItsOwnTree) {
  ev::Connection own;
  own = ev::bubble<Ping>(bus, [&own](ev::EventKey) {
    own.disconnect();
    return ev::EventKey();
  });
  EXPECT_EQ(hit('b'), "bpwu");
  EXPECT_FALSE(own.connected());
}

TEST_F(BubbleTest, AMoveEndsAFunctionThatCapturedItsListenerButNoOther) {
  struct Tree : ev::Listener {
    ev::EventKey root = 'x';
  } tree;
  Errors errors(bus);
  tree.own(bubbling);
  tree.own(ev::bubble<Ping>(
      bus, [&tree](ev::EventKey key) { return key == 'b' ? tree.root : ev::EventKey(); }));
  EXPECT_EQ(hit('b'), "bxu");
  const Tree moved(std::move(tree));
  EXPECT_TRUE(errors.one_with("a Listener was moved"));
  EXPECT_EQ(hit('b'), "bpwu");
}

TEST_F(BubbleTest, TakesAnAnyOf) {
  bus.at('w').subscribe<Input>([this](const InputEvent& input) { log += input.letter; });
  const ev::Connection all = ev::bubble<Input>(bus, parents_in(parents));
  raise_each(bus.at('b'));
  all.disconnect();
  raise_each(bus.at('b'));
  EXPECT_EQ(log, "pcs");
}

TEST_F(BubbleTest, ANullFunctionAndPausingAreErrors) {
  Errors errors(bus);
  EXPECT_FALSE(ev::bubble<Ping>(bus, std::function<ev::EventKey(ev::EventKey)>()).connected());
  EXPECT_TRUE(errors.one_with("a null function cannot give Ping parents"));
  bubbling.pause();
  EXPECT_TRUE(errors.one_with("only a listener can be paused"));
  EXPECT_EQ(hit('b'), "bpwu");
}

#if EVENTSYS_HAS_RTTI
TEST(Bubble, ARaiseAsABaseIsAnErrorIfAParentListensForTheDerived) {
  struct Base {
    virtual ~Base() = default;
  };
  struct Derived : Base {};
  ev::Bus bus;
  Errors errors(bus);
  bus.at(0).subscribe<Derived>([] {});
  ev::bubble<Derived>(bus, one_less);
  const Derived derived = {};
  bus.at(1).raise(static_cast<const Base&>(derived));
  EXPECT_TRUE(errors.one_with("was raised as its base"));
}
#endif

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(BubbleTest, AnExceptionOfTheFunctionReachesTheRaiserAndLeavesTheBusWhole) {
  const ev::Connection broken = ev::bubble<Ping>(bus, [](ev::EventKey) -> int { throw Pong{0}; });
  EXPECT_THROW(hit('b'), Pong);
  EXPECT_FALSE(bus.current_key().has_value());
  broken.disconnect();
  EXPECT_EQ(hit('b'), "bpwu");
}

TEST(Bubble, BeginsForAllEventsOrForNoneWhenMemoryRunsOut) {
  bool has_failed = true;
  for (std::size_t call = 1; has_failed; ++call) {
    CheckedArena arena;
    ev::Bus bus(arena);
    arena.failing_call = arena.calls + call;
    try {
      ev::bubble<Input>(bus, one_less);
      has_failed = false;
    } catch (const CheckedArena::Full&) {
      EXPECT_GE(arena.calls, arena.failing_call);
    }
    arena.failing_call = 0;
    std::string log;
    bus.at(0).subscribe<Input>(Note{&log, '0'});
    raise_each(bus.at(1));
    EXPECT_EQ(log, has_failed ? "" : "000") << "at call " << call;
  }
}
#endif

}  // namespace

// Cycles that branch, rings of signals, and error handlers that use the bus.
#include <eventsys.h>

#include <functional>

#include "support/fixtures.hpp"

namespace {

struct Branching : BusTest {
  struct Aside {};
};

TEST_F(Branching, CycleGivesOneErrorAndOtherEventsGoOn) {
  Errors errors(bus);
  int calls = 0;
  int asides = 0;
  bus.subscribe<Aside>([&](const Aside&) { ++asides; });
  for (int branch = 0; branch < 2; ++branch) {
    bus.subscribe<Ping>([&](const Ping&) {
      ASSERT_LT(++calls, 10000);
      bus.raise(Pong{});
      bus.raise(Aside{});
    });
    bus.subscribe<Pong>([&](const Pong&) { bus.raise(Ping{}); });
  }
  for (int round = 1; round <= 2; ++round) {
    bus.raise(Ping{});
    EXPECT_TRUE(errors.one_with("Ping -> Pong -> Ping"));
    EXPECT_EQ(calls, 256 * round);
    EXPECT_EQ(asides, calls);
  }
}

TEST_F(Branching, EachPostOfADrainIsAnOutermostRaise) {
  Errors errors(bus);
  int calls = 0;
  bus.subscribe<Ping>([&](const Ping&) { bus.raise(Ping{++calls}); });
  for (int count = 0; count < 3; ++count) bus.post(Ping{});
  EXPECT_EQ(bus.drain(), 3U);
  EXPECT_EQ(errors.count(), 3U);
  EXPECT_EQ(calls, 3 * 256);
}

template <int Number>
struct Step {};

void subscribe_steps(ev::Bus&, Step<40>) {}
template <int Number>
void subscribe_steps(ev::Bus& bus, Step<Number>) {
  bus.subscribe<Step<Number>>([&bus](Step<Number>) { bus.raise(Step<(Number + 1) % 40>()); });
  subscribe_steps(bus, Step<Number + 1>());
}

TEST_F(Branching, LongCycleIsNamedWhole) {
  Errors errors(bus);
  subscribe_steps(bus, Step<0>());
  bus.raise(Step<0>());
  std::string cycle = "deep: Step<16>";
  for (int step = 17; step <= 56; ++step) cycle += " -> Step<" + std::to_string(step % 40) + ">";
  EXPECT_TRUE(errors.one_with(cycle + ". "));
}

TEST_F(Branching, CycleOfThreeQuartersOfTheLimitIsNamedWhole) {
  Errors errors(bus);
  subscribe_steps(bus, Step<0>());
  bus.set_nesting_limit(53);
  bus.raise(Step<0>());
  EXPECT_TRUE(errors.one_with("53 deep: Step<13> -> Step<14> -> "));
}

struct ErrorHandlers : BusTest {};

TEST_F(ErrorHandlers, OwnFailuresDoNothingAndAreNotReported) {
  int errors = 0;
  bus.subscribe<Pong>(note('x'));
  bus.set_error_handler([&](const ev::Error&) {
    ASSERT_LT(++errors, 10);
    bus.raise(Pong{});
    bus.post(Pong{});
  });
  bus.set_queue_limit(0);
  bus.subscribe<Ping>([&](const Ping&) { bus.raise(Ping{}); });
  bus.raise(Ping{});
  EXPECT_EQ(log, "");
  bus.post(Ping{});
  EXPECT_EQ(log, "x");
  EXPECT_EQ(errors, 2);
  EXPECT_EQ(bus.pending(), 0U);
}

TEST_F(ErrorHandlers, MaySubscribeUnsubscribeAndPost) {
  bus.subscribe<Ping>([this] { bus.set_nesting_limit(0); }, ev::once);
  const ev::Connection removed = bus.subscribe<Ping>(note('x'));
  bus.set_error_handler([&](const ev::Error&) {
    removed.disconnect();
    bus.subscribe<Ping>(note('a'));
    bus.post(Ping{});
  });
  bus.raise(Ping{});
  EXPECT_EQ(log, "");
  bus.drain();
  EXPECT_EQ(log, "a");
}

TEST_F(ErrorHandlers, KeepTheirStateAndMayDestroyTheBus) {
  std::unique_ptr<ev::Bus> doomed(new ev::Bus);
  std::string text(30, 'a');
  doomed->set_error_handler([&, text](const ev::Error&) mutable {
    if (++text[0] == 'c') doomed.reset();
    log += text[0];
  });
  doomed->set_queue_limit(0);
  doomed->post(Ping{});
  doomed->post_latest(Ping{});
  EXPECT_EQ(log, "bc");
}

using Wire = ev::SpecEvent<Ping>;

void connect_in_a_row(std::vector<Wire>& wires, int& calls, bool closes_ring) {
  for (std::size_t at = 0; at < wires.size(); ++at) {
    wires[at].Bind([&wires, &calls, at, closes_ring](const Ping& ping) {
      ++calls;
      if (closes_ring || at + 1 < wires.size()) wires[(at + 1) % wires.size()].Call(ping);
    });
  }
}

TEST(Signals, LongChainIsNoError) {
  std::vector<Wire> wires(300);
  int calls = 0;
  connect_in_a_row(wires, calls, false);
  wires[0].Call(Ping{});
  EXPECT_EQ(calls, 300);
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST(Signals, RingIsCaughtInItsSecondLapOrSoonAfter) {
  for (const int size : {1, 3, 100}) {
    std::vector<Wire> wires(static_cast<std::size_t>(size));
    int calls = 0;
    connect_in_a_row(wires, calls, true);
    for (int round = 1; round <= 2; ++round) {
      try {
        wires[0].Call(Ping{});
      } catch (const ev::Error& error) {
        EXPECT_NE(std::string(error.what()).find("Ping -> Ping"), std::string::npos);
      }
      EXPECT_EQ(calls, round * (size + 255));
    }
  }
}
#endif

/// Events that are chosen by number at run time.
class Steps {
 public:
  explicit Steps(ev::Bus& bus) : bus_(bus) { list(Step<0>()); }

  void raise(std::size_t number) const { all_[number].raise(bus_); }
  void subscribe(std::size_t number, const std::function<void()>& handler) const {
    all_[number].subscribe(bus_, handler);
  }

 private:
  struct Calls {
    void (*raise)(ev::Bus&);
    void (*subscribe)(ev::Bus&, const std::function<void()>&);
  };

  template <class E>
  static void raise_one(ev::Bus& bus) {
    bus.raise(E());
  }
  template <class E>
  static void subscribe_one(ev::Bus& bus, const std::function<void()>& handler) {
    bus.subscribe<E>(handler);
  }

  void list(Step<40>) {}
  template <int Number>
  void list(Step<Number>) {
    all_.push_back(Calls{&raise_one<Step<Number>>, &subscribe_one<Step<Number>>});
    list(Step<Number + 1>());
  }

  ev::Bus& bus_;
  std::vector<Calls> all_;
};

/// Runs `action`, and counts the Error that it may throw.
template <class Action>
void catching(int& errors, Action action) {
#if EVENTSYS_HAS_EXCEPTIONS
  try {
    action();
  } catch (const ev::Error&) {
    ++errors;
  }
#else
  static_cast<void>(errors);
  action();
#endif
}

TEST(AnyLength, BranchingCycleEndsPromptlyWithOneErrorWhoeverCatchesIt) {
  for (const std::size_t length : {1U, 2U, 20U, 30U, 40U}) {  // The last two are too long to see.
    for (int throws = 0; throws <= EVENTSYS_HAS_EXCEPTIONS; ++throws) {
      ev::Bus bus;
      bus.set_nesting_limit(32);
      int errors = 0;
      int calls = 0;
      if (throws == 0) bus.set_error_handler([&](const ev::Error&) { ++errors; });
      const Steps steps(bus);
      for (std::size_t at = 0; at < 2 * length; ++at) {
        steps.subscribe(at % length, [&, at] {
          if (++calls < 100000) catching(errors, [&] { steps.raise((at + 1) % length); });
        });
      }
      for (int round = 1; round <= 2; ++round) {
        steps.raise(0);
        EXPECT_EQ(errors, round) << length;
        EXPECT_LT(calls, 2000 * round) << length;
      }
    }
  }
}

TEST_F(Branching, ChainThatIsTooLongIsReportedEachTimeAndItsEventsGoOn) {
  const Errors errors(bus);
  bus.set_nesting_limit(8);
  const Steps steps(bus);
  for (std::size_t at = 0; at < 8; ++at) steps.subscribe(at, [&, at] { steps.raise(at + 1); });
  steps.subscribe(6, note('s'));
  bus.subscribe<Ping>([&] {
    for (int each = 0; each < 3; ++each) steps.raise(0);
  });
  bus.raise(Ping{});
  EXPECT_EQ(errors.count(), 3U);
  EXPECT_EQ(log, "sss");
}

TEST_F(Branching, OtherEventAtTheLimitGetsAnErrorOfItsOwn) {
  int refused = 0;
  int calls = 0;
  bus.set_error_handler([&](const ev::Error& error) {
    refused += std::string(error.what()).find("no room for Branching::Aside") != std::string::npos;
  });
  bus.subscribe<Aside>(note('a'));
  bus.subscribe<Ping>([&] {
    bus.raise(Ping{++calls});
    bus.raise(Aside{});
  });
  bus.raise(Ping{});
  EXPECT_EQ(refused, 1);
  EXPECT_EQ(log.size(), static_cast<std::size_t>(calls - 1));
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST(Signals, BranchingRingEndsPromptlyWithOneErrorAlthoughHandlersCatchIt) {
  for (const std::size_t size : {1U, 3U, 100U, 300U}) {
    std::vector<Wire> wires(size);
    Wire aside;
    int errors = 0;
    int calls = 0;
    int asides = 0;
    aside.Bind([&] { ++asides; });
    for (std::size_t at = 0; at < 2 * size; ++at) {
      wires[at % size].Bind([&, at] {
        if (++calls < 100000) catching(errors, [&] { wires[(at + 1) % size].Call(Ping{}); });
        aside.Call(Ping{});
      });
    }
    for (int round = 1; round <= 2; ++round) {
      wires[size / 2].Call(Ping{});
      EXPECT_EQ(errors, round) << size;
      EXPECT_LE(calls, 1200 * round) << size;
    }
    EXPECT_EQ(asides, calls);
  }
}

TEST(Signals, HandlerMayDestroyARingThatIsRefused) {
  std::vector<Wire> wires(3);
  int errors = 0;
  for (std::size_t at = 0; at < 3; ++at) {
    wires[at].Bind([&wires, &errors, at] {
      catching(errors, [&] { wires[(at + 1) % 3].Call(Ping{}); });
      wires.clear();
    });
  }
  wires[0].Call(Ping{});
  EXPECT_EQ(errors, 1);
}
#endif

}  // namespace

#include <eventsys/coro.hpp>
#include <limits>
#include <stdexcept>

#include "support/fixtures.hpp"

namespace {

using std::chrono::seconds;

DECLARE_EVENT_TRAIT(Greeted, int, const std::string&);

struct Coroutines : BusTest {
  ev::Task hear_pings(int count) {
    while (count-- > 0) log += std::to_string((co_await ev::next<Ping>(bus)).value);
  }

  ev::Timers timers{bus};
};

TEST_F(Coroutines, StartAtOnceAndHearEachRaiseOnce) {
  const ev::Task task = hear_pings(2);
  bus.raise(Ping{1});
  EXPECT_FALSE(task.done());
  bus.raise(Ping{2});
  bus.raise(Ping{3});
  EXPECT_EQ(log, "12");
  EXPECT_TRUE(task.done());
  EXPECT_EQ(bus.listener_count<Ping>(), 0U);
}

TEST_F(Coroutines, WaitAtAKeyOrForAPredicate) {
  const auto body = [&]() -> ev::Task {
    const Ping keyed = co_await ev::next<Ping>(bus.at(7));
    const auto [id, name] =
        co_await ev::next<Greeted>(bus, [](int number, const std::string&) { return number == 2; });
    co_await ev::next<Pong>(bus);
    log = std::to_string(keyed.value + id) + name;
  };
  const ev::Task task = body();
  bus.raise(Ping{100});
  bus.at(7).raise(Ping{10});
  bus.raise<Greeted>(1, "wrong");
  bus.raise<Greeted>(2, std::string(30, 'r'));
  bus.raise(Pong{});
  EXPECT_EQ(log, "12" + std::string(30, 'r'));
}

TEST_F(Coroutines, PredicateMayBeWrittenInPlaceWithPlainCaptures) {
  const auto body = [&](int wanted) -> ev::Task {
    co_await ev::next<Ping>(bus, [wanted](const Ping& ping) { return ping.value == wanted; });
    const std::optional<Ping> found = co_await ev::with_timeout(
        ev::next<Ping>(bus, [&](const auto& ping) { return ping.value > wanted; }), timers,
        seconds(1));
    log += std::to_string(found.value_or(Ping{}).value);
  };
  const ev::Task task = body(2);
  for (const int value : {3, 2, 1, 4}) bus.raise(Ping{value});
  EXPECT_EQ(log, "4");
}

TEST_F(Coroutines, DelayOnGameTime) {
  const auto body = [&](char letter, int length) -> ev::Task {
    co_await ev::delay(timers, seconds(length));
    log += letter;
  };
  const ev::Task tasks[] = {body('c', 3), body('a', 0), body('b', 2)};
  EXPECT_EQ(log, "");
  timers.advance(seconds(2));
  EXPECT_EQ(log, "ab");
  timers.advance(seconds(1));
  EXPECT_TRUE(tasks[0].done());
}

TEST_F(Coroutines, FirstOfSeveralEndsTheOtherWaits) {
  const auto body = [&]() -> ev::Task {
    const auto first = co_await ev::first_of(ev::delay(timers, seconds(1)), ev::next<Pong>(bus),
                                             ev::next<Pong>(bus), hear_pings(1));
    log += std::to_string(first.index()) + std::to_string(std::get<1>(first).value);
  };
  const ev::Task task = body();
  bus.raise(Pong{5});
  EXPECT_EQ(log, "15");
  EXPECT_EQ(bus.subscriptions().size() + timers.pending(), 0U);
}

TEST_F(Coroutines, TimeoutGivesTheValueOrNothing) {
  const auto body = [&]() -> ev::Task {
    for (;;) {
      const std::optional<Ping> ping =
          co_await ev::with_timeout(ev::next<Ping>(bus), timers, seconds(2));
      log += ping ? std::to_string(ping->value) : "-";
    }
  };
  const ev::Task task = body();
  timers.advance(seconds(1));
  bus.raise(Ping{4});
  timers.advance(seconds(1));
  EXPECT_EQ(log, "4");
  timers.advance(seconds(1));
  EXPECT_EQ(log, "4-");
}

TEST_F(Coroutines, AwaitOtherTasks) {
  ev::Task named = hear_pings(2);
  const auto body = [&]() -> ev::Task {
    co_await hear_pings(0);
    co_await hear_pings(1);
    log += 'a';
    co_await named;
    log += 'b';
  };
  const ev::Task task = body();
  bus.raise(Ping{1});
  bus.raise(Ping{2});
  EXPECT_EQ(log, "11a2b");
}

TEST_F(Coroutines, DestroyingATaskCancelsItsWait) {
  const auto body = [&]() -> ev::Task {
    const auto token = on_destruction([this] { log += '~'; });
    co_await ev::with_timeout(hear_pings(1), timers, seconds(1));
    log += 'x';
  };
  ev::Task task = body();
  task = ev::Task();
  EXPECT_EQ(bus.subscriptions().size() + timers.pending(), 0U);
  bus.raise(Ping{});
  EXPECT_EQ(log, "~");
}

TEST_F(Coroutines, TaskThatDestroysItselfEndsAtItsNextWait) {
  ev::Task task;
  const auto body = [&](bool waits_again) -> ev::Task {
    const auto token = on_destruction([this] { log += '~'; });
    co_await ev::next<Ping>(bus);
    task = ev::Task();
    log += 'a';
    if (waits_again) co_await ev::next<Ping>(bus);
    log += 'b';
  };
  for (const bool waits_again : {true, false}) {
    task = body(waits_again);
    bus.raise(Ping{});
  }
  EXPECT_EQ(log, "a~ab~");
}

TEST_F(Coroutines, AreCancelledOnceAllThatTheyWaitOnIsGone) {
  auto brief = std::make_unique<ev::Bus>();
  auto clock = std::make_unique<ev::Timers>(bus);
  ev::Task other = hear_pings(1);
  const auto body = [&]() -> ev::Task {
    co_await ev::first_of(ev::next<Ping>(*brief), ev::delay(*clock, seconds(1)), other);
    log += 'x';
  };
  const ev::Task task = body();
  brief.reset();
  clock.reset();
  EXPECT_FALSE(task.done());
  other = ev::Task();
  bus.raise(Ping{});
  EXPECT_EQ(log, "");
  EXPECT_TRUE(task.done() && task.cancelled());
}

TEST_F(Coroutines, AwaitForeignAwaiters) {
  struct Parked {
    std::coroutine_handle<>* handle;
    bool await_ready() const { return false; }
    bool await_suspend(std::coroutine_handle<> waiting) const {
      return handle != nullptr && (*handle = waiting);
    }
    char await_resume() const { return handle != nullptr ? 'b' : 'a'; }
  };
  std::coroutine_handle<> handle;
  const auto body = [&]() -> ev::Task {
    log += co_await Parked{nullptr};
    log += co_await Parked{&handle};
  };
  const ev::Task task = body();
  handle.resume();
  EXPECT_EQ(log, "ab");
}

TEST_F(Coroutines, PredicateMayCancelItsTask) {
  ev::Task task;
  const auto body = [&]() -> ev::Task {
    auto cancels = [&, text = std::string(30, 'p')](const Ping&) {
      task = ev::Task();
      log += text.back();
      return true;
    };
    co_await ev::next<Ping>(bus, cancels);
    log += 'x';
  };
  task = body();
  bus.raise(Ping{});
  EXPECT_EQ(log, "p");
}

TEST_F(Coroutines, PredicateMayEndItsWaitByAnotherRaise) {
  const auto raises = [&](const Ping& ping) {
    if (ping.value == 1) bus.raise(Ping{2});
    if (ping.value == 3) bus.raise(Pong{4});
    return true;
  };
  const auto body = [&]() -> ev::Task {
    for (;;) {
      const auto first = co_await ev::first_of(ev::next<Ping>(bus, raises), ev::next<Pong>(bus));
      log += std::to_string(std::visit([](const auto& event) { return event.value; }, first));
    }
  };
  const ev::Task task = body();
  bus.raise(Ping{1});
  bus.raise(Ping{3});
  EXPECT_EQ(log, "24");
}

TEST_F(Coroutines, CopyOfTheEventMayCancelTheTask) {
  struct Cancelling {
    explicit Cancelling(ev::Task& doomed) : task(&doomed) {}
    Cancelling(const Cancelling& other) : task(other.task) {
      *task = ev::Task();
      text.assign(30, 'x');
    }
    ev::Task* task;
    std::string text;
  };
  const auto body = [&]() -> ev::Task {
    co_await ev::next<Cancelling>(bus);
    log += 'x';
  };
  ev::Task task = body();
  bus.raise<Cancelling>(task);
  EXPECT_EQ(log, "");
  EXPECT_EQ(bus.subscriptions().size(), 0U);
}

TEST_F(Coroutines, ErrorHandlerMayCancelTheTaskWhoseWaitItRefuses) {
  const std::chrono::duration<double> endless(std::numeric_limits<double>::infinity());
  const auto body = [&]() -> ev::Task {
    co_await ev::next<Ping>(bus);
    co_await ev::with_timeout(ev::next<Pong>(bus), timers, endless);
    log += 'x';
  };
  ev::Task task = body();
  bus.set_error_handler([&](const ev::Error&) {
    log += 'e';
    bus.raise(Pong{});
    task = ev::Task();
  });
  bus.raise(Ping{});
  EXPECT_EQ(log, "e");
  EXPECT_EQ(bus.subscriptions().size() + timers.pending(), 0U);
}

TEST_F(Coroutines, CancelledTaskHearsNothingThatItsSubtasksRaiseAsTheyEnd) {
  const auto noisy = [&]() -> ev::Task {
    const auto token = on_destruction([this] { bus.raise(Pong{}); });
    co_await ev::next<Ping>(bus);
  };
  const auto body = [&]() -> ev::Task {
    co_await ev::first_of(ev::next<Pong>(bus), noisy(), ev::next<Pong>(bus));
    log += 'x';
  };
  static_cast<void>(body());
  EXPECT_EQ(log, "");
}

struct TaskChains : Coroutines {
  static constexpr int length = 100000;

  struct Guard {
    explicit Guard(int& counter) : count(counter) {}
    Guard(const Guard&) = delete;
    ~Guard() { ++count; }
    int& count;
  };

  ev::Task after_parameter(ev::Task before) {
    const Guard guard(ended);
    co_await before;
  }
  ev::Task after_local(ev::Task before) {
    const Guard guard(ended);
    ev::Task own = std::move(before);
    co_await own;
  }
  ev::Task after_temporary(ev::Task before) {
    const Guard guard(ended);
    co_await ev::first_of(std::move(before));
  }

  /// Its locals need those of the task that awaits it.
  ev::Task descend(int& outer_count) {
    int inner_count = 0;
    const Guard guard(outer_count);
    const auto token = on_destruction([&] { ended += inner_count; });
    co_await ev::next<Ping>(bus);
    if (ended == 0) co_await descend(inner_count);
  }

  int ended = 0;
};

TEST_F(TaskChains, OfAnyLengthAreCancelledOrFinishedOnABoundedStack) {
  for (const auto link :
       {&TaskChains::after_parameter, &TaskChains::after_local, &TaskChains::after_temporary}) {
    for (const bool finishes : {false, true}) {
      ended = 0;
      ev::Task last = hear_pings(1);
      for (int count = 0; count < length; ++count) last = (this->*link)(std::move(last));
      if (finishes) bus.raise(Ping{});
      EXPECT_EQ(last.done(), finishes);
      last = ev::Task();
      EXPECT_EQ(ended, length);
      EXPECT_EQ(bus.subscriptions().size(), 0U);
    }
  }
}

TEST_F(TaskChains, OfAnyLengthAreCancelledFromTheInnerEndOnABoundedStack) {
  for (const auto link :
       {&TaskChains::after_parameter, &TaskChains::after_local, &TaskChains::after_temporary}) {
    ended = 0;
    ev::Task last = hear_pings(1);
    for (int count = 0; count < length; ++count) last = (this->*link)(std::move(last));
    bus.clear();
    EXPECT_TRUE(last.cancelled());
    EXPECT_EQ(ended, length);
  }
}

TEST_F(TaskChains, AwaitedTemporaryEndsBeforeTheLocalsOfItsAwaiter) {
  ev::Task task = descend(ended);
  for (int count = 1; count < 1000; ++count) bus.raise(Ping{});
  task = ev::Task();
  EXPECT_EQ(ended, 1000);
}

#if EVENTSYS_HAS_EXCEPTIONS
struct TaskExceptions : Coroutines {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it shows that the frame is freed.
  ev::Task fail_after(int pings, std::shared_ptr<int> /*in the frame*/, ev::Task* self = nullptr) {
    while (pings-- > 0) co_await ev::next<Ping>(bus);
    if (self != nullptr) *self = ev::Task();
    throw std::domain_error("no");
  }
  std::shared_ptr<int> token = std::make_shared<int>();
};

TEST_F(TaskExceptions, BeforeTheFirstWaitReachTheCaller) {
  EXPECT_THROW(static_cast<void>(fail_after(0, token)), std::domain_error);
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(TaskExceptions, ReachTheRaiser) {
  ev::Task task = fail_after(1, token);
  EXPECT_THROW(bus.raise(Ping{}), std::domain_error);
  EXPECT_TRUE(task.done());
  task = fail_after(1, token, &task);
  EXPECT_THROW(bus.raise(Ping{}), std::domain_error);
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(TaskExceptions, ReachTheAwaitingTaskAndGoOnFromThere) {
  const auto body = [&]() -> ev::Task {
    try {
      co_await ev::with_timeout(fail_after(1, token), timers, seconds(1));
    } catch (const std::domain_error&) {
      log += 'c';
    }
    co_await fail_after(1, token);
  };
  const ev::Task task = body();
  bus.raise(Ping{});
  EXPECT_EQ(log, "c");
  EXPECT_THROW(bus.raise(Ping{}), std::domain_error);
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(TaskExceptions, SecondAwaiterOfOneTaskIsAnError) {
  ev::Task shared = hear_pings(1);
  const auto body = [&]() -> ev::Task { co_await shared; };
  const ev::Task first = body();
  EXPECT_THROW(static_cast<void>(body()), ev::Error);
  bus.raise(Ping{});
  EXPECT_TRUE(first.done());
}
#endif

TEST_F(Coroutines, WaitFollowsAMovedBusAndEndsWhenItIsCleared) {
  const ev::Task moving = hear_pings(1);
  ev::Bus moved = std::move(bus);
  moved.raise(Ping{1});
  bus = std::move(moved);
  const ev::Task cleared = hear_pings(1);
  EXPECT_EQ(bus.clear(), 1U);
  bus.raise(Ping{2});
  EXPECT_EQ(log, "1");
  EXPECT_TRUE(cleared.cancelled());
  EXPECT_FALSE(moving.cancelled());
}

}  // namespace

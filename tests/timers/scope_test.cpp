// What a Listener owns besides its methods' subscriptions, and what becomes of that in a move.
#include <eventsys.h>

#include <eventsys/timers.hpp>
#include <functional>
#include <stdexcept>
#if defined(__cpp_impl_coroutine)
#include <eventsys/coro.hpp>
#endif

#include "support/fixtures.hpp"

namespace {

using std::chrono::seconds;

constexpr const char* moved_error = "a Listener was moved";

struct Scopes : BusTest {
  ev::Timers timers{bus};
};

TEST_F(Scopes, OwnedTimerFollowsPausesAndEndsWithItsListener) {
  const ev::Timer timer = timers.every(seconds(1), Ping{});
  std::unique_ptr<ev::Listener> first(new ev::Listener);
  first->own(timer);
  ev::Listener second = std::move(*first);
  first.reset();
  EXPECT_EQ(timers.advance(seconds(1)), 1U);
  second.pause_all();
  EXPECT_EQ(timers.advance(seconds(1)), 0U);
  second.resume_all();
  EXPECT_EQ(timers.advance(seconds(1)), 1U);
  second = ev::Listener();
  EXPECT_FALSE(timer.active());

  second.own(timers.after(seconds(1), Ping{}));
  second.own(timer);
  second.disconnect_all();
  ev::Listener().own(timers.after(seconds(1), Ping{}));
  EXPECT_EQ(timers.pending(), 0U);
}

TEST_F(Scopes, TimersThatHaveEndedDoNotPileUpAndMayGoFirst) {
  ev::Listener scope;
  ev::Listener other;
  std::size_t used = 0;
  for (int frame = 0; frame < 100; ++frame) {
    const ev::Timer shared = timers.after(seconds(1), Ping{});
    scope.own(shared);
    other.own(shared);
    timers.advance(seconds(1));
    if (frame == 0) used = bus.memory_used();
  }
  EXPECT_EQ(bus.memory_used(), used);
  ev::Timers brief(bus);
  scope.own(brief.after(seconds(1), Ping{}));
}

struct Padding {
  char bytes[40];
};

/// Its Listener is not at its own address.
struct Panel : Padding, ev::Listener {
  Panel(ev::Bus& bus, int& outside) : Padding() {
    bus.subscribe<Pong>(this, &Panel::hear);
    const std::string text = "a capture that needs a box";
    int* const member = &heard;
    own(bus.subscribe<Ping>([this] { ++heard; }));
    own(bus.subscribe<Ping>([text, this] { ++heard; }));
    own(bus.subscribe<Ping>(std::function<void()>([this] { ++heard; })));
    own(bus.subscribe<Ping>([member] { ++*member; }));
    own(bus.subscribe<Ping>([text, &outside] { ++outside; }));
  }
  void hear() { heard += 100; }
  int heard = 0;
};

TEST_F(Scopes, MoveEndsAndReportsOnlyTheLambdasThatCapturedTheObject) {
  static_assert(std::is_nothrow_move_constructible<Panel>::value, "vectors must move it");
  Errors errors(bus);
  int outside = 0;
  std::unique_ptr<Panel> old(new Panel(bus, outside));
  Panel moved = std::move(*old);
  old.reset();
  EXPECT_TRUE(errors.one_with(moved_error));
  bus.raise(Ping{});
  bus.raise(Pong{});
  const Panel again = std::move(moved);
  EXPECT_EQ(again.heard, 100);
  EXPECT_EQ(outside, 1);
  EXPECT_EQ(errors.count(), 0U);
}

TEST_F(Scopes, MoveIsReportedToStderrUnlessAHandlerTakesIt) {
  ev::SpecEvent<Ping> signal;
  for (int way = 0; way < 2 + EVENTSYS_HAS_EXCEPTIONS; ++way) {
#if EVENTSYS_HAS_EXCEPTIONS
    if (way == 2) bus.set_error_handler([](const ev::Error& error) { throw error; });
#endif
    ev::Listener scope;
    const auto captures = [&scope] { scope.disconnect_all(); };
    const ev::Connection connection =
        way == 0 ? signal.Bind(captures) : bus.subscribe<Ping>(captures);
    scope.own(connection);
    ev::Listener target;
    testing::internal::CaptureStderr();
    target = std::move(scope);
    EXPECT_NE(testing::internal::GetCapturedStderr().find(moved_error), std::string::npos);
    EXPECT_FALSE(connection.connected());
  }
}

#if defined(__cpp_impl_coroutine)
ev::Task count_pings(ev::Bus& bus, int count, std::shared_ptr<int> heard) {
  while (count-- > 0) {
    co_await ev::next<Ping>(bus);
    ++*heard;
  }
}

TEST_F(Scopes, OwnedTaskRunsUntilItOrItsListenerEnds) {
  const auto heard = std::make_shared<int>();
  {
    ev::Listener scope;
    for (const int count : {0, 1, 5}) scope.own(count_pings(bus, count, heard));
    bus.raise(Ping{});
    EXPECT_EQ(heard.use_count(), 2);
    bus.raise(Ping{});
  }
  bus.raise(Ping{});
  EXPECT_EQ(*heard, 3);
  EXPECT_EQ(heard.use_count(), 1);
}

TEST_F(Scopes, TaskThatEndsWithAListenerReachesNothingElseOfIt) {
  const auto noisy = [&]() -> ev::Task {
    const auto token = on_destruction([this] { bus.raise(Ping{}); });
    co_await ev::next<Pong>(bus);
  };
  const auto heard = std::make_shared<int>();
  {
    ev::Listener scope;
    scope.own(count_pings(bus, 1, heard));
    scope.own(noisy());
    scope.own(count_pings(bus, 1, heard));
    scope.own(bus.subscribe<Ping>(note('x')));
  }
  EXPECT_EQ(*heard, 0);
  EXPECT_EQ(log, "");
}

struct Guard : Padding, ev::Listener {
  enum class Start { member, owned, handler };

  Guard(ev::Bus& bus, ev::Timers& clock, Start how) : Padding(), timers(&clock) {
    if (how == Start::member) task = patrol();
    if (how == Start::owned) own(wait(clock));
    if (how == Start::handler) bus.subscribe<Ping>(this, &Guard::patrol);
  }
  static ev::Task wait(ev::Timers& clock) { co_await ev::delay(clock, seconds(1)); }
  ev::Task patrol() {
    co_await wait(*timers);
    ++rounds;
  }

  ev::Timers* timers;
  ev::Task task;
  int rounds = 0;
};

TEST_F(Scopes, MoveEndsAndReportsItsWaitingCoroutines) {
  Errors errors(bus);
  for (const auto how : {Guard::Start::member, Guard::Start::owned, Guard::Start::handler}) {
    auto old = std::make_unique<Guard>(bus, timers, how);
    bus.raise(Ping{});
    Guard moved = std::move(*old);
    old.reset();
    EXPECT_TRUE(errors.one_with(moved_error));
    EXPECT_EQ(timers.pending(), 0U);
    EXPECT_EQ(moved.task.cancelled(), how == Guard::Start::member);
    bus.raise(Ping{});
    timers.advance(seconds(1));
    const Guard again = std::move(moved);
    EXPECT_EQ(again.rounds, how == Guard::Start::handler ? 1 : 0);
    EXPECT_EQ(errors.count(), 0U);
  }
}
#endif

}  // namespace

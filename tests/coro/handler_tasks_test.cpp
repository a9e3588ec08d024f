// Handlers that are coroutines, and tasks whose waits are cleared.
#include <eventsys.h>

#include <eventsys/catalog.hpp>
#include <eventsys/coro.hpp>
#include <functional>
#include <stdexcept>

#include "support/arena.hpp"
#include "support/fixtures.hpp"

namespace {

using std::chrono::seconds;

/// Logs its opening, its closing a second later, and the end of its locals.
struct Gate : ev::Listener {
  Gate(ev::Timers& clock, std::string& text) : timers(clock), log(text) {}

  ev::Task swing(Ping ping) {
    const auto token = on_destruction([&text = log] { text += '~'; });
    log += '(';
    co_await ev::delay(timers, seconds(1));
    log += std::to_string(ping.value) + ')';
  }

  ev::Timers& timers;
  std::string& log;
};

Gate* free_gate = nullptr;
ev::Task swing_free_gate(Ping ping) { co_await free_gate->swing(ping); }

struct HandlerTasks : BusTest {
  HandlerTasks() { free_gate = gate.get(); }

  /// Each form of a handler.
  std::vector<std::function<ev::Connection(ev::Options)>> forms() {
    const auto lambda = [this, text = std::string(30, 't')](auto ping) -> ev::Task {
      co_await gate->swing(ping);
      EXPECT_EQ(text.back(), 't');
    };
    return {[this](ev::Options how) { return bus.subscribe<Ping>(gate.get(), &Gate::swing, how); },
            [this](ev::Options how) { return bus.subscribe<Ping, &Gate::swing>(gate.get(), how); },
            [this](ev::Options how) { return bus.subscribe<Ping>(gate, &Gate::swing, how); },
            [this](ev::Options how) { return bus.subscribe<Ping>(&swing_free_gate, how); },
            [this, lambda](ev::Options how) { return bus.subscribe<Ping>(lambda, how); },
            [this, lambda](ev::Options how) {
              return bus.subscribe<Ping>(ev::while_alive(gate, lambda), how);
            }};
  }

  ev::Timers timers{bus};
  std::shared_ptr<Gate> gate = std::make_shared<Gate>(timers, log);
};

TEST_F(HandlerTasks, RunToTheirEndOrToThatOfTheirSubscription) {
  for (const auto& subscribe : forms()) {
    log.clear();
    const ev::Connection connection = subscribe({});
    bus.raise(Ping{1});
    bus.raise(Ping{2});
    timers.advance(seconds(1));
    bus.raise(Ping{3});
    connection.disconnect();
    EXPECT_EQ(log, "((1)~2)~(~");
    EXPECT_EQ(timers.pending() + bus.subscriptions().size(), 0U);
  }
}

TEST_F(HandlerTasks, OutliveAOnceUnlessItsOwnerEndsIt) {
  struct Idle : ev::Observer {
  } idle;
  for (const auto& subscribe : forms()) {
    for (const bool ends : {false, true}) {
      log.clear();
      const ev::ScopedConnection watching = ends ? ev::ScopedConnection() : bus.observe(idle);
      const ev::Connection connection = subscribe(ev::once);
      bus.raise(Ping{1});
      bus.raise(Ping{2});
      EXPECT_FALSE(connection.connected());
      EXPECT_EQ(bus.listener_count<Ping>(), 0U);
      if (ends) ev::Listener().own(connection);
      timers.advance(seconds(1));
      EXPECT_EQ(log, ends ? "(~" : "(1)~");
    }
  }
}

TEST_F(HandlerTasks, CapturesOfAOnceGoWhenItsTaskEnds) {
  bus.subscribe<Ping>(
      [this, token = on_destruction([this] { log += 'c'; })]() -> ev::Task {
        co_await ev::next<Pong>(bus);
        log += 'e';
      },
      ev::once);
  bus.raise(Ping{});
  bus.raise(Pong{});
  EXPECT_EQ(log, "ec");
}

TEST_F(HandlerTasks, EndByObjectByFunctionAndWithTheirListener) {
  bus.subscribe<Ping>(gate.get(), &Gate::swing);
  bus.subscribe<Ping>(&swing_free_gate);
  bus.raise(Ping{});
  EXPECT_EQ(bus.unsubscribe<Ping>(gate.get(), &Gate::swing), 1U);
  EXPECT_EQ(bus.unsubscribe<Ping>(&swing_free_gate), 1U);
  EXPECT_EQ(log, "((~~");
  ev::SpecEvent<Ping> signal;
  signal.Bind(gate.get(), &Gate::swing, ev::once);
  signal.Call(Ping{});
  gate.reset();
  EXPECT_EQ(log, "((~~(~");
}

TEST_F(HandlerTasks, KeepTheObjectOfAWeakListenerUntilTheyEnd) {
  const std::weak_ptr<Gate> weak = gate;
  const ev::Connection connection = bus.subscribe<Ping>(weak, &Gate::swing);
  bus.raise(Ping{1});
  gate.reset();
  EXPECT_FALSE(weak.expired());
  timers.advance(seconds(1));
  EXPECT_EQ(log, "(1)~");
  EXPECT_TRUE(weak.expired() && !connection.connected());
}

TEST_F(HandlerTasks, MayEndTheirOwnSubscriptionOrBusAndKeepTheirCaptures) {
  for (int way = 0; way < 4; ++way) {
    CheckedArena arena;
    auto brief = std::make_unique<ev::Bus>(arena);
    ev::Connection own;
    own = brief->subscribe<Ping>([&, text = std::string(30, 't')]() -> ev::Task {
      if (way < 2) co_await ev::next<Pong>(bus);
      own.disconnect();
      own = ev::Connection();
      if (way % 2 == 0) brief.reset();
      log += text.back();
      co_await ev::next<Pong>(bus);
      log += 'x';
    });
    brief->raise(Ping{});
    bus.raise(Pong{});
    EXPECT_EQ(bus.listener_count<Pong>(), 0U);
  }
  EXPECT_EQ(log, "tttt");
}

TEST_F(HandlerTasks, ThatAClearEndsAreNotResumedByItsDestructors) {
  bus.at(7).subscribe<Ping>([this]() -> ev::Task {
    co_await ev::next<Pong>(bus);
    log += 'x';
  });
  bus.at(7).raise(Ping{});
  bus.at(7).subscribe<Ping>([token = on_destruction([this] { bus.raise(Pong{}); })] {});
  bus.at(7).clear();
  EXPECT_EQ(log, "");
}

struct Opened {
  int angle;
  EVENTSYS_FIELDS(angle);
};

TEST_F(HandlerTasks, MayListenByName) {
  ev::Catalog catalog(bus);
  catalog.expose<Opened>();
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine needs its own.
  catalog.subscribe("Opened", [this](ev::Value fields) -> ev::Task {
    co_await ev::delay(timers, seconds(1));
    log += std::to_string(fields["angle"].as_int());
  });
  bus.raise(Opened{90});
  timers.advance(seconds(1));
  EXPECT_EQ(log, "90");
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(HandlerTasks, ThrowToWhoeverStartedOrResumedThem) {
  const auto token = std::make_shared<int>();
  const auto handler = [this, token](Ping ping) -> ev::Task {
    if (ping.value != 0) co_await ev::next<Pong>(bus);
    throw std::domain_error("no");
  };
  bus.subscribe<Ping>(handler, ev::once);
  EXPECT_THROW(bus.raise(Ping{0}), std::domain_error);
  bus.subscribe<Ping>(handler, ev::once);
  bus.raise(Ping{1});
  EXPECT_THROW(bus.raise(Pong{}), std::domain_error);
  EXPECT_EQ(token.use_count(), 2);
}
#endif

struct ClearedWaits : BusTest {
  template <class Wait>
  ev::Task wait_for(Wait wait, std::shared_ptr<void> /*a parameter*/ = nullptr) {
    const auto token = on_destruction([this] { log += 'l'; });
    co_await wait();
    log += 'e';
  }

  ev::Timers timers{bus};
};

TEST_F(ClearedWaits, CancelTheirTaskAndDestroyItsLocalsAndParameters) {
  const auto keyed = [this] { return ev::next<Ping>(bus.at(7)); };
  const auto delayed = [this] { return ev::delay(timers, seconds(1)); };
  const std::function<std::size_t()> clears[] = {
      [this] { return bus.at(7).clear(); }, [this] { return bus.clear_listeners<Ping>(); },
      [this] { return timers.clear(); }, [this] { return bus.clear(); }};
  for (int way = 0; way < 4; ++way) {
    log.clear();
    auto parameter = on_destruction([this] { log += 'p'; });
    const ev::Task task =
        way < 2 ? wait_for(keyed, std::move(parameter)) : wait_for(delayed, std::move(parameter));
    EXPECT_EQ(clears[way](), 1U);
    EXPECT_EQ(log, "lp");
    EXPECT_TRUE(task.done() && task.cancelled());
    EXPECT_EQ(bus.subscriptions().size(), 0U);
  }
}

TEST_F(ClearedWaits, TimeOutUnlessThatTimerIsClearedToo) {
  const auto timed = [this] {
    return ev::with_timeout(ev::next<Ping>(bus.at(7)), timers, seconds(1));
  };
  const ev::Task times_out = wait_for(timed);
  bus.at(7).clear();
  EXPECT_FALSE(times_out.done());
  timers.advance(seconds(1));
  EXPECT_TRUE(times_out.done() && !times_out.cancelled());
  const ev::Task cancelled = wait_for(timed);
  bus.clear();
  EXPECT_TRUE(cancelled.cancelled());
  EXPECT_EQ(log, "ell");
}

TEST_F(ClearedWaits, IncludeThoseThatAreLostFromTheStart) {
  auto brief = std::make_unique<ev::Bus>();
  ev::Timers orphaned(*brief);
  const auto delayed = [&] { return ev::delay(orphaned, seconds(1)); };
  ev::Task first = wait_for(delayed);
  brief.reset();
  const ev::Task second = wait_for(delayed);
  const ev::Task third = wait_for([&]() -> ev::Task& { return first; });
  EXPECT_TRUE(first.cancelled() && second.cancelled() && third.cancelled());
  EXPECT_EQ(log, "lll");
}

TEST_F(ClearedWaits, DelayHasNoCurrentKeyAndNoKeyClearsIt) {
  const auto body = [this]() -> ev::Task {
    co_await ev::delay(timers, seconds(1));
    log += key_text(bus);
  };
  const ev::Task task = body();
  EXPECT_EQ(bus.at(bus.subscriptions().at(0).key.value()).clear(), 0U);
  timers.advance(seconds(1));
  EXPECT_EQ(log, "-");
}

}  // namespace

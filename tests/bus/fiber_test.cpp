// Handlers that switch fibers, and are resumed in any order.
#include <eventsys.h>
#include <ucontext.h>

#include <algorithm>
#include <functional>

#include "support/fixtures.hpp"

namespace {

/// Its stack goes with it, so the sanitizers see any pointer that is left into that.
class Fiber {
 public:
  explicit Fiber(std::function<void()> job) : job_(std::move(job)), stack_(1 << 18) {
    getcontext(&own_);
    own_.uc_stack.ss_sp = stack_.data();
    own_.uc_stack.ss_size = stack_.size();
    own_.uc_link = &scheduler_;
    makecontext(&own_, [] { running->job_(); }, 0);
    resume();
  }
  void resume() {
    running = this;
    swapcontext(&scheduler_, &own_);
  }
  static void yield() { swapcontext(&running->own_, &running->scheduler_); }

 private:
  static Fiber* running;
  std::function<void()> job_;
  std::vector<char> stack_;
  ucontext_t own_ = {};
  ucontext_t scheduler_ = {};
};
Fiber* Fiber::running = nullptr;

/// Four jobs that each wait once. The parameter numbers the order of resuming them.
class Fibers : public testing::TestWithParam<int> {
 protected:
  void start(std::function<void()> job) { fibers_.emplace_back(new Fiber(std::move(job))); }

  void resume_all() {
    std::size_t order[] = {0, 1, 2, 3};
    for (int count = 0; count < GetParam(); ++count) std::next_permutation(order, order + 4);
    for (const std::size_t which : order) {
      fibers_.at(which)->resume();
      fibers_[which].reset();
    }
  }

  void start_each_way() {
    start([this] { bus->raise(Ping{}); });
    start([this] { bus->at(1).raise(Ping{}); });
    start([this] { bus->at(2).raise(Ping{}); });
    bus->post(Ping{});
    start([this] { bus->drain(); });
  }

  std::string log;
  std::unique_ptr<ev::Bus> bus{new ev::Bus};

 private:
  std::vector<std::unique_ptr<Fiber>> fibers_;
};

TEST_P(Fibers, KeepTheRulesOfRemovalAndLeaveNoKeyBehind) {
  const ev::Connection waiting = bus->subscribe<Ping>([this](const Ping&) {
    Fiber::yield();
    log += 'w';
  });
  const ev::Connection removed = bus->subscribe<Ping>(Note{&log, 'x'});
  bus->subscribe<Ping>(Note{&log, 'k'});
  start_each_way();
  waiting.disconnect();
  removed.disconnect();
  for (int count = 0; count < 50; ++count) bus->subscribe<Ping>(Note{&log, 'x'});
  resume_all();
  EXPECT_EQ(log, "wkwkwkwk");

  bus->subscribe<Pong>([this](const Pong& pong) {
    EXPECT_FALSE(bus->current_key().has_value());
    if (pong.value != 0) bus->raise(Pong{pong.value - 1});
  });
  bus->set_nesting_limit(5);
  bus->raise(Pong{4});
}

TEST_P(Fibers, MayOutliveTheBus) {
  const std::string text(40, 'w');
  bus->subscribe<Ping>([this, text](const Ping&) {
    Fiber::yield();
    log += text[0];
  });
  bus->subscribe<Ping>(Note{&log, 'x'});
  start_each_way();
  bus.reset();
  resume_all();
  EXPECT_EQ(log, "wwww");
}

TEST_P(Fibers, MayShareASignalAndOutliveIt) {
  std::unique_ptr<ev::SpecEvent<Ping>> signal(new ev::SpecEvent<Ping>);
  signal->Bind([this](const Ping&) {
    Fiber::yield();
    log += 'w';
  });
  signal->Bind(Note{&log, 'x'});
  for (int count = 0; count < 4; ++count) start([&signal] { signal->Call(Ping{}); });
  signal.reset();
  resume_all();
  EXPECT_EQ(log, "wwww");
}

TEST_P(Fibers, MayAllBeEndedByTheErrorHandler) {
  bool waits = true;
  bus->subscribe<Ping>([&](const Ping&) { waits ? Fiber::yield() : void(log += 'p'); });
  bus->set_nesting_limit(4);
  bus->set_error_handler([this](const ev::Error&) { resume_all(); });
  start_each_way();
  bus->raise(Ping{});
  waits = false;
  bus->raise(Ping{});
  EXPECT_EQ(log, "p");
}

INSTANTIATE_TEST_SUITE_P(Order, Fibers, testing::Values(0, 3, 8, 9, 13, 18, 23));

}  // namespace

#include <eventsys.h>

#include "support/fixtures.hpp"
#include "support/heap.hpp"

namespace {

using WeakListeners = BusTest;

TEST_F(WeakListeners, AreCalledUntilTheirObjectExpires) {
  std::shared_ptr<Ear> ear(new Ear);
  const std::weak_ptr<Ear> weak = ear;
  ev::SpecEvent<Ping> signal;
  const ev::Connection method = bus.subscribe<Ping>(ear, &Ear::ping);
  bus.at(1).subscribe<Ping>(weak, &Ear::ping);
  bus.subscribe<Ping>(ev::while_alive(ear, note('s')));
  signal.Bind(weak, &Ear::ping);
  signal.Bind(ev::while_alive(weak, [this] { log += 'w'; }));
  EXPECT_EQ(ear.use_count(), 1);
  EXPECT_EQ(heap::allocations_in([&] { bus.at(1).raise(Ping{1}); }), 0U);
  signal.Call(Ping{1});
  EXPECT_EQ(ear->sum, 3);

  ear.reset();
  EXPECT_FALSE(method.connected());
  EXPECT_EQ(bus.listener_count<Ping>() + bus.subscriptions().size() + signal.ListenerCount(), 0U);
  bus.at(1).raise(Ping{1});
  signal.Call(Ping{1});
  EXPECT_EQ(log, "sw");
}

TEST_F(WeakListeners, LiveUntilTheirHandlerReturns) {
  struct Mortal {
    ev::Flow die() {
      owner->reset();
      *log += "alive ";
      return ev::Flow::stop;
    }
    std::shared_ptr<Mortal>* owner;
    std::string* log;
    std::shared_ptr<void> last_word;
  };
  for (const ev::Options options : {ev::Options(), ev::once}) {
    std::unique_ptr<ev::Bus> own(new ev::Bus);
    std::shared_ptr<Mortal> mortal;
    mortal.reset(new Mortal{&mortal, &log, on_destruction([&] {
                              log += "gone";
                              own.reset();
                            })});
    own->subscribe<Ping>(mortal, &Mortal::die, options);
    log.clear();
    EXPECT_TRUE(own->raise(Ping{}));
    EXPECT_EQ(log, "alive gone");
  }
}

TEST_F(WeakListeners, DoNotPileUpThoughTheirEventIsNeverRaised) {
  std::size_t most = 0;
  for (int key = 0; key < 5000; ++key) {
    const std::shared_ptr<Ear> ear(new Ear);
    bus.at(key).subscribe<Ping>(ear, &Ear::ping);
    if (key < 100 && bus.memory_used() > most) most = bus.memory_used();
    ASSERT_LE(bus.memory_used(), most);
  }
}

TEST_F(WeakListeners, CanBeEndedByObjectAndPaused) {
  struct Both : ev::Listener, Ear {};
  const std::shared_ptr<Both> ear(new Both);
  bus.subscribe<Ping>(ear, &Ear::ping);
  bus.subscribe<Pong>(ear, &Ear::pong);
  bus.at(1).subscribe<Pong>(ear, &Ear::pong);
  ear->pause_all();
  bus.raise(Ping{1});
  ear->resume_all();
  bus.raise(Ping{2});
  EXPECT_EQ(ear->sum, 2);
  EXPECT_EQ(bus.unsubscribe<Ping>(ear.get(), &Ear::ping), 1U);
  EXPECT_EQ(bus.unsubscribe_all(ear.get()), 2U);
}

TEST_F(WeakListeners, StayWithTheSharedObjectWhenItsListenerMoves) {
  struct Both : ev::Listener, Ear {};
  const std::shared_ptr<Both> shared(new Both);
  bus.subscribe<Ping>(shared, &Ear::ping);
  const Both moved(std::move(*shared));
  bus.raise(Ping{1});
  EXPECT_EQ(shared->sum, 1);
  EXPECT_EQ(moved.sum, 0);
}

TEST_F(WeakListeners, EmptyPointerIsAnErrorAndAnExpiredOneIsNot) {
  Errors errors(bus);
  bus.subscribe<Ping>(std::shared_ptr<Ear>(), &Ear::ping);
  EXPECT_TRUE(errors.one_with("null object"));
  bus.subscribe<Ping>(ev::while_alive(std::weak_ptr<Ear>(), note('x')));
  EXPECT_TRUE(errors.one_with("null object"));
  const std::weak_ptr<Ear> expired = std::shared_ptr<Ear>(new Ear);
  EXPECT_FALSE(bus.subscribe<Ping>(expired, &Ear::ping).connected());
  EXPECT_FALSE(bus.raise(Ping{}));
  EXPECT_EQ(errors.count(), 0U);
}

TEST_F(WeakListeners, ExpiredOnesDropTheirCapturesAtTheNextRaise) {
  Tally tally;
  std::shared_ptr<const int> token(new int);
  const Counted captured(tally);
  bus.subscribe<Ping>(ev::while_alive(token, [captured] { ADD_FAILURE() << captured.value; }));
  token.reset();
  bus.raise(Ping{});
  EXPECT_EQ(tally.alive, 1);
}

TEST_F(WeakListeners, MayDependOnTwoObjects) {
  for (std::size_t first_to_go = 0; first_to_go < 2; ++first_to_go) {
    std::shared_ptr<int> owners[2] = {std::shared_ptr<int>(new int), std::shared_ptr<int>(new int)};
    const ev::Connection both =
        bus.subscribe<Ping>(ev::while_alive(owners[0], ev::while_alive(owners[1], note('a'))));
    bus.raise(Ping{});
    owners[first_to_go].reset();
    EXPECT_FALSE(both.connected());
    bus.raise(Ping{});
  }
  EXPECT_EQ(log, "aa");
}

TEST_F(WeakListeners, ExpiredOnesEndWithTheListenerThatOwnsThem) {
  const std::shared_ptr<int> captured(new int);
  {
    ev::Listener holder;
    for (int each = 0; each < 5; ++each) {
      const std::shared_ptr<int> owner(new int);
      holder.own(bus.subscribe<Ping>(ev::while_alive(owner, [captured] {})));
    }
  }
  EXPECT_EQ(captured.use_count(), 1);
}

}  // namespace

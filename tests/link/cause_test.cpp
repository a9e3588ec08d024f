// `current_peer` follows the cause.
#include <eventsys/coro.hpp>
#include <eventsys/mailbox.hpp>
#include <optional>

#include "server.hpp"
#include "support/arena.hpp"
#include "support/heap.hpp"

namespace peers {

struct alignas(64) Wide {
  int value;
};

/// A Pong is logged with its peer, as a Ping is.
struct Causes : WithPeers {
  Causes() {
    bus->subscribe<Pong>(
        [this](const Pong& event) { log += "p" + std::to_string(event.value) + "@" + who(); });
  }

  void run_as(ev::PeerId peer, auto action) {
    bus->subscribe<Ping>(action, ev::once);
    hub->arrive(peer, ping(0));
    const std::string before = std::exchange(log, "");
    link->poll();
    log = before + log.substr(4);
  }

  ev::Timers timers{*bus};
};

TEST_F(Causes, EachPostKeepsItsOwnPeerOrNone) {
  bus->subscribe<Wide>([&](const Wide& event) { bus->post(Pong{event.value}); });
  bus->subscribe<Damage>([&](const Damage& event) { log += event.source + "@" + who(); });
  bus->post(Pong{1});
  run_as(ann, [&] {
    bus->post(Pong{2});
    bus->post(Wide{7});
    bus->at(5).post(Damage{0, std::string(20, 'd')});
  });
  bus->post(Pong{3});
  run_as(bob, [&] { bus->post_latest(Pong{4}); });
  bus->post(Pong{5});
  bus->drain();
  bus->post(Pong{8});
  bus->drain();
  EXPECT_EQ(log, "p1@0 p2@1 dddddddddddddddddddd@1 p3@0 p4@2 p5@0 p7@1 p8@0 ");
  EXPECT_EQ(link->current_peer(), ev::PeerId::none);
}

TEST_F(Causes, DeliveringInsideAHandlerLendsItsPeerToNothing) {
  ev::Mailbox mailbox(*bus);
  bus->post(Pong{1});
  bus->post_latest(Pong{2});
  timers.after<Pong>(1s, 3);
  mailbox.post(Pong{4});
  run_as(ann, [&] {
    bus->drain();
    timers.advance(1s);
    mailbox.drain();
    bus->raise(Pong{5});
  });
  EXPECT_EQ(log, "p1@0 p2@0 p3@0 p4@0 p5@1 ");
}

TEST_F(Causes, TimersKeepTheirPeerAlsoForAudiences) {
  link->share<Pong>(ev::Audience::sender());
  run_as(bob, [&] { timers.every<Pong>(1s, 1); });
  timers.after<Pong>(1s, 2);
  timers.advance(2s);
  EXPECT_EQ(log, "p1@2 p2@0 p1@2 ");
  EXPECT_EQ(hub->sent, (std::map{std::pair(bob, Texts{pong(1), pong(1)})}));
}

TEST_F(Causes, APeerIsNeverTakenForThatOfALaterLink) {
  run_as(ann, [&] { bus->post(Pong{1}); });
  Hub later;
  std::destroy_at(link.get());
  std::construct_at(link.get(), *bus, later);
  bus->drain();
  EXPECT_EQ(log, "p1@0 ");
}

// As two handlers do that switch fibers.
TEST_F(Causes, ScopesThatEndOutOfOrderLeaveNoPeerBehind) {
  ev::detail::Core& core = ev::detail::Access::core(*bus);
  std::optional<ev::detail::CauseScope> first, second;
  first.emplace(core, ev::detail::Cause{1, ev::detail::any_link, false});
  second.emplace(core, ev::detail::Cause{2, ev::detail::any_link, false});
  EXPECT_EQ(link->current_peer(), bob);
  first.reset();
  second.reset();
  EXPECT_EQ(link->current_peer(), ev::PeerId::none);
}

TEST_F(Causes, PostingWithAPeerAllocatesNothingInSteadyState) {
  const auto frame = [&] {
    for (int post = 0; post < 100; ++post) bus->post(Wide{post});
    bus->drain();
  };
  run_as(ann, [&] {
    frame();
    EXPECT_EQ(heap::allocations_in(frame), 0U);
  });
}

ev::Task await_one_key(Causes& test) { co_await ev::next<Key>(*test.bus); }

ev::Task wait_in_every_way(Causes& test, ev::Task& older) {
  co_await older;
  test.log += test.who();
  co_await ev::delay(test.timers, 1s);
  test.log += test.who();
  co_await ev::next<Key>(*test.bus);
  test.log += test.who();
  co_await test.link->call<Divide>(7, 2, 0, "").to(cat);
  test.log += test.who();
  co_await ev::with_timeout(await_one_key(test), test.timers, 1h);
  test.bus->post(Pong{1});
}

TEST_F(Causes, ATaskKeepsThePeerThatStartedIt) {
  const auto press = [&] { bus->raise<Key>(1, true); };
  ev::Task older = await_one_key(*this), task;
  run_as(ann, [&] { task = wait_in_every_way(*this, older); });
  run_as(bob, press);
  timers.advance(1s);
  run_as(bob, [&] {
    press();
    bus->raise(Pong{2});
  });
  hub->arrive(cat, divide_reply(1));
  link->poll();
  press();
  bus->drain();
  EXPECT_EQ(log, "1 1 1 p2@2 1 p1@1 ");
}

ev::Task throw_at_a_key(Causes& test) {
  co_await ev::next<Key>(*test.bus);
  throw std::out_of_range("no such item");
}

TEST_F(Causes, ATasksExceptionDropsThePeerThatStartedItAndNotTheOneThatWokeIt) {
  Errors errors(*bus);
  ev::Task task;
  run_as(ann, [&] { task = throw_at_a_key(*this); });
  run_as(bob, [&] { bus->raise<Key>(1, true); });
  EXPECT_TRUE(dropped_only(ann, LeaveReason::bad_message, "threw"));
  EXPECT_TRUE(errors.one_with("for peer 1"));

  run_as(bob, [&] { task = throw_at_a_key(*this); });
  EXPECT_THROW(bus->raise<Key>(1, true), std::out_of_range);
  run_as(cat, [] { throw 1; });
  EXPECT_EQ(link->peers(), Peers{bob});
}

TEST(CausedTask, NeedsNoMemoryOfItsBusOnceItIsDone) {
  for (const bool has_peer : {false, true}) {
    ev::Task task;
    CheckedArena arena;  // It checks that all is given back.
    {
      ev::Bus bus(arena);
      Hub hub;
      ev::Link link(bus, hub);
      const auto wait = [](ev::Bus& on) -> ev::Task { co_await ev::next<Ping>(on); };
      bus.subscribe<ev::PeerJoined>([&] { task = wait(bus); });
      has_peer ? hub.inbox()->join(ann, "") : void(task = wait(bus));
      link.poll();
      bus.raise(Ping{1});
    }
    EXPECT_TRUE(task.done() && !task.cancelled());
  }
}

ev::Task serve_keys(Causes& test) {
  for (;;) {
    co_await ev::next<Key>(*test.bus);
    test.log += test.who();
  }
}

TEST_F(Causes, ATaskThatNoPeerStartedHasThePeerThatWakesIt) {
  const ev::Task task = serve_keys(*this);
  for (const ev::PeerId peer : {ann, bob}) run_as(peer, [&] { bus->raise<Key>(1, true); });
  bus->raise<Key>(1, true);
  EXPECT_EQ(log, "1 2 0 ");
}

TEST_F(Causes, AReplayHasThePeerOfWhatAnUntrackedTimerRaised) {
  std::stringstream file;
  ev::Recorder recorder(*bus, file, ev::exact);
  recorder.track<Pong>();
  run_as(bob, [&] { timers.after<Pong>(1s, 1); });
  timers.advance(1s);
  recorder.next_frame();
  recorder.close();
  ev::Replayer replayer(*bus, file);
  replayer.track<Pong>();
  while (replayer.play_frame()) timers.advance(1s);
  EXPECT_EQ(log, "p1@2 p1@2 ");
}

}  // namespace peers

// Each recorded event arrives once, whoever makes it again.
#include <eventsys/mailbox.hpp>
#include <eventsys/timers.hpp>
#include <stdexcept>
#include <thread>

#include "link/linked.hpp"
#include "playback.hpp"
#include "support/hub.hpp"

namespace replayed_input {

using namespace std::chrono_literals;

struct Unheard {};

TEST(Input, ComesFromTheFileAloneUntilTheReplayIsOver) {
  Recording take;
  take.bus.raise(Ping{1});
  take.bus.post(Ping{2});
  take.bus.drain();
  take.recorder.next_frame();
  Playback playback(take.finish());
  EXPECT_TRUE(playback.replayer->play_frame());
  playback.bus->raise(Ping{7});
  playback.bus->post(Ping{8});
  playback.bus->post_latest(Ping{9});
  EXPECT_EQ(playback.bus->drain(), 1U);
  EXPECT_FALSE(playback.replayer->play_frame());
  playback.bus->raise(Ping{3});
  EXPECT_EQ(playback.log, "1 2 3 ");
}

TEST(Input, OfOlderVersionsArrivesOnceToo) {
  Playback playback(golden("recording-v2.rec"));
  ev::Timers timers(*playback.bus);
  ev::Mailbox mailbox(*playback.bus);
  timers.after(3s, Ping{2});
  // Version 2 has a tracked handler's mail in the file.
  playback.bus->subscribe<Ping>([&](const Ping& ping) {
    if (ping.value == 2) mailbox.post(Ping{3});
  });
  for (; playback.replayer->play_frame(); playback.log += '|') {
    playback.bus->drain();
    if (playback.log == "1 ||") timers.advance(3s);
    mailbox.drain();
  }
  EXPECT_EQ(playback.log, "1 ||2 3 4 |");
}

TEST(Input, OfOlderVersionsLeavesAFailedCallsCallbackToItsTrackedHandler) {
  Playback playback(golden("recording-v2.rec"));
  Hub hub;
  ev::Link link(*playback.bus, hub);
  playback.bus->subscribe<Ping>(
      [&] {
        link.call(Pong{}).then([&](const ev::Reply<Pong>&) { playback.bus->raise(Ping{8}); });
        link.poll();
      },
      ev::once);
  EXPECT_TRUE(holds(playback.play(), "1 8 |"));
}

TEST(Input, OfStartUpCodeKeepsItsPlace) {
  const auto start_up = [](ev::Bus& bus, std::string& log) {
    bus.raise(Ping{1});
    log += "loaded ";
    bus.post(Ping{2});
    bus.drain();
    log += "ready ";
  };
  Recording take;
  std::string unused;
  start_up(take.bus, unused);
  take.recorder.check(5);
  take.bus.raise(Ping{3});
  Playback playback(take.finish());
  start_up(*playback.bus, playback.log);
  EXPECT_EQ(playback.log, "1 loaded 2 ready ");
  playback.replayer->check(5);
  EXPECT_EQ(playback.replayer->checked(), 1U);
  EXPECT_EQ(playback.play(), "1 loaded 2 ready 3 |");
}

TEST(Input, ThatTheRecorderDidNotTrackIsTheProgramsOwn) {
  Recording take;
  take.recorder.next_frame();
  Playback playback(take.finish());
  playback.replayer->track<Unheard>();
  int heard = 0;
  playback.bus->subscribe<Unheard>([&] { ++heard; });
  while (playback.replayer->play_frame()) playback.bus->raise(Unheard{});
  EXPECT_EQ(heard, 1);
}

TEST(Input, ThatTheLoopRaisesAgainGivesItTheRecordedResults) {
  const auto add_rules = [](ev::Bus& bus, int& calls) {
    bus.subscribe<Divide>(divide);
    bus.subscribe<Divide>([&calls] { ++calls; });
    bus.subscribe<Ping>(
        [](const Ping& ping) { return ping.value == 2 ? ev::Flow::stop : ev::Flow::pass; });
  };
  const auto ask = [](ev::Bus& bus, int dividend) {
    int quotient = 0;
    std::string note;
    bus.raise<Divide>(dividend, 2, quotient, note);
    return std::to_string(quotient) + ' ' + note;
  };
  Recording take;
  take.recorder.track<Divide>();
  int calls = 0;
  add_rules(take.bus, calls);
  for (const int dividend : {20, 7}) ask(take.bus, dividend);
  for (const int value : {1, 2}) take.bus.raise(Ping{value});

  Playback playback(take.finish());
  playback.replayer->track<Divide>();
  add_rules(*playback.bus, calls = 0);
  playback.replayer->play_frame();
  EXPECT_EQ(ask(*playback.bus, 7), "3 rest 1");
  EXPECT_EQ(ask(*playback.bus, 99), "10 rest 0");
  EXPECT_FALSE(playback.bus->raise(Ping{1}));
  EXPECT_TRUE(playback.bus->raise(Ping{2}));
  EXPECT_EQ(calls, 2);
}

TEST(Input, ThatIsRaisedTwiceAlikeKeepsEachResult) {
  const auto stop_the_second = [](ev::Bus& bus) {
    bus.subscribe<Ping>(
        [calls = 0]() mutable { return ++calls == 2 ? ev::Flow::stop : ev::Flow::pass; });
  };
  Recording take;
  stop_the_second(take.bus);
  for (int times = 0; times < 3; ++times) take.bus.raise(Ping{1});
  Playback playback(take.finish());
  stop_the_second(*playback.bus);
  playback.replayer->play_frame();
  for (const bool stopped : {false, true, false}) EXPECT_EQ(playback.bus->raise(Ping{1}), stopped);
}

TEST(Input, KeepsItsFrameAfterADrainInStartUpCode) {
  Recording take;
  take.bus.raise(Ping{0});
  take.bus.drain();
  take.bus.post(Ping{1});
  take.bus.drain();
  take.recorder.next_frame();
  Playback playback(take.finish());
  playback.bus->drain();
  EXPECT_EQ(playback.play(), "0 1 |");
}

TEST(Input, ThatATimerOrAMailboxBroughtIsPlayedInsideItsCall) {
  const auto run = [](ev::Bus& bus, bool is_live, auto begin_frame) {
    ev::Timers timers(bus);
    ev::Mailbox mailbox(bus);
    std::size_t nested = 0;
    bus.subscribe<Ping>([&](const Ping& ping) {
      ping.value == 1 ? void(timers.after(0s, Unheard{})) : void(mailbox.post(Unheard{}));
      nested += ping.value == 1 ? timers.advance(1s) : mailbox.drain();
    });
    begin_frame();
    if (is_live) timers.after(1s, Ping{1}), mailbox.post(Ping{2});
    return timers.advance(1s) + mailbox.drain() + 10 * nested;
  };
  Recording take;
  EXPECT_EQ(run(take.bus, true, [] {}), 2U);
  Playback playback(take.finish());
  EXPECT_EQ(run(*playback.bus, false, [&] { playback.replayer->play_frame(); }), 2U);
}

TEST(Input, ThatCameBeforeAMailboxsDrainIsPlayedByThen) {
  Recording take;
  ev::Timers(take.bus).advance(1s);
  take.bus.raise(Ping{1});
  Playback playback(take.finish());
  const ev::Timers never_advanced(*playback.bus);
  ev::Mailbox mailbox(*playback.bus);
  playback.bus->subscribe<Ping>([&] { mailbox.post(Unheard{}); });
  playback.replayer->play_frame();
  EXPECT_EQ(mailbox.drain(), 1U);
}

TEST(Input, HasItsRecordedCauseWhoeverMakesItAgain) {
  Recording take;
  take.bus.subscribe<Key>([&] { take.bus.raise(Ping{1}); });
  take.bus.raise<Key>(0, true);
  Playback playback(take.finish());
  Hub hub(Hub::Role::client);
  ev::Link link(*playback.bus, hub);
  link.accept<Pong>();
  playback.bus->subscribe<Pong>([&] { playback.bus->raise(Ping{2}); });
  playback.bus->subscribe<Ping>([&] { EXPECT_EQ(link.current_peer(), ev::PeerId::none); });
  hub.arrive(ev::PeerId::server, ping(0).replace(5, 1, "o"));
  link.poll();
  EXPECT_EQ(playback.log, "1 ");
}

TEST(Input, IsEachRecordersOwnMatter) {
  Recording take;
  std::ostringstream out;
  ev::Recorder only_pongs(take.bus, out);
  only_pongs.track<Pong>();
  ev::Mailbox mailbox(take.bus);
  take.bus.subscribe<Ping>([&] {
    take.bus.raise(Pong{1});
    mailbox.post(Pong{2});
  });
  take.bus.raise(Ping{0});
  mailbox.drain();
  only_pongs.close();
  EXPECT_EQ(printed(take.finish()), "frame 0\n  raise Ping [0]\n");
  EXPECT_TRUE(holds(printed(out.str()), "raise Pong [2]"));
}

TEST(Input, CountsOnceInWhatALoopsCallsReturn) {
  const auto run = [](ev::Bus& bus, bool is_live, auto begin_frame) {
    ev::Timers timers(bus);
    ev::Mailbox mailbox(bus);
    Hub hub(Hub::Role::client);
    ev::Link link(bus, hub);
    link.accept<Ping>();
    begin_frame();
    for (int times = is_live ? 2 : 1; times != 0; --times) {
      timers.after(1s, Ping{1});
      mailbox.post(Ping{2});
      if (is_live) hub.arrive(ev::PeerId::server, ping(3));
    }
    timers.after(1s, Unheard{});
    return std::vector{timers.advance(1s), mailbox.drain(), link.poll()};
  };
  Recording take;
  const std::vector<std::size_t> counts = run(take.bus, true, [] {});
  Playback playback(take.finish());
  EXPECT_EQ(counts, (std::vector<std::size_t>{3, 2, 2}));
  EXPECT_EQ(run(*playback.bus, false, [&] { playback.replayer->play_frame(); }), counts);
}

TEST(Input, LeavesOutTheMailOfATrackedHandlerButNotAnotherThreads) {
  Recording take;
  ev::Mailbox mailbox(take.bus);
  ev::Sender sender = mailbox.sender();
  take.bus.subscribe<Ping>([&](const Ping&) {
    mailbox.post(Pong{1});
    sender.post(Damage{2, "left out"});
    std::jthread([&] { mailbox.post(Pong{3}); }).join();
  });
  take.bus.raise(Ping{0});
  mailbox.post(Pong{4});
  mailbox.drain();
  EXPECT_EQ(
      printed(take.finish()),
      "frame 0\n  raise Ping [0]\n  -- drains 0, advances 0, mailbox drains 1, other posts 2\n"
      "  raise Pong [3]\n  raise Pong [4]\n");
}

TEST(Input, KeepsTheKindOfItsKey) {
  Recording take;
  take.bus.at(Team::red).raise(Ping{0});
  take.bus.at(2).post(Ping{0});
  Playback playback(take.finish());
  ev::Bus& bus = *playback.bus;
  for (const ev::EventKey key :
       {ev::EventKey(Team::red), ev::EventKey(Team::blue), ev::EventKey(1), ev::EventKey(2)}) {
    bus.at(key).subscribe<Pong>([] {});
  }
  Ints cleared;
  bus.subscribe<Ping>(
      [&] { cleared.push_back(static_cast<int>(bus.at(bus.current_key()).clear())); });
  playback.play();
  EXPECT_EQ(cleared, (Ints{1, 1}));
  EXPECT_EQ(bus.at(1).clear() + bus.at(Team::blue).clear(), 2U);
}

TEST(Input, OfTwoReplayersOnOneBusArrivesFromBoth) {
  Recording first, second;
  first.bus.raise(Ping{1});
  second.bus.post(Ping{2});
  Playback playback(first.finish());
  std::istringstream in(second.finish());
  ev::Replayer ghost(*playback.bus, in);
  ghost.track<Ping>();
  playback.bus->raise(Unheard{});
  ghost.play_frame();
  EXPECT_EQ(playback.play(), "1 2 |");
}

TEST(Input, ThatIsPlayedInPlaceOfTheProgramsOwnMayDestroyAnything) {
  Recording take;
  take.bus.raise(Ping{1});
  const std::string file = take.finish();
  for (const bool ends_bus : {false, true}) {
    Playback playback(file);
    playback.bus->subscribe<Ping>(
        [&] { ends_bus ? playback.bus.reset() : playback.replayer.reset(); });
    playback.bus->raise(Ping{9});
    EXPECT_EQ(playback.log, "1 ");
  }
}

/// Its listener throws at a divisor of zero.
struct Serving {
  Serving(ev::Bus& bus, Hub::Role role) : hub(role), link(bus, hub) {
    link.serve<Divide>();
    bus.subscribe<Divide>(divide);
    bus.subscribe<Divide>([this] { ++served; });
  }
  Hub hub;
  ev::Link link;
  int served = 0;
};

TEST(Input, WhoseExceptionALinkCaughtIsCaughtAgain) {
  for (const Hub::Role role : {Hub::Role::client, Hub::Role::server}) {
    const bool is_server = role == Hub::Role::server;
    const ev::PeerId peer = is_server ? ev::PeerId{1} : ev::PeerId::server;
    Recording take;
    take.recorder.track<Divide>();
    const Errors errors(take.bus);
    Serving live(take.bus, role);
    live.hub.inbox()->join(peer, "");
    for (const char divisor : {'\0', '\1'}) {
      live.hub.arrive(peer, std::string("\x96\x01\x01\x01\xa6"
                                        "Divide\xc0\x92\x07") +
                                divisor);
    }
    live.link.poll();

    Playback playback(take.finish());
    playback.replayer->track<Divide>();
    Serving again(*playback.bus, role);
    while (playback.replayer->play_frame()) again.link.poll();
    EXPECT_EQ(again.served, 1);
    EXPECT_EQ(playback.errors.count(), errors.count());
    EXPECT_TRUE(!is_server || playback.errors.one_with("division by zero"));
  }
}

TEST(Input, GivesAServerItsPeersAlsoThoseFromBeforeTheRecording) {
  using Peers = std::vector<ev::PeerId>;
  const ev::PeerId early{4}, late{5}, idle{6};
  const auto update = [&](ev::Link& link, std::vector<Peers>& seen) {
    seen.push_back(link.peers());
    link.poll();
    seen.push_back(link.peers());
    if (link.drop(idle)) seen.push_back(link.peers());
  };
  std::vector<Peers> live_peers, replayed_peers;
  std::ostringstream out;
  {
    ev::Bus bus;
    Hub hub;
    ev::Link link(bus, hub);
    hub.inbox()->join(early, "");
    link.poll();
    ev::Recorder recorder(bus, out);
    for (int frame = 0; frame < 3; ++frame, recorder.next_frame()) {
      if (frame == 0) hub.inbox()->join(late, "");
      if (frame == 1) hub.inbox()->join(idle, "");
      if (frame == 2) hub.inbox()->leave(early, ev::LeaveReason::timed_out, "");
      update(link, live_peers);
    }
  }
  Playback playback(out.str());
  Hub hub;
  ev::Link link(*playback.bus, hub);
  while (playback.replayer->play_frame()) update(link, replayed_peers);
  EXPECT_EQ(live_peers.size(), 7U);
  EXPECT_EQ(live_peers.back(), Peers{late});
  EXPECT_EQ(replayed_peers, live_peers);
  EXPECT_EQ(link.peers(), Peers());
  EXPECT_TRUE(hub.disconnected.empty());
}

TEST(Input, GivesTheNextServerOnlyItsOwnPeers) {
  const auto run = [](ev::Bus& bus, bool is_live, auto begin_frame, auto end_frame) {
    std::vector<std::vector<ev::PeerId>> seen;
    for (const ev::PeerId peer : {ev::PeerId{1}, ev::PeerId{2}}) {
      Hub hub;
      ev::Link link(bus, hub);
      begin_frame();
      if (is_live) hub.inbox()->join(peer, "");
      link.poll();
      seen.push_back(link.peers());
      end_frame();
    }
    return seen;
  };
  Recording take;
  const auto live = run(take.bus, true, [] {}, [&] { take.recorder.next_frame(); });
  Playback playback(take.finish());
  EXPECT_EQ(run(*playback.bus, false, [&] { playback.replayer->play_frame(); }, [] {}), live);
}

}  // namespace replayed_input

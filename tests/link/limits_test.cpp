// What a server allows its peers, and whom it drops.
#include <eventsys/timers.hpp>

#include "server.hpp"

namespace peers {

TEST(PeerLimits, AnEventCountsWithTheFieldsThatItsMessageLeftOut) {
  const auto path = [](char points) {
    return std::string("\x95\x01\x00\xa4Path\xc0\x91\xdc\x00", 12) + points +
           std::string(static_cast<std::size_t>(points), '\x90');
  };
  Server server({.message_bytes = 1000, .bytes_per_second = 2500});
  server.link->accept<Path>();
  server.link->share<Path>(cat);
  server.hub->arrive(ann, path(100));
  for (int sent = 0; sent < 20; ++sent) server.hub->arrive(bob, path(50));
  server.hub->inbox()->leave(bob, LeaveReason::closed, "");
  EXPECT_EQ(server.poll(), "-1 -2 ");
  EXPECT_TRUE(holds(server.left.at(0).detail,
                    "with its missing fields, it exceeds PeerLimits::message_bytes"));
  EXPECT_TRUE(holds(server.left.at(1).detail, "bytes_per_second"));
  EXPECT_GE(server.hub->sent[cat].size(), 1U);
  EXPECT_LT(server.hub->sent[cat].size(), 20U);
}

TEST(PeerLimits, GarbageDropsItsSenderAloneAndIsNoError) {
  const std::string cases[][2] = {
      {"", "a message could not be read"},
      {"\xc1", "not MessagePack"},
      {ping('\xc3'), "Ping could not be read"},
      {ping(1).replace(5, 1, "u") + "more", "Pung could not be read"},
      {divide_call(1, '\xc3'), "a call of Divide could not be served"},
      {std::string("\x95\x01\x02\x01\x07\x90"), "the reply to Divide could not be read"},
      {std::string(101, 'x'),
       "a message of 101 bytes exceeds PeerLimits::message_bytes, which is 100"}};
  for (const auto& [garbage, detail] : cases) {
    Server server({.message_bytes = 100});
    server.call(ann);
    for (const std::string& message : {ping(1), garbage, ping(2)}) server.hub->arrive(ann, message);
    server.hub->arrive(bob, ping(3));
    EXPECT_EQ(server.poll(), "1@1 -1 3@2 ");
    EXPECT_TRUE(server.dropped_only(ann, LeaveReason::bad_message, detail));
    EXPECT_EQ(server.replies.size(), 1U);
    EXPECT_EQ(server.link->dropped(), 1U);
  }
}

TEST(PeerLimits, AFloodDropsItsSenderAndCrowdsOutNobody) {
  const std::pair<ev::PeerLimits, std::string> cases[] = {
      {{.messages_per_second = 100}, "messages_per_second, which is 100"},
      {{.message_bytes = 100, .bytes_per_second = 1100}, "bytes_per_second, which is 1100"},
      {{.receive_backlog_bytes = 6000}, "receive_backlog_bytes, which is 6000"}};
  for (const auto& [limits, detail] : cases) {
    Server server(limits);
    const Values<Ping> heard(*server.bus);
    for (int sent = 0; sent < 5000; ++sent) server.hub->arrive(ann, bare_ping(1));
    for (int sent = 0; sent < 80; ++sent) server.hub->arrive(bob, bare_ping(2));
    server.poll();
    EXPECT_EQ(std::ranges::count(heard, 2), 80);
    EXPECT_LT(std::ranges::count(heard, 1), 1000);
    EXPECT_TRUE(server.dropped_only(ann, LeaveReason::flooding, detail));
  }
}

TEST(PeerLimits, WhatPiledUpInAnOutageMayComeOverManyPollsButNoMore) {
  Server server({.messages_per_second = 100}, {ann, bob});
  for (int frame = 0; frame < 6; ++frame) {
    std::this_thread::sleep_for(100ms);
    server.poll();
  }
  for (int frame = 0; frame < 15; ++frame) {
    for (int sent = 0; sent < 10; ++sent) server.hub->arrive(ann, ping(1));
    for (int sent = 0; sent < 500; ++sent) server.hub->arrive(bob, ping(1));
    server.poll();
  }
  EXPECT_TRUE(server.dropped_only(bob, LeaveReason::flooding, "messages_per_second"));
}

TEST(PeerLimits, AnUnusedRateIsSavedForOnlyTwiceTheTimeout) {
  ev::detail::Quotas quotas;
  quotas.set_limits({.messages_per_second = 1000});
  quotas.set_timeout(50ms);
  ASSERT_TRUE(quotas.add(ann));
  std::this_thread::sleep_for(600ms);
  const auto start = std::chrono::steady_clock::now();
  quotas.renew();
  const auto message = ev::detail::Arrival::of(ev::detail::ArrivalKind::message, ann, {"", 0});
  int taken = 0;
  while (quotas.charge(message) == ev::detail::Excess::none) ++taken;
  const auto earned_meanwhile = (std::chrono::steady_clock::now() - start) / 1ms + 1;
  EXPECT_GE(taken, 1099);
  EXPECT_LE(taken, 1100 + earned_meanwhile);
}

TEST(PeerLimits, TheReceiveBacklogHoldsAllThatTheRatesAllowInATimeout) {
  const ev::PeerLimits limits;
  EXPECT_GE(limits.receive_backlog_bytes,
            31 * (limits.bytes_per_second + 64 * limits.messages_per_second));
}

constexpr std::size_t kibibyte = 1024, mebibyte = 1024 * kibibyte;

/// Ann takes 50 KiB in each poll. Damage is relayed to her.
struct Backlogs : testing::Test, Server {
  static constexpr ev::PeerId dan{4};

  Backlogs()
      : Server({.bytes_per_second = SIZE_MAX, .send_backlog_bytes = mebibyte},
               {ann, bob, cat, dan}) {
    hub->takes_per_pump[ann] = 50 * kibibyte;
    link->accept<Damage>();
    link->share<Damage>(ann);
  }

  void send_to_ann(std::size_t kibibytes) {
    for (; kibibytes != 0; kibibytes -= 10)
      link->to(ann).send(Damage{0, std::string(10 * kibibyte, 'x')});
  }
  void chat(ev::PeerId peer, std::size_t kibibytes) {
    hub->arrive(peer, message_of<Damage>({}, Damage{0, std::string(kibibytes * kibibyte, 'x')}));
  }
  void end_grace() {
    for (int frame = 0; frame < 3; ++frame) {
      send_to_ann(2000);
      poll();
    }
  }
  void let_ann_fall_silent() {
    hub->takes_per_pump[ann] = 0;
    send_to_ann(10);
    poll();
    std::this_thread::sleep_for(1100ms);
    poll();
  }
};

TEST_F(Backlogs, ASnapshotOfAnySizeDropsNeitherItsReceiverNorThoseWhoChat) {
  for (int frame = 0; frame < 20 || link->status(ann).backlog_bytes > mebibyte / 2; ++frame) {
    if (frame < 20) send_to_ann(1000);
    chat(bob, 10);
    poll();
    ASSERT_TRUE(left.empty()) << left[0].detail;
  }
}

TEST_F(Backlogs, OneMessageOfEachPeerMayAskForALevel) {
  end_grace();
  std::size_t asked = 0;
  bus->subscribe<Ping>([&] { send_to_ann(std::exchange(asked, 0)); });
  for (const auto& [peer, size] : {std::pair(bob, 700U), {cat, 10000U}, {ann, 2000U}}) {
    asked = size;
    for (int frame = 0; frame < 3; ++frame) {
      hub->arrive(peer, ping(1));
      poll();
    }
  }
  EXPECT_TRUE(left.empty());
}

TEST_F(Backlogs, WhatAllPiledUpDuringTheServersOutageCostsNobodyTheirPlace) {
  for (int frame = 0; frame < 100; ++frame) {
    for (const ev::PeerId peer : {bob, cat, dan}) chat(peer, frame < 25 ? 60 : 5);
    poll();
  }
  EXPECT_TRUE(left.empty());
}

TEST_F(Backlogs, UnreliableEventsAreHeldAgainstNobody) {
  end_grace();
  link->share<Damage>(ann, ev::Delivery::unreliable);
  for (int frame = 0; frame < 30; ++frame) {
    chat(bob, 60);
    send_to_ann(60);
    poll();
  }
  EXPECT_TRUE(left.empty());
}

TEST_F(Backlogs, APeerKeepsItsPlaceWhileItLoadsWithASnapshotWaiting) {
  send_to_ann(5000);
  let_ann_fall_silent();
  send_to_ann(500);
  poll();
  EXPECT_TRUE(left.empty());
}

TEST_F(Backlogs, TheHeaviestSendersAreDroppedUntilTheBystanderKeepsUp) {
  for (int frame = 0; frame < 300; ++frame) {
    chat(bob, 45);
    chat(cat, 60);
    chat(dan, 20);
    poll();
    ASSERT_LT(link->status(ann).backlog_bytes, 6 * mebibyte);
  }
  EXPECT_EQ(hub->disconnected,
            (std::map{std::pair(cat, LeaveReason::flooding), {bob, LeaveReason::flooding}}));
  EXPECT_EQ(left.at(0).peer, cat);
  EXPECT_TRUE(
      holds(left.at(0).detail, "another peer's backlog exceeds PeerLimits::send_backlog_bytes"));
}

TEST_F(Backlogs, WhatAHandlerPostsCountsForTheSender) {
  bus->subscribe<Ping>([&] { bus->post(Damage{0, std::string(80 * kibibyte, 'x')}); });
  for (int frame = 0; frame < 200; ++frame) {
    hub->arrive(bob, ping(1));
    chat(cat, 1);
    poll();
    bus->drain();
  }
  EXPECT_TRUE(dropped_only(bob, LeaveReason::flooding, "another peer's backlog"));
}

TEST_F(Backlogs, WhatATimerSendsIsTheServersOwnWhoeverStartedIt) {
  ev::Timers timers(*bus);
  bus->subscribe<Ping>([&] { timers.every<Damage>(1s, 0, std::string(80 * kibibyte, 'x')); });
  hub->arrive(bob, ping(1));
  for (int frame = 0; frame < 200; ++frame) {
    poll();
    timers.advance(1s);
  }
  EXPECT_GT(link->status(ann).backlog_bytes, 5 * mebibyte);
  EXPECT_TRUE(left.empty());
}

TEST_F(Backlogs, OneThatHasStoppedConfirmingIsStalledAndCostsNoSenderItsPlace) {
  let_ann_fall_silent();
  for (int frame = 0; frame < 20; ++frame) {
    chat(bob, 60);
    poll();
  }
  EXPECT_TRUE(dropped_only(ann, LeaveReason::stalled, "send_backlog_bytes, which is 1048576"));
}

TEST_F(Backlogs, OneThatHasStoppedConfirmingIsDroppedAlsoBetweenPolls) {
  let_ann_fall_silent();
  send_to_ann(5000);
  EXPECT_LT(hub->backlogs[ann], mebibyte + 100 * kibibyte);
  poll();
  EXPECT_TRUE(dropped_only(ann, LeaveReason::stalled, "send_backlog_bytes"));
}

TEST_F(Backlogs, APeerCannotAskForMoreAndMoreInOnePoll) {
  bus->subscribe<Ping>([&] { send_to_ann(500); });
  for (int sent = 0; sent < 100; ++sent) hub->arrive(ann, ping(1));
  poll();
  EXPECT_LT(hub->backlogs[ann], 10 * mebibyte);
  EXPECT_TRUE(dropped_only(ann, LeaveReason::stalled, "send_backlog_bytes"));
}

TEST_F(Backlogs, APeerCannotAskForMoreThanItTakes) {
  bus->subscribe<Ping>([&] { send_to_ann(100); });
  for (int frame = 0; frame < 120; ++frame) {
    hub->arrive(ann, ping(1));
    poll();
  }
  EXPECT_TRUE(dropped_only(ann, LeaveReason::stalled, "send_backlog_bytes"));
}

/// Ann is past her limit. It has a clock of its own, since a link's would take too long.
struct SlowPeer : testing::Test {
  SlowPeer() {
    for (const ev::PeerId peer : {ann, bob}) hub.inbox()->join(peer, "");
    link->poll();
    hub.backlogs[ann] = 9 * mebibyte;
  }

  /// Who is dropped within two minutes, and when. `each_second` gives what is added and taken.
  std::string run(ev::PeerId sender, auto each_second) {
    const auto start = std::chrono::steady_clock::now();
    ev::detail::SendBacklogs& backlogs = link->outbox.backlogs;
    for (int second = 0; second < 120; ++second) {
      const auto [added, taken] = each_second(second);
      const ev::detail::HandlingScope handling(*link->bus.core(), link->port.id(), sender,
                                               ev::detail::Catcher::server,
                                               sender == ev::PeerId::none);
      hub.backlogs[ann] += added * kibibyte;
      backlogs.takes_more_from(sender);
      backlogs.note_sent({ann}, added * kibibyte, ev::Delivery::reliable);
      backlogs.look();
      hub.backlogs[ann] -= taken * kibibyte;
      backlogs.review(start + second * 1s);
      if (hub.disconnected.empty()) continue;
      return (hub.disconnected.contains(ann) ? "ann at " : "bob at ") + std::to_string(second);
    }
    return "nobody";
  }

  using Flow = std::pair<std::size_t, std::size_t>;
  ev::Bus bus;
  Hub hub;
  const std::shared_ptr<ev::detail::LinkState> link = std::make_shared<ev::detail::LinkState>(
      bus, hub, ev::WireLimits(), 1000, 1s, ev::PeerLimits());
};

TEST_F(SlowPeer, StaysWhileItCatchesUp) {
  EXPECT_EQ(run({}, [](int second) { return Flow(second < 15 ? 5000 : 10, 100); }), "nobody");
}

TEST_F(SlowPeer, IsStalledIfItFallsFurtherBehind) {
  EXPECT_EQ(run({}, [](int) { return Flow(101, 100); }), "ann at 30");
}

TEST_F(SlowPeer, IsStalledAlsoIfItFallsBehindInSteps) {
  EXPECT_EQ(run({}, [](int second) { return Flow((second + 9) / 10 % 2 == 1 ? 500 : 0, 1); }),
            "ann at 50");
}

TEST_F(SlowPeer, IsStalledAlsoIfItIsSilentBetweenItsConfirmations) {
  EXPECT_EQ(run({}, [](int second) { return Flow(1000, second % 2 == 0 ? 64 : 0); }), "ann at 30");
}

TEST_F(SlowPeer, CostsASenderItsPlaceIfItTakesSteadilyButALittleLess) {
  EXPECT_EQ(run(bob, [](int) { return Flow(101, 100); }), "bob at 10");
}

TEST_F(SlowPeer, CostsNoSenderItsPlaceIfItTakesOnlyATrickle) {
  EXPECT_EQ(run(bob, [](int) { return Flow(3, 1); }), "ann at 10");
}

}  // namespace peers

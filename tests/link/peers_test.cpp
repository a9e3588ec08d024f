// Peers as a link gives them to any PeerTransport.
#include "server.hpp"

namespace peers {

/// Counts how often it is encoded.
struct Costly {
  static inline int encodings = 0;
  int value() const { return ++encodings; }
};

}  // namespace peers

EVENTSYS_FIELDS_OF(peers::Costly, it.value());

namespace peers {

TEST_F(WithPeers, ArrivalsEventsAndDeparturesComeInOrderWithTheirPeer) {
  const ev::PeerId dan{4};
  hub->arrive(dan, ping(1));
  hub->inbox()->join(dan, "there");
  hub->arrive(dan, ping(2));
  hub->arrive(ann, ping(3));
  hub->inbox()->leave(dan, LeaveReason::timed_out, "gone\x1b[2J");
  hub->inbox()->leave(dan, LeaveReason::closed, "again");
  hub->arrive(dan, ping(4));
  EXPECT_EQ(poll(), "+4 2@4 3@1 -4 ");
  EXPECT_EQ(link->current_peer(), ev::PeerId::none);
  EXPECT_EQ(link->peers(), (Peers{ann, bob, cat}));
  EXPECT_EQ(left.at(0).reason, LeaveReason::timed_out);
  EXPECT_EQ(left.at(0).detail, "\"gone\\x1b[2J\"");
}

TEST_F(WithPeers, TheCurrentPeerHoldsInNestedRaisesCallsAndRepliesButNotForOtherLinks) {
  Hub other_hub;
  const ev::Link other(*bus, other_hub);
  bus->subscribe<Divide>([&] {
    bus->raise(Ping{5});
    bus->post(Ping{6});
    EXPECT_EQ(other.current_peer(), ev::PeerId::none);
  });
  hub->arrive(bob, divide_call(1));
  link->call<Divide>(7, 2, 0, "").to(cat).then([&](auto&&) { log += "reply " + who(); });
  hub->arrive(cat, divide_reply(1));
  link->poll();
  bus->drain();
  EXPECT_EQ(log, "5@2 reply 3 6@2 ");
  EXPECT_EQ(reached(), (Peers{bob, cat}));
}

TEST_F(WithPeers, EachAudienceReachesItsPeers) {
  bus->subscribe<Ping>([&] { bus->at(3).raise(Pong{1}); });
  const auto reached_by = [&] {
    hub->arrive(bob, ping(1));
    poll();
    const Peers in_answer = reached();
    bus->at(1).raise(Pong{1});
    return std::pair(in_answer, reached());
  };
  link->share<Pong>();
  EXPECT_EQ(reached_by(), std::pair(Peers{ann, bob, cat}, Peers{ann, bob, cat}));
  link->share<Pong>(ev::Audience::others());
  link->share<Pong>();
  EXPECT_EQ(reached_by(), std::pair(Peers{ann, cat}, Peers{ann, bob, cat}));
  link->share<Pong>(ev::Audience::sender());
  EXPECT_EQ(reached_by(), std::pair(Peers{bob}, Peers{}));
  link->share<Pong>(cat);
  EXPECT_EQ(reached_by(), std::pair(Peers{cat}, Peers{cat}));
  link->share<Pong>([](ev::PeerId peer, ev::EventKey key) { return key == peer; },
                    ev::Delivery::unreliable);
  EXPECT_EQ(reached_by(), std::pair(Peers{cat}, Peers{ann}));
  EXPECT_EQ(hub->last_delivery, ev::Delivery::unreliable);
}

TEST_F(WithPeers, OnlyAnAudienceRelaysAndNeverToTheSenderOrAnotherLink) {
  Hub other_hub(Hub::Role::client);
  ev::Link other(*bus, other_hub);
  const auto all = [](ev::PeerId, ev::EventKey) { return true; };
  other.share<Ping>(all);
  link->share<Ping>();
  hub->arrive(bob, ping(1));
  poll();
  EXPECT_EQ(reached(), Peers{});

  link->share<Ping>(all);
  hub->arrive(bob, ping(2));
  poll();
  EXPECT_EQ(hub->sent[ann], Texts{ping(2)});
  EXPECT_EQ(reached(), (Peers{ann, cat}));
  EXPECT_EQ(other_hub.sends, 0);
}

TEST_F(WithPeers, ACallIsNotRelayed) {
  link->share<Divide>(ev::Audience::others());
  hub->arrive(bob, divide_call(1));
  poll();
  EXPECT_EQ(reached(), Peers{bob});
}

TEST_F(WithPeers, AnEventIsEncodedOnceForAllAndNotAtAllForNobody) {
  link->share<Costly>();  // A link's first use of an event looks at the fields of a default one.
  Costly::encodings = 0;
  link->to(ev::Audience::others()).send(Costly());
  link->to(ev::Audience::sender()).send(Costly());
  EXPECT_EQ(std::exchange(Costly::encodings, 0), 1);
  EXPECT_EQ(hub->sends, 1);
  EXPECT_EQ(reached(), (Peers{ann, bob, cat}));
}

TEST_F(WithPeers, OneEventCanGoToOnePeerWithoutALocalRaise) {
  link->to(bob).send<Ping>(4);
  link->to(bob).at(5).send(Ping{6});
  link->to(ev::PeerId{99}).send(Ping{7});
  EXPECT_EQ(hub->sent[bob], (Texts{ping(4), ping(6).replace(8, 1, "\x05")}));
  EXPECT_EQ(reached(), Peers{bob});
  EXPECT_EQ(log, "");
}

TEST_F(WithPeers, APredicateMaySendAndDropPeers) {
  link->share<Pong>([&](ev::PeerId peer, ev::EventKey) {
    if (peer == bob) link->to(cat).send(Ping{1});
    if (peer == cat) link->drop(ann);
    return peer != cat;
  });
  bus->raise(Pong{2});
  EXPECT_EQ(hub->sent[cat], Texts{ping(1)});
  EXPECT_EQ(hub->sent[bob], Texts{ping(2).replace(5, 1, "o")});
  EXPECT_EQ(reached(), (Peers{bob, cat}));
}

TEST_F(WithPeers, AGuardRefusesBeforeAnyListenerAndStaysWhenTheEventIsNamedAgain) {
  link->accept<Ping>([](ev::PeerId peer, ev::EventKey key, const Ping& event) {
    return key == peer && event.value < 9;
  });
  link->accept<Ping>();
  link->share<Ping>(ev::Audience::others());
  hub->arrive(ann, ping(1).replace(8, 1, "\x02"));
  hub->arrive(bob, ping(9).replace(8, 1, "\x02"));
  EXPECT_EQ(poll(), "");
  EXPECT_EQ(reached(), Peers{});
  hub->arrive(bob, ping(3).replace(8, 1, "\x02"));
  EXPECT_EQ(poll(), "3@2 ");
  EXPECT_EQ(link->refused(), 2U);
  EXPECT_EQ(link->peers().size(), 3U);
}

TEST_F(WithPeers, WhatAGuardRaisesIsTheServersOwn) {
  link->share<Pong>();
  link->accept<Ping>([&](ev::PeerId, ev::EventKey, const Ping&) { return bus->raise(Pong{1}); });
  hub->arrive(ann, ping(1));
  EXPECT_EQ(poll(), "");
  EXPECT_EQ(reached(), (Peers{ann, bob, cat}));
}

TEST_F(Linked, ARefusedCallEndsAsDroppedAndGuardsNeedNoPeers) {
  int served = 0;
  server.bus->subscribe<Divide>([&served] { ++served; });
  server.link->serve<Divide>(
      [](ev::PeerId peer, ev::EventKey, int, int divisor, int, const std::string&) {
        return peer == ev::PeerId::none && divisor != 0;
      });
  call(1, 0);
  exchange();
  EXPECT_TRUE(replies.one(ev::CallStatus::dropped, "its guard refused it"));
  call(1, 1);
  exchange();
  EXPECT_TRUE(replies.one(ev::CallStatus::replied, ""));
  EXPECT_EQ(served, 1);
  EXPECT_FALSE(server.link->drop(ev::PeerId::none));
}

TEST(Admission, NothingIsTakenFromOrSentToAClientThatIsNotAdmitted) {
  Server server({}, {});
  server.link->share<Pong>();
  server.link->admit([&](const ev::PeerJoined& client) -> ev::Admission {
    if (client.peer == ann) server.bus->raise(Pong{1});
    if (client.offer == "old") return ev::Admission::refuse("please update");
    return client.offer == "secret";
  });
  for (const auto& [peer, offer] : {std::pair(ann, "guess"), {bob, "secret"}, {cat, "old"}}) {
    server.hub->inbox()->join(peer, "there", offer);
    server.hub->arrive(peer, ping(1));
    server.hub->arrive(peer, divide_call(1));
  }
  server.bus->raise(Pong{2});
  server.call(bob);
  EXPECT_EQ(server.reached(), Peers{});
  EXPECT_EQ(server.poll(), "+2 1@2 ");
  EXPECT_EQ(server.reached(), Peers{bob});
  EXPECT_EQ(server.hub->admitted, Peers{bob});
  EXPECT_TRUE(server.replies.one(ev::CallStatus::link_closed, "not connected"));
  ASSERT_EQ(server.refused.size(), 2U);
  EXPECT_EQ(server.refused[1].detail, "please update");
  EXPECT_EQ(server.hub->disconnected,
            (std::map{std::pair(ann, LeaveReason::refused), {cat, LeaveReason::refused}}));
  static_assert(!std::is_convertible_v<const char*, ev::Admission>);
}

TEST(Admission, APollInsideTheHookSpendsNothing) {
  Server server({}, {});
  server.link->admit([&](const ev::PeerJoined&) { return server.link->poll() == 0; });
  server.hub->inbox()->join(ann, "there");
  server.hub->arrive(ann, ping(1));
  server.hub->inbox()->leave(ann, LeaveReason::closed, "");
  EXPECT_EQ(server.poll(), "+1 1@1 -1 ");
}

TEST(Admission, AFullServerRefusesUntilOneHasLeft) {
  Server server({.peers = 2, .message_bytes = 100});
  EXPECT_EQ(server.refused.at(0).reason, LeaveReason::server_full);
  server.hub->inbox()->join(ev::PeerId{4}, "", std::string(101, 'x'));
  server.hub->inbox()->join(ev::PeerId{5}, "");
  server.link->drop(ann);
  EXPECT_EQ(server.poll(), "-1 +5 ");
  EXPECT_TRUE(holds(server.refused.at(1).detail, "its offer exceeds PeerLimits::message_bytes"));
}

TEST_F(WithPeers, MisusesAreErrors) {
  EXPECT_TRUE(holds(error_of([&] { link->forward<Pong>(); }), "a server cannot forward Pong"));
  hub->inbox()->receive("", 0);
  EXPECT_TRUE(holds(stderr_of([&] { poll(); }), "must use receive_from"));
  bool (*no_guard)(ev::PeerId, ev::EventKey, const Pong&) = nullptr;
  EXPECT_TRUE(
      holds(error_of([&] { link->accept<Pong>(no_guard); }), "null guard cannot check Pong"));
  const std::function<bool(ev::PeerId, ev::EventKey)> no_predicate;
  EXPECT_TRUE(holds(error_of([&] { link->share<Pong>(no_predicate); }), "null predicate"));
  EXPECT_TRUE(holds(error_of([&] { link->admit(nullptr); }), "null hook"));
  Probe probe;
  probe.link.admit([](const ev::PeerJoined&) { return true; });
  EXPECT_TRUE(probe.errors.one_with("only a server's link"));
}

TEST_F(WithPeers, ADroppedPeerIsHeardNoMoreAndItsCallsEndOnceBeforeItsDeparture) {
  bus->subscribe<Ping>([&] { link->drop(ann, "rude"); });
  bus->subscribe<ev::PeerLeft>(
      [&] { EXPECT_TRUE(replies.one(ev::CallStatus::link_closed, "has left: rude")); });
  call(ann);
  call(bob);
  hub->arrive(ann, ping(1));
  hub->arrive(ann, ping(2));
  hub->arrive(ann, divide_reply(1));
  hub->arrive(bob, ping(3));
  EXPECT_EQ(poll(), "1@1 -1 3@2 ");
  EXPECT_TRUE(dropped_only(ann, LeaveReason::dropped, "rude"));
  link->close();
  EXPECT_TRUE(replies.one(ev::CallStatus::link_closed, "it was closed"));
}

TEST_F(WithPeers, ADropWakesAWait) {
  EXPECT_FALSE(link->wait_for(0s));
  EXPECT_TRUE(link->drop(bob));
  EXPECT_FALSE(link->drop(bob));
  EXPECT_TRUE(link->wait_for(1h));
  EXPECT_EQ(poll(), "-2 ");
}

TEST_F(WithPeers, OnlyThePeerThatWasCalledCanAnswer) {
  call(ann);
  hub->arrive(bob, divide_reply(1));
  poll();
  EXPECT_TRUE(replies.empty());
  hub->arrive(ann, divide_reply(1));
  poll();
  EXPECT_TRUE(replies.one(ev::CallStatus::replied, ""));
  call(ev::PeerId::none);
  poll();
  EXPECT_TRUE(replies.one(ev::CallStatus::nobody_serving, "must name the peer"));
}

TEST(Peers, AClientsForwardedRaiseEndsWhenItsServerLeaves) {
  ev::Bus bus;
  Errors errors(bus);
  Hub hub(Hub::Role::client);
  ev::Link link(bus, hub);
  link.accept<Ping>();
  link.forward<Pong>();
  bus.subscribe<Ping>([&] { bus.raise(Pong{1}); });
  hub.arrive(ev::PeerId::server, ping(1));
  hub.inbox()->leave(ev::PeerId::server, LeaveReason::closed, "bye");
  link.poll();
  EXPECT_TRUE(errors.one_with("the call of Pong failed: its peer has left: bye"));
  EXPECT_FALSE(link.is_open());
}

TEST_F(WithPeers, AReplyThatIsTooLargeFailsItsCallAndNotThePoll) {
  bus->subscribe<Divide>([](int, int, int&, std::string& note) { note.resize(2 << 20); });
  hub->arrive(ann, divide_call(1));
  EXPECT_TRUE(holds(stderr_of([&] { poll(); }), "WireLimits::bytes"));
  EXPECT_TRUE(holds(hub->sent[ann].at(0), "WireLimits::bytes"));
  EXPECT_EQ(link->dropped(), 1U);
  EXPECT_TRUE(left.empty());
}

TEST(Peers, UsersCodeMayDestroyTheLinkTheBusOrTheTransport) {
  for (int place = 0; place < 5; ++place) {
    for (int victim = 0; victim < 3; ++victim) {
      Server server({}, {ann});
      int calls = 0;
      const auto strike = [&](int here) {
        if (here != place || calls++ != 0) return true;
        if (victim == 0) server.link.reset();
        if (victim == 1) server.bus.reset();
        if (victim == 2) server.hub.reset();
        return true;
      };
      server.bus->clear();
      server.bus->subscribe<Ping>([&] { server.bus->raise(Pong{1}); });
      server.bus->subscribe<ev::PeerLeft>([&] { strike(0); });
      server.link->admit([&](const ev::PeerJoined&) { return strike(1); });
      server.link->accept<Ping>([&](ev::PeerId, ev::EventKey, const Ping&) { return strike(2); });
      server.link->serve<Divide>([&](auto&&...) { return strike(3); });
      server.link->share<Pong>([&](ev::PeerId, ev::EventKey) { return strike(4); });
      server.call(ann);
      server.hub->inbox()->join(bob, "");
      for (const std::string& message : {ping(1), divide_call(1), ping('\xc1')})
        server.hub->arrive(bob, message);
      server.link->poll();
      server.link.reset();
      EXPECT_GE(calls, 1);
      EXPECT_EQ(server.replies.size(), 1U);
    }
  }
}

TEST(Peers, AClientsLinkClosesAfterItsServerHasLeft) {
  ev::Bus bus;
  Hub hub(Hub::Role::client);
  Replies replies;
  ev::Link link(bus, hub);
  std::string log;
  bus.subscribe<ev::PeerJoined>(Note{&log, '+'});
  bus.subscribe<ev::PeerLeft>(Note{&log, '-'});
  link.call<Divide>(7, 2, 0, "").then(replies.add());
  EXPECT_EQ(hub.sent[ev::PeerId::server].size(), 1U);
  hub.inbox()->join(ev::PeerId::server, "there");
  hub.inbox()->leave(ev::PeerId::server, LeaveReason::dropped, "rude");
  link.poll();
  EXPECT_EQ(log, "+-");
  EXPECT_FALSE(link.is_open());
  EXPECT_TRUE(replies.one(ev::CallStatus::link_closed, "rude"));
}

}  // namespace peers

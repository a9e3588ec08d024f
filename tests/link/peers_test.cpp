// Peers as a link gives them to any PeerTransport.
#include <memory>
#include <thread>

#include "linked.hpp"
#include "support/hub.hpp"

namespace peers {

using namespace std::chrono_literals;
using Peers = std::vector<ev::PeerId>;
using Texts = std::vector<std::string>;
using ev::LeaveReason;

constexpr ev::PeerId ann{1}, bob{2}, cat{3};

struct Point {
  double x = 0, y = 0;
  EVENTSYS_FIELDS(x, y);
};
DECLARE_EVENT_TRAIT(Path, std::vector<Point>);

/// Counts how often it is encoded.
struct Costly {
  static inline int encodings = 0;
  int value() const { return ++encodings; }
};

}  // namespace peers

EVENTSYS_FIELDS_OF(peers::Costly, it.value());

namespace peers {

std::string divide_call(char id, char divisor = 2) {
  return std::string("\x96\x01\x01") + id +
         "\xa6"
         "Divide\xc0\x94\x07" +
         divisor + std::string("\x00\xa0", 2);
}
std::string divide_reply(char id) { return std::string("\x95\x01\x02") + id + "\xc2\x92\x03\xa0"; }

/// Its bus keeps the default error handler, so any error fails the test.
struct Server {
  explicit Server(const ev::PeerLimits& limits = {}, const Peers& clients = {ann, bob, cat})
      : link(std::make_unique<ev::Link>(
            *bus, *hub,
            ev::LinkOptions{.limits = {}, .inbox_bytes = 1000, .peer_limits = limits})) {
    bus->subscribe<ev::PeerJoined>([this] { log += "+" + who(); });
    bus->subscribe<ev::PeerLeft>([this](const ev::PeerLeft& event) {
      log += "-" + who();
      left.push_back(event);
    });
    bus->subscribe<ev::PeerRefused>(
        [this](const ev::PeerRefused& event) { refused.push_back(event); });
    bus->subscribe<Ping>(
        [this](const Ping& event) { log += std::to_string(event.value) + "@" + who(); });
    bus->subscribe<Divide>(divide);
    link->accept<Ping>();
    link->serve<Divide>();
    for (const ev::PeerId peer : clients) hub->inbox()->join(peer, "here");
    link->poll();
    log.clear();
  }

  std::string who() const {
    return std::to_string(static_cast<std::uint64_t>(link->current_peer())) + ' ';
  }

  /// Polls, and returns what was heard since the last call.
  std::string poll() {
    link->poll();
    return std::exchange(log, "");
  }

  /// Who was sent anything since the last call.
  Peers reached() {
    Peers all;
    for (const auto& [peer, messages] : std::exchange(hub->sent, {})) all.push_back(peer);
    return all;
  }

  testing::AssertionResult dropped_only(ev::PeerId peer, LeaveReason reason,
                                        const std::string& detail) {
    if (left.size() != 1 || left[0].peer != peer || left[0].reason != reason ||
        hub->disconnected != std::map{std::pair(peer, reason)}) {
      return testing::AssertionFailure() << left.size() << " left";
    }
    return holds(left[0].detail, detail);
  }

  void call(ev::PeerId peer) { link->call<Divide>(7, 2, 0, "").to(peer).then(replies.add()); }

  std::string log;
  std::vector<ev::PeerLeft> left;
  std::vector<ev::PeerRefused> refused;
  Replies replies;
  std::unique_ptr<ev::Bus> bus = std::make_unique<ev::Bus>();
  std::unique_ptr<Hub> hub = std::make_unique<Hub>();
  std::unique_ptr<ev::Link> link;
};

struct WithPeers : testing::Test, Server {};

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
  EXPECT_EQ(log, "5@2 reply 3 6@0 ");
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

TEST(Admission, AHookOrGuardThatThrowsPutsItsPeerOutAndIsNoError) {
  Server server({}, {ann});
  server.link->admit([](const ev::PeerJoined& client) { return std::stoi(client.offer) == 1; });
  server.link->accept<Ping>([](ev::PeerId, ev::EventKey, const Ping&) -> bool {
    throw std::out_of_range("no such player");
  });
  server.hub->inbox()->join(bob, "there", "x");
  server.hub->arrive(bob, ping(1));
  server.hub->arrive(ann, ping(2));
  EXPECT_EQ(server.poll(), "-1 ");
  EXPECT_TRUE(holds(server.refused.at(0).detail, "the admission hook threw"));
  EXPECT_TRUE(holds(server.left.at(0).detail, "the guard of Ping threw: no such player"));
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
  EXPECT_TRUE(holds(error_of([&] { poll(); }), "must use receive_from"));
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
    for (int sent = 0; sent < 5000; ++sent) server.hub->arrive(ann, ping(1));
    for (int sent = 0; sent < 80; ++sent) server.hub->arrive(bob, ping(2));
    server.poll();
    EXPECT_EQ(std::ranges::count(heard, 2), 80);
    EXPECT_LT(std::ranges::count(heard, 1), 1000);
    EXPECT_TRUE(server.dropped_only(ann, LeaveReason::flooding, detail));
  }
}

TEST(PeerLimits, AllowanceBuildsUpOnlyWhileTheServerDoesNotPoll) {
  Server server({.messages_per_second = 50}, {ann, bob});
  std::this_thread::sleep_for(600ms);
  for (int sent = 0; sent < 75; ++sent) server.hub->arrive(ann, ping(1));
  server.poll();
  EXPECT_TRUE(server.left.empty());
  for (int sent = 0; sent < 75; ++sent) server.hub->arrive(bob, ping(1));
  server.poll();
  EXPECT_TRUE(server.dropped_only(bob, LeaveReason::flooding, "messages_per_second"));
}

TEST(PeerLimits, APeerThatTakesNothingIsDroppedAlsoBetweenPolls) {
  for (const std::size_t limit : {std::size_t{1000}, std::size_t{100000}}) {
    Server server({.send_backlog_bytes = limit});
    server.hub->confirms = false;
    for (std::size_t sent = 0; sent < limit / 100; ++sent)
      server.link->to(bob).send(Damage{1, std::string(1000, 'x')});
    EXPECT_LT(server.hub->backlogs[bob], limit + 70000);
    server.poll();
    EXPECT_TRUE(server.dropped_only(bob, LeaveReason::stalled, "send_backlog_bytes"));
  }
}

TEST_F(WithPeers, AReplyThatIsTooLargeFailsItsCallAndNotThePoll) {
  bus->subscribe<Divide>([](int, int, int&, std::string& note) { note.resize(2 << 20); });
  hub->arrive(ann, divide_call(1));
  poll();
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

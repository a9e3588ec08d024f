// The order in which peers hear shared events, and what a latecomer gets.
#include <climits>
#include <random>

#include "server.hpp"

namespace peers {

// Each raise may raise more, and may be stopped or throw, before or after the link's listener.
TEST(ShareOrder, IsThatInWhichTheRaisesBegan) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Probe probe;
    Texts expected;
    const std::function<void()> raise = [&] {
      if (expected.size() >= 100) return;
      const auto number = static_cast<char>(expected.size());
      const auto kind = random() % 3;
      expected.push_back(kind == 0 ? ping(number) : pong(number));
      try {
        if (kind == 0) probe.bus.raise(Ping{number});
        if (kind == 1) probe.bus.raise(Pong{number});
        if (kind == 2) probe.link.to(ev::PeerId::none).send(Pong{number});
      } catch (int) {  // NOLINT(bugprone-empty-catch): the handler has noted it.
      }
    };
    for (const int level : {1, -1}) {
      const auto handler = [&, level](const auto& event) {
        for (auto count = random() % 3; count != 0; --count) raise();
        const auto luck = random() % 10;
        if (luck < 2 && level > 0) expected[static_cast<std::size_t>(event.value)].clear();
        if (luck == 0) throw 1;
        return luck == 1 ? ev::Flow::stop : ev::Flow::pass;
      };
      probe.bus.subscribe<Ping>(handler,
                                seed % 2 == 0 && level > 0 ? ev::before_keys : ev::priority(level));
      probe.bus.subscribe<Pong>(handler, ev::priority(level));
    }
    probe.link.share<Ping>();
    probe.link.share<Pong>();
    for (int outermost = 0; outermost < 3; ++outermost) raise();
    std::erase(expected, "");
    ASSERT_EQ(probe.sent, expected) << seed;
  }
}

TEST(ShareOrder, AKeyedHandlerThatClampsLeavesThePeerWithTheClampedValue) {
  struct Watcher : ev::Observer {
  } watcher;
  for (const bool is_observed : {false, true}) {
    Probe probe;
    const ev::ScopedConnection watching =
        is_observed ? probe.bus.observe(watcher) : ev::ScopedConnection();
    probe.link.share<Ping>(INT_MAX);
    probe.bus.at(7).subscribe<Ping>([&](const Ping& event) {
      if (event.value > 100) probe.bus.at(7).raise(Ping{100});
    });
    probe.bus.at(7).post(Ping{150});
    probe.bus.drain();
    EXPECT_EQ(probe.sent, (Texts{message_of<Ping>(7, Ping{150}), message_of<Ping>(7, Ping{100})}));
  }
}

/// Runs an action inside a raise of Pong that is shared, and yet to be sent.
struct Holding : WithPeers {
  void hold(auto action) {
    link->share<Pong>(-1);
    bus->subscribe<Pong>(action, ev::once);
    bus->raise(Pong{1});
  }
};

TEST_F(Holding, ACallKeepsItsPlaceUnlessTheHandlerWaits) {
  hold([&] {
    call(ann);
    EXPECT_EQ(link->status(ann).backlog_bytes, divide_call(1).size());
  });
  EXPECT_EQ(link->status(ann).backlog_bytes, 0U);
  hold([&] {
    call(ann);
    link->wait_for(0s);
  });
  EXPECT_EQ(hub->sent[ann], (Texts{pong(1), divide_call(1), divide_call(2), pong(1)}));
}

TEST_F(Holding, APeerGetsWhatWasSentBeforeADropOrAClose) {
  hold([&] {
    link->to(ev::Audience::others()).send(Ping{2});
    link->drop(ann);
    EXPECT_EQ(hub->sent, (std::map{std::pair(ann, Texts{ping(2)})}));
    link.reset();
  });
  EXPECT_EQ(hub->sent[ann], Texts{ping(2)});
  EXPECT_EQ(hub->sent[bob], Texts{ping(2)});
}

TEST_F(Holding, TheBusMayEndMeanwhile) {
  hold([&] {
    link->to(ann).send(Ping{2});
    bus.reset();
  });
  EXPECT_FALSE(link->is_open());
}

TEST(ShareOrder, WhatWasHeldAndCannotBeSentIsADrop) {
  Probe probe;
  probe.bus.subscribe<Ping>([&] { probe.bus.raise(Pong{1}); });
  probe.link.share<Ping>();
  probe.link.share<Pong>();
  probe.broken = true;
  probe.bus.raise(Ping{1});
  probe.link.poll();
  EXPECT_TRUE(probe.errors.one_with("event.Pong could not be sent: \"the cable is out\""));
}

TEST_F(WithPeers, ShareTakesASubscriptionsOptions) {
  bus->subscribe<Pong>([] { return ev::Flow::stop; });
  link->share<Pong>(ann, ev::Delivery::unreliable, ev::priority(5) | ev::once);
  bus->raise(Pong{1});
  bus->raise(Pong{2});
  EXPECT_EQ(hub->last_delivery, ev::Delivery::unreliable);
  link->share<Pong>(ev::Delivery::reliable, ev::before_keys);
  bus->raise(Pong{3});
  EXPECT_EQ(hub->sent[ann], (Texts{pong(1), pong(3)}));
}

TEST(CatchUp, ALateJoinerGetsTheRetainedValuesOnceAndBeforeAllElse) {
  Server server({}, {ann});
  const auto at = [](int key, int value) { return message_of<Pong>(key, Pong{value}); };
  server.bus->retain<Pong>(ev::per_key);
  server.bus->retain<Damage>();
  server.link->share<Damage>();
  server.bus->at(1).raise(Pong{1});
  server.bus->at(2).raise(Pong{2});
  server.link->share<Pong>(ev::Delivery::unreliable, ev::catch_up);
  server.link->share<Pong>(ev::catch_up);
  EXPECT_EQ(server.hub->sent[ann], (Texts{at(1, 1), at(2, 2)}));
  EXPECT_EQ(server.hub->last_delivery, ev::Delivery::reliable);

  server.bus->at(1).raise(Pong{3});
  server.bus->raise(Damage{1, "not caught up with"});
  server.bus->subscribe<ev::PeerJoined>([&] { server.bus->at(2).raise(Pong{4}); });
  server.hub->sent.clear();
  server.hub->inbox()->join(bob, "");
  server.poll();
  EXPECT_EQ(server.hub->sent[bob], (Texts{at(2, 2), at(1, 3), at(2, 4)}));
  EXPECT_EQ(server.hub->sent[ann], Texts{at(2, 4)});

  server.bus->clear_listeners<Pong>();
  server.hub->inbox()->join(cat, "");
  server.poll();
  EXPECT_EQ(server.hub->sent[cat], Texts{});
}

TEST(CatchUp, TheAudienceIsAskedOnceTheGameKnowsThePeer) {
  Server server({}, {});
  std::map<ev::PeerId, int> rooms;
  server.bus->retain<Pong>(ev::per_key);
  server.link->share<Pong>([&](ev::PeerId peer, ev::EventKey key) { return key == rooms.at(peer); },
                           ev::catch_up);
  server.bus->subscribe<ev::PeerJoined>(
      [&](const ev::PeerJoined& joined) { rooms[joined.peer] = 2; });
  for (const int room : {1, 2, 3}) server.bus->at(room).raise(Pong{room});
  server.hub->inbox()->join(ann, "");
  server.poll();
  EXPECT_EQ(server.hub->sent[ann], Texts{message_of<Pong>(2, Pong{2})});

  server.link->share<Pong>(ev::Audience::sender());
  server.hub->inbox()->join(bob, "");
  server.poll();
  EXPECT_EQ(server.hub->sent[bob], Texts{});
}

TEST(CatchUp, TheJoinersHandlersMayDestroyTheLinkOrTheBus) {
  for (const bool ends_bus : {false, true}) {
    Server server({}, {});
    server.bus->retain<Pong>();
    server.bus->raise(Pong{1});
    server.link->share<Pong>(ev::catch_up);
    server.bus->subscribe<ev::PeerJoined>(
        [&] { ends_bus ? server.bus.reset() : server.link.reset(); });
    server.hub->inbox()->join(ann, "");
    server.poll();
    EXPECT_EQ(server.hub->sends, 0);
  }
}

}  // namespace peers

// Honest peers stay, whatever the network, the clock and the frame rate do.
#include <fstream>
#include <list>

#include "ends.hpp"
#include "link/linked.hpp"
#include "relay.hpp"

namespace over_enet {

struct Relayed {
  explicit Relayed(std::chrono::milliseconds timeout = 60s, unsigned delay_ms = 0)
      : server({}, timeout), client(relay.port(), "", timeout) {
    relay.network.least_delay_ms = delay_ms;
    EXPECT_TRUE(run_until([&] { return !client.joined.empty(); }));
  }

  void poll() {
    server.poll();
    relay.poll();
    client.poll();
  }
  bool run_until(auto is_done) { return until(is_done, *this); }
  void run(std::chrono::milliseconds length) { play(length, *this); }
  ev::PeerId peer() const { return server.joined.at(0).peer; }

  template <class E>
  void send_both_ways(const E& event, ev::Delivery delivery = ev::Delivery::reliable) {
    server.link.to(peer(), delivery).send(event);
    client.link.to(ev::PeerId::server, delivery).send(event);
  }

  /// Whether both ends hear so many Pings, in order, and neither leaves.
  bool both_hear(int count) {
    const auto has_left = [&] { return !server.left.empty() || !client.left.empty(); };
    run_until([&] {
      return has_left() || (std::ssize(server.pings) >= count && std::ssize(client.pings) >= count);
    });
    return !has_left() && server.pings == up_to(count) && client.pings == up_to(count);
  }

  Server server;
  Relay relay{server.port()};
  Client client;
};

TEST(Network, UnreliableEventsAllArriveWhileTheRoundTripRises) {
  Relayed ends(60s, 5);
  for (const int frame : up_to(100)) {
    ends.relay.network.least_delay_ms = static_cast<unsigned>(5 + frame);
    ends.send_both_ways(Pong{frame}, ev::Delivery::unreliable);
    ends.send_both_ways(Ping{frame});
    ends.run(5ms);
  }
  ASSERT_TRUE(ends.both_hear(100));
  EXPECT_EQ(ends.server.pongs, up_to(100));
  EXPECT_EQ(ends.client.pongs, up_to(100));
}

TEST(Network, AnOutageJustShorterThanTheTimeoutIsSurvived) {
  Relayed ends(3s);
  ends.relay.network = Relay::down;
  ends.send_both_ways(Ping{0});
  ends.run(2900ms);
  ends.relay.network = {};
  EXPECT_TRUE(ends.both_hear(1));
}

// ENet alone doubles its wait after each try, and would now wait for hours.
TEST(Network, ProbingGoesOnHoweverManyTriesWereLost) {
  Relayed ends;
  ends.relay.network = Relay::down;
  ends.send_both_ways(Ping{0});
  for (int tries = 0; tries < 22; ++tries) {
    ends.run(2ms);
    enet_time_set(enet_time_get() + 20 * 3'600'000);
  }
  ends.run(20ms);
  ends.relay.network = {};
  EXPECT_TRUE(ends.both_hear(1));
}

TEST(Network, AnEndThatWasLateItselfGivesThePeerAChanceToAnswer) {
  Server server({}, 2s);
  Client client(server.port());
  ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, client));
  play(20ms, server);
  std::this_thread::sleep_for(2100ms);
  play(1200ms, server, client);
  EXPECT_TRUE(server.left.empty() && client.left.empty());
}

// ENet's time is the wall clock less a base, which this moves.
TEST(Network, AJumpOfTheWallClockDropsNobodyAndHoldsNothingUp) {
  Relayed ends;
  int sent = 0;
  for (const int hours : {1, -1, -30, 30}) {
    ends.relay.network = Relay::down;
    ends.send_both_ways(Ping{sent++});
    ends.run(5ms);
    enet_time_set(enet_time_get() + static_cast<enet_uint32>(hours * 3'600'000));
    ends.run(5ms);
    ends.relay.network = {};
    ASSERT_TRUE(ends.both_hear(sent)) << hours;
  }
}

TEST(Network, AJumpOfTheWallClockEndsNoHandshake) {
  Server server;
  BareClient bare(server.port());
  bare.never_time_out();  // It shares the clock.
  bare.poll();
  play(50ms, server);
  enet_time_set(enet_time_get() + 3'600'000);
  play(50ms, server);
  EXPECT_TRUE(admit(bare, server));
}

TEST(Network, ManySmallPacketsBehindALostOneAreNoFlood) {
  Relayed ends;
  ends.relay.loses = [](const std::string& datagram) { return datagram.size() > 1300; };
  ends.client.link.to(ev::PeerId::server).send(Damage{0, std::string(1300, 'x')});
  for (const int frame : up_to(1500)) {
    ends.send_both_ways(Ping{frame});
    ends.client.poll();
    ends.relay.poll();
    ends.server.poll();
  }
  EXPECT_LT(ends.server.pings.size(), 1500U);
  ends.relay.loses = nullptr;
  EXPECT_TRUE(ends.both_hear(1500));
}

TEST(Network, StatusTellsTheRoundTripTheLossAndTheBacklog) {
  Relayed ends;
  ends.relay.network = {.lost_percent = 25, .least_delay_ms = 30};
  for (const int frame : up_to(150)) {
    ends.send_both_ways(Ping{frame});
    ends.run(3ms);
  }
  ends.server.link.to(ends.peer()).send(Damage{0, std::string(5000, 'x')});
  ends.server.link.flush();
  const ev::PeerStatus status = ends.server.link.status(ends.peer());
  EXPECT_GE(status.round_trip, 50ms);
  EXPECT_GT(status.loss, 0.1);
  EXPECT_LT(status.loss, 1);
  EXPECT_GT(status.backlog_bytes, 5000U);
  ends.relay.network = {};
  EXPECT_TRUE(
      ends.run_until([&] { return ends.server.link.status(ends.peer()).backlog_bytes == 0; }));
  EXPECT_GT(ends.client.link.status(ev::PeerId::server).round_trip, 0ms);
  EXPECT_EQ(ends.server.link.status(ev::PeerId{99}).round_trip, 0ms);
}

TEST(Network, AClientThatOnlyWaitsStaysAndLosesNothingOfALargeSnapshot) {
  Server server({.send_backlog_bytes = 100000}, 1s);
  End<ev::EnetClient> client(
      ev::EnetClientOptions{.address = "127.0.0.1", .port = server.port(), .linger = 0s},
      {.limits = {}, .inbox_bytes = 1 << 20});
  Ints chunks;
  client.link.accept<Damage>();
  client.bus.subscribe<Damage>([&](const Damage& chunk) { chunks.push_back(chunk.amount); });
  server.bus.subscribe<ev::PeerJoined>([&](const ev::PeerJoined& joined) {
    for (const int chunk : up_to(200))
      server.link.to(joined.peer).send(Damage{chunk, std::string(20000, 'x')});
  });
  ASSERT_TRUE(until([&] { return !server.joined.empty(); }, server, client));
  const auto loaded = std::chrono::steady_clock::now() + 2s;
  until([&] { return client.link.wait_for(0s), std::chrono::steady_clock::now() > loaded; },
        server);
  until([&] { return chunks.size() == 200 || !server.left.empty(); }, server, client);
  EXPECT_EQ(chunks, up_to(200));
}

TEST(Network, WhatPiledUpBehindALostPacketIsNotLostToASmallInbox) {
  Server server;
  Relay relay(server.port());
  End<ev::EnetClient> client(
      ev::EnetClientOptions{.address = "127.0.0.1", .port = relay.port(), .linger = 0s},
      {.limits = {}, .inbox_bytes = 100000});
  Ints chunks;
  client.link.accept<Damage>();
  client.bus.subscribe<Damage>([&](const Damage& chunk) { chunks.push_back(chunk.amount); });
  ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, relay, client));
  std::string first;  // The end of the first full datagram, which is the same each time it is sent.
  relay.loses = [&first](const std::string& datagram) {
    if (first.empty() && datagram.size() > 1000) first = datagram.substr(datagram.size() - 100);
    return !first.empty() && datagram.find(first) != std::string::npos;
  };
  const ev::PeerId peer = server.joined.at(0).peer;
  for (const int chunk : up_to(20))
    server.link.to(peer).send(Damage{chunk, std::string(20000, 'x')});
  server.link.flush();
  ASSERT_TRUE(
      until([&] { return server.link.status(peer).backlog_bytes < 30000; }, server, relay, client));
  EXPECT_TRUE(chunks.empty());
  relay.loses = nullptr;
  until([&] { return !chunks.empty(); }, server, relay, client);
  EXPECT_EQ(chunks, up_to(20));
}

TEST(Network, AGoodbyeFollowsAllThatWaitedForRoom) {
  Server server({}, 60s, 60s);
  Client client(server.port());
  ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, client));
  const ev::PeerId peer = server.joined[0].peer;
  for (int chunk = 0; chunk < 4; ++chunk)
    server.link.to(peer).send(Damage{0, std::string(600000, 'x')});
  server.link.to(peer).send(Ping{0});
  server.link.drop(peer, "bye");
  ASSERT_TRUE(until([&] { return !client.left.empty(); }, server, client));
  EXPECT_EQ(client.pings, Ints{0});
  EXPECT_TRUE(client.one_left(LeaveReason::dropped, "bye"));
  play(50ms, server);
}

TEST(Network, PacketsFitTheNegotiatedMtuAndALargerUnreliableEventStaysUnreliable) {
  Server server;
  BareClient bare(server.port(), 0x45560002, 2, 576);
  ASSERT_TRUE(admit(bare, server));
  bare.reliable_packets = 0;
  const ev::Recipients peer = server.link.to(server.joined.at(0).peer, ev::Delivery::unreliable);
  for (int sent = 0; sent < 300; ++sent) peer.send(Ping{1});
  peer.send(Damage{0, std::string(5000, 'x')});
  ASSERT_TRUE(until([&] { return bare.packets.back().size() > 5000; }, server, bare));
  ASSERT_EQ(bare.packets.size(), 1 + 10 + 1U);  // 30 messages of 17 bytes fit in each.
  for (std::size_t at = 1; at <= 10; ++at) EXPECT_EQ(bare.packets[at].size(), 1 + 30 * 17U);
  EXPECT_EQ(bare.reliable_packets, 0);
}

TEST(Network, UnreliablePacketsThatNeverBecomeWholeDoNotEndTheReceiving) {
  Server server;
  BareClient bare(server.port());
  ASSERT_TRUE(admit(bare, server));
  for (char number = 1; number <= 100; ++number) {
    // One byte of a packet of 1 MiB in 800 fragments, on channel 1.
    bare.send_commands(
        {12, 1, 0, 0, 0, number, 0, 1, 0, 0, 3, 32, 0, 0, 0, 0, 0, 16, 0, 0, 0, 0, 0, 0, 'x'});
    server.poll();
  }
  bare.send(packet_with({ping(1)}));
  EXPECT_TRUE(until([&] { return !server.pings.empty(); }, server, bare));
}

TEST(Network, OnePollTakesWhat640PeersSentSinceTheLast) {
  std::size_t allowed = 0;
  std::ifstream("/proc/sys/net/core/rmem_max") >> allowed;
  if (allowed < 1 << 20) GTEST_SKIP() << "This system allows no socket buffer of 1 MiB.";
  Server server({.peers = 640}, 60s, 0s);
  std::list<Client> clients;
  while (clients.size() < 640) {
    Client& client = clients.emplace_back(server.port(), "", 60s, 0s);
    ASSERT_TRUE(until([&] { return !client.joined.empty(); }, client, server));
  }
  server.poll();
  for (const int frame : up_to(2)) {
    for (Client& client : clients) {
      client.link.to(ev::PeerId::server, ev::Delivery::unreliable).send(Ping{frame});
      client.link.flush();
    }
  }
  std::this_thread::sleep_for(200ms);  // A busy system may deliver on loopback late.
  server.poll();
  EXPECT_EQ(server.pings.size(), 1280U);
}

}  // namespace over_enet

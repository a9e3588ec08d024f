// A server and its clients in one process.
#include <list>
#include <random>

#include "ends.hpp"
#include "link/linked.hpp"
#include "support/heap.hpp"

namespace over_enet {

struct Connected : testing::Test {
  void SetUp() override {
    ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, client));
  }
  ev::PeerId peer() const { return server.joined.at(0).peer; }

  Server server;
  Client client{server.port(), std::string("a\0b", 3)};
};

TEST(Enet, BadOptionsAreClearErrors) {
  const Server taken;
  const std::pair<ev::EnetServerOptions, std::string> cases[] = {
      {{}, "EnetServerOptions::address is required"},
      {{.address = std::string("127.0.0.1\0x", 11)},
       "is \"127.0.0.1\\x00x\", which is no IPv4 address"},
      {{.address = "127.0.0.1", .port = taken.port()},
       "cannot listen on 127.0.0.1:" + std::to_string(taken.port())},
      {{.address = "127.0.0.1", .timeout = 0s}, "a timeout of more than zero"}};
  for (const auto& each : cases) {
    EXPECT_TRUE(holds(error_of([&] { const ev::EnetServer server(each.first); }), each.second));
  }
  EXPECT_TRUE(holds(error_of([] { const Client client(0); }), "address and port"));
}

TEST(Enet, TheDefaultTimeoutLetsALevelLoad) {
  EXPECT_EQ(ev::EnetServerOptions().timeout, 30s);
  EXPECT_EQ(ev::EnetClientOptions().timeout, 30s);
}

TEST_F(Connected, BothEndsHearOfTheAdmission) {
  EXPECT_EQ(server.joined.at(0).offer, std::string("a\0b", 3));
  EXPECT_TRUE(server.joined.at(0).address.starts_with("127.0.0.1:"));
  EXPECT_EQ(client.joined.at(0).peer, ev::PeerId::server);
  EXPECT_EQ(client.joined.at(0).address, "127.0.0.1:" + std::to_string(server.port()));
}

TEST_F(Connected, EventsOfAnySizeKeepTheirOrder) {
  std::vector<std::size_t> sent, heard;
  client.link.accept<Damage>();
  client.bus.subscribe<Damage>([&](const Damage& event) { heard.push_back(event.source.size()); });
  for (std::size_t size = 1300; size < 1380; ++size) sent.insert(sent.end(), {size, size % 130});
  for (std::size_t size = 16350; size < 16390; ++size)
    sent.push_back(size);  // Around a TLS record.
  sent.insert(sent.end(), {1000000, 0});
  for (const std::size_t size : sent)
    server.link.to(peer()).send(Damage{1, std::string(size, 'x')});
  ASSERT_TRUE(until([&] { return heard.size() >= sent.size(); }, server, client));
  EXPECT_EQ(heard, sent);
}

TEST_F(Connected, CallsGoBothWays) {
  client.link.call<Divide>(7, 2, 0, "").then(client.replies.add());
  server.link.call<Divide>(9, 2, 0, "").to(peer()).then(server.replies.add());
  ASSERT_TRUE(
      until([&] { return !client.replies.empty() && !server.replies.empty(); }, server, client));
  EXPECT_EQ(std::get<2>(client.replies[0].values), 3);
  EXPECT_EQ(std::get<2>(server.replies[0].values), 4);
}

TEST_F(Connected, FlushSendsWithoutAPollAndAWaitEndsWhenSomethingComes) {
  EXPECT_FALSE(client.link.wait_for(20ms));
  server.link.to(peer()).send(Ping{1});
  server.link.flush();
  EXPECT_TRUE(client.link.wait_for(60s));
  client.poll();
  EXPECT_EQ(client.pings, Ints{1});
}

TEST_F(Connected, ADroppedClientGetsWhatCameBeforeAndTheReason) {
  client.link.call<Divide>(7, 2, 0, "").then(client.replies.add());
  server.link.to(peer()).send(Ping{1});
  server.link.drop(peer(), "no cheating");
  ASSERT_TRUE(until([&] { return !client.link.is_open(); }, server, client));
  EXPECT_EQ(client.pings, Ints{1});
  EXPECT_TRUE(client.one_left(LeaveReason::dropped, "no cheating"));
  EXPECT_TRUE(server.one_left(LeaveReason::dropped, "no cheating"));
  EXPECT_TRUE(client.replies.one(ev::CallStatus::link_closed, "no cheating"));
}

TEST_F(Connected, WhatAClientSentBeforeClosingArrives) {
  server.link.call<Divide>(9, 2, 0, "").to(peer()).then(server.replies.add());
  client.link.to(ev::PeerId::server).send(Ping{1});
  client.link.close();
  ASSERT_TRUE(until([&] { return !server.left.empty(); }, server));
  EXPECT_EQ(server.pings, Ints{1});
  EXPECT_TRUE(server.one_left(LeaveReason::closed, "closed its link"));
  EXPECT_TRUE(server.replies.one(ev::CallStatus::link_closed, "closed its link"));
}

TEST_F(Connected, AServerThatClosesTellsItsClientsAndFreesItsPort) {
  server.link.close();
  ASSERT_TRUE(until([&] { return !client.link.is_open(); }, client));
  EXPECT_TRUE(client.one_left(LeaveReason::closed, "closed its link"));
  EXPECT_EQ(ev::EnetServer({.address = "127.0.0.1", .port = server.port()}).port(), server.port());
}

TEST(Enet, EarlyEventsWaitForAdmissionAndARefusedClientLearnsWhy) {
  Server server({.peers = 1});
  server.link.admit([](const ev::PeerJoined& client) {
    return client.offer == "v2" ? true : ev::Admission::refuse("please update");
  });
  const auto visit = [&](Client& client) {
    client.link.share<Ping>();
    for (const int value : up_to(500)) client.bus.raise(Ping{value});
    return until([&] { return !client.left.empty() || !client.joined.empty(); }, server, client);
  };
  Client old(server.port(), "v1"), first(server.port(), "v2"), second(server.port(), "v2");
  ASSERT_TRUE(visit(old) && visit(first) && visit(second));
  ASSERT_TRUE(until([&] { return server.pings.size() >= 500; }, server, first));
  EXPECT_EQ(server.pings, up_to(500));
  EXPECT_TRUE(old.one_left(LeaveReason::refused, "please update"));
  EXPECT_TRUE(second.one_left(LeaveReason::server_full, "full, with 1 peers"));
  EXPECT_EQ(server.refused.size(), 2U);
  EXPECT_TRUE(server.left.empty());
}

TEST(Enet, SilenceIsATimeoutAtEitherEnd) {
  const Server asleep;
  Client client(asleep.port(), "", 100ms);
  client.link.call<Divide>(7, 2, 0, "").then(client.replies.add());
  ASSERT_TRUE(until([&] { return !client.link.is_open(); }, client));
  EXPECT_TRUE(client.one_left(LeaveReason::timed_out, "no answer came in 100 ms"));
  EXPECT_TRUE(client.replies.one(ev::CallStatus::link_closed, "no answer"));

  Server server({}, 300ms);
  BareClient mute(server.port());
  ASSERT_TRUE(until([&] { return !server.refused.empty(); }, server, mute));
  EXPECT_EQ(server.refused[0].reason, LeaveReason::timed_out);
}

TEST(Enet, OneAddressCanBeHeldToSoManyConnections) {
  End<ev::EnetServer> server(
      ev::EnetServerOptions{.address = "127.0.0.1", .connections_per_address = 1, .linger = 0s},
      {});
  Client first(server.transport.port()), second(server.transport.port(), "", 200ms);
  ASSERT_TRUE(until([&] { return !first.joined.empty(); }, server, first));
  ASSERT_TRUE(until([&] { return !second.link.is_open(); }, server, first, second));
  EXPECT_EQ(server.joined.size(), 1U);
}

// Tests stay on loopback, so the address is made up where ENet asks about a datagram.
TEST(Enet, AnAddressHas16ConnectionsUnlessItIsLoopback) {
  EXPECT_EQ(ev::EnetServerOptions().connections_per_address, 16U);
  ev::detail::EnetHost host;
  const ENetAddress here = ev::detail::EnetHost::resolve("", "127.0.0.1", 0);
  ASSERT_TRUE(host.open(&here, 1));
  const auto limit_for = [&host](const char* address) {
    enet_address_set_host_ip(&host.get()->receivedAddress, address);
    host.get()->intercept(host.get(), nullptr);
    return host.get()->duplicatePeers;
  };
  EXPECT_EQ(limit_for("203.0.113.127"), 16U);
  EXPECT_EQ(limit_for("127.0.0.9"), SIZE_MAX);
  host.limit_per_address(0);
  EXPECT_EQ(limit_for("203.0.113.127"), SIZE_MAX);
  host.limit_per_address(16);
  EXPECT_EQ(limit_for("203.0.113.127"), 16U);
  EXPECT_EQ(limit_for("127.0.0.1"), SIZE_MAX);
  host.limit_per_address(17);
  EXPECT_EQ(limit_for("127.0.0.1"), 17U);
}

TEST(Enet, SpeaksTheGoldenPackets) {
  Server server;
  BareClient bare(server.port());
  ASSERT_TRUE(admit(bare, server));
  server.link.share<Damage>();
  server.bus.at(7).raise(Damage{5, "trap"});
  server.bus.raise(Damage{6, std::string(128, 'x')});
  server.link.drop(server.joined.at(0).peer, "bye");
  ASSERT_TRUE(until([&] { return bare.packets.size() == 3; }, server, bare));
  EXPECT_EQ(bare.stream, golden("enet-v2.packets"));
  EXPECT_STREQ(SSL_get_cipher_name(bare.tls->ssl()), "TLS_CHACHA20_POLY1305_SHA256");
}

TEST(Enet, SmallEventsSharePackets) {
  Server server;
  BareClient bare(server.port());
  ASSERT_TRUE(admit(bare, server));
  server.link.share<Ping>();
  for (int sent = 0; sent < 1000; ++sent) server.bus.raise(Ping{1});
  server.link.drop(server.joined.at(0).peer);
  ASSERT_TRUE(until([&] { return bare.packets.back()[0] == 3; }, server, bare));
  EXPECT_EQ(bare.packets.size(), 2 + 3U);  // 17,000 bytes.
}

TEST(Enet, AClientThatSendsEventsBeforeItsHelloIsRefused) {
  Server server;
  BareClient bare(server.port());
  ASSERT_TRUE(shake_hands(bare, server));
  bare.send(packet_with({ping(1)}));
  ASSERT_TRUE(until([&] { return !bare.packets.empty(); }, server, bare));
  EXPECT_TRUE(holds(bare.packets[0], "out of turn"));
  EXPECT_TRUE(holds(server.refused.at(0).detail, "out of turn"));
  EXPECT_TRUE(server.joined.empty() && server.pings.empty());
}

TEST_F(Connected, AClientThatSendsGarbageOrFloodsIsDroppedAndTheOthersGoOn) {
  const std::string large = std::string("\0\xa0\x8d\x06", 4) + std::string(100000, 'x');
  const std::tuple<std::string, LeaveReason, std::string> cases[] = {
      {"", LeaveReason::bad_message, "empty packet"},
      {"\x09", LeaveReason::bad_message, "no whole messages"},
      {packet_with({}), LeaveReason::bad_message, "no whole messages"},
      {packet_with({ping(1)}).substr(0, 9), LeaveReason::bad_message, "no whole messages"},
      {std::string("\0\xff\xff\xff\xff\xff", 6), LeaveReason::bad_message, "no whole messages"},
      {packet_with({"\xc1"}), LeaveReason::bad_message, "not MessagePack"},
      {large, LeaveReason::bad_message, "100000 bytes exceeds PeerLimits::message_bytes"},
      {packet_with(std::vector(80000, bare_ping(1).replace(5, 1, "u"))), LeaveReason::flooding,
       "exceeds PeerLimits"},
      {"\x03\x05\x1b[2J", LeaveReason::closed, "\\x1b[2J"}};
  int sent = 0;
  for (const auto& [packet, reason, detail] : cases) {
    BareClient bare(server.port());
    ASSERT_TRUE(admit(bare, server));
    bare.send_datagram(std::string(9000, 'x'));
    bare.send(packet);
    client.link.to(ev::PeerId::server).send(Ping{sent++});
    ASSERT_TRUE(until([&] { return !server.left.empty() && std::ssize(server.pings) == sent; },
                      server, client, bare));
    EXPECT_TRUE(server.one_left(reason, detail));
    EXPECT_EQ(server.link.peers(), std::vector{peer()});
    server.left.clear();
  }
  EXPECT_EQ(server.pings, up_to(sent));
}

TEST_F(Connected, PacketsThatWaitForOneThatNeverComesAreAFlood) {
  BareClient bare(server.port());
  ASSERT_TRUE(admit(bare, server));
  for (char high = 0; high < 12; ++high) {
    std::string commands;
    // Empty unreliable packets that follow the reliable packet 5 of channel 1.
    for (char low = 1; low <= 100; ++low) commands += {7, 1, 0, 5, high, low, 0, 0};
    bare.send_commands(commands);
  }
  ASSERT_TRUE(until([&] { return !server.left.empty(); }, server));
  EXPECT_TRUE(server.one_left(LeaveReason::flooding, "more than 1024 of its packets"));
  EXPECT_EQ(server.link.peers(), std::vector{peer()});
}

TEST_F(Connected, ADisconnectThatCannotBeConfirmedStillEndsItsPeer) {
  BareClient bare(server.port());
  ASSERT_TRUE(admit(bare, server));
  bare.send_commands(std::string("\x84\xff\0\x09\0\0\0\0", 8));
  ASSERT_TRUE(until([&] { return !server.left.empty(); }, server));
  EXPECT_TRUE(server.one_left(LeaveReason::timed_out, "cut off"));
}

TEST(Enet, ClientsThatNeverGreetDoNotKeepOthersOut) {
  Server server({.peers = 1}, 1h);
  std::list<BareClient> mute;
  for (int taken = 0; taken < 18; ++taken) {
    BareClient& bare = mute.emplace_back(server.port());
    bare.poll();
    server.poll();
    if (taken % 2 == 0) bare.poll();  // The others do not even finish connecting.
  }
  Client client(server.port());
  ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, client));
  EXPECT_TRUE(holds(server.refused.at(0).detail, "its place was needed"));
}

TEST_F(Connected, RandomPacketsNeverDisturbTheServerOrAnotherClient) {
  const Errors refusals(server.bus);
  std::mt19937 random(1);
  const std::string seeds[] = {packet_with({ping(1), ping(2)}),
                               packet_with({golden("link-v1.msgpack").substr(0, 60)}), "\x01hi",
                               "\x02", "\x03\x01hi"};
  for (int visit = 0; visit < 150; ++visit) {
    BareClient bare(server.port());
    ASSERT_TRUE(visit % 5 == 0 ? shake_hands(bare, server) : admit(bare, server));
    for (int count = 0; count < 4; ++count) {
      std::string packet = seeds[random() % 2 == 0 ? 0 : random() % 5];
      packet[random() % packet.size()] = static_cast<char>(random());
      bare.send(packet.substr(0, random() % 100));
      bare.send_datagram(packet);
      std::string commands(8 + random() % 40, '\0');
      for (char& byte : commands) byte = static_cast<char>(random() % 2 == 0 ? 0 : random());
      // Not a reliable packet on channel 0, which could take the place of the goodbye.
      commands[0] = static_cast<char>(1 + random() % 12);
      commands[1] = 1;
      if (visit % 3 == 0) bare.send_commands(commands);
    }
    bare.send("\x03\x01");
    // Each visit ends in exactly one event.
    ASSERT_TRUE(
        until([&] { return std::ssize(server.left) + std::ssize(server.refused) == visit + 1; },
              server, client, bare));
  }
  EXPECT_EQ(server.joined.size(), server.left.size() + 1);
  client.link.call<Divide>(7, 2, 0, "").then(client.replies.add());
  ASSERT_TRUE(until([&] { return !client.replies.empty(); }, server, client));
  EXPECT_TRUE(client.replies.one(ev::CallStatus::replied, ""));
}

TEST_F(Connected, ABurstLeavesNoLargeBufferBehind) {
  const auto heap_after = [this](int events) {
    for (int sent = 0; sent < events; ++sent)
      server.link.to(peer()).send(Damage{0, std::string(100, 'x')});
    server.link.flush();
    until([this] { return server.link.status(peer()).backlog_bytes == 0; }, server, client);
    for (int calm = 0; calm < 500; ++calm) client.poll();  // Its inbox gives its peak back.
    return heap::live_bytes();
  };
  const std::ptrdiff_t before = heap_after(5);
  EXPECT_LT(heap_after(200) - before, 5000);
}

TEST(Enet, ClientsThatComeAndGoLeaveNothingBehind) {
  ASSERT_TRUE(OpenSslHeap::is_used);
  Server server({.peers = 2});
  std::ptrdiff_t early = 0;
  for (int visit = 0; visit < 100; ++visit) {
    if (visit == 10) early = heap::live_bytes();
    Client client(server.port(), "", 60s, 0s);
    ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, client));
    EXPECT_EQ(server.joined.at(0).peer, static_cast<ev::PeerId>(visit + 1));
    client.link.close();
    ASSERT_TRUE(until([&] { return !server.left.empty(); }, server));
    server.joined.clear();
    server.left.clear();
  }
  EXPECT_LT(heap::live_bytes() - early, 2000);
}

}  // namespace over_enet

// Peers of other versions, and handshakes that go wrong or never end.
#include <list>

#include "ends.hpp"
#include "link/linked.hpp"
#include "relay.hpp"
#include "support/heap.hpp"

namespace over_enet {

TEST(Handshake, AClientOfAnotherVersionGetsAGoodbyeThatItCanRead) {
  const std::string why =
      "the server speaks version 2 of the eventsys protocol, which is encrypted, and the client ";
  const std::tuple<enet_uint32, std::size_t, std::string> cases[] = {
      {0x45560001, 2, why + "version 1"},
      {0x45560003, 2, why + "version 3"},
      {0x45560002, 1, why + "does not"},
      {0, 2, why + "does not"}};
  for (const auto& [protocol, channels, detail] : cases) {
    Server server;
    BareClient bare(server.port(), protocol, channels);
    ASSERT_TRUE(until([&] { return bare.is_connected(); }, server, bare));
    bare.send_raw("\x01");  // The hello of version 1.
    ASSERT_TRUE(until([&] { return !bare.packets.empty(); }, server, bare));
    EXPECT_EQ(bare.packets[0], "\x03\x07" + detail);
    EXPECT_EQ(server.refused.at(0).detail, detail);
    EXPECT_TRUE(server.joined.empty());
  }
}

/// Answers each connect with one packet.
struct BareServer {
  void poll() const {
    for (ENetEvent event; enet_host_service(host.get(), &event, 0) > 0;) {
      enet_packet_destroy(event.packet);
      if (event.type != ENET_EVENT_TYPE_CONNECT || is_mute) continue;
      enet_peer_send(event.peer, 0,
                     enet_packet_create(answer.data(), answer.size(), ENET_PACKET_FLAG_RELIABLE));
    }
  }

  std::string answer;
  bool is_mute = false;
  ENetAddress address = ev::detail::EnetHost::resolve("", "127.0.0.1", 0);
  Held<ENetHost> host{enet_host_create(&address, 1, 2, 0, 0), &enet_host_destroy};
};

TEST(Handshake, AClientBelievesNothingThatIsNotSealed) {
  const std::tuple<std::string, LeaveReason, std::string> cases[] = {
      {"\x03\x07it does not speak version 1 of the eventsys protocol", LeaveReason::bad_message,
       "speaks version 2 of the eventsys protocol, which is encrypted, and the server does not"},
      {"\x03\x02you are banned", LeaveReason::bad_message, "the client speaks version 2"},
      {"\x02", LeaveReason::insecure, "the TLS handshake failed"},
      {"", LeaveReason::insecure, "the TLS handshake failed"}};
  for (const auto& [answer, reason, detail] : cases) {
    BareServer server{answer};
    Client client(server.host->address.port, "", 60s, 0s);
    Errors errors(client.bus);
    ASSERT_TRUE(until([&] { return !client.link.is_open(); }, server, client));
    EXPECT_TRUE(client.one_left(reason, detail));
    EXPECT_TRUE(client.joined.empty());
  }
}

TEST(Handshake, AServerTakesNothingButTls13ForItsOwnProtocol) {
  const auto with_tls_12 = [](BareClient& bare) {
    const BareTls old;
    SSL_set_max_proto_version(old.ssl(), TLS1_2_VERSION);
    bare.send_raw(old.answer(""));
  };
  const std::pair<std::function<void(BareClient&)>, std::string> cases[] = {
      {[](BareClient& bare) { bare.send_raw("\x01my offer"); }, "wrong version number"},
      {[](BareClient& bare) { bare.send_raw(BareTls().answer("").substr(0, 50)); },
       "no whole step"},
      {[](BareClient& bare) { bare.begin_handshake("h2"); }, "no application protocol"},
      {[](BareClient& bare) { bare.begin_handshake(""); }, "no eventsys peer"},
      {with_tls_12, "unsupported protocol"}};
  Server server;
  for (const auto& [misbehave, detail] : cases) {
    BareClient bare(server.port());
    ASSERT_TRUE(until([&] { return bare.is_connected(); }, server, bare));
    misbehave(bare);
    ASSERT_TRUE(until([&] { return !server.refused.empty(); }, server, bare));
    EXPECT_EQ(server.refused[0].reason, LeaveReason::insecure);
    EXPECT_TRUE(holds(server.refused[0].detail, detail));
    server.refused.clear();
  }
  EXPECT_TRUE(server.joined.empty());
}

TEST(Handshake, AClientThatPrefersAnotherGroupIsAskedToTryAgain) {
  Server server;
  BareClient bare(server.port());
  ASSERT_TRUE(until([&] { return bare.is_connected(); }, server, bare));
  bare.tls = std::make_unique<BareTls>();
  SSL_set1_groups_list(bare.tls->ssl(), "P-256:X25519");
  bare.send_raw(bare.tls->answer(""));
  ASSERT_TRUE(until([&] { return bare.tls->is_done(); }, server, bare));
  bare.send("\x01");
  EXPECT_TRUE(until([&] { return !server.joined.empty(); }, server, bare));
}

TEST(Handshake, NothingMayFollowItsLastFlightInOnePacket) {
  Server server;
  BareClient bare(server.port());
  ASSERT_TRUE(until([&] { return bare.is_connected(); }, server, bare));
  const BareTls tls;
  bare.send_raw(tls.answer(""));
  ASSERT_TRUE(until([&] { return !bare.packets.empty(); }, server, bare));
  const std::string finished = tls.answer(bare.packets[0]);
  bare.send_raw(finished + tls.records_of(sized("\x01")));
  ASSERT_TRUE(until([&] { return !server.refused.empty(); }, server, bare));
  EXPECT_TRUE(holds(server.refused[0].detail, "no whole step"));
}

TEST(Handshake, OneThatStopsHalfWayEndsWithTheTimeoutThoughItsPeerPings) {
  Server server({}, 300ms);
  BareClient bare(server.port());
  ASSERT_TRUE(until([&] { return bare.is_connected(); }, server, bare));
  bare.send_raw(BareTls().answer(""));
  const auto is_refused_despite_pings = [&] {
    bare.send_commands({ENET_PROTOCOL_COMMAND_PING, '\xff', 0, 1});
    return !server.refused.empty();
  };
  ASSERT_TRUE(until(is_refused_despite_pings, server, bare));
  EXPECT_EQ(server.refused[0].reason, LeaveReason::timed_out);
}

TEST(Handshake, ACrowdIsAnsweredOverManyPollsWhileAPlayerIsHeard) {
  Server server({}, 60s, 0s);
  Client player(server.port());
  ASSERT_TRUE(until([&] { return !player.joined.empty(); }, server, player));
  std::list<BareClient> crowd;
  while (crowd.size() < 100) {
    BareClient& bare = crowd.emplace_back(server.port());
    ASSERT_TRUE(until([&] { return bare.is_connected(); }, bare, server));
  }
  const std::string flight = BareTls().answer("");
  for (BareClient& bare : crowd) {
    bare.send_raw(flight);
    bare.flush();
  }
  const auto is_answered = [](const BareClient& bare) { return !bare.packets.empty(); };
  int polls = 0;
  for (; !is_answered(crowd.back()) && polls < 1000; ++polls) {
    player.link.to(ev::PeerId::server).send(Ping{polls});
    player.poll();
    std::this_thread::sleep_for(1ms);
    server.poll();
    for (BareClient& bare : crowd) bare.poll();
  }
  play(20ms, server, player);
  for (BareClient& bare : crowd) bare.poll();
  EXPECT_GE(polls, 2);  // No machine does 100 in 5 ms.
  EXPECT_TRUE(std::ranges::all_of(crowd, is_answered));
  EXPECT_EQ(server.pings, up_to(polls));
}

TEST(Handshake, TheFirstOfACrowdIsInBeforeTheLastIsAnswered) {
  Server server({.peers = 300}, 60s, 0s);
  std::list<BareClient> crowd;
  while (crowd.size() < 300) {
    BareClient& bare = crowd.emplace_back(server.port());
    ASSERT_TRUE(until([&] { return bare.is_connected(); }, bare, server));
  }
  const std::string flight = BareTls().answer("");
  BareClient& first = crowd.front();
  first.begin_handshake();
  for (BareClient& bare : crowd) {
    if (&bare != &first) bare.send_raw(flight);
    bare.flush();
  }
  ASSERT_TRUE(until([&] { return first.tls->is_done(); }, server, first));
  first.send("\x01");
  ASSERT_TRUE(until([&] { return !server.joined.empty(); }, first, server));
  crowd.back().poll();
  EXPECT_TRUE(crowd.back().packets.empty());
}

TEST(Handshake, ThoseThatStopHalfWayDoNotKeepOthersOut) {
  Server server({.peers = 1}, 1h, 0s);
  std::list<BareClient> stuck;
  while (stuck.size() < 18) {
    BareClient& bare = stuck.emplace_back(server.port());
    ASSERT_TRUE(until([&] { return bare.is_connected(); }, bare, server));
    bare.send_raw(BareTls().answer(""));
    bare.flush();
  }
  Client client(server.port());
  ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, client));
  EXPECT_TRUE(holds(server.refused.at(0).detail, "its place was needed"));
}

/// The first byte of a reliable packet that follows one which never comes.
inline std::string fragment_of(char number, std::uint32_t size, std::uint32_t fragments) {
  std::string command = {ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, 0, 0, number, 0, number, 0, 1};
  for (const std::uint32_t field : {fragments, 0U, size, 0U}) {
    for (int shift = 24; shift >= 0; shift -= 8) command += static_cast<char>(field >> shift);
  }
  return command + 'x';
}

TEST(Handshake, AStrangerCannotMakeTheServerHoldMuch) {
  const std::pair<std::uint32_t, std::uint32_t> claims[] = {
      {1 << 20, 800}, {16000, 12}, {1, 1 << 20}};
  for (const auto& [size, fragments] : claims) {
    Server server;
    BareClient bare(server.port());
    ASSERT_TRUE(until([&] { return bare.is_connected(); }, server, bare));
    play(10ms, server, bare);
    const std::ptrdiff_t before = heap::live_bytes();
    // An unreliable packet, a confirmation and a ping come first, so that they are read past.
    const std::string others = {7, 1, 0, 0, 0, 1, 0, 1, 'x', 1, 9, 0, 0, 0, 0, 0, 0, 5, 9, 0, 0};
    for (char number = 5; number < 100; ++number)
      bare.send_commands(others + fragment_of(number, size, fragments));
    play(20ms, server);
    EXPECT_LT(heap::live_bytes() - before, 60000) << size;
  }
}

TEST(Handshake, AServerThatIsYetToBeCheckedCannotMakeAClientHoldMuch) {
  const std::pair<std::uint32_t, std::uint32_t> claims[] = {
      {1 << 20, 800}, {60000, 50}, {1, 1 << 20}};
  for (const auto& [size, fragments] : claims) {
    BareServer server{.answer = "", .is_mute = true};
    Client client(server.host->address.port, "", 60s, 0s);
    const ENetPeer& peer = server.host->peers[0];
    ASSERT_TRUE(until([&] { return peer.state == ENET_PEER_STATE_CONNECTED; }, server, client));
    const std::ptrdiff_t before = heap::live_bytes();
    for (char number = 5; number < 100; ++number) {
      std::string datagram = std::string{static_cast<char>(peer.outgoingSessionID << 4), 0} +
                             fragment_of(number, size, fragments);
      const ENetBuffer buffer = {datagram.data(), datagram.size()};
      enet_socket_send(server.host->socket, &peer.address, &buffer, 1);
    }
    play(20ms, client);
    EXPECT_LT(heap::live_bytes() - before, 200000) << size;
  }
}

// Sealed, these offers take about the 16 KiB that a server accepts this early.
TEST(Handshake, AnOfferThatOvertakesTheLastFlightLeavesRoomForIt) {
  Server server;
  for (const std::size_t size : {16358U, 16359U, 16360U}) {
    Relay relay(server.port());
    bool has_lost_flight = false;
    relay.loses = [&](const std::string& datagram) {
      const bool is_last_flight =
          datagram.size() < 200 && datagram.find("\x17\x03\x03") != std::string::npos;
      return is_last_flight && !std::exchange(has_lost_flight, true);
    };
    Client client(relay.port(), std::string(size, 'o'), 60s, 0s);
    ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, relay, client));
    EXPECT_EQ(relay.lost, 1);
  }
}

TEST(Handshake, PacketsThatPileUpInItAreAFlood) {
  Server server;
  BareClient bare(server.port());
  ASSERT_TRUE(until([&] { return bare.is_connected(); }, server, bare));
  for (int count = 0; count < 4; ++count) bare.send_raw("x");
  ASSERT_TRUE(until([&] { return !server.refused.empty(); }, server, bare));
  EXPECT_EQ(server.refused[0].reason, LeaveReason::flooding);
}

TEST(Handshake, OffersOfAnySizeArriveOverABadNetwork) {
  Server server;
  for (const std::size_t size : {0U, 16000U, 16380U, 65536U}) {
    Relay relay(server.port(), static_cast<unsigned>(size));
    relay.network = Relay::bad;
    Client client(relay.port(), std::string(size, 'o'), 60s, 0s);
    ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, relay, client));
    EXPECT_EQ(server.joined.back().offer, std::string(size, 'o'));
  }
}

}  // namespace over_enet

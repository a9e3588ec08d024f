// Someone on the path reads, changes, repeats, cuts and swaps datagrams.
#include <list>
#include <random>

#include "ends.hpp"
#include "link/linked.hpp"
#include "relay.hpp"

namespace over_enet::tampering {

using Way = Relay::Way;
constexpr Way both_ways[] = {Way::up, Way::down};
constexpr ev::Delivery reliable = ev::Delivery::reliable, unreliable = ev::Delivery::unreliable;

/// Where a datagram's first packet starts, after its size of two bytes. 0 if it has none.
inline std::size_t packet_start(const std::string& datagram) {
  for (std::size_t at = (datagram[0] & 0x80) != 0 ? 4 : 2; at < datagram.size();) {
    const auto command = static_cast<enet_uint8>(datagram[at] & ENET_PROTOCOL_COMMAND_MASK);
    at += enet_protocol_command_size(command);
    if (command == ENET_PROTOCOL_COMMAND_SEND_RELIABLE ||
        command == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE)
      return at;
  }
  return 0;
}

struct Player {
  explicit Player(Server& its_server) : server(its_server) {
    EXPECT_TRUE(until([&] { return !client.joined.empty(); }, *this));
    id = server.joined.back().peer;
    // Nothing is left that could be sent again.
    EXPECT_TRUE(until([&] { return is_confirmed(); }, *this));
  }

  void poll() {
    server.poll();
    relay.poll();
    client.poll();
    relay.poll();
  }

  bool is_confirmed() const {
    return server.link.status(id).backlog_bytes +
               client.link.status(ev::PeerId::server).backlog_bytes ==
           0;
  }

  template <class E>
  void send(Way way, ev::Delivery delivery, const E& event) {
    way == Way::up ? client.link.to(ev::PeerId::server, delivery).send(event)
                   : server.link.to(id, delivery).send(event);
  }

  Ints& heard(Way way) { return way == Way::up ? server.pings : client.pings; }

  /// Sends a Ping, and has `change` make what is passed on in its place, under valid ENet headers.
  /// Returns the Ping as it was sealed.
  std::string send_changed(Way way, ev::Delivery delivery, int value,
                           const std::function<std::string(std::string)>& change) {
    std::string sealed;
    relay.meddles = [&](Way seen, std::string& datagram) {
      const std::size_t start = packet_start(datagram);
      if (seen != way || start == 0 || !sealed.empty()) return;
      sealed = datagram.substr(start, static_cast<unsigned char>(datagram[start - 1]));
      const std::string changed = change(sealed);
      datagram.replace(start - 1, 1 + sealed.size(), static_cast<char>(changed.size()) + changed);
    };
    send(way, delivery, Ping{value});
    EXPECT_TRUE(until([&] { return !sealed.empty(); }, *this));
    relay.meddles = nullptr;
    return sealed;
  }

  /// The same, and waits until it was heard.
  std::string overhear(Way way, ev::Delivery delivery, int value) {
    std::string sealed = send_changed(way, delivery, value, std::identity());
    EXPECT_TRUE(
        until([&] { return !heard(way).empty() && heard(way).back() == value && is_confirmed(); },
              *this));
    return sealed;
  }

  Server& server;
  Relay relay{server.port()};
  Client client{relay.port(), "secret offer", 60s, 0s};
  ev::PeerId id = ev::PeerId::none;
};

inline Way opposite(Way way) { return way == Way::up ? Way::down : Way::up; }

TEST(Tampering, NothingCanBeRead) {
  Server server;
  Relay relay(server.port());
  std::string seen;
  relay.meddles = [&seen](Way, const std::string& datagram) { seen += datagram; };
  Client client(relay.port(), "secret offer");
  ASSERT_TRUE(until([&] { return !client.joined.empty(); }, server, relay, client));
  const ev::PeerId peer = server.joined.at(0).peer;
  for (const ev::Delivery delivery : {reliable, unreliable}) {
    for (const std::size_t padding : {0U, 30000U}) {
      const Damage secret = {1, "secret" + std::string(padding, 'x')};
      server.link.to(peer, delivery).send(secret);
      client.link.to(ev::PeerId::server, delivery).send(secret);
    }
  }
  ASSERT_TRUE(until([&] { return seen.size() > 120000; }, server, relay, client));
  server.link.drop(peer, "secret reason");
  ASSERT_TRUE(until([&] { return !client.left.empty(); }, server, relay, client));
  for (const char* plain : {"secret", "Damage", "xxxxxx"})
    EXPECT_EQ(seen.find(plain), std::string::npos) << plain;
}

TEST(Tampering, AnUnreliablePacketThatIsNotTheSendersNextIsOnlyLost) {
  for (const Way way : both_ways) {
    Server server;
    Player player(server), other(server);
    // Their numbers are higher than any that the player will reach.
    std::string foreign, reflected;
    for (int value = 1; value <= 100; ++value) {
      foreign = other.overhear(way, unreliable, value);
      reflected = player.overhear(opposite(way), unreliable, value);
    }
    player.heard(way).clear();
    const std::string first = player.overhear(way, unreliable, 1);
    const std::string late =
        player.send_changed(way, unreliable, -1, [](const auto&) { return ""; });
    const std::string last = player.overhear(way, unreliable, 2);

    for (const std::string& instead : {first, late, last, foreign, reflected})
      player.send_changed(way, unreliable, -1, [&](const auto&) { return instead; });
    for (std::size_t at = 0; at < last.size(); ++at) {
      player.send_changed(way, unreliable, -1,
                          [at](std::string sealed) { return sealed.at(at) ^= 0x40, sealed; });
      player.send_changed(way, unreliable, -1,
                          [at](const auto& sealed) { return sealed.substr(0, at); });
    }
    player.overhear(way, unreliable, 3);
    EXPECT_EQ(player.heard(way), (Ints{1, 2, 3}));
    EXPECT_TRUE(server.left.empty() && player.client.left.empty());
  }
}

TEST(Tampering, AReliablePacketThatIsNotTheSendersNextEndsTheConnection) {
  Server server({}, 60s, 60s);
  Player other(server);
  for (const Way way : both_ways) {
    for (const int trick : up_to(8)) {
      SCOPED_TRACE(trick);
      Player player(server), twin(server);
      Errors errors(player.client.bus);
      // Each has the place in its own stream that the next one has in the player's.
      twin.overhear(way, reliable, 1);
      const std::string foreign = twin.overhear(way, reliable, -1);
      player.overhear(opposite(way), reliable, 1);
      const std::string reflected = player.overhear(opposite(way), reliable, -1);
      player.heard(way).clear();
      const std::string earlier = player.overhear(way, reliable, 1);

      player.send_changed(way, reliable, 2, [&](std::string sealed) {
        if (trick < 3) sealed.at(trick == 0 ? 4 : trick == 1 ? 10 : sealed.size() - 1) ^= 1;
        if (trick == 3) sealed.pop_back();
        if (trick == 4) sealed = packet_with({ping(-1)});
        return trick == 5 ? earlier : trick == 6 ? foreign : trick == 7 ? reflected : sealed;
      });
      ASSERT_TRUE(
          until([&] { return !server.left.empty() && !player.client.left.empty(); }, player));
      EXPECT_EQ(player.heard(way), Ints{1});
      const std::vector<ev::PeerLeft>& receivers =
          way == Way::up ? server.left : player.client.left;
      EXPECT_TRUE(holds(receivers[0].detail, "a packet was changed on the way"));
      EXPECT_TRUE(server.one_left(LeaveReason::insecure, ""));
      EXPECT_TRUE(player.client.one_left(LeaveReason::insecure, ""));
      EXPECT_TRUE(errors.one_with("a link has closed for good"));

      server.link.drop(twin.id);
      ASSERT_TRUE(until([&] { return !twin.client.left.empty(); }, twin));
      server.left.clear();
    }
  }
  other.overhear(Way::up, reliable, 7);
  server.link.drop(other.id);
  ASSERT_TRUE(until([&] { return !other.client.left.empty(); }, other));
}

TEST(Tampering, APacketsRecordsCannotBeCutJoinedOrMixedWithKeyUpdates) {
  // The first record ends where a message does.
  std::string packet = packet_with({bare_ping(1)}) + sized(std::string(16367, 'x'));
  ASSERT_EQ(sized(packet).size(), 16384U);
  packet += sized(bare_ping(2));
  const auto cut = [&packet](const BareTls& tls) {
    return tls.records_of(sized(packet)).substr(0, 16384 + 22);
  };
  const auto in_small_records = [](const BareTls& tls) {
    const std::string whole = sized(packet_with({ping(1)}));
    const std::string first = tls.records_of(whole.substr(0, 5));
    return first + tls.records_of(whole.substr(5));
  };
  const auto joined = [](const BareTls& tls) {
    const std::string first = tls.records_of(sized(packet_with({ping(1)})));
    return first + tls.records_of(sized(packet_with({ping(2)})));
  };
  const auto after_key_update = [](const BareTls& tls) {
    SSL_key_update(tls.ssl(), SSL_KEY_UPDATE_REQUESTED);
    return tls.records_of(sized(packet_with({ping(1)})));
  };
  const std::function<std::string(const BareTls&)> cases[] = {cut, in_small_records, joined,
                                                              after_key_update};
  for (const auto& records : cases) {
    Server server;
    BareClient bare(server.port());
    ASSERT_TRUE(admit(bare, server));
    bare.send_raw(records(*bare.tls));
    ASSERT_TRUE(until([&] { return !server.left.empty(); }, server, bare));
    EXPECT_TRUE(server.one_left(LeaveReason::insecure, "its records are not those of one packet"));
    EXPECT_TRUE(server.pings.empty());
  }
}

TEST(Tampering, UnreliablePacketsThatDoNotOpenCountTowardsTheRate) {
  Server server;
  BareClient bare(server.port());
  ASSERT_TRUE(admit(bare, server));
  bare.send_raw(bare.tls->seal_unreliable(5, packet_with({ping(1)})), 1);
  ASSERT_TRUE(until([&] { return !server.pings.empty(); }, server, bare));
  const auto is_dropped = [&] {
    if (bare.is_connected()) bare.send_raw(std::string(20000, 'x'), 1);
    return !server.left.empty();
  };
  ASSERT_TRUE(until(is_dropped, server, bare));
  EXPECT_TRUE(server.one_left(LeaveReason::flooding, "bytes_per_second"));
}

TEST(Tampering, AForgedDisconnectSaysNoMoreThanACutLine) {
  for (const Way way : both_ways) {
    for (const char code : {'\0', '\1', '\3'}) {
      Server server;
      Player player(server);
      player.relay.meddles = [&](Way seen, std::string& datagram) {
        if (seen == way)
          datagram = std::string{static_cast<char>(datagram[0] & 0x3F),
                                 datagram[1],
                                 0x44,
                                 '\xff',
                                 0,
                                 0,
                                 0,
                                 0,
                                 0,
                                 code};
      };
      player.send(way, reliable, Ping{1});
      const std::vector<ev::PeerLeft>& left = way == Way::up ? server.left : player.client.left;
      ASSERT_TRUE(until([&] { return !left.empty(); }, player));
      EXPECT_EQ(left[0].reason, LeaveReason::timed_out);
    }
  }
}

TEST(Tampering, ADisconnectWithTheSessionsCodeIsBelieved) {
  Server server({.send_backlog_bytes = 100000});
  using enum LeaveReason;
  for (const auto& [claimed, believed] : {std::pair(closed, closed),
                                          {dropped, closed},
                                          {timed_out, timed_out},
                                          {stalled, timed_out}}) {
    BareClient bare(server.port());
    ASSERT_TRUE(admit(bare, server));
    bare.send_commands(std::string{0x44, '\xff', 0, 0} +
                       bare.tls->code_for(static_cast<std::size_t>(claimed)));
    ASSERT_TRUE(until([&] { return !server.left.empty(); }, server));
    EXPECT_TRUE(server.one_left(believed, "cut off"));
    server.left.clear();
  }

  Player player(server);
  const auto is_dropped = [&] {
    player.send(Way::down, reliable, Damage{0, std::string(1000, 'x')});
    return !server.left.empty();
  };
  ASSERT_TRUE(until(is_dropped, server));
  ASSERT_TRUE(until([&] { return !player.client.left.empty(); }, player));
  EXPECT_TRUE(player.client.one_left(LeaveReason::stalled, "cut off"));
}

/// Sends numbers that tell their stream, and checks those that come.
struct Streams {
  static int number(std::size_t player, Way way, int index) {
    return (static_cast<int>(player) * 2 + (way == Way::up ? 1 : 0)) * 1000 + index;
  }

  /// Reliable ones have no gap, and unreliable ones never go back.
  static void check(const Ints& pings, const Ints& pongs, int first) {
    for (std::size_t at = 0; at < pings.size(); ++at)
      ASSERT_EQ(pings[at], first + static_cast<int>(at));
    EXPECT_TRUE(is_rising(pongs));
    EXPECT_TRUE(pongs.empty() || (pongs.front() >= first && pongs.back() < first + 1000));
  }
};

TEST(Tampering, WhateverIsDoneToDatagramsListenersHearOnlyWhatWasSentToThem) {
  int meddled = 0;
  std::size_t heard = 0, ended = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Server server({}, 60s, 0s);
    std::map<ev::PeerId, Ints> pings, pongs;
    server.bus.subscribe<Ping>(
        [&](const Ping& event) { pings[server.link.current_peer()].push_back(event.value); });
    server.bus.subscribe<Pong>(
        [&](const Pong& event) { pongs[server.link.current_peer()].push_back(event.value); });
    Player players[] = {Player(server), Player(server)};
    Errors errors[] = {Errors(players[0].client.bus), Errors(players[1].client.bus)};
    std::vector<std::string> seen;  // Of both players, in both directions.
    for (Player& player : players) {
      player.relay.meddles = [&](Way way, std::string& datagram) {
        seen.push_back(datagram);
        if (random() % 12 != 0) return;
        ++meddled;
        std::string old = seen[seen.size() - 1 - random() % std::min<std::size_t>(seen.size(), 8)];
        old[0] = static_cast<char>((old[0] & 0x80) | (datagram[0] & 0x7F));  // For this connection.
        old[1] = datagram[1];
        switch (random() % 4) {
          case 0:
            bytes_of(datagram)[random() % datagram.size()] ^=
                static_cast<unsigned char>(1U << random() % 8);
            break;
          case 1:
            datagram.resize(random() % datagram.size());
            break;
          case 2:
            player.relay.send(way, old);
            break;
          default:
            datagram = old;
        }
      };
    }
    for (const int index : up_to(60)) {
      for (std::size_t who = 0; who < 2; ++who) {
        for (const Way way : both_ways) {
          players[who].send(way, unreliable, Pong{Streams::number(who, way, index)});
          if (index % 4 == 0)
            players[who].send(way, reliable, Ping{Streams::number(who, way, index / 4)});
        }
        players[who].poll();
      }
    }
    for (std::size_t who = 0; who < 2; ++who) {
      const Player& player = players[who];
      Streams::check(pings[player.id], pongs[player.id], Streams::number(who, Way::up, 0));
      Streams::check(player.client.pings, player.client.pongs, Streams::number(who, Way::down, 0));
      heard += pongs[player.id].size() + player.client.pongs.size();
      for (const ev::PeerLeft& left : player.client.left)
        EXPECT_TRUE(left.reason == LeaveReason::insecure || left.reason == LeaveReason::timed_out)
            << left.detail;
    }
    ended += server.left.size();
  }
  EXPECT_GT(meddled, 200);
  EXPECT_GT(heard, 1000U);
  EXPECT_GT(ended, 5U);
}

}  // namespace over_enet::tampering

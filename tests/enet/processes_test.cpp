// Clients in processes of their own. Each tells by its exit status whether it saw what it should.
#include <algorithm>
#include <list>

#include "ends.hpp"
#include "relay.hpp"
#include "support/process.hpp"

namespace over_enet {

/// Joins, and polls until the server is gone.
int stay(std::uint16_t port) {
  Client client(port);
  return until([&] { return !client.link.is_open(); }, client) ? 0 : 1;
}

TEST(EnetProcesses, ChatIsRelayedToAllButItsAuthor) {
  Server server({}, 60s, 10s);
  server.link.share<Ping>(ev::Audience::others());
  std::list<Process> clients;
  for (const int name : up_to(3)) {
    clients.emplace_back([&] {
      Client client(server.port(), "", 60s, 10s);
      until([&] { return !client.pongs.empty(); }, client);
      client.link.to(ev::PeerId::server).send(Ping{name});
      until([&] { return !client.link.is_open(); }, client);
      client.pings.push_back(name);
      return std::ranges::is_permutation(client.pings, up_to(3)) &&
                     client.one_left(LeaveReason::closed, "")
                 ? 0
                 : 1;
    });
  }
  ASSERT_TRUE(until([&] { return server.joined.size() == 3; }, server));
  server.link.to(ev::Audience::others()).send(Pong{0});
  ASSERT_TRUE(until([&] { return server.pings.size() == 3; }, server));
  server.link.close();
  for (Process& client : clients) EXPECT_EQ(client.wait(), 0);
}

TEST(EnetProcesses, AClientThatSendsAndClosesAtOnceIsHeard) {
  Server server;
  Process client([&] {
    Client(server.port(), "", 60s, 60s).link.to(ev::PeerId::server).send(Ping{1});
    return 0;
  });
  ASSERT_TRUE(until([&] { return client.has_ended() && !server.left.empty(); }, server));
  EXPECT_EQ(server.pings, Ints{1});
}

TEST(EnetProcesses, CallsToAKilledClientEndOnce) {
  Server server({}, 1s);
  Process client([&] { return stay(server.port()); });
  ASSERT_TRUE(until([&] { return !server.joined.empty(); }, server));
  client.send(SIGKILL);
  client.wait();
  server.link.call<Divide>(7, 2, 0, "").to(server.joined[0].peer).then(server.replies.add());
  ASSERT_TRUE(until([&] { return !server.left.empty(); }, server));
  server.link.close();
  EXPECT_TRUE(server.one_left(LeaveReason::timed_out, "no answer came in 1000 ms"));
  EXPECT_TRUE(server.replies.one(ev::CallStatus::link_closed, "no answer"));
}

TEST(EnetProcesses, AFrozenClientIsDroppedAndDelaysNobody) {
  Server server({.send_backlog_bytes = 200000});
  Process frozen([&] { return stay(server.port()); });
  ASSERT_TRUE(until([&] { return !server.joined.empty(); }, server));
  frozen.send(SIGSTOP);
  Client healthy(server.port());
  ASSERT_TRUE(until([&] { return !healthy.joined.empty(); }, server, healthy));
  server.link.share<Ping>();
  int sent = 0;
  while (server.left.empty() && sent < 2000000) {
    for (int burst = 0; burst < 1000; ++burst) server.bus.raise(Ping{sent++});
    ASSERT_TRUE(until([&] { return std::ssize(healthy.pings) == sent; }, server, healthy));
  }
  EXPECT_TRUE(server.one_left(LeaveReason::stalled, "send_backlog_bytes, which is 200000"));
  EXPECT_EQ(server.left.at(0).peer, server.joined[0].peer);
  EXPECT_EQ(healthy.pings, up_to(sent));
}

/// Sends Pings reliably and Pongs unreliably, makes calls, and checks the same from the other end.
template <class Transport>
bool exchange_over_bad_network(End<Transport>& end, auto&... others) {
  constexpr int events = 3000;
  constexpr std::size_t calls = 30;
  if (!until([&] { return !end.joined.empty(); }, end, others...)) return false;
  const ev::PeerId peer = end.joined[0].peer;
  int sent = 0;
  until(
      [&] {
        for (int burst = 0; burst < 10; ++burst, ++sent) {
          end.link.to(peer).send(Ping{sent});
          end.link.to(peer, ev::Delivery::unreliable).send(Pong{sent});
          // The text takes several datagrams.
          if (sent % 100 == 0)
            end.link.template call<Divide>(sent, 100, 0, std::string(3000, 'x'))
                .to(peer)
                .then(end.replies.add());
        }
        return sent == events;
      },
      end, others...);
  until(
      [&] {
        return !end.left.empty() || (end.pings.size() >= events && end.replies.size() >= calls);
      },
      end, others...);
  Ints quotients;
  for (const ev::Reply<Divide>& reply : end.replies)
    quotients.push_back(reply ? std::get<2>(reply.values) : -1);
  return end.pings == up_to(events) && quotients == up_to(calls) && is_rising(end.pongs) &&
         !end.pongs.empty() && end.pongs.size() < events;
}

TEST(EnetProcesses, OverABadNetworkReliableEventsArriveOnceAndInOrderAndOthersNeverGoBack) {
  Server server({.bytes_per_second = 1 << 20});
  Relay relay(server.port());
  relay.network = Relay::bad;
  Process process([&] {
    Client client(relay.port());
    const bool is_right = exchange_over_bad_network(client);
    client.link.to(ev::PeerId::server).send(Ping{is_right ? 1 : 0});
    until([&] { return !client.link.is_open(); }, client);
    return 0;
  });
  // The client's verdict is its last Ping.
  std::optional<int> verdict;
  server.bus.subscribe<Ping>(
      [&](const Ping& event) {
        if (server.pings.size() < 3000) return ev::Flow::pass;
        EXPECT_FALSE(std::exchange(verdict, event.value));
        return ev::Flow::stop;
      },
      ev::priority(1));
  EXPECT_TRUE(exchange_over_bad_network(server, relay));
  ASSERT_TRUE(until([&] { return verdict.has_value(); }, server, relay));
  EXPECT_EQ(verdict, 1);
  EXPECT_GT(relay.lost, 20);
  EXPECT_GT(relay.reordered, 20);
}

}  // namespace over_enet

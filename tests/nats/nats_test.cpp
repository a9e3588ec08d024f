#include <eventsys/detail/nats/setup.hpp>
#include <numeric>

#include "peer.hpp"

namespace {

TEST(Nats, SubjectsAreChecked) {
  const NatsServer server;
  ev::NatsOptions options = options_for(server);
  options.prefix = "game.>";
  EXPECT_TRUE(holds(connecting(options), R"(prefix cannot be "game.>")"));
  options = options_for(server);
  options.queue_group = "a\r\nPUB";
  EXPECT_TRUE(holds(connecting(options), "queue_group cannot be"));
  for (const std::string& subject :
       {""s, "a b"s, "a\r"s, "a..b"s, "a."s, "a.*"s, ">"s, std::string(1025, 'a')}) {
    EXPECT_FALSE(ev::detail::is_reply_subject(ev::detail::text_of(subject))) << subject;
  }
}

TEST(Nats, ACallWithABadReplySubjectOrOnAnotherSubjectIsNotRun) {
  const NatsServer server;
  Peer worker(server);
  worker.link.serve<Ping>();
  worker.link.accept<Pong>();
  natsConnection* raw = nullptr;
  ASSERT_EQ(natsConnection_ConnectTo(&raw, server.url().c_str()), NATS_OK);
  const auto publish = [raw](const char* subject, const char* reply, char value) {
    const std::string bytes = "\x96\x01\x01\x01\xa4Ping\xc0\x91"s + value;
    natsConnection_PublishRequest(raw, subject, reply, bytes.data(),
                                  static_cast<int>(bytes.size()));
  };
  publish("eventsys.call.Ping", "a.*", 1);
  publish("eventsys.event.Pong", "a.b", 2);
  publish("eventsys.call.Ping", "a.b", 3);
  EXPECT_TRUE(worker.until([&] { return !worker.pings.empty(); }));
  natsConnection_Destroy(raw);
  EXPECT_EQ(worker.pings, Ints{3});
  EXPECT_TRUE(holds(worker.errors, "call.Ping had no valid reply subject"));
  EXPECT_TRUE(holds(worker.errors, "it was sent to the address event.Pong"));
}

TEST(Nats, EventsReachEveryPeerInOrderAndNeverTheSender) {
  const NatsServer server;
  ev::NatsOptions elsewhere = options_for(server);
  elsewhere.prefix = "other.game";
  Peer peers[] = {Peer(server), Peer(server), Peer(server), Peer(elsewhere)};
  for (Peer& peer : peers) {
    peer.link.share<Ping>(), peer.link.accept<Ping>(), peer.link.share<Pong>(),
        peer.link.accept<Pong>();
    peer.bus.subscribe<Pong>([&peer](const Pong& pong) { peer.pings.push_back(pong.value); });
  }
  Ints all(2000);
  std::iota(all.begin(), all.end(), 0);
  for (const int value : all) {
    value % 2 == 0 ? peers[0].bus.raise(Ping{value}) : peers[0].bus.raise(Pong{value});
  }
  for (const int at : {1, 2}) {
    ASSERT_TRUE(peers[at].until([&] { return peers[at].pings.size() >= all.size(); }));
  }
  for (Peer& peer : peers) {
    // The server answers this after anything that it sent before.
    peer.call(1);
    EXPECT_TRUE(peer.ends(Status::nobody_serving, "nobody serves it"));
    EXPECT_EQ(peer.pings, &peer == &peers[3] ? Ints() : all);
  }
}

TEST(Nats, AQueueGroupSpreadsCallsAndForgetsAClosedLink) {
  const NatsServer server;
  ev::NatsOptions options = options_for(server);
  options.send_at_once = true;
  Peer caller(options);
  Peer workers[] = {Peer(server), Peer(options)};
  for (Peer& worker : workers) worker.link.serve<Ping>();
  const auto call_100 = [&] {
    int replied = 0;
    for (int value = 0; value < 100; ++value) {
      caller.link.call(Ping{value}).timeout(1min).then([&replied](const ev::Reply<Ping>& reply) {
        replied += reply ? 1 : 0;
      });
    }
    EXPECT_TRUE(caller.until(
        [&] { return workers[0].link.poll(), workers[1].link.poll(), replied == 100; }));
  };
  call_100();
  const std::size_t first_share = workers[0].pings.size();
  EXPECT_GT(first_share, 0U);
  EXPECT_LT(first_share, 100U);
  workers[0].link.close();
  call_100();
  EXPECT_EQ(workers[1].pings.size(), 200 - first_share);
}

TEST(Nats, ACallThatOnlyAMonitorHearsTimesOut) {
  const NatsServer server;
  natsConnection* monitor = nullptr;
  natsSubscription* everything = nullptr;
  Peer caller(server);
  ASSERT_EQ(natsConnection_ConnectTo(&monitor, server.url().c_str()), NATS_OK);
  natsConnection_SubscribeSync(&everything, monitor, "eventsys.>");
  natsConnection_Flush(monitor);
  caller.call(1, 200ms);
  EXPECT_TRUE(caller.ends(Status::timeout));
  natsSubscription_Destroy(everything);
  natsConnection_Destroy(monitor);
}

TEST(Nats, AMessagePastTheServersLimitIsADrop) {
  const NatsServer server("max_payload: 1024");
  Peer caller(server);
  Peer worker(server);
  worker.link.serve<Divide>();
  worker.bus.subscribe<Divide>([](int, int, int&, std::string& note) { note.resize(2000); });
  caller.link.call<Divide>(1, 1, 0, std::string(2000, 'x')).then(caller.replies.add());
  EXPECT_TRUE(caller.ends(Status::dropped, "1024"));
  caller.call(1);
  ASSERT_TRUE(worker.until([&] { return worker.link.dropped() == 1; }));
  EXPECT_TRUE(caller.ends(Status::dropped, "the reply to Divide could not be sent"));
}

TEST(Nats, AFullReconnectBufferIsADrop) {
  NatsServer server;
  ev::NatsOptions options = options_for(server);
  options.configure = [](natsOptions* set) { return natsOptions_SetReconnectBufSize(set, 1000); };
  Peer peer(options);
  peer.link.share<Ping>();
  server.kill();
  ASSERT_TRUE(peer.until([&] { return !peer.nats.connected(); }));
  for (int value = 0; value < 100; ++value) peer.bus.raise(Ping{value});
  peer.link.poll();
  EXPECT_GT(peer.link.dropped(), 50U);
  EXPECT_LT(peer.link.dropped(), 100U);
  EXPECT_TRUE(holds(peer.errors, "the reconnect buffer is full"));
  EXPECT_TRUE(holds(connecting(options), "connecting to NATS at \"127.0.0.1:"));
}

TEST(Nats, ASlowConsumersLossesAreAllCounted) {
  const NatsServer server;
  ev::NatsOptions options = options_for(server);
  options.configure = [](natsOptions* set) { return natsOptions_SetMaxPendingMsgs(set, 1); };
  Peer sender(server);
  Peer slow(options);
  sender.link.share<Ping>();
  slow.link.accept<Ping>();
  std::size_t sent = 0;
  ASSERT_TRUE(slow.until([&] {
    for (int burst = 0; burst < 2000; ++burst, ++sent) sender.bus.raise(Ping{});
    return slow.link.dropped() != 0;
  }));
  EXPECT_TRUE(slow.until([&] { return slow.pings.size() + slow.link.dropped() == sent; }));
  EXPECT_TRUE(holds(slow.errors, "slow consumer"));
}

TEST(Nats, PeersMayGoWhileMessagesPourIn) {
  const NatsServer server;
  const std::jthread flood([&server](const std::stop_token& stop) {
    Peer sender(server);
    sender.link.share<Ping>();
    for (; !stop.stop_requested(); std::this_thread::sleep_for(100us)) {
      for (int burst = 0; burst < 20; ++burst) sender.bus.raise(Ping{});
    }
  });
  for (int round = 0; round < 20; ++round) {
    ev::Bus bus;
    auto nats = std::make_unique<ev::NatsTransport>(options_for(server));
    ev::Link link(bus, *nats);
    link.accept<Ping>();
    ASSERT_TRUE(link.wait_for(30s));
    if (round % 2 == 0) continue;
    nats.reset();
    EXPECT_GT(link.poll(), 0U);
    EXPECT_FALSE(link.is_open());
  }
}

TEST(Nats, AFrozenServerDoesNotHangTheSender) {
  NatsServer server;
  ev::NatsOptions options = options_for(server);
  options.send_at_once = true;
  Peer sender(options);
  sender.link.share<Damage>();
  server.process().send(SIGSTOP);
  const Damage large = {0, std::string(500'000, '\xff')};
  EXPECT_TRUE(sender.until([&] { return sender.bus.raise(large), sender.link.dropped() != 0; }));
  server.process().send(SIGCONT);
  EXPECT_TRUE(sender.until(
      [&] { return sender.call(1, 200ms), bool(sender.ends(Status::nobody_serving)); }));
}

TEST(Nats, AWorkerThatDiesInMidCallCostsOnlyThatCall) {
  const NatsServer server;
  Peer caller(server);
  Process doomed({WORKER, server.url()});
  ASSERT_TRUE(caller.reaches_a_worker());
  caller.call(666, 300ms);
  EXPECT_EQ(WTERMSIG(doomed.wait()), SIGKILL);
  EXPECT_TRUE(caller.ends(Status::timeout));
  const Process successor({WORKER, server.url()});
  EXPECT_TRUE(caller.reaches_a_worker());
}

TEST(Nats, TrafficResumesAfterTheServerIsKilledUnderLoad) {
  NatsServer server;
  Peer caller(server);
  const Process worker({WORKER, server.url()});
  ASSERT_TRUE(caller.reaches_a_worker());

  Ints ends;
  std::size_t ended = 0;
  std::size_t replied = 0;
  const auto keep_calling = [&] {
    while (ends.size() - ended < 50) {
      const std::size_t id = ends.size();
      ends.push_back(0);
      caller.link.call<Divide>(id * 2, 2, -1, "")
          .timeout(200ms)
          .then([&, id](const ev::Reply<Divide>& reply) {
            ++ends[id], ++ended;
            if (!reply) return;
            ++replied;
            EXPECT_EQ(std::get<2>(reply.values), static_cast<int>(id));
          });
    }
  };
  for (int restart = 0; restart < 2; ++restart) {
    const std::size_t failed = ended - replied;
    server.kill();
    ASSERT_TRUE(caller.until(
        [&] { return keep_calling(), !caller.nats.connected() && ended - replied > failed; }));
    server.start();
    const std::size_t before = replied;
    ASSERT_TRUE(caller.until([&] { return keep_calling(), replied > before + 500; }));
  }
  ASSERT_TRUE(caller.until([&] { return ended >= ends.size(); }));
  caller.link.close();
  EXPECT_EQ(ends, Ints(ends.size(), 1));
}

}  // namespace

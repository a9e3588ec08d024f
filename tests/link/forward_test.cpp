#include <algorithm>
#include <eventsys/routing.hpp>
#include <numeric>

#include "linked.hpp"

using namespace std::literals;

namespace {

TEST_F(Linked, AForwardedRaiseActsLikeALocalOne) {
  client.link->forward<Divide>();
  client.link->forward<Key>();
  client.link->accept<Pong>();
  server.link->share<Pong>();
  server.bus->at(3).subscribe<Divide>([&](int, int, int& quotient, std::string&) {
    quotient = -1;
    server.bus->raise(Pong{3});
    return ev::Flow::stop;
  });
  const Values<Pong> pongs(*client.bus);
  const std::jthread serving = serve_on_a_thread();

  int quotient = 0;
  std::string note;
  EXPECT_FALSE(client.bus->raise<Divide>(7, 2, quotient, note));
  EXPECT_EQ(std::to_string(quotient) + ", " + note, "3, rest 1");
  EXPECT_TRUE(client.bus->at(3).raise<Divide>(7, 2, quotient, note));
  EXPECT_EQ(quotient, -1);
  EXPECT_EQ(pongs, Ints{3});
  EXPECT_FALSE(client.bus->raise<Key>(1, true)) << "nobody serves it";
  EXPECT_EQ(
      stderr_of([&] { client.bus->raise<Divide>(7, 0, quotient, note); }),
      R"(eventsys: the call of Divide failed: a handler on the serving bus threw "division by zero".)"
      "\n");
}

TEST_F(Linked, ABubblingEventIsSentOnceAndClimbsOnEachSide) {
  std::string log;
  for (ev::Bus* const bus : {client.bus.get(), server.bus.get()}) {
    ev::bubble<Ping>(*bus,
                     [](ev::EventKey key) { return key == 2 ? ev::EventKey(1) : ev::EventKey(); });
    bus->at(1).subscribe<Ping>([&log, bus] { log += key_text(*bus); });
  }
  client.link->share<Ping>();
  server.link->accept<Ping>();
  client.bus->at(2).raise(Ping{0});
  EXPECT_EQ(log, "2");
  exchange();
  EXPECT_EQ(log, "22");
}

TEST(Link, AForwardedRaiseEndsWithoutAReply) {
  Probe probe({.limits = {}, .call_timeout = 2ms});
  probe.link.forward<Ping>();
  probe.link.accept<Ping>();
  probe.arrive("junk");
  probe.bus.raise(Ping{1});
  EXPECT_TRUE(probe.errors.one_with("no reply came in 2 ms"));
  probe.bus.subscribe<Ping>([&](const Ping&) { probe.link.close(); }, ev::priority(-1));
  probe.arrive(ping(2));
  probe.bus.raise(Ping{1});
  EXPECT_TRUE(probe.errors.one_with("it was closed"));
  EXPECT_EQ(probe.sent.size(), 2U);
}

/// Each Ping that the client hears makes a forwarded raise.
struct Bursts : Linked {
  static constexpr int burst = 600;

  Bursts() : all(burst) {
    std::iota(all.begin(), all.end(), 0);
    client.link->forward<Divide>();
    client.bus->subscribe<Ping>([this](const Ping& event) { ask(event.value); });
  }

  void ask(int number) {
    deepest = std::max(deepest, ++depth);
    int quotient = -1;
    std::string note;
    client.bus->raise<Divide>(number, 1, quotient, note);
    finished.push_back(quotient);
    --depth;
  }

  void share_all() {
    server.link->share<Ping>();
    client.link->accept<Ping>();
    for (const int number : all) server.bus->raise(Ping{number});
  }

  void poll_until_finished() {
    const std::jthread serving = serve_on_a_thread();
    while (finished.size() < all.size() && client.link->wait_for(10s)) client.link->poll();
    EXPECT_EQ(client.link->dropped(), 0U);
  }

  Ints all;
  Ints finished;
  int depth = 0;
  int deepest = 0;
};

TEST_F(Bursts, OfEventsFinishInOrderAndOneAtATime) {
  share_all();
  poll_until_finished();
  EXPECT_EQ(finished, all);
  EXPECT_EQ(deepest, 1);
}

TEST_F(Bursts, OfRepliesFinishInOrderAndOneAtATime) {
  for (const int number : all) {
    client.link->call<Divide>(number, 1, 0, "")
        .timeout(1min)
        .then([this](const ev::Reply<Divide>& reply) { ask(std::get<2>(reply.values)); });
  }
  poll_until_finished();
  EXPECT_EQ(finished, all);
  EXPECT_EQ(deepest, 1);
}

TEST_F(Bursts, OfCallsAreAllServedAtABoundedDepth) {
  client.link->serve<Ping>();
  for (const int number : all) server.link->call(Ping{number}).then([](const ev::Reply<Ping>&) {});
  poll_until_finished();
  std::sort(finished.begin(), finished.end());
  EXPECT_EQ(finished, all);
  EXPECT_LE(deepest, 64);
}

TEST_F(Bursts, DoNotKeepThePeerFromCallingBack) {
  const Values<Pong> called_back(*client.bus);
  client.link->serve<Pong>();
  server.link->forward<Pong>();
  server.bus->subscribe<Divide>(
      [this](int number, int, int&, std::string&) { server.bus->raise(Pong{number}); });
  share_all();
  poll_until_finished();
  EXPECT_EQ(finished, all);
  EXPECT_EQ(called_back, all);
}

TEST_F(Bursts, AreAllHeardThoughThePeerHasClosed) {
  Errors errors(*client.bus);
  share_all();
  server.link->close();
  client.link->poll();
  EXPECT_EQ(finished, Ints(burst, -1));
  EXPECT_EQ(errors.count(), all.size());
  EXPECT_FALSE(client.link->is_open());
}

TEST(Link, WhatArrivesDuringAHandlersForwardedRaiseIsBoundedAndWaitsForTheNextPoll) {
  struct Flooding : Probe {
    using Probe::Probe;
    void pump(std::chrono::nanoseconds) override {
      if (!sent.empty() && flooded < 100) arrive(ping(flooded++));
      if (flooded == 100) arrive("\x95\x01\x02\x01\xc2\x90"), ++flooded;
    }
    char flooded = 0;
  } probe({.limits = {}, .inbox_bytes = 1000});
  probe.link.accept<Ping>();
  probe.link.forward<Pong>();
  probe.bus.subscribe<Ping>([&](const Ping&) { probe.bus.raise(Pong{}); }, ev::once);
  const Values<Ping> heard(probe.bus);
  EXPECT_EQ(probe.feed(ping(-1)), 1U);
  EXPECT_TRUE(probe.errors.one_with("the inbox of 1000 bytes was full"));
  EXPECT_TRUE(probe.link.wait_for(0s));
  probe.link.poll();
  EXPECT_GT(heard.size(), 20U);
  EXPECT_TRUE(std::is_sorted(heard.begin(), heard.end()));
  EXPECT_EQ(heard.size() + probe.link.dropped(), 101U);
}

}  // namespace

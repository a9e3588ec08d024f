#include <cmath>
#include <eventsys/coro.hpp>

#include "linked.hpp"
#include "support/heap.hpp"

using namespace std::literals;
using Status = ev::CallStatus;

namespace {

TEST(Link, WritesAndReadsTheGoldenMessages) {
  Replies replies;
  Probe client;
  Probe server;
  client.link.share<Damage>();
  client.bus.at(7).raise(Damage{5, "trap"});
  client.link.call<Divide>(7, 2, 0, "").then(replies.add());
  client.link.call<Divide>(7, 0, 0, "").then(replies.add());

  Damage heard = {};
  server.link.accept<Damage>();
  server.link.serve<Divide>();
  server.bus.at(7).subscribe<Damage>([&heard](const Damage& damage) { heard = damage; });
  server.bus.subscribe<Divide>(divide);
  std::string all;
  for (const std::string& message : client.sent) all += message, server.feed(message);
  for (const std::string& message : server.sent) all += message, client.feed(message);

  EXPECT_EQ(all, golden("link-v1-fields.msgpack"));
  EXPECT_EQ(heard.source, "trap");

  // The other file differs only in its event, which has no digest.
  const std::string plain = golden("link-v1.msgpack");
  const std::string rest = all.substr(client.sent[0].size());
  EXPECT_TRUE(plain.ends_with(rest));
  heard = {};
  server.feed(plain.substr(0, plain.size() - rest.size()));
  EXPECT_EQ(heard, (Damage{5, "trap"}));
  ASSERT_EQ(replies.size(), 2U);
  EXPECT_EQ(replies[0].values, std::tuple(7, 2, 3, "rest 1"s));
  EXPECT_EQ(replies[1].status, Status::remote_exception);
}

TEST_F(Linked, OnlyNamedEventsPassAndOnlyAtAPoll) {
  const Values<Ping> pings(*server.bus);
  const Values<Pong> pongs(*server.bus);
  client.link->share<Ping>();
  client.link->share<Ping>();
  client.link->share<Pong>();
  server.link->accept<Ping>();
  server.link->serve<Pong>();
  server.link->accept<Key>();
  client.bus->raise(Ping{1});
  client.bus->raise(Pong{2});
  client.bus->raise<Key>(3, true);
  client.bus->raise(Ping{4});
  EXPECT_TRUE(pings.empty());
  EXPECT_EQ(server.link->poll(), 2U);
  EXPECT_EQ(pings, (Ints{1, 4}));
  EXPECT_TRUE(pongs.empty());
  EXPECT_EQ(server.link->ignored(), 1U);
}

TEST(Link, NothingEchoesOrLoopsInARing) {
  ev::Bus buses[3];
  ev::LocalPair pairs[3];
  std::vector<std::unique_ptr<ev::Link>> links;
  int heard[3] = {};
  for (int at = 0; at < 3; ++at) {
    buses[at].subscribe<Ping>([&heard, at](const Ping&) { ++heard[at]; });
    links.push_back(std::make_unique<ev::Link>(buses[at], pairs[at].first()));
    links.push_back(std::make_unique<ev::Link>(buses[at], pairs[(at + 1) % 3].second()));
  }
  for (const auto& link : links) link->share<Ping>(), link->accept<Ping>();
  buses[0].raise(Ping{});
  for (int round = 0; round < 5; ++round) {
    for (const auto& link : links) link->poll();
  }
  EXPECT_EQ(Ints(heard, heard + 3), (Ints{1, 1, 1}));
}

TEST(Link, WhatAHandlerRaisesInAnswerIsSent) {
  Probe probe;
  probe.link.accept<Ping>();
  probe.bus.subscribe<Ping>([&](const Ping&) { probe.bus.raise(Ping{2}); }, ev::once);
  probe.link.share<Ping>();
  probe.feed(ping(1));
  probe.bus.raise(Ping{3});
  EXPECT_EQ(probe.sent, (std::vector{ping(2), ping(3)}));
}

TEST(Link, AListenerOfHigherPriorityCanStopSharing) {
  Probe probe;
  probe.link.share<Ping>(-1);
  probe.bus.subscribe<Ping>(
      [](const Ping& event) { return event.value == 1 ? ev::Flow::stop : ev::Flow::pass; });
  probe.bus.raise(Ping{1});
  probe.bus.raise(Ping{2});
  EXPECT_EQ(probe.sent, std::vector{ping(2)});
}

TEST(Link, BadBytesAreReportedAndReachNoHandler) {
  Probe probe({.limits = {.bytes = 300}});
  probe.link.accept<Ping>();
  const Values<Ping> heard(probe.bus);
  const std::string cases[][2] = {
      {"", "a message could not be read: at byte 0, it ends too soon"},
      {"hello", "at byte 0, expected an array"},
      {bare_ping(1).replace(1, 1, "\x02"), "at byte 1, expected version 1 but found 2"},
      {bare_ping(1).replace(0, 1, "\x94"), "its envelope is too short"},
      {bare_ping('\xc3'), "Ping could not be read: at byte 10, expected an integer"},
      {bare_ping('\xcd'), "Ping could not be read: at byte 10, it ends too soon"},
      {bare_ping(1) + "x", "Ping could not be read: at byte 11, more bytes follow"},
      {bare_ping(1) + std::string(300, 'x'),
       "Ping could not be read: at byte 11, it exceeds WireLimits::bytes"}};
  for (const auto& [bytes, error] : cases) {
    EXPECT_EQ(probe.feed(bytes), 0U);
    EXPECT_TRUE(probe.errors.one_with(error));
  }
  probe.arrive(ping(1), "event.Pong");
  probe.arrive(ping(2), "event.Ping");
  probe.link.poll();
  EXPECT_TRUE(probe.errors.one_with("it was sent to the address event.Pong"));
  EXPECT_EQ(heard, Ints{2});
  EXPECT_EQ(probe.link.dropped(), std::size(cases) + 1);
}

namespace small_build {
struct Tile {};
struct Level {
  std::vector<Tile> tiles;
  EVENTSYS_FIELDS(tiles);
};
}  // namespace small_build

struct Level {
  struct Tile {
    std::array<int, 1024> heights = {};
    EVENTSYS_FIELDS(heights);
  };
  std::vector<Tile> tiles;
  EVENTSYS_FIELDS(tiles);
};

TEST(Link, ASmallMessageThatWouldTakeAGigabyteIsADrop) {
  Probe sender;
  Probe receiver;
  sender.link.share<small_build::Level>();
  receiver.link.accept<Level>();
  sender.bus.raise(small_build::Level{std::vector<small_build::Tile>(250'000)});
  EXPECT_EQ(receiver.feed(sender.sent.at(0)), 0U);
  EXPECT_TRUE(receiver.errors.one_with("it exceeds WireLimits::memory, which is 67108864"));
}

TEST(Link, AFullInboxCountsAndReportsEachDropAfterDeliveringTheRest) {
  Probe probe({.limits = {}, .inbox_bytes = 1000});
  probe.bus.set_error_handler(nullptr);
  probe.link.accept<Ping>();
  const Values<Ping> heard(probe.bus);
  for (char value = 0; value < 100; ++value) probe.arrive(ping(value));
  const std::string error = stderr_of([&] { probe.link.poll(); });
  ASSERT_GT(heard.size(), 10U);
  EXPECT_EQ(heard.back() + 1, static_cast<int>(heard.size()));
  EXPECT_EQ(heard.size() + probe.link.dropped(), 100U);
  EXPECT_TRUE(holds(
      error, std::to_string(probe.link.dropped()) + " because the inbox of 1000 bytes was full"));
  EXPECT_EQ(probe.feed(ping(1)), 1U);
}

TEST(Link, WhatCannotBeSentIsADropAndNotTheRaisersProblem) {
  Replies replies;
  Probe probe({.limits = {.bytes = 100}});
  probe.link.share<Damage>();
  probe.bus.raise(Damage{0, std::string(100, 'x')});
  EXPECT_EQ(probe.errors.count(), 0U);
  EXPECT_TRUE(probe.link.wait_for(0ms));
  probe.link.poll();
  EXPECT_TRUE(probe.errors.one_with("Damage could not be sent: it exceeds WireLimits::bytes"));

  probe.broken = true;
  probe.link.call<Divide>(1, 1, 0, "").then(replies.add());
  EXPECT_TRUE(replies.empty());
  probe.link.poll();
  EXPECT_TRUE(replies.one(Status::dropped, "Divide could not be sent: the cable is out"));
  EXPECT_EQ(probe.link.dropped(), 2U);
}

TEST(Link, AnExceptionOrANestedPollLosesNothing) {
  Probe probe;
  probe.link.accept<Ping>();
  const Values<Ping> heard(probe.bus);
  probe.bus.subscribe<Ping>([&](const Ping& event) {
    if (event.value == 1) throw std::logic_error("");
    if (event.value == 2) probe.feed(ping(5));
  });
  for (char value = 1; value < 4; ++value) probe.arrive(ping(value));
  EXPECT_THROW(probe.link.poll(), std::logic_error);
  probe.feed(ping(4));
  EXPECT_EQ(heard, (Ints{1, 2, 3, 4, 5}));
}

TEST(Link, ATransportWithoutAThreadIsPumped) {
  struct Socket : Probe {
    void pump(std::chrono::nanoseconds wait) override { arrive(ping(wait > 0ns ? 1 : 2)); }
  } socket;
  socket.link.accept<Ping>();
  const Values<Ping> heard(socket.bus);
  EXPECT_TRUE(socket.link.wait_for(std::chrono::milliseconds::max()));
  socket.link.poll();
  EXPECT_EQ(heard, (Ints{1, 2}));
}

TEST(Link, AWaitPumpsAlsoWhenAMessageIsWaiting) {
  struct Socket : Probe {
    void pump(std::chrono::nanoseconds wait) override { waits.push_back(wait); }
    std::vector<std::chrono::nanoseconds> waits;
  } socket;
  socket.arrive(ping(1));
  EXPECT_TRUE(socket.link.wait_for(1h));
  EXPECT_EQ(socket.waits, std::vector{0ns});
}

TEST(Link, TheInboxGivesItsPeakBack) {
  Probe probe;
  const std::ptrdiff_t before = heap::live_bytes();
  for (int sent = 0; sent < 20000; ++sent) probe.arrive(ping(1));
  for (int frame = 0; frame < 500; ++frame) probe.feed(ping(1));
  EXPECT_LT(heap::live_bytes() - before, 10000);
}

TEST(Link, ATransportServesOneLink) {
  Probe probe;
  EXPECT_FALSE(ev::Link(probe.bus, probe).is_open());
  EXPECT_TRUE(probe.errors.one_with("already had a Link"));
  probe.link.accept<Ping>();
  EXPECT_EQ(probe.feed(ping(1)), 1U);
}

TEST_F(Linked, ACallCarriesItsKeyAndTellsOfAStop) {
  server.link->serve<Damage>();
  server.bus->at(9).subscribe<Damage>(
      [](const Damage& damage) { return damage.amount == 5 ? ev::Flow::stop : ev::Flow::pass; });
  std::vector<bool> stopped;
  const auto note = [&stopped] {
    return [&stopped, move_only = std::make_unique<int>()](const ev::Reply<Damage>& reply) {
      stopped.push_back(reply.stopped);
    };
  };
  client.link->call<Damage>(5, "fall").at(9).then(note());
  client.link->call(Damage{5, "fall"}).then(note());
  exchange();
  EXPECT_EQ(stopped, (std::vector{true, false}));
}

TEST_F(Linked, ARemoteExceptionGoesToTheCallerAsText) {
  call(1, 0);
  exchange();
  EXPECT_TRUE(replies.one(
      Status::remote_exception,
      R"(call of Divide failed: a handler on the serving bus threw "division by zero")"));
  server.bus->subscribe<Divide>([](int, int, int&, std::string&) { throw 1; });
  call(1, 1);
  exchange();
  EXPECT_TRUE(replies.one(Status::remote_exception, "not a std::exception"));
}

TEST_F(Linked, ACallThatIsNotServedEndsAtOnce) {
  client.link->accept<Divide>();
  server.link->call<Divide>(1, 1, 0, "").then(replies.add());
  client.link->poll();
  server.link->poll();
  EXPECT_TRUE(replies.one(Status::nobody_serving, "Divide"));
}

TEST_F(Linked, AReplyAfterTheTimeoutIsIgnored) {
  client.link->call<Divide>(1, 1, 0, "").timeout(5ms).then(replies.add());
  EXPECT_TRUE(client.link->wait_for(1h));
  client.link->poll();
  EXPECT_TRUE(replies.one(Status::timeout, "no reply came in 5 ms"));
  exchange();
  EXPECT_TRUE(replies.empty());
  EXPECT_EQ(client.link->ignored(), 1U);
  EXPECT_FALSE(client.link->wait_for(1ms));
}

TEST_F(Linked, WaitingTakesFloatingPointTimes) {
  using Seconds = std::chrono::duration<double>;
  for (const double brief : {0.001, -1.0}) {
    EXPECT_FALSE(client.link->wait_for(Seconds(brief))) << brief;
  }
  client.link->call<Divide>(1, 1, 0, "").timeout(5ms).then(replies.add());
  EXPECT_TRUE(client.link->wait_for(Seconds::max()));
  for (const double bad : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
    EXPECT_TRUE(holds(error_of([&] { client.link->wait_for(Seconds(bad)); }), "NaN or infinite"));
  }
}

TEST_F(Linked, AReplyThatIsWaitingBeatsItsDeadline) {
  client.link->call<Divide>(1, 1, 0, "").timeout(0ms).then(replies.add());
  exchange();
  EXPECT_TRUE(replies.one(Status::replied, ""));
}

namespace other_build {
DECLARE_EVENT_TRAIT(Divide, int, int, int&);
}

TEST(Link, AnAppendedParameterWorksInBothDirections) {
  Replies replies;
  Probe newer;
  Probe older;
  newer.link.serve<Divide>();
  newer.bus.subscribe<Divide>(divide);
  older.link.serve<other_build::Divide>();
  older.bus.subscribe<other_build::Divide>([](int, int, int& quotient) { quotient = 9; });

  newer.link.call<Divide>(7, 2, 0, "as sent").then(replies.add());
  older.feed(newer.sent.back());
  newer.feed(older.sent.back());
  EXPECT_EQ(replies.at(0).values, std::tuple(7, 2, 9, "as sent"s));

  int quotient = 0;
  older.link.call<other_build::Divide>(7, 2, 0).then(
      [&](const auto& reply) { quotient = std::get<2>(reply.values); });
  newer.feed(older.sent.back());
  older.feed(newer.sent.back());
  EXPECT_EQ(quotient, 3);
}

TEST(Link, ACallOrReplyThatDoesNotFitEndsAsDropped) {
  Replies replies;
  Probe client;
  Probe server({.limits = {.bytes = 400}});
  server.link.serve<Divide>();
  server.bus.subscribe<Divide>([](int, int, int&, std::string& note) { note += note; });
  for (const std::size_t size : {300U, 500U}) {
    client.link.call<Divide>(1, 1, 0, std::string(size, 'x')).then(replies.add());
    server.feed(client.sent.back());
    client.feed(server.sent.back());
    EXPECT_TRUE(server.errors.one_with("a call of Divide could not be served"));
    EXPECT_TRUE(replies.one(Status::dropped, "WireLimits::bytes"));
  }
  client.link.call<Divide>(1, 1, 0, "").then(replies.add());
  client.feed("\x95\x01\x02\x03\xc2\x91\xc0");
  EXPECT_TRUE(replies.one(Status::dropped, "the reply to Divide could not be read: at byte 6"));
  EXPECT_EQ(client.link.dropped(), 1U);
}

TEST_F(Linked, APeersLastReplyComesBeforeItsClosing) {
  call(1, 1);
  server.link->poll();
  call(1, 1);
  server.link.reset();
  EXPECT_EQ(client.link->poll(), 2U);
  EXPECT_TRUE(replies.at(0));
  EXPECT_TRUE(holds(replies.at(1).error, "its peer closed"));
  EXPECT_FALSE(client.link->is_open());
}

TEST(Link, AHandlerOrCallbackMayDestroyAnyPart) {
  struct Run : Linked {
    void TestBody() override {}
  };
  for (int variant = 0; variant < 10; ++variant) {
    Run run;
    Side& side = variant % 2 == 0 ? run.client : run.server;
    const std::function<void()> actions[] = {
        [&] { side.link.reset(); }, [&] { side.bus.reset(); }, [&] { run.pair.reset(); },
        [&] { side.link->close(); },
        [&] { side.bus.reset(), side.link.reset(), run.pair.reset(); }};
    const std::function<void()>& destroy = actions[variant / 2];
    if (&side == &run.server) {
      side.bus->subscribe<Divide>([&](int, int, int&, std::string&) { destroy(); }, ev::once);
    }
    run.client.link->call<Divide>(1, 1, 0, "").then([&](const ev::Reply<Divide>&) {
      if (&side == &run.client) destroy();
    });
    run.call(1, 1);
    run.server.link->poll();
    run.call(1, 1);
    run.client.link->poll();
    if (run.client.link) run.client.link->poll();
    ASSERT_EQ(run.replies.size(), 2U) << variant;
    EXPECT_EQ(run.replies[1].status, Status::link_closed) << variant;
  }
}

TEST_F(Linked, ACallbackThatAlwaysRetriesHangsNothing) {
  int ends = 0;
  ev::Link& link = *client.link;
  std::function<void(const ev::Reply<Divide>&)> retry = [&](const ev::Reply<Divide>&) {
    ++ends;
    link.call<Divide>(1, 1, 0, "").timeout(0ms).then(retry);
  };
  retry({});
  link.poll();
  link.close();
  link.poll();
  client.link.reset();
  EXPECT_EQ(ends, 5);
}

TEST_F(Linked, ACallMayOutliveItsLink) {
  ev::Call<Divide> unsent = client.link->call<Divide>(1, 1, 0, "");
  client.link.reset();
  std::move(unsent).then(replies.add());
  EXPECT_TRUE(replies.one(Status::link_closed, "its link is gone"));
}

TEST_F(Linked, ANullCallbackIsAnError) {
  const std::function<void(const ev::Reply<Divide>&)> nothing;
  EXPECT_TRUE(holds(error_of([&] { client.link->call<Divide>(1, 1, 0, "").then(nothing); }),
                    "a null callback"));
}

ev::Task halve_twice(ev::Link& link, int& number) {
  for (int time = 0; time < 2; ++time) {
    const ev::Reply<Divide> reply = co_await link.call<Divide>(number, 2, 0, "");
    if (!reply) throw std::runtime_error(reply.error);
    number = std::get<2>(reply.values);
  }
}

TEST_F(Linked, ACoroutineAwaitsItsReplyUnlessItIsDestroyed) {
  int finished = 20;
  int cancelled = 20;
  const ev::Task task = halve_twice(*client.link, finished);
  ev::Task doomed = halve_twice(*client.link, cancelled);
  exchange();
  doomed = {};
  exchange();
  EXPECT_TRUE(task.done());
  EXPECT_EQ(finished, 5);
  EXPECT_EQ(cancelled, 10);

  const ev::Task failing = halve_twice(*client.link, finished);
  EXPECT_THROW(client.link->close(), std::runtime_error);
}

ev::Task retry_for_ever(ev::Link& link, int& failures) {
  for (bool replied = false; !replied; ++failures) {
    const ev::Reply<Divide> reply = co_await link.call<Divide>(1, 1, 0, "");
    replied = bool(reply);
  }
}

ev::Task await_call(ev::Call<Divide> call, Replies& replies) {
  replies.push_back(co_await std::move(call));
}

TEST_F(Linked, ACoroutineOutlivesItsLinkWithoutSpinning) {
  int failures = 0;
  const ev::Task retrying = retry_for_ever(*client.link, failures);
  ev::Call<Divide> unsent = client.link->call<Divide>(1, 1, 0, "");
  client.link.reset();
  EXPECT_EQ(failures, 1);
  EXPECT_TRUE(await_call(std::move(unsent), replies).done());
  EXPECT_TRUE(replies.one(Status::link_closed, "its link is gone"));
}

TEST_F(Linked, CallsBetweenThreadsEndOnceAndInOrderOnTheCallersThread) {
  const std::jthread serving = serve_on_a_thread();
  for (int number = 0; number < 1000; ++number) call(number, 1);
  EXPECT_TRUE(replies.empty());
  while (replies.size() < 1000 && client.link->wait_for(1min)) client.link->poll();
  ASSERT_EQ(replies.size(), 1000U);
  for (std::size_t at = 0; at < 1000; ++at) {
    ASSERT_EQ(std::get<2>(replies[at].values), static_cast<int>(at));
  }
}

TEST_F(Linked, FollowsAMovedBusAndSharesUntilItsEventsListenersAreCleared) {
  client.link->share<Ping>();
  server.link->accept<Ping>();
  const Values<Ping> heard(*server.bus);
  for (Side* side : {&client, &server})
    side->bus = std::make_unique<ev::Bus>(std::move(*side->bus));
  client.bus->raise(Ping{1});
  EXPECT_EQ(client.bus->clear() + client.bus->at(ev::EventKey()).clear(), 0U);
  client.bus->raise(Ping{2});
  client.bus->clear_listeners<Ping>();
  client.bus->raise(Ping{3});
  client.link->share<Ping>();
  client.bus->raise(Ping{4});
  exchange();
  EXPECT_EQ(heard, (Ints{1, 2, 4}));
}

TEST_F(Linked, KeyFromAPeerClearsEveryKind) {
  enum class Entity {};
  enum class KeyCode {};
  ev::Bus& bus = *server.bus;
  client.link->share<Ping>();
  server.link->accept<Ping>();
  bus.at(Entity{7}).subscribe<Pong>([] {});
  bus.at(KeyCode{7}).subscribe<Pong>([] {});
  bus.subscribe<Ping>([&bus] { bus.at(bus.current_key()).clear(); });
  client.bus->at(Entity{7}).raise(Ping{});
  exchange();
  EXPECT_EQ(bus.at(7).listener_count<Pong>(), 0U);
}

struct Offer {
  int price;
  EVENTSYS_FIELDS(price);
  EVENTSYS_WRITABLE;
};

TEST_F(Linked, WritableEventComesBackAsItsListenersLeftIt) {
  server.link->serve<Offer>();
  server.bus->subscribe<Offer>([](Offer& offer) { offer.price *= 2; });
  client.link->forward<Offer>();
  const std::jthread serving = serve_on_a_thread();
  Offer offer{21};
  client.bus->raise(offer);
  EXPECT_EQ(offer.price, 42);
}

}  // namespace

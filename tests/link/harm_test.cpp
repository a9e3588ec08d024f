// What a peer cannot do to a program, or learn from it.
#include <cmath>
#include <unordered_set>

#include "server.hpp"

namespace peers {

TEST(ForeignErrors, GoToStderrAtABoundedRateAndAreCounted) {
  Probe probe;
  probe.bus.set_error_handler(nullptr);
  const std::string printed = stderr_of([&] {
    for (int sent = 0; sent < 200; ++sent) probe.feed("\xc1");
  });
  EXPECT_TRUE(printed.starts_with("eventsys: a link dropped 1 message. 1 because a message could"));
  EXPECT_LT(std::ranges::count(printed, '\n'), 50);
  EXPECT_EQ(probe.link.dropped(), 200U);
  std::this_thread::sleep_for(1s);
  EXPECT_TRUE(
      holds(printed + stderr_of([&] { probe.feed("\xc1"); }), "Errors not shown before this one"));
}

TEST(ForeignErrors, AnExtensionOfTheGreatestLengthIsADrop) {
  Probe probe;
  probe.link.accept<Ping>();
  probe.feed(ping('\xc9') + "\xff\xff\xff\xff\x01");
  EXPECT_TRUE(probe.errors.one_with("it ends too soon"));
}

TEST_F(WithPeers, WhatAClientMadeTooLargeToSendEndsNoPoll) {
  bus->subscribe<Ping>([&] { link->to(bob).send(Damage{1, std::string(2 << 20, 'x')}); });
  hub->arrive(ann, ping(1));
  EXPECT_TRUE(holds(stderr_of([&] { poll(); }), "Damage could not be sent"));
}

TEST(Exceptions, AreReportedOnTheServerAloneAndThePollGoesOn) {
  const ev::PeerId dan{4};
  const std::pair<std::string, bool> places[] = {
      {"a listener of Pong", true},           {"the guard of Pong", true},
      {"the callback of Divide", true},       {"a listener of Divide", false},
      {"a listener of ev::PeerJoined", true}, {"the admission hook", true}};
  for (const auto& [where, drops] : places) {
    Server server({}, {ann, bob});
    Errors errors(*server.bus);
    const auto fail_in = [&, &place = where](const char* here) {
      if (place == here) throw std::runtime_error("secret\n");
      return true;
    };
    server.link->share<ev::PeerLeft>();
    server.link->share<ev::PeerRefused>();
    server.link->admit([&](const ev::PeerJoined&) { return fail_in("the admission hook"); });
    server.link->accept<Pong>([&](auto&&...) { return fail_in("the guard of Pong"); });
    server.bus->subscribe<Pong>([&] { fail_in("a listener of Pong"); });
    server.bus->subscribe<Divide>([&] { fail_in("a listener of Divide"); });
    server.bus->subscribe<ev::PeerJoined>([&] { fail_in("a listener of ev::PeerJoined"); });
    server.link->call<Divide>(7, 2, 0, "").to(ann).then([&](auto&&) {
      fail_in("the callback of Divide");
    });
    server.hub->inbox()->join(dan, "");
    for (const std::string& message : {divide_reply(1), divide_call(1), pong(1)})
      server.hub->arrive(ann, message);
    server.hub->arrive(bob, ping(7));

    EXPECT_TRUE(server.poll().ends_with("7@2 ")) << where;
    EXPECT_TRUE(errors.one_with(where + R"( threw "secret\x0a" for peer )"));
    EXPECT_EQ(server.hub->disconnected.size(), drops ? 1U : 0U) << where;
    EXPECT_FALSE(holds(server.hub->goodbyes + testing::PrintToString(server.hub->sent), "secret"));
  }
}

TEST_F(WithPeers, AnExceptionOverAPeerThatIsGoneIsReportedToo) {
  Errors errors(*bus);
  bus->subscribe<ev::PeerLeft>([] { throw 1; });
  link->call<Divide>(7, 2, 0, "").to(ann).then([](auto&&) { throw 2; });
  link->call<Divide>(7, 2, 0, "").to(bob).timeout(0s).then([](auto&&) { throw 3; });
  hub->inbox()->leave(ann, LeaveReason::closed, "");
  hub->arrive(cat, ping(1));
  EXPECT_EQ(poll(), "-1 1@3 ");
  EXPECT_TRUE(
      errors.one_with("for peer 1. Also, a listener of ev::PeerLeft threw something that is "
                      "not a std::exception for peer 1. Also, the callback of Divide"));
  EXPECT_EQ(link->peers(), (Peers{bob, cat}));
}

TEST_F(WithPeers, ManyExceptionsInAPollMakeOneShortError) {
  Errors errors(*bus);
  for (char id = 1; id <= 100; ++id) hub->arrive(ann, divide_call(id, 0));
  poll();
  EXPECT_TRUE(errors.one_with("There were 92 more."));
  EXPECT_EQ(hub->sent[ann].size(), 100U);
}

TEST_F(WithPeers, WithoutAGuardAClientHasNoKeyButItsOwn) {
  Errors errors(*bus);
  for (const int key : {1, 2, 99}) hub->arrive(ann, message_of<Ping>(key, Ping{key}));
  hub->arrive(ann, divide_call(1).replace(11, 1, "\x02"));
  hub->arrive(ann, ping(5));
  EXPECT_EQ(poll(), "1@1 5@1 ");
  EXPECT_EQ(link->refused(), 3U);
  EXPECT_TRUE(
      errors.one_with("refused Ping from peer 1: without a guard, a client may use no key"));
  EXPECT_TRUE(holds(hub->sent[ann].at(0), "no key but its own"));

  link->accept<Ping>([](auto&&...) { return true; });
  hub->arrive(ann, message_of<Ping>(2, Ping{2}));
  EXPECT_EQ(poll(), "2@1 ");
}

DECLARE_EVENT_TRAIT(Aim, float&);

TEST_F(WithPeers, NumbersThatAreNotFiniteReachNoGuardListenerOrCallback) {
  Errors errors(*bus);
  int asked = 0;
  link->accept<Path>([&asked](auto&&...) { return ++asked != 0; });
  link->accept<Aim>();
  bus->subscribe<Aim>([] { ADD_FAILURE(); });
  for (const double number : {std::nan(""), HUGE_VAL, -HUGE_VAL, 1e300}) {
    hub->arrive(ann, message_of<Path>({}, std::vector<Point>{{1, 2}, {3, number}}));
  }
  hub->arrive(ann, std::string("\x95\x01\x00\xa3"
                               "Aim\xc0\x91\xca\x7f\xc0\x00\x00",
                               14));
  ev::Reply<Aim> reply;
  link->call<Aim>(1.F).to(ann).then([&reply](ev::Reply<Aim>&& ended) { reply = ended; });
  hub->arrive(ann, std::string("\x95\x01\x02\x01\xc2\x91\xca\x7f\x80\x00\x00", 11));
  poll();
  EXPECT_EQ(asked, 1);
  EXPECT_EQ(link->refused(), 5U);
  EXPECT_TRUE(
      errors.one_with("refused Path from peer 1: it holds a number that is NaN or infinite"));
  EXPECT_EQ(reply.status, ev::CallStatus::dropped);
  EXPECT_EQ(std::get<0>(reply.values), 1.F);
}

struct SameHash {
  std::size_t operator()(int) const { return 1; }
};
DECLARE_EVENT_TRAIT(Crowd, std::unordered_set<int, SameHash>);

TEST_F(WithPeers, KeysThatNoTableCouldSpreadAreABadMessage) {
  link->accept<Crowd>();
  std::unordered_set<int, SameHash> crowd;
  for (const auto& [peer, count] : {std::pair(ann, 300), {bob, 600}}) {
    for (int key = 0; key < count; ++key) crowd.insert(key);
    hub->arrive(peer, message_of<Crowd>({}, crowd));
  }
  poll();
  EXPECT_TRUE(
      dropped_only(bob, LeaveReason::bad_message, "too many keys of a set or map have one hash"));
}

}  // namespace peers

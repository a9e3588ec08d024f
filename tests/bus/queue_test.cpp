// The queue, keys and retained values.
#include <array>
#include <cstdint>
#include <stdexcept>

#include "support/fixtures.hpp"

namespace {

DECLARE_EVENT_TRAIT(Named, int, const std::string&);

struct Logged : BusTest {
  Logged() {
    bus.subscribe<Ping>([this](const Ping& ping) { log += "i" + std::to_string(ping.value); });
    bus.subscribe<Pong>([this](const Pong& pong) { log += "o" + std::to_string(pong.value); });
  }
};

struct Queue : Logged {};

TEST_F(Queue, IsFirstInFirstOutAcrossTypesAndKeys) {
  bus.post(Ping{1});
  bus.at(9).post<Pong>(2);
  bus.post<Ping>(3);
  EXPECT_EQ(bus.pending(), 3U);
  EXPECT_EQ(bus.drain(), 3U);
  EXPECT_EQ(log, "i1o2i3");
  EXPECT_EQ(bus.pending(), 0U);
}

TEST_F(Queue, PostLatestReplacesItsOwnKindAndJoinsTheEnd) {
  bus.post_latest(Ping{1});
  bus.post(Ping{2});
  bus.at(0).post_latest(Ping{3});
  bus.post_latest(Pong{4});
  bus.post_latest(Ping{5});
  bus.post(Ping{6});
  EXPECT_EQ(bus.pending(), 5U);
  EXPECT_EQ(bus.drain(), 5U);
  EXPECT_EQ(log, "i2i3o4i5i6");
}

TEST_F(Queue, LaterPostsWaitAndNestedDrainsDeliverNothing) {
  bus.subscribe<Ping>([&](const Ping& ping) {
    bus.post(Ping{ping.value + 2});
    if (ping.value < 3) bus.post_latest(Pong{ping.value});
    EXPECT_EQ(bus.drain(), 0U);
  });
  bus.post(Ping{1});
  bus.post(Ping{2});
  EXPECT_EQ(bus.drain(), 2U);
  EXPECT_EQ(log, "i1i2");
  EXPECT_EQ(bus.drain(), 3U);
  EXPECT_EQ(log, "i1i2i3i4o2");
}

TEST_F(Queue, PayloadOutlivesWhateverItsHandlerDoes) {
  std::unique_ptr<ev::Bus> doomed(new ev::Bus);
  doomed->subscribe<Named>([&](int, const std::string& name) {
    for (int count = 0; count < 2000; ++count) doomed->post<Named>(count, name);
    doomed->post_latest<Named>(0, "other");
    doomed.reset();
    log = name;
  });
  doomed->post_latest<Named>(1, std::string(50, 'n'));
  doomed->post<Named>(2, "never");
  EXPECT_EQ(doomed->drain(), 1U);
  EXPECT_EQ(log, std::string(50, 'n'));
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST_F(Queue, ThrowSpendsThatEventAndKeepsTheRest) {
  Tally tally;
  bus.subscribe<Counted>([](const Counted&) { throw std::domain_error("no"); });
  bus.post(Ping{1});
  bus.post<Counted>(tally);
  bus.post_latest(Ping{2});
  bus.post(Ping{3});
  EXPECT_THROW(bus.drain(), std::domain_error);
  EXPECT_EQ(tally.alive, 0);
  EXPECT_EQ(bus.drain(), 2U);
  EXPECT_EQ(log, "i1i2i3");
}

TEST_F(Queue, CopyThatThrowsPostsNothingAndReplacesNothing) {
  struct Fragile {
    explicit Fragile(bool breaks) {
      if (breaks) throw std::domain_error("no");
    }
    ~Fragile() {}
  };
  bus.subscribe<Fragile>(note('f'));
  bus.post_latest<Fragile>(false);
  EXPECT_THROW(bus.post<Fragile>(true), std::domain_error);
  EXPECT_THROW(bus.post_latest<Fragile>(true), std::domain_error);
  bus.post(Ping{1});
  EXPECT_EQ(bus.drain(), 2U);
  EXPECT_EQ(log, "fi1");
}
#endif

TEST_F(Queue, EachPayloadIsDestroyedOnce) {
  Tally tally;
  {
    ev::Bus brief;
    brief.post<Counted>(tally);
    brief.drain();
    EXPECT_EQ(tally.alive, 0);
    brief.post<Counted>(tally);
    brief.post_latest<Counted>(tally);
    brief.post_latest<Counted>(tally);
    EXPECT_EQ(tally.alive, 2);
  }
  EXPECT_EQ(tally.alive, 0);
}

TEST_F(Queue, PostsOwnTheirData) {
  bus.subscribe<Named>([&](int, const std::string& name) { log += name; });
  char text[] = "ab";
  std::string name = "cd";
  bus.post<Named>(1, text);
  bus.post<Named>(2, name);
  text[0] = name[0] = '?';
  bus.drain();
  EXPECT_EQ(log, "abcd");
}

TEST_F(Queue, PostsCopyOrMoveOnce) {
  Tally tally;
  const Counted event(tally);
  bus.post(event);
  bus.post(Counted(tally));
  bus.post<Counted>(tally, 1);
  bus.drain();
  EXPECT_EQ(tally.copies, 1);
  EXPECT_EQ(tally.moves, 1);
}

TEST_F(Queue, AnySizeAndAlignmentWorks) {
  struct alignas(256) Wide {
    std::array<char, 100000> bytes;
  };
  struct Gift {
    std::unique_ptr<char> letter;
  };
  bus.subscribe<Wide>([&](const Wide& wide) {
    log += reinterpret_cast<std::uintptr_t>(&wide) % 256 == 0 ? wide.bytes.back() : '?';
  });
  bus.subscribe<Gift>([&](const Gift& gift) { log += *gift.letter; });
  static Wide wide;
  wide.bytes.back() = 'w';
  bus.post(Ping{1});
  bus.post(wide);
  bus.post(Gift{std::unique_ptr<char>(new char('g'))});
  bus.post_latest(wide);
  bus.drain();
  EXPECT_EQ(log, "i1wgw");
}

TEST_F(Queue, PostPastTheLimitIsAnErrorThatNamesTheEvent) {
  Errors errors(bus);
  bus.post(Ping{0});
  bus.set_queue_limit(240);
  for (int count = 1; count <= 10; ++count) bus.post(Ping{count});
  EXPECT_TRUE(errors.one_with("posting Ping would take the queue past its limit of 240 bytes"));
  bus.at(1).post(Pong{});
  EXPECT_TRUE(errors.one_with("posting Pong"));
  bus.post_latest(Pong{});
  EXPECT_TRUE(errors.one_with("posting Pong"));
  EXPECT_EQ(bus.drain(), 10U);
  for (int count = 0; count < 1000; ++count) bus.post_latest(Pong{});
  EXPECT_EQ(errors.count(), 0U);
}

TEST_F(Queue, LimitCountsAHeaderOfAtMost40BytesAndNothingThatAnEventPointsTo) {
  struct alignas(8) Owning {
    std::vector<char> bytes;
  };
  Errors errors(bus);
  bus.set_queue_limit(10 * (40 + sizeof(Owning)));
  for (int key = 0; key < 11; ++key) bus.at(key).post(Owning{std::vector<char>(1000)});
  EXPECT_EQ(bus.pending(), 10U);
  EXPECT_TRUE(errors.one_with("past its limit"));
}

TEST_F(Queue, DefaultLimitIs256MiB) {
  struct Mebibyte {
    Mebibyte() {}  // Leaves the memory untouched.
    char bytes[(1 << 20) - 100];
  };
  Errors errors(bus);
  for (int count = 0; count < 257; ++count) bus.post<Mebibyte>();
  EXPECT_EQ(bus.pending(), 256U);
  EXPECT_TRUE(errors.one_with("268435456"));
}

struct Keys : BusTest {};

TEST_F(Keys, ReachTheirOwnListenersThenTheUnkeyed) {
  bus.subscribe<Ping>(note('u'), ev::priority(9));
  bus.at(0).subscribe<Ping>(note('a'));
  bus.at(1).subscribe<Ping>(note('b'));
  bus.at(0).raise(Ping{});
  bus.at(2).raise(Ping{});
  bus.raise(Ping{});
  bus.at(1).post(Ping{});
  bus.drain();
  EXPECT_EQ(log, "auuubu");
}

TEST_F(Keys, StopAtAKeyHidesTheRaiseFromTheUnkeyed) {
  bus.subscribe<Ping>(note('u'));
  bus.at(1).subscribe<Ping>([](const Ping&) { return ev::Flow::stop; });
  EXPECT_TRUE(bus.at(1).raise(Ping{}));
  EXPECT_EQ(log, "");
}

TEST_F(Keys, UnkeyedListenerAddedAtAKeyMissesThatRaise) {
  bus.at(1).subscribe<Ping>([&](const Ping&) { bus.subscribe<Ping>(note('u')); });
  bus.at(1).raise(Ping{});
  EXPECT_EQ(log, "");
}

TEST_F(Keys, AreCurrentAtAnyDepth) {
  struct Descend {
    int depth;
  };
  int wrong = 0;
  const auto key_at = [](int depth) { return depth % 3 == 0 ? ev::EventKey() : depth; };
  bus.subscribe<Descend>([&](const Descend& event) {
    if (event.depth < 100) bus.at(key_at(event.depth + 1)).raise(Descend{event.depth + 1});
    wrong += bus.current_key() != key_at(event.depth);
  });
  bus.raise(Descend{0});
  EXPECT_EQ(wrong, 0);
}

TEST_F(Keys, AreAnyIntegerOrEnumAndUseAll64Bits) {
  enum class Entity : std::uint64_t { far = (std::uint64_t{1} << 40) + 1 };
  Ear ear;
  bus.at(Entity::far).subscribe<Ping>(&ear, &Ear::ping);
  bus.at(1).raise(Ping{1});
  bus.at((std::int64_t{1} << 40) + 1).raise(Ping{10});
  EXPECT_EQ(ear.sum, 10);
  EXPECT_EQ(bus.unsubscribe<Ping>(&ear), 0U);
  EXPECT_EQ(bus.at(Entity::far).listener_count<Ping>(), 1U);
  EXPECT_EQ(bus.at(Entity::far).unsubscribe<Ping>(&ear), 1U);
}

TEST_F(Keys, HandlerCanAskForTheKey) {
  std::vector<ev::EventKey> keys;
  const auto ask = [&](const Ping&) { keys.push_back(bus.current_key()); };
  bus.at(4).subscribe<Ping>(ask);
  bus.at(4).raise(Ping{});
  bus.subscribe<Ping>(ask);
  bus.at(5).raise(Ping{});
  bus.raise(Ping{});
  EXPECT_TRUE(keys == (std::vector<ev::EventKey>{4, 5, ev::EventKey()}));
  EXPECT_FALSE(bus.current_key().has_value());
}

struct Retention : BusTest {
  template <class Where>
  ev::Connection catch_up(Where&& where, ev::Options options = ev::catch_up) {
    return where.template subscribe<Ping>(
        [this](const Ping& ping) { log += std::to_string(ping.value); }, options);
  }
};

TEST_F(Retention, LatecomerGetsTheLastDeliveredValueInsideSubscribe) {
  bus.raise(Ping{1});
  bus.retain<Ping>();
  catch_up(bus).disconnect();
  bus.raise(Ping{2});
  bus.post(Ping{3});
  catch_up(bus, ev::Options()).disconnect();
  catch_up(bus).disconnect();
  EXPECT_EQ(log, "2");
  bus.drain();
  catch_up(bus);
  EXPECT_EQ(log, "23");
}

TEST_F(Retention, MayBeginWhileTheEventIsInFullUse) {
  const auto raise_each_way = [this](int way, int value) {
    if (way == 0) bus.raise(Ping{value});
    if (way == 1) bus.at(1).raise(Ping{value});
    if (way == 2) bus.post(Ping{value});
    bus.drain();
  };
  for (int way = 0; way < 3; ++way) {
    const ev::ScopedConnection heard =
        bus.at(way == 1 ? ev::EventKey(1) : ev::EventKey()).subscribe<Ping>([](const Ping&) {});
    raise_each_way(way, 8);
    const ev::ScopedConnection retention = bus.retain<Ping>();
    raise_each_way(way, way);
    catch_up(bus).disconnect();
  }
  EXPECT_EQ(log, "012");
}

TEST_F(Retention, SubscriberDuringThatDeliveryGetsItOnce) {
  bus.retain<Ping>();
  bus.subscribe<Ping>([&](const Ping&) { catch_up(bus); }, ev::once);
  bus.raise(Ping{7});
  EXPECT_EQ(log, "7");
}

TEST_F(Retention, CatchingUpSpendsOnce) {
  bus.retain<Ping>();
  bus.raise(Ping{1});
  EXPECT_FALSE(catch_up(bus, ev::catch_up | ev::once).connected());
  bus.raise(Ping{2});
  EXPECT_EQ(log, "1");
}

TEST_F(Retention, KeyedSubscriberGetsOnlyAValueRaisedAtItsKey) {
  bus.retain<Ping>();
  bus.at(1).raise(Ping{5});
  catch_up(bus.at(2));
  EXPECT_EQ(log, "");
  catch_up(bus.at(1));
  EXPECT_EQ(log, "5");
}

TEST_F(Retention, ValueSurvivesARaiseFromItsCatchUp) {
  bus.retain<Named>();
  bus.raise<Named>(1, std::string(40, 'a'));
  bus.subscribe<Named>(
      [&](int id, const std::string& name) {
        if (id != 1) return;
        for (int count = 0; count < 2; ++count) bus.raise<Named>(2, std::string(40, 'b'));
        log = name;
      },
      ev::catch_up);
  EXPECT_EQ(log, std::string(40, 'a'));
}

TEST_F(Retention, EndsWithItsConnection) {
  Tally tally;
  const ev::Connection retention = bus.retain<Counted>();
  bus.raise<Counted>(tally);
  bus.retain<Counted>();
  EXPECT_EQ(tally.alive, 1);
  retention.disconnect();
  bus.raise<Counted>(tally);
  EXPECT_EQ(tally.alive, 0);
}

}  // namespace

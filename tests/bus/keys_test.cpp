// Listeners that go before keys, a retained value for each key, and classes as keys.
#include <eventsys/bus.hpp>

#include "support/fixtures.hpp"
#include "support/heap.hpp"

namespace {

struct EachKey : BusTest {
  ev::Connection catch_up_at(ev::EventKey key, ev::Options options = ev::Options()) {
    return bus.at(key).subscribe<Ping>(
        [this](const Ping& ping) { log += key_text(bus) + "=" + std::to_string(ping.value) + " "; },
        options | ev::catch_up);
  }
};

TEST_F(EachKey, BeforeKeysGoesFirstAndMayVeto) {
  bus.subscribe<Ping>(note('u'), ev::priority(9));
  bus.at(1).subscribe<Ping>(note('k'), ev::priority(9));
  bus.subscribe<Ping>(note('b'), ev::before_keys | ev::once);
  const ev::Connection veto = bus.subscribe<Ping>(
      [this](const Ping& ping) {
        log += key_text(bus);
        return ping.value < 0 ? ev::Flow::stop : ev::Flow::pass;
      },
      ev::before_keys | ev::priority(1));
  EXPECT_EQ(bus.listener_count<Ping>(), 3U);
  EXPECT_TRUE(bus.at(1).raise(Ping{-1}));
  bus.at(1).post(Ping{});
  bus.drain();
  bus.raise(Ping{});
  veto.disconnect();
  bus.at(1).raise(Ping{-1});
  EXPECT_EQ(log, "11bku-uku");
}

TEST_F(EachKey, BeforeKeysWithAKeyIsAnError) {
  Errors errors(bus);
  EXPECT_FALSE(bus.at(1).subscribe<Ping>(note('x'), ev::before_keys).connected());
  EXPECT_TRUE(errors.one_with("Ping cannot have both a key and ev::before_keys"));
}

TEST_F(EachKey, HasItsOwnRetainedValue) {
  bus.retain<Ping>();
  bus.at(3).raise(Ping{30});
  const ev::Connection retention = bus.retain<Ping>(ev::per_key);
  bus.at(1).raise(Ping{10});
  bus.at(2).raise(Ping{20});
  bus.raise(Ping{5});
  EXPECT_EQ(heap::allocations_in([this] { bus.at(1).raise(Ping{11}); }), 1U);  // A spare block.
  EXPECT_EQ(heap::allocations_in([this] { bus.at(1).raise(Ping{12}); }), 0U);
  catch_up_at(2);
  catch_up_at(4);
  EXPECT_EQ(log, "2=20 ");
  log.clear();
  catch_up_at(ev::EventKey());
  EXPECT_EQ(log, "3=30 2=20 -=5 1=12 ");
  log.clear();
  catch_up_at(ev::EventKey(), ev::once);
  retention.disconnect();
  catch_up_at(1);
  EXPECT_EQ(log, "3=30 ");
}

TEST_F(EachKey, LatecomerHearsNoValueTwiceAndNoneThatWasCleared) {
  bus.retain<Ping>(ev::per_key);
  for (int key = 1; key <= 4; ++key) bus.at(key).raise(Ping{key});
  bus.subscribe<Ping>(
      [this](const Ping& ping) {
        log += std::to_string(ping.value);
        if (ping.value != 1) return;
        bus.at(1).clear();
        bus.at(2).clear();
        bus.at(3).raise(Ping{7});
        log += std::to_string(ping.value);
      },
      ev::catch_up);
  EXPECT_EQ(log, "1714");
}

TEST_F(EachKey, RetainedValuesGoWithTheirKeys) {
  Tally tally;
  bus.retain<Counted>(ev::per_key);
  const std::size_t before = bus.memory_used();
  for (int key = 0; key < 1000; ++key) bus.at(key).raise<Counted>(tally);
  EXPECT_EQ(tally.alive, 1000);
  for (int key = 0; key < 1000; ++key) ASSERT_EQ(bus.at(key).clear(), 1U);
  EXPECT_EQ(tally.alive, 0);
  EXPECT_LT(bus.memory_used(), before + 512);
}

TEST_F(EachKey, MayBeAClassThatConvertsToAnInteger) {
  struct Hashed {  // Like EnTT's, it also converts to its text.
    operator std::uint32_t() const { return hash; }
    operator const char*() const { return "jump"; }
    std::uint32_t hash;
  };
  struct Real {
    operator double() const { return 1; }
  };
  static_assert(!std::is_convertible<Real, ev::EventKey>::value, "it would be rounded");
  bus.at(Hashed{0xF0000001}).subscribe<Ping>(note('h'));
  bus.at(0xF0000001).raise(Ping{});
  bus.at(std::integral_constant<int, -1>()).subscribe<Ping>(note('n'));
  bus.at(-1).raise(Ping{});
  EXPECT_EQ(log, "hn");
}

TEST_F(EachKey, RetainsOnlyWhatBeforeKeysLetThroughAsTheyLeftIt) {
  struct Health {
    int points;
    EVENTSYS_WRITABLE;
  };
  struct Idle : ev::Observer {
  } idle;
  bus.retain<Health>(ev::per_key);
  bus.subscribe<Health>(
      [](Health& health) { return ++health.points > 100 ? ev::Flow::stop : ev::Flow::pass; },
      ev::before_keys);
  for (const bool observed : {false, true}) {
    const ev::ScopedConnection watching = observed ? bus.observe(idle) : ev::ScopedConnection();
    bus.at(7).raise<Health>(observed ? 40 : 30);
    bus.at(7).raise<Health>(999);
    bus.at(7).subscribe<Health>([this](Health health) { log += std::to_string(health.points); },
                                ev::catch_up | ev::once);
  }
  EXPECT_EQ(log, "3141");
}

TEST_F(EachKey, LatecomerFromBeforeKeysGetsThatValueOnceIfItIsLetThrough) {
  bus.retain<Ping>(ev::per_key);
  bus.subscribe<Ping>(
      [this](const Ping& ping) {
        catch_up_at(bus.current_key());
        bus.at(bus.current_key()).subscribe<Ping>(note('x'));
        return ping.value < 0 ? ev::Flow::stop : ev::Flow::pass;
      },
      ev::before_keys);
  bus.at(1).raise(Ping{5});
  bus.at(2).raise(Ping{-5});
  EXPECT_EQ(log, "1=5 ");
}

}  // namespace

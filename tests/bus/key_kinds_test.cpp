// A key's kind, which matters only to `clear`, and its way back to its type.
#include "support/fixtures.hpp"

namespace {

enum class Unit : unsigned {};
enum KeyCode { key_space = 32 };
constexpr Unit unit_32 = static_cast<Unit>(32);

struct Kinds : BusTest {
  /// Leaves a listener, a post, a latest post and a retained value at `key`.
  template <class E>
  void fill(ev::EventKey key, char letter) {
    bus.retain<E>(ev::per_key);
    bus.at(key).raise(E{});
    bus.at(key).subscribe<E>(note(letter));
    bus.at(key).post(E{});
    bus.at(key).post_latest(E{});
  }
  struct Third {};
};

TEST_F(Kinds, ClearLeavesEqualNumbersOfAnotherKind) {
  fill<Ping>(unit_32, 'e');
  fill<Pong>(key_space, 'k');
  fill<Third>(32, 'i');
  EXPECT_EQ(bus.at(unit_32).clear(), 4U);
  EXPECT_EQ(bus.at(static_cast<unsigned char>(32)).clear(), 4U);
  bus.drain();
  bus.subscribe<Pong>(note('r'), ev::catch_up);
  EXPECT_EQ(log, "kkr");
}

TEST_F(Kinds, OfOneEventShareItsRaisesAndAreClearedApart) {
  bus.at(unit_32).subscribe<Ping>(note('e'));
  bus.at(key_space).subscribe<Ping>(note('k'));
  bus.at(unit_32).subscribe<Ping>(note('E'));
  bus.at(32).raise(Ping{});
  EXPECT_EQ(bus.at(unit_32).clear(), 2U);
  bus.at(unit_32).raise(Ping{});
  EXPECT_EQ(log, "ekEk");
  EXPECT_EQ(ev::EventKey(unit_32), ev::EventKey(key_space));
}

TEST_F(Kinds, MatterToNoOtherTeardown) {
  fill<Ping>(unit_32, 'e');
  EXPECT_EQ(bus.at(key_space).clear_listeners<Ping>(), 1U);
  EXPECT_EQ(bus.at(key_space).discard_all(), 2U);
}

TEST_F(Kinds, StayWithTheCurrentKeyOnEveryRoute) {
  struct Died {};
  bus.retain<Died>();
  std::vector<ev::EventKey> keys;
  const auto note_key = [&] { keys.push_back(bus.current_key()); };
  bus.subscribe<Died>(note_key);
  bus.at(unit_32).raise(Died{});
  bus.at(unit_32).post(Died{});
  bus.at(unit_32).post_latest(Died{});
  bus.drain();
  bus.at(unit_32).subscribe<Died>(note_key, ev::catch_up);
  for (const ev::SubscriptionInfo& each : bus.subscriptions()) {
    if (each.key.has_value()) keys.push_back(each.key);
  }
  bus.clear();
  ASSERT_EQ(keys.size(), 5U);
  for (const ev::EventKey key : keys) {
    bus.at(key_space).subscribe<Ping>(note('k'));
    bus.at(unit_32).subscribe<Ping>(note('e'));
    EXPECT_EQ(bus.at(key).clear(), 1U);
    EXPECT_EQ(bus.at(key_space).clear(), 1U);
  }
}

TEST_F(Kinds, SurviveBesideAPayloadOfAnyAlignment) {
  struct alignas(1024) Page {
    int value;
  };
  bus.subscribe<Page>([this](const Page& page) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&page) % 1024, 0U);
    log += std::to_string(page.value);
  });
  for (int value = 0; value < 6; ++value) {
    bus.at(value % 2 == 0 ? ev::EventKey(unit_32) : key_space).post(Page{value});
    for (int filler = 0; filler < value * 7; ++filler) bus.post(Ping{});
  }
  bus.at(unit_32).clear();
  bus.drain();
  EXPECT_EQ(log, "135");
}

template <int Number>
struct Numbered {
  enum class Key {};
};

template <int First, int Count>
struct EachKind {
  static void subscribe(ev::Bus& bus) {
    EachKind<First, Count / 2>::subscribe(bus);
    EachKind<First + Count / 2, Count - Count / 2>::subscribe(bus);
  }
};
template <int First>
struct EachKind<First, 1> {
  static void subscribe(ev::Bus& bus) {
    bus.at(typename Numbered<First>::Key()).template subscribe<Ping>(Note());
  }
};

TEST_F(Kinds, AreAtMost256ForTheListenersOfOneEvent) {
  Errors errors(bus);
  EachKind<0, 257>::subscribe(bus);
  EXPECT_TRUE(errors.one_with("Ping cannot have listeners at more than 256 kinds"));
  EXPECT_EQ(bus.at(Numbered<255>::Key()).clear(), 1U);
  EXPECT_EQ(bus.at(0).listener_count<Ping>(), 255U);
}

TEST(KeyValues, ComeBackInTheirType) {
  struct Hashed {
    explicit constexpr Hashed(std::uint64_t number) : bits(number) {}
    constexpr operator std::uint64_t() const { return bits; }
    std::uint64_t bits;
  };
  static_assert(ev::EventKey(unit_32).as<Unit>() == unit_32, "a key is a constant");
  EXPECT_EQ(ev::EventKey(-3).as<int>(), -3);
  EXPECT_EQ(ev::EventKey(Hashed(9)).as<Hashed>().bits, 9U);
}

#if EVENTSYS_HAS_EXCEPTIONS
TEST(KeyValues, OfNoKeyAreAnError) {
  EXPECT_THROW(ev::EventKey().value(), ev::Error);
  EXPECT_THROW(ev::EventKey().as<Unit>(), ev::Error);
}
#endif

}  // namespace

// Two builds whose declarations of one event differ, over a recording and over a link.
#include <array>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include "link/linked.hpp"
#include "playback.hpp"

namespace changed_fields {

/// Holds a struct in each way that a struct can be held.
template <class Item>
struct Bag {
  Item one;
  std::vector<Item> list;
  std::array<Item, 1> array;
  std::map<int, Item> map;
  std::optional<Item> maybe;
  std::variant<int, Item> either;
  std::pair<int, Item> pair;
  std::vector<Bag> bags;
  EVENTSYS_FIELDS(one, list, array, map, maybe, either, pair, bags);
  bool operator==(const Bag&) const = default;

  static Bag of(Item item, bool is_inner = false) {
    return {
        item, {item, item}, {item},    {{1, item}},
        item, item,         {2, item}, is_inner ? std::vector<Bag>() : std::vector{of(item, true)}};
  }
};

struct Old {
  int target = 0, amount = 0;
  std::string note;
  EVENTSYS_FIELDS(target, amount, note);
  bool operator==(const Old&) const = default;
};

struct Longer {
  int target = 0, amount = 0;
  std::string note;
  Damage added = {-1, ""};
  EVENTSYS_FIELDS(target, amount, note, added);
  bool operator==(const Longer&) const = default;
};

struct Shuffled {
  int amount = 0, source = -1, target = 0;
  EVENTSYS_FIELDS(amount, source, target);
  bool operator==(const Shuffled&) const = default;
};

struct Indexed {
  int all[4], a;
  EVENTSYS_FIELDS(all[1 << 1], a);
};
struct Swapped {
  int all[4], a;
  EVENTSYS_FIELDS(a, all[1 << 1]);
};
struct Unrelated {
  int speed;
  EVENTSYS_FIELDS(speed);
};

struct Loot {
  std::vector<std::pair<int, std::unordered_set<int>>> drops;
  EVENTSYS_FIELDS(drops);
};
DECLARE_EVENT_TRAIT(Scores, int, std::unordered_map<std::string, int>);

namespace before {
DECLARE_EVENT_TRAIT(Pack, int, std::map<int, std::optional<Old>>);
}
namespace after {
DECLARE_EVENT_TRAIT(Pack, int, std::map<int, std::optional<Shuffled>>);
}

}  // namespace changed_fields

EVENTSYS_WIRE_NAME(changed_fields::Swapped, "Indexed");
EVENTSYS_WIRE_NAME(changed_fields::Unrelated, "Hit");
EVENTSYS_WIRE_NAME(changed_fields::Old, "Hit");
EVENTSYS_WIRE_NAME(changed_fields::Longer, "Hit");
EVENTSYS_WIRE_NAME(changed_fields::Shuffled, "Hit");
EVENTSYS_WIRE_NAME(changed_fields::Bag<changed_fields::Old>, "Bag");
EVENTSYS_WIRE_NAME(changed_fields::Bag<changed_fields::Longer>, "Bag");
EVENTSYS_WIRE_NAME(changed_fields::Bag<changed_fields::Shuffled>, "Bag");

namespace changed_fields {

const Old old = {7, 50, "axe"};
const Longer longer = {7, 50, "axe", {-1, ""}};
const Shuffled shuffled = {50, -1, 7};

template <class To, class From>
std::vector<To> replayed_as(const From& event) {
  Recording take;
  take.recorder.track<From>();
  take.bus.raise(event);
  Playback playback(take.finish());
  playback.replayer->track<To>();
  std::vector<To> heard;
  playback.bus->subscribe<To>([&](const To& each) { heard.push_back(each); });
  playback.play();
  EXPECT_EQ(playback.errors.count(), 0U);
  return heard;
}

TEST(RecordedFields, SurviveAddedRemovedAndReorderedOnesAtAnyDepth) {
  EXPECT_TRUE(replayed_as<Shuffled>(old) == std::vector{shuffled});
  EXPECT_TRUE(replayed_as<Bag<Shuffled>>(Bag<Old>::of(old)) ==
              std::vector{Bag<Shuffled>::of(shuffled)});
}

TEST(RecordedFields, MayBeAnyExpression) {
  EXPECT_EQ(replayed_as<Swapped>(Indexed{{0, 0, 2, 0}, 5}).at(0).a, 5);
}

TEST(RecordedFields, OfWhichNoneIsLeftAreAnError) {
  Recording take;
  take.recorder.track<Old>();
  take.bus.raise(old);
  Playback playback(take.finish());
  playback.replayer->track<Unrelated>();
  playback.play();
  EXPECT_TRUE(playback.errors.one_with("has none of the fields that are expected, such as speed"));
}

TEST(RecordedFields, AreNamedOnce) {
  Recording take;
  for (int frame = 0; frame < 3; ++frame, take.recorder.next_frame()) {
    take.recorder.track<Damage>();
    take.bus.raise(Damage{1, ""});
  }
  const std::string file = take.finish();
  EXPECT_NE(file.find("amount"), std::string::npos);
  EXPECT_EQ(file.find("amount"), file.rfind("amount"));
}

TEST(RecordedFields, CannotBeUnorderedContainers) {
  Recording take;
  EXPECT_TRUE(holds(error_of([&] { take.recorder.track<Loot>(); }),
                    "Loot.drops[2] is an unordered container, which a replay would walk in another "
                    "order. Use std::set, std::map or std::vector."));
  EXPECT_TRUE(holds(error_of([&] { take.recorder.track<Scores>(); }), "Scores[2] is an unordered"));
  take.bus.raise(Loot());
  EXPECT_EQ(printed(take.finish()), "");
}

TEST(RecordedFields, OfAnOlderFileMayBeUnordered) {
  Playback playback(
      "\x92\xb2"
      "eventsys-recording\x01\x93\xa6Scores\xc0\x92\x01\x91\x92\xa1x\x05\xc0");
  playback.replayer->track<Scores>();
  int score = 0;
  playback.bus->subscribe<Scores>(
      [&](int, const std::unordered_map<std::string, int>& all) { score = all.at("x"); });
  playback.play();
  EXPECT_EQ(score, 5);
}

struct LinkedFields : Linked {
  template <class To, class From>
  std::vector<To> sent_as(const From& event) {
    std::vector<To> heard;
    const ev::ScopedConnection listening =
        server.bus->subscribe<To>([&](const To& each) { heard.push_back(each); });
    server.link->accept<To>();
    for (int times = 0; times < 2; ++times) client.link->to(ev::PeerId::none).send(event);
    server.link->poll();
    return heard;
  }

  Errors errors{*server.bus};
};

TEST_F(LinkedFields, MayBeAppendedAtEitherEnd) {
  EXPECT_TRUE(sent_as<Longer>(old) == std::vector(2, longer));
  EXPECT_TRUE(sent_as<Bag<Old>>(Bag<Longer>::of(longer)) == std::vector(2, Bag<Old>::of(old)));
  EXPECT_EQ(errors.count(), 0U);
}

TEST_F(LinkedFields, ThatHaveMovedAreAReportedDrop) {
  EXPECT_TRUE(sent_as<Shuffled>(old).empty());
  EXPECT_TRUE(errors.one_with(
      "Hit could not be read: its sender has another field in the place of amount"));
  EXPECT_TRUE(sent_as<Bag<Shuffled>>(Bag<Old>()).empty());
  EXPECT_TRUE(errors.one_with("in the place of amount"));
  EXPECT_EQ(server.link->dropped(), 4U);
}

TEST_F(LinkedFields, ThatHaveMovedFailACall) {
  server.link->serve<after::Pack>();
  std::string error;
  client.link->call<before::Pack>(1, std::map<int, std::optional<Old>>{{1, old}})
      .then([&](const ev::Reply<before::Pack>& reply) { error = reply.error; });
  exchange();
  EXPECT_TRUE(holds(error, "another field in the place of amount"));
}

TEST(UnnamedFields, AreReadByPositionAndACutDigestIsADrop) {
  Probe probe;
  probe.link.accept<Ping>();
  const Values<Ping> heard(probe.bus);
  probe.feed(bare_ping(1));
  probe.feed('\x96' + bare_ping(2).substr(1) + "\xa1?");
  probe.feed(ping(3));
  EXPECT_EQ(probe.errors.count(), 0U);
  probe.feed('\x96' + bare_ping(4).substr(1) + "\xc4\x02??");
  EXPECT_TRUE(probe.errors.one_with("what it says of its fields is cut short"));
  EXPECT_EQ(heard, (Ints{1, 2, 3}));
}

}  // namespace changed_fields

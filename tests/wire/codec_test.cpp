#include <bit>
#include <cfloat>
#include <cmath>
#include <deque>
#include <eventsys/detail/wire/msgpack_cxx.hpp>
#include <forward_list>
#include <list>
#include <random>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "support/heap.hpp"
#include "support/wire_fixtures.hpp"

using namespace std::string_literals;

namespace {

template <class T>
std::string encode(const T& value, const ev::WireLimits& limits = {}) {
  ev::detail::Writer writer(limits);
  ev::detail::encode(writer, ev::detail::field_of<ev::detail::Usage::read>(value));
  return writer.bytes().copy();
}

template <class T>
T decode(const std::string& bytes, const ev::WireLimits& limits = {}) {
  ev::detail::Reader reader(limits);
  reader.load_message(ev::detail::text_of(bytes), bytes.size());
  reader.require_whole();
  T value{};
  ev::detail::decode(reader, ev::detail::field_of<ev::detail::Usage::write>(value));
  return value;
}

template <class Action>
std::string fault_of(Action action) {
  try {
    action();
  } catch (const ev::detail::WireFault& fault) {
    return fault.what();
  }
  return "no fault";
}

template <class T>
std::string refusal(const std::string& bytes, const ev::WireLimits& limits = {}) {
  return fault_of([&] { decode<T>(bytes, limits); });
}

template <class T>
bool survives(const T& value) {
  return decode<T>(encode(value)) == value;
}

struct Tree {
  std::vector<Tree> children;
  EVENTSYS_FIELDS(children);
};

class Secretive {
 public:
  int& corner() { return grid_[1][1]; }

 private:
  int grid_[2][2] = {};
  EVENTSYS_FIELDS(grid_);
};

namespace older {
struct Hit {
  int amount;
  EVENTSYS_FIELDS(amount);
};
}  // namespace older

namespace newer {
struct Hit {
  int amount;
  std::vector<Damage> causes = {{1, "unknown"}};
  EVENTSYS_FIELDS(amount, causes);
};
}  // namespace newer

template <class T>
struct Boxed {};
struct Spaced {};

template <int Size, class T>
struct Vec {
  T values[Size];
};

}  // namespace

EVENTSYS_FIELDS_OF((Vec<2, float>), it.values[1], it.values[0]);
EVENTSYS_WIRE_NAME((Vec<2, float>), "vec2");
EVENTSYS_WIRE_NAME(Boxed<int>, "boxed.int");
EVENTSYS_WIRE_NAME(Spaced, "a b\r\nPUB");

namespace {

TEST(Codec, IntegersSurviveToTheirBounds) {
  EXPECT_TRUE(survives(std::tuple<std::int8_t, std::uint8_t, char, char32_t, std::int64_t,
                                  std::int64_t, std::uint64_t>(-128, 255, '\xff', U'\U0010ffff',
                                                               INT64_MIN, INT64_MAX, UINT64_MAX)));
  EXPECT_EQ(encode('\xff'), "\xcc\xff");
  EXPECT_EQ(decode<unsigned>("\xd0\x05"), 5U) << "a signed encoding of a positive number";
}

TEST(Codec, FloatsComeBackBitForBit) {
  std::vector<std::uint64_t> patterns = {0,
                                         1,
                                         0x8000000080000000,
                                         0x7FF000017F800001,
                                         0xFFF80123FFC00123,
                                         0x7FF000007F800000,
                                         0x7FF0000000000000,
                                         0x8000000000000000,
                                         0x43F000005F800000};
  std::mt19937_64 random(1);
  while (patterns.size() < 2000) patterns.push_back(random());
  for (const std::uint64_t bits : patterns) {
    const auto half = static_cast<std::uint32_t>(bits);
    ASSERT_EQ(std::bit_cast<std::uint64_t>(decode<double>(encode(std::bit_cast<double>(bits)))),
              bits);
    ASSERT_EQ(std::bit_cast<std::uint32_t>(decode<float>(encode(std::bit_cast<float>(half)))),
              half);
  }
}

TEST(Codec, AFloatRoundsAnyNumberThatDoesNotOverflow) {
  EXPECT_EQ(decode<float>(encode(-(1 << 24))), -16777216.F);
  EXPECT_EQ(decode<float>(encode(INT64_MIN)), -0x1p63F);
  EXPECT_EQ(decode<float>(encode(0.5)), 0.5F);
  EXPECT_EQ(decode<double>(encode(0.1F)), double{0.1F});
  EXPECT_EQ(decode<float>(encode(0.1)), 0.1F);
  EXPECT_EQ(decode<float>(encode(1e-300)), 0.F);
  EXPECT_EQ(decode<float>(encode((1 << 24) + 1)), 0x1p24F);
  EXPECT_EQ(decode<double>(encode(UINT64_MAX)), 0x1p64);
  EXPECT_EQ(decode<float>(encode(-3.4028235e38)), -FLT_MAX);
  EXPECT_EQ(decode<float>(encode(HUGE_VAL)), HUGE_VALF);
  EXPECT_TRUE(std::isnan(decode<float>(encode(std::nan("")))));
  for (const double large : {0x1.ffffffp127, -1e300}) {
    EXPECT_TRUE(holds(refusal<float>(encode(large)), "a number within the range of a float"));
  }
  EXPECT_TRUE(holds(refusal<double>(encode(true)), "expected a number but found a boolean"));
}

TEST(Codec, AnIntegerTakesAWholeFloatInItsRange) {
  EXPECT_EQ(decode<std::int64_t>(encode(1'800'000'000'000.0)), 1'800'000'000'000);
  EXPECT_EQ(decode<std::int64_t>(encode(-0x1p63)), INT64_MIN);
  EXPECT_EQ(decode<std::uint64_t>(encode(0x1p63F)), std::uint64_t{1} << 63);
  EXPECT_EQ(decode<unsigned>(encode(-0.0)), 0U);
  EXPECT_EQ(decode<Team>(encode(2.0)), Team::blue);
  for (const double unfit : {0.5, -1.0, 0x1p64, 1e300, HUGE_VAL, std::nan("")}) {
    EXPECT_TRUE(holds(refusal<std::uint64_t>(encode(unfit)), "but found a double")) << unfit;
  }
  EXPECT_TRUE(holds(refusal<std::int64_t>(encode(0x1p63)), "but found a double"));
  EXPECT_TRUE(holds(refusal<std::int8_t>(encode(128.F)), "but found a float"));
}

TEST(Codec, AMapTakesAMap) {
  using Scores = std::map<std::string, std::unordered_map<int, bool>>;
  EXPECT_EQ(decode<Scores>("\x82\xa1x\x81\x07\xc3\xa1y\x80"),
            (Scores{{"x", {{7, true}}}, {"y", {}}}));
  EXPECT_EQ(encode(std::map<int, int>{{1, 2}}), "\x91\x92\x01\x02");
  EXPECT_TRUE(holds(refusal<std::map<int, int>>("\x82\x01\x01\x01\x02"), "one key twice"));
  EXPECT_TRUE(holds(refusal<std::set<int>>("\x81\x01\x01"), "expected an array but found a map"));
}

TEST(Codec, AnArrayOfBytesTakesBytesOfItsLength) {
  using Id = std::array<std::uint8_t, 2>;
  EXPECT_EQ(decode<Id>("\xc4\x02\xff\x01"), (Id{255, 1}));
  EXPECT_EQ(encode(Id{2, 1}), "\x92\x02\x01");
  EXPECT_EQ(refusal<Id>("\xc4\x01\xff"), "at byte 0, expected 2 bytes but found 1");
  EXPECT_TRUE(holds(refusal<std::array<int, 2>>("\xc4\x02\xff\x01"), "found binary data"));
}

TEST(Codec, NilIsAnEmptyStringOrSequence) {
  using Empties = std::tuple<std::string, std::vector<std::uint8_t>, std::list<int>,
                             std::map<int, int>, std::optional<std::string>, std::tuple<>>;
  EXPECT_EQ(decode<Empties>("\x96\xc0\xc0\xc0\xc0\xc0\xc0"), Empties());
  EXPECT_TRUE(decode<newer::Hit>("\x92\x01\xc0").causes.empty());
  EXPECT_TRUE(holds(refusal<Damage>("\xc0"), "expected an array but found nil"));
  EXPECT_TRUE(holds(refusal<std::array<int, 1>>("\xc0"), "expected an array but found nil"));
}

TEST(Codec, ANameWithACommaGoesInParentheses) {
  Probe probe;
  probe.link.share<Vec<2, float>>();
  probe.bus.raise(Vec<2, float>{{1, 2}});
  EXPECT_TRUE(
      probe.sent.at(0).starts_with("\x96\x01\x00\xa4vec2\xc0"s + encode(std::pair(2.F, 1.F))));
}

TEST(Codec, StandardContainersNeedNoCode) {
  EXPECT_TRUE(survives(std::vector<bool>{true, false}));
  EXPECT_TRUE(survives(std::deque<std::u16string>{u"é", u""}));
  EXPECT_TRUE(survives(std::list<std::array<Team, 2>>{{Team::red, Team::blue}}));
  EXPECT_TRUE(survives(std::forward_list<std::chrono::milliseconds>{std::chrono::seconds(3), {}}));
  EXPECT_TRUE(survives(std::multiset<int>{1, 1, 2}));
  EXPECT_TRUE(
      survives(std::unordered_map<int, std::vector<std::byte>>{{1, {std::byte{9}}}, {2, {}}}));
  EXPECT_TRUE(survives(
      std::vector<std::optional<std::variant<std::monostate, int>>>{{}, 4, std::monostate()}));
}

TEST(Codec, PrivateFieldsAndArraysTravel) {
  Secretive secret;
  secret.corner() = 7;
  EXPECT_EQ(decode<Secretive>(encode(secret)).corner(), 7);
}

TEST(Codec, AStringIsAStringOnlyIfItIsUtf8) {
  for (const std::string& text : {""s, "a\0b"s, "é€😀"s, "\xf4\x8f\xbf\xbf"s}) {
    EXPECT_EQ(encode(text), static_cast<char>(0xa0 + text.size()) + text);
  }
  for (const std::string text :
       {"\xff", "\xc3", "\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xc3("}) {
    EXPECT_EQ(encode(text), "\xc4"s + static_cast<char>(text.size()) + text);
    EXPECT_TRUE(survives(text));
  }
}

TEST(Codec, AnAppendedFieldReadsInBothDirections) {
  using Old = std::pair<older::Hit, int>;
  using New = std::pair<newer::Hit, int>;
  const Old old = decode<Old>(encode(New{{5, {{2, "fire"}, {3, "ice"}}}, 9}));
  EXPECT_EQ(old.first.amount, 5);
  EXPECT_EQ(old.second, 9);
  const New young = decode<New>(encode(old));
  EXPECT_EQ(young.first.amount, 5);
  EXPECT_EQ(young.first.causes.at(0).source, "unknown");
  EXPECT_EQ(young.second, 9);
}

TEST(Codec, AnyOtherMismatchGivesItsOffset) {
  EXPECT_EQ(refusal<Damage>("\x92\xcd\x01\x01\x07"), "at byte 4, expected a string but found 7");
  EXPECT_EQ(refusal<Team>(encode(256)),
            "at byte 0, expected an integer from 0 to 255 but found 256");
  EXPECT_EQ(refusal<std::int8_t>(encode(-129)),
            "at byte 0, expected an integer from -128 to 127 but found -129");
  EXPECT_TRUE(holds(refusal<unsigned>(encode(-1)), "but found -1"));
  EXPECT_TRUE(holds(refusal<int>(encode(1.5)), "but found a double"));
  EXPECT_TRUE(holds(refusal<bool>(encode(1)), "expected a boolean"));
  EXPECT_TRUE(holds(refusal<Damage>("\x80"), "expected an array but found a map"));
  EXPECT_TRUE(holds(refusal<std::pair<int, int>>("\x91\x01"), "expected an array of 2"));
  EXPECT_TRUE(holds(refusal<std::array<int, 1>>("\x92\x01\x02"), "expected an array of 1"));
  EXPECT_TRUE(holds(refusal<std::variant<int, bool>>("\x92\x02\x01"), "from 0 to 1 but found 2"));
  EXPECT_TRUE(holds(refusal<std::set<int>>("\x92\x01\x01"), "one key twice"));
  EXPECT_EQ(refusal<Damage>("\x92\x01\xa5xy"), "at byte 2, it ends too soon");
  EXPECT_EQ(refusal<Damage>("\x92\x01\xc1"), "at byte 2, it is not MessagePack");
  EXPECT_EQ(refusal<Damage>("\x92\x01\xa1x\x01"), "at byte 4, more bytes follow its end");
}

TEST(Codec, OffsetsHoldAfterEveryFormat) {
  std::string bytes = "\xdc\x01\x01";
  for (int format = 0; format < 256; ++format) {
    // Zeros are a length of nothing, or else further values.
    const std::string value = static_cast<char>(format) + std::string(40, '\0');
    std::size_t size = 0;
    msgpack::null_visitor nothing;
    if (msgpack::parse(value.data(), value.size(), size, nothing)) bytes.append(value, 0, size);
  }
  EXPECT_EQ(refusal<int>(bytes + "\xc1"),
            "at byte " + std::to_string(bytes.size()) + ", it is not MessagePack");
}

TEST(Codec, WriterAndReaderDrawEachLimitAtTheSamePlace) {
  const std::vector<Tree> forest(300, Tree{{Tree{}}});
  const std::string bytes = encode(forest);
  const ev::WireLimits exact = {bytes.size(), 5, forest.size() * 4,
                                forest.size() * 2 * sizeof(Tree)};
  EXPECT_EQ(encode(forest, exact), bytes);
  EXPECT_EQ(refusal<std::vector<Tree>>(bytes, exact), "no fault");
  for (const auto& [limit, name] : {std::pair(&ev::WireLimits::bytes, "WireLimits::bytes"),
                                    std::pair(&ev::WireLimits::depth, "WireLimits::depth"),
                                    std::pair(&ev::WireLimits::elements, "WireLimits::elements"),
                                    std::pair(&ev::WireLimits::memory, "WireLimits::memory")}) {
    ev::WireLimits lower = exact;
    --(lower.*limit);
    EXPECT_TRUE(holds(fault_of([&] { encode(forest, lower); }), name));
    EXPECT_TRUE(holds(refusal<std::vector<Tree>>(bytes, lower), name));
  }
}

template <class T>
void expect_memory_is_counted(const T& value) {
  const std::string bytes = encode(value);
  const std::ptrdiff_t before = heap::live_bytes();
  const T copy = decode<T>(bytes);
  const auto taken = static_cast<std::size_t>(heap::live_bytes() - before);
  EXPECT_TRUE(holds(refusal<T>(bytes, {.memory = taken * 9 / 10}), "WireLimits::memory"));
}

TEST(Codec, TheMemoryLimitCountsEachKindOfContainer) {
  expect_memory_is_counted(std::vector<std::string>(100, std::string(100, 'x')));
  expect_memory_is_counted(std::vector<std::deque<char>>(100));
  expect_memory_is_counted(std::vector<std::list<char>>(100, {1, 2, 3}));
  expect_memory_is_counted(std::vector<std::map<char, char>>(100, {{1, 2}, {3, 4}}));
  expect_memory_is_counted(std::vector<std::optional<std::array<int, 100>>>(100));
}

TEST(Codec, TheDefaultMemoryLimitGrowsWithTheLimitOnBytes) {
  using Sparse = std::vector<std::optional<std::array<char, 1 << 16>>>;
  const std::string bytes = encode(std::vector<std::optional<int>>(1025));
  EXPECT_TRUE(holds(refusal<Sparse>(bytes), "WireLimits::memory"));
  EXPECT_EQ(refusal<Sparse>(bytes, {.bytes = 2 << 20}), "no fault");
}

TEST(Codec, AClaimedSizeAllocatesNothing) {
  for (const std::string& claim :
       {"\xdd\xff\xff\xff\xff"s, "\xdd\x00\x03\xff\xff"s, "\xdb\xff\xff\xff\xff"s,
        "\xdf\xff\xff\xff\xff"s, std::string(100000, '\x91')}) {
    const std::ptrdiff_t before = heap::live_bytes();
    ev::detail::Reader reader({});
    reader.load_message(ev::detail::text_of(claim), claim.size());
    EXPECT_LT(heap::live_bytes() - before, 4096);
    EXPECT_THROW(reader.require_whole(), ev::detail::WireFault);
  }
}

TEST(Names, AreTheTypesOwnWithoutScopesUnlessSet) {
  struct Local {};
  Probe probe;
  probe.link.share<Local>();
  probe.link.share<Boxed<int>>();
  probe.link.share<Team>();
  probe.bus.raise<Local>();
  probe.bus.raise<Boxed<int>>();
  probe.bus.raise(Team::blue);
  EXPECT_EQ(probe.sent, (std::vector{"\x95\x01\x00\xa5Local\xc0\x90"s,
                                     "\x95\x01\x00\xa9"
                                     "boxed.int\xc0\x90"s,
                                     "\x95\x01\x00\xa4Team\xc0\x91\x02"s}));
}

TEST(Names, ThatClashOrAreUnsafeAreErrorsAtSetUp) {
  Probe probe;
  probe.link.accept<older::Hit>();
  probe.link.accept<newer::Hit>();
  EXPECT_TRUE(probe.errors.one_with("older::Hit and newer::Hit both travel under the name Hit"));
  probe.link.accept<Boxed<older::Hit>>();
  EXPECT_TRUE(probe.errors.one_with("Name it with EVENTSYS_WIRE_NAME"));
  probe.link.share<Spaced>();
  EXPECT_TRUE(probe.errors.one_with(R"(under the name "a b\x0d\x0aPUB")"));
  EXPECT_EQ(probe.bus.listener_count<Spaced>(), 0U);
}

struct CountedEquality {
  static inline std::size_t calls = 0;
  bool operator()(std::int64_t first, std::int64_t second) const {
    return ++calls, first == second;
  }
};

TEST(Codec, AHashedContainerTakesAboutAsManyComparisonsWhateverItsKeys) {
  using Hash = std::hash<std::int64_t>;
  using Set = std::unordered_set<std::int64_t, Hash, CountedEquality>;
  using Map = std::unordered_multimap<std::int64_t, int, Hash, CountedEquality>;
  constexpr std::size_t count = 2000;
  // Each round's keys also collide in the table that the round before it ended with.
  std::int64_t step = 1;
  for (int round = 0; round < 4; ++round) {
    std::vector<std::int64_t> keys;
    std::vector<std::pair<std::int64_t, int>> entries;
    for (int at = 0; at < int{count}; ++at) {
      keys.push_back(at * step);
      entries.emplace_back(round == 0 ? 7 : at * step, at);
    }
    CountedEquality::calls = 0;
    const Set set = decode<Set>(encode(keys));
    EXPECT_EQ(decode<Map>(encode(entries)).size(), count);
    EXPECT_LT(CountedEquality::calls, 20 * count) << round;
    EXPECT_EQ(set, Set(keys.begin(), keys.end()));
    step *= static_cast<std::int64_t>(set.bucket_count());
  }
}

TEST(Codec, AHashedContainerIsReadWholeEvenIfAllItsKeysCollide) {
  struct Constant {
    std::size_t operator()(int) const { return 0; }
  };
  std::unordered_set<int, Constant> keys;
  for (int key = 0; key < 600; ++key) keys.insert(key);
  EXPECT_TRUE(survives(keys));
  EXPECT_TRUE(survives(std::unordered_multiset<bool>{true, true, false}));
}

}  // namespace

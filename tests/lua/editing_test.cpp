// What a script's changes do to the parts of an event that it did not change, or cannot see.
#include <atomic>
#include <cmath>
#include <deque>
#include <list>
#include <unordered_map>

#include "scripted.hpp"

namespace editing {

/// It can only be moved. Scripts do not see `id`.
struct Item {
  Item() = default;
  Item(int its_count, int its_id) : count(its_count), id(new int(its_id)) {}
  friend bool operator<(const Item& a, const Item& b) { return a.count < b.count; }

  int count = 0;
  std::unique_ptr<int> id;
  EVENTSYS_FIELDS(count);
};

/// Its move may throw, and it cannot be assigned.
struct Bag {
  std::deque<Item> items;
  const int id = 0;
  std::unique_ptr<int> strap = nullptr;
  EVENTSYS_FIELDS(items);
};

struct ById {
  bool operator()(const Item& a, const Item& b) const {
    return (a.id ? *a.id : 0) < (b.id ? *b.id : 0);
  }
};

struct Gauge {
  int level = 0;
  std::atomic<int> id{0};
  EVENTSYS_FIELDS(level);
};

/// Its copy constructor is declared, and does not compile.
struct Chest {
  virtual ~Chest() = default;
  std::vector<Item> items;
  std::array<Gauge, 2> gauges;
  EVENTSYS_FIELDS(items, gauges);
};
DECLARE_EVENT_TRAIT(Opened, Chest&);

std::string shown(const Item& item) {
  return std::to_string(item.count) + ":" + (item.id ? std::to_string(*item.id) : "new");
}

template <class Items>
std::string shown(const Items& items) {
  std::string text;
  for (const Item& item : items) text += (text.empty() ? "" : " ") + shown(item);
  return text;
}

template <class Items>
Items three(int first_id) {
  Items items;
  for (int at = 0; at < 3; ++at) items.insert(items.end(), Item(at + 1, first_id + at));
  return items;
}

struct Loot {
  std::vector<Item> items;
  std::array<Item, 2> hands;
  Item best;
  std::map<std::string, Item> named;
  std::set<Item> sorted;
  std::set<Item, ById> by_id;
  std::list<Bag> bags;
  std::vector<double> odds;
  std::vector<bool> found;
  EVENTSYS_WRITABLE;
  EVENTSYS_FIELDS(items, hands, best, named, sorted, by_id, bags, odds, found);
};

struct Editing : Scripted {
  Editing() { catalog.expose<Loot>(); }

  template <class... Event, class Argument>
  void edit(const std::string& name, Argument& event, const std::string& code) {
    RUN_LUA("events.on('" + name + "', function(e) " + code + " end, {once = true})");
    bus.raise<Event...>(event);
  }
  void edit(const std::string& code) { edit("Loot", loot, code); }

  Loot loot;
};

TEST_F(Editing, UnlistedMembersFollowTheirItemsTable) {
  const char* const edits[][2] = {
      {"e.items[1].count = 9", "9:11 2:12 3:13"},
      {"table.insert(e.items, {count = 4})", "1:11 2:12 3:13 4:new"},
      {"table.insert(e.items, 1, {count = 1})", "1:new 1:11 2:12 3:13"},
      {"table.remove(e.items, 1)", "2:12 3:13"},
      {"table.remove(e.items) table.insert(e.items, {count = 3})", "1:11 2:12 3:new"},
      {"table.sort(e.items, function(a, b) return a.count > b.count end)", "3:13 2:12 1:11"},
      {"local t = e.items t[1], t[2] = t[2], t[1] t[1].count, t[2].count = 1, 2", "1:12 2:11 3:13"},
      {"e.items = {e.items[3], e.items[1]}", "3:13 1:11"},
      {"e.items[1] = e.items[2]", "2:new 2:12 3:13"}};
  for (const auto& each : edits) {
    loot.items = three<std::vector<Item>>(11);
    edit(each[0]);
    EXPECT_EQ(shown(loot.items), each[1]) << each[0];
  }
  EXPECT_EQ(errors.count(), 0U);
}

TEST_F(Editing, LeavesItemsWhereTheyAreInMemory) {
  loot.items = three<std::vector<Item>>(11);
  loot.named["axe"] = Item(1, 21);
  const Item* const places[] = {loot.items.data(), &loot.named["axe"]};
  edit("e.items[2].count = 7 e.named.axe.count = 8");
  EXPECT_EQ(places[0], loot.items.data());
  EXPECT_EQ(places[1], &loot.named["axe"]);
  EXPECT_EQ(shown(loot.named["axe"]), "8:21");
}

TEST_F(Editing, MovesItemsBetweenContainersOfAnyKind) {
  loot.items = three<std::vector<Item>>(11);
  loot.hands = {{Item(1, 21), Item(2, 22)}};
  loot.best = Item(5, 31);
  loot.named["axe"] = Item(6, 41);
  loot.sorted = three<std::set<Item>>(51);
  edit(R"(
    e.hands[1], e.hands[2], e.best = e.hands[2], e.best, e.hands[1]
    e.named.bow, e.named.pick, e.named.axe = table.remove(e.items), e.named.axe, nil
    e.sorted[1].count = 9
    table.insert(e.items, table.remove(e.sorted)))");
  EXPECT_EQ(shown(loot.hands) + ", " + shown(loot.best), "2:22 5:31, 1:21");
  EXPECT_EQ(shown(loot.named["bow"]) + " " + shown(loot.named["pick"]), "3:13 6:41");
  EXPECT_EQ(loot.named.size(), 2U);
  EXPECT_EQ(shown(loot.items) + ", " + shown(loot.sorted), "1:11 2:12 3:53, 2:52 9:51");
}

TEST_F(Editing, AnItemThatIsUsedTwiceStaysWholeWhereItWas) {
  loot.sorted = three<std::set<Item>>(51);
  loot.best = Item(5, 31);
  edit("e.items[1] = e.sorted[2] e.best = e.sorted[3] table.remove(e.sorted, 1)");
  EXPECT_EQ(shown(loot.items) + ", " + shown(loot.best), "2:new, 3:31");
  EXPECT_EQ(shown(loot.sorted), "2:52 3:53");
}

TEST_F(Editing, FollowsItemsWithinItems) {
  loot.bags.push_back(Bag{three<std::deque<Item>>(11), 1});
  loot.bags.push_back(Bag{three<std::deque<Item>>(21), 2});
  loot.bags.push_back(Bag{three<std::deque<Item>>(31), 3});
  edit(R"(
    local first = table.remove(e.bags, 1)
    e.bags[1].items[2] = first.items[3]
    e.bags[1].items[3].count = 9)");
  ASSERT_EQ(loot.bags.size(), 2U);
  EXPECT_EQ(loot.bags.front().id * 10 + loot.bags.back().id, 23);
  EXPECT_EQ(shown(loot.bags.front().items), "1:21 3:13 9:23");
  EXPECT_EQ(shown(loot.bags.back().items), "1:31 2:32 3:33");
}

TEST_F(Editing, EditsASetThatIsOrderedByAnUnlistedMember) {
  loot.by_id = three<std::set<Item, ById>>(11);
  edit("e.by_id[1].count = 9 table.remove(e.by_id, 2)");
  EXPECT_EQ(shown(loot.by_id), "9:11 3:13");
}

TEST_F(Editing, MovesNothingIfAnythingIsWrong) {
  loot.items = three<std::vector<Item>>(11);
  loot.sorted = three<std::set<Item>>(51);
  edit("table.remove(e.items, 1) e.sorted[1].count = 2");
  EXPECT_TRUE(errors.one_with("Loot.sorted: it holds one key twice"));
  std::function<void()> drop = [this] { loot.items.pop_back(); };
  lua.define("drop", drop);
  edit("e.sorted[1].count = 0 e.items[3].count = 9 drop()");
  EXPECT_TRUE(errors.one_with("C++ changed the items of items while the script did"));
  EXPECT_EQ(shown(loot.items) + ", " + shown(loot.sorted), "1:11 2:12, 1:51 2:52 3:53");
}

TEST_F(Editing, EditsWhatCannotBeMovedOnlyInPlace) {
  catalog.expose<Opened>();
  Chest chest;
  chest.items = three<std::vector<Item>>(11);
  chest.gauges[1].id = 7;
  edit<Opened>("Opened", chest, "e[1].gauges[2].level = 4 table.remove(e[1].items, 2)");
  edit<Opened>("Opened", chest, "local t = e[1].gauges t[1], t[2] = t[2], t[1]");
  EXPECT_TRUE(errors.one_with("an array's items cannot be moved"));
  EXPECT_EQ(chest.gauges[1].level * 10 + chest.gauges[1].id, 47);
  EXPECT_EQ(shown(chest.items), "1:11 3:13");
}

std::vector<std::uint64_t> bits_of(const double* first, std::size_t count) {
  std::vector<std::uint64_t> bits(count);
  std::memcpy(bits.data(), first, count * sizeof(double));
  return bits;
}

TEST_F(Editing, KeepsNumbersThatLuaCannotHold) {
  loot.odds = {1, 0.1, 1e300, -0.0, std::nan("7")};
  loot.found = {true, false};
  const std::vector<double> before = loot.odds;
  edit("e.odds[1] = 2 e.found[2] = true");
  EXPECT_EQ(bits_of(&loot.odds[1], 4), bits_of(&before[1], 4));
  EXPECT_EQ(loot.found, (std::vector<bool>{true, true}));
  edit("table.remove(e.odds, 1)");
  EXPECT_EQ(bits_of(loot.odds.data(), 3), bits_of(&before[1], 3));
}

#if EVENTSYS_STANDARD >= 201703L
std::string shown(const std::optional<Item>& item) { return item ? shown(*item) : "none"; }

struct Gear {
  std::optional<Item> worn;
  std::vector<std::variant<int, Item>> pockets;
  std::vector<std::optional<int>> runes;
  std::unordered_map<std::uint64_t, std::optional<Item>> lent;
  EVENTSYS_WRITABLE;
  EVENTSYS_FIELDS(worn, pockets, runes, lent);
};

TEST_F(Editing, KeepsWhatOptionalsAndVariantsHoldOrLack) {
  catalog.expose<Gear>();
  Gear gear;
  gear.worn = Item(1, 11);
  gear.pockets.emplace_back(5);
  gear.pockets.emplace_back(Item(2, 12));
  gear.runes = {1, std::nullopt, std::nullopt};
  gear.lent[7] = std::nullopt;
  gear.lent[UINT64_MAX] = Item(3, 13);
  edit("Gear", gear, R"(
    e.worn.count, e.pockets[2][2].count, e.runes[1] = 4, 5, 6
    e.lent['18446744073709551615'].count = 7)");
  EXPECT_EQ(shown(gear.worn) + " " + shown(std::get<1>(gear.pockets[1])), "4:11 5:12");
  EXPECT_EQ(gear.runes.size(), 3U);
  edit("Gear", gear, "table.remove(e.pockets, 1) e.lent[8], e.worn = e.worn, nil");
  EXPECT_EQ(shown(std::get<1>(gear.pockets[0])), "5:12");
  EXPECT_EQ(shown(gear.lent.at(8)) + " " + shown(gear.lent.at(UINT64_MAX)), "4:11 7:13");
  EXPECT_FALSE(gear.worn || gear.lent.at(7));
}
#endif

}  // namespace editing

// The events that the catalog's, Lua's and the inspector's tests expose.
#pragma once

#include <array>
#include <cstdint>
#include <eventsys/fields.hpp>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

struct Spot {
  float x = 0;
  float y = 0;
  EVENTSYS_FIELDS(x, y);
};

struct Damage {
  int amount = 1;
  std::string source;
  EVENTSYS_FIELDS(amount, source);
};

struct Attack {
  int amount = 0;
  Spot from;
  std::vector<std::string> tags;
  std::uint64_t attacker = 0;
  EVENTSYS_WRITABLE;
  EVENTSYS_FIELDS(amount, from, tags, attacker);
};

enum class Mood : std::uint8_t { calm, angry };

struct Everything {
  bool flag = false;
  std::int8_t tiny = 0;
  std::int64_t lowest = 0;
  std::uint64_t highest = 0;
  double real = 0;
  Mood mood = Mood::calm;
  std::chrono::duration<int> wait{0};
  std::vector<unsigned char> bytes;
  std::array<short, 2> two = {{0, 0}};
  std::vector<Spot> path;
  std::set<int> unique;
  std::map<std::string, int> stock;
  std::multimap<int, bool> repeats;
  std::pair<int, std::string> both;
  EVENTSYS_FIELDS(flag, tiny, lowest, highest, real, mood, wait, bytes, two, path, unique, stock,
                  repeats, both);
};

inline Everything everything() {
  Everything all;
  all.flag = true;
  all.tiny = -128;
  all.lowest = INT64_MIN;
  all.highest = UINT64_MAX;
  all.real = 0.1;
  all.mood = Mood::angry;
  all.wait = std::chrono::duration<int>(3);
  all.bytes = {'a', 0, 'b'};
  all.two = {{4, 5}};
  all.path.resize(1);
  all.path[0].x = 1.5F;
  all.unique = {2, 1};
  all.stock = {{"gold", 7}};
  all.repeats = {{1, true}, {1, false}};
  all.both = {6, "six"};
  return all;
}

struct Tree {
  std::vector<Tree> children;
  EVENTSYS_FIELDS(children);
};

/// Each level is a struct and a list, so it counts twice.
inline Tree tree_of_depth(int levels) {
  Tree tree;
  if (levels > 1) tree.children.push_back(tree_of_depth(levels - 1));
  return tree;
}

DECLARE_EVENT_TRAIT(Chat, int, std::string);
DECLARE_EVENT_TRAIT(Priced, std::string, int&);

struct Renamed {};
EVENTSYS_WIRE_NAME(Renamed, "world.Reset");

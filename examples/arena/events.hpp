// The arena's vocabulary. Its parts share these events and know nothing else of each other.
#pragma once

#include <chrono>
#include <cstdint>
#include <eventsys/fields.hpp>
#include <eventsys/routing.hpp>
#include <string>

using Frames = std::chrono::duration<int, std::ratio<1, 60>>;

constexpr int field_width = 960;
constexpr int field_height = 600;

struct Point {
  int x;
  int y;
  EVENTSYS_FIELDS(x, y);
};

inline bool within(Point a, Point b, double distance) {
  const double across = static_cast<double>(a.x) - b.x;
  const double down = static_cast<double>(a.y) - b.y;
  return across * across + down * down <= distance * distance;
}

// Keys are compared as numbers, so no tail has the number of a mob.
enum class MobId : std::uint32_t {};
enum class TailId : std::uint32_t {};

constexpr bool is_gold(MobId mob) { return static_cast<std::uint32_t>(mob) % 250 == 0; }

constexpr std::uint32_t first_tail = 1000000;
constexpr TailId tail_of(MobId mob) { return TailId{first_tail + static_cast<std::uint32_t>(mob)}; }

/// The mob of a tail. No other key has an owner.
constexpr ev::EventKey owner_of(ev::EventKey part) {
  return part.value() >= first_tail ? ev::EventKey(static_cast<MobId>(part.value() - first_tail))
                                    : ev::EventKey();
}

// From outside the game. A recording of these is a recording of everything.

struct NewGame {
  std::uint32_t seed;
  EVENTSYS_FIELDS(seed);
};
enum class Key { pause, hud };
struct Click {
  Point at;
  EVENTSYS_FIELDS(at);
};
using Input = ev::AnyOf<Key, Click>;
struct Loaded {
  int done;
  int total;
  EVENTSYS_FIELDS(done, total);
};

// From inside.

struct Tick {};
struct Blast {
  Point at;
  int radius;
  EVENTSYS_FIELDS(at, radius);
};
/// At the key of the mob that takes it, or of its tail.
struct Damage {
  int amount;
  EVENTSYS_FIELDS(amount);
};
struct Died {
  MobId id;
  Point at;
  bool elite;
  EVENTSYS_FIELDS(id, at, elite);
};
struct Respawn {
  MobId id;
};
struct Score {
  int points;
  EVENTSYS_FIELDS(points);
};
struct Objective {
  std::string text;
  EVENTSYS_FIELDS(text);
};
struct Reward {
  int points;
  EVENTSYS_FIELDS(points);
};
struct Sound {
  const char* name;
};
struct Defeat {};

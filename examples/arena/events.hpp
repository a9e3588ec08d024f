// The arena's vocabulary. Its parts share these events and know nothing else of each other.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#ifdef ARENA_RECORDING
#include <eventsys/wire.hpp>
#else
#define EVENTSYS_FIELDS(...) static_assert(true)
#endif

using Frames = std::chrono::duration<int, std::ratio<1, 60>>;

constexpr int field_width = 960;
constexpr int field_height = 600;

struct Point {
  int x;
  int y;
  EVENTSYS_FIELDS(x, y);
};

inline bool within(Point a, Point b, int distance) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) <= distance * distance;
}

enum class MobId : std::uint32_t {};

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
};
/// At the key of the mob that takes it.
struct Damage {
  int amount;
};
struct Died {
  MobId id;
  Point at;
  bool elite;
};
struct Respawn {
  MobId id;
};
struct Score {
  int points;
};
struct Objective {
  std::string text;
};
struct Reward {
  int points;
};
struct Sound {
  const char* name;
};
struct Defeat {};

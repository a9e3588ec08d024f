// The mobs. Each hears only its own damage, and is erased inside that handler when it dies. A gold
// one drags a tail, and a hit on that bubbles up to it.
#pragma once

#include <cstddef>
#include <eventsys/timers.hpp>
#include <random>
#include <vector>

#include "events.hpp"

class Mob : public ev::Listener {
 public:
  static constexpr int tail_length = 30;

  Mob(ev::Bus& bus, MobId number, Point start, Point step)
      : id(number), at(start), bus_(&bus), step_(step) {
    bus.at(id).subscribe<Damage, &Mob::hit>(this);
    if (has_tail) bus.at(tail_of(id)).subscribe<Damage, &Mob::lose_tail>(this, ev::once);
  }

  bool is_elite() const { return is_gold(id); }

  Point tail_tip() const { return {at.x - tail_length, at.y}; }

  void walk() {
    at = {(at.x + step_.x + field_width) % field_width,
          (at.y + step_.y + field_height) % field_height};
  }

  MobId id;
  Point at;
  int health = is_elite() ? 6 : 3;
  bool has_tail = is_elite();

 private:
  void lose_tail() { has_tail = false; }

  void hit(const Damage& damage) {
    health -= damage.amount;
    if (health <= 0) bus_->raise(Died{id, at, is_elite()});
  }

  ev::Bus* bus_;
  Point step_;
};

class Horde : ev::Listener {
 public:
  static constexpr std::uint32_t size = 10000;

  Horde(ev::Bus& bus, ev::Timers& timers) : bus_(bus), timers_(timers), places_(size) {
    bus.subscribe<NewGame>(this, &Horde::populate, ev::once);
    bus.subscribe<Tick>(this, &Horde::walk);
    bus.subscribe<Blast>(this, &Horde::spread_damage);
    bus.subscribe<Died>(this, &Horde::bury);
    bus.subscribe<Respawn>(this, &Horde::spawn);
    own(ev::bubble<Damage>(bus, owner_of));
  }

  const std::vector<Mob>& mobs() const { return mobs_; }

 private:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  std::size_t& place_of(MobId id) { return places_[static_cast<std::size_t>(id)]; }
  bool is_alive(MobId id) {
    return id < MobId{size} && place_of(id) < mobs_.size() && mobs_[place_of(id)].id == id;
  }

  void populate(const NewGame& game) {
    random_.seed(game.seed);
    for (std::uint32_t id = 0; id < size; ++id) spawn(Respawn{MobId{id}});
  }

  void spawn(const Respawn& respawn) {
    const Point start = {below(field_width), below(field_height)};
    const Point step = {below(3) - 1, below(3) - 1};
    place_of(respawn.id) = mobs_.size();
    mobs_.emplace_back(bus_, respawn.id, start, step);
  }

  void walk() {
    for (Mob& mob : mobs_) mob.walk();
  }

  // Posted rather than raised, since a death would change the vector under this loop.
  void spread_damage(const Blast& blast) {
    for (const Mob& mob : mobs_) {
      if (mob.has_tail && within(mob.tail_tip(), blast.at, blast.radius)) {
        bus_.at(tail_of(mob.id)).post<Damage>(2);
      }
      if (!within(mob.at, blast.at, blast.radius)) continue;
      bus_.at(mob.id).post<Damage>(within(mob.at, blast.at, blast.radius * 2.0 / 3) ? 4 : 2);
    }
  }

  void bury(const Died& died) {
    if (!is_alive(died.id)) return;  // A mod or the inspector may name any mob.
    const std::size_t place = place_of(died.id);
    place_of(mobs_.back().id) = place;
    mobs_[place] = std::move(mobs_.back());
    mobs_.pop_back();
    timers_.after<Respawn>(std::chrono::seconds(3), died.id);
  }

  ev::Bus& bus_;
  ev::Timers& timers_;
  std::mt19937 random_;
  std::vector<Mob> mobs_;
  std::vector<std::size_t> places_;
};

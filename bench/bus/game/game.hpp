// A game's event traffic, written once for any side: 10,000 keyed mobs, 20 systems and 50 types of
// event. Nothing in it depends on the order of one event's listeners, or of posts of different
// types, since EnTT's differ from ours.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "workload.hpp"

namespace bench::game {

constexpr std::uint32_t mob_count = 10000;
constexpr int system_count = 20;
constexpr int turns_per_frame = 100;  // Of each system.

// Three events go to one mob, and three come from one.

struct Damage {
  int amount;
  int source;
};
struct Heal {
  int amount;
};
struct Push {
  float x;
  float y;
};
struct Hurt {
  std::uint32_t mob;
  int health;
};
struct Died {
  std::uint32_t mob;
};
struct Spawned {
  std::uint32_t mob;
};

/// The other 44 are between systems, and take from 8 to 32 bytes.
template <int Kind>
struct News {
  std::array<std::uint32_t, 2 + 2 * (Kind % 4)> values;
};
constexpr int first_posted_news = system_count;
constexpr int first_nested_news = 2 * system_count;
constexpr int nested_news_count = 4;

template <class Side>
class Mob {
 public:
  void spawn(Side& side, std::uint32_t id, int health) {
    side_ = &side;
    id_ = id;
    health_ = health;
    connections_[0] = side.template listen_at<Damage, &Mob::on_damage>(id, *this);
    connections_[1] = side.template listen_at<Heal, &Mob::on_heal>(id, *this);
    connections_[2] = side.template listen_at<Push, &Mob::on_push>(id, *this);
    side.raise(Spawned{id});
  }
  void despawn() {
    for (auto& connection : connections_) Side::end(connection);
  }
  std::uint32_t state() const { return std::uint32_t(health_ + 31 * int(x_) + 17 * int(y_)); }

 private:
  EVENTSYS_NOINLINE void on_damage(const Damage& damage) {
    if (health_ <= 0) return;
    health_ -= damage.amount;
    side_->raise(Hurt{id_, health_});
    if (health_ <= 0) side_->post(Died{id_});
  }
  EVENTSYS_NOINLINE void on_heal(const Heal& heal) { health_ += health_ > 0 ? heal.amount : 0; }
  EVENTSYS_NOINLINE void on_push(const Push& push) {
    x_ += push.x;
    y_ += push.y;
  }

  Side* side_ = nullptr;
  std::uint32_t id_ = 0;
  int health_ = 0;
  float x_ = 0;
  float y_ = 0;
  std::array<typename Side::Connection, 3> connections_;
};

template <class Side, int Kind>
class System {
 public:
  /// A system's raised news has from no listener to three, and its posted news one.
  void start(Side& side) {
    side_ = &side;
    for_kinds<system_count>([this](auto other) {
      constexpr int distance = (Kind - other + system_count) % system_count;
      if constexpr (distance != 0 && distance <= other % 4) listen<News<other>>();
      if constexpr (distance == 1) {
        using Posted = News<first_posted_news + other>;
        side_->template listen<Posted, &System::on_posted<Posted>>(*this);
      }
    });
    if constexpr (Kind < nested_news_count) listen<News<first_nested_news + Kind>>();
    if constexpr (Kind % 10 == 0) listen<Hurt>();
    if constexpr (Kind % 7 == 1) listen<Died>();
    if constexpr (Kind % 10 == 2) listen<Spawned>();
  }

  EVENTSYS_NOINLINE void update() {
    for (int turn = 0; turn < turns_per_frame; ++turn) {
      if (Kind % 2 == 0) {
        const std::uint32_t target = dice_.below(mob_count);
        side_->raise_at(target, Damage{int(dice_.below(20)), Kind});
      } else {
        side_->raise_at(dice_.below(mob_count), Push{1, -1});
      }
      side_->raise(News<Kind>{{dice_.below(100)}});
      if (Kind % 4 == 0) side_->post_at(dice_.below(mob_count), Heal{5});
      side_->post(News<first_posted_news + Kind>{{dice_.below(100)}});
    }
  }

  std::uint32_t state() const { return total_; }

 private:
  template <class E>
  void listen() {
    side_->template listen<E, &System::on<E>>(*this);
  }

  template <class E>
  EVENTSYS_NOINLINE void on(const E& event) {
    if constexpr (requires { event.mob; }) {
      total_ += event.mob;
    } else {
      total_ += event.values[0];
    }
  }

  template <class E>
  EVENTSYS_NOINLINE void on_posted(const E& news) {
    total_ += news.values[0];
    if (Kind % 5 == 0) side_->raise(News<first_nested_news + Kind / 5>{{news.values[0]}});
  }

  Side* side_ = nullptr;
  Dice dice_{Kind};
  std::uint32_t total_ = 0;
};

template <class Side>
class Game {
 public:
  Game() {
    side_.template listen<Died, &Game::on_died>(*this);
    std::apply([this](auto&... system) { (system.start(side_), ...); }, systems_);
    // Mobs start part of the way through their lives, so that deaths come at a steady rate.
    for (const std::uint32_t id : shuffled(mob_count)) {
      mobs_[id].spawn(side_, id, 1 + int(id) % full_health);
    }
  }

  void play_frame() {
    std::apply([](auto&... system) { (system.update(), ...); }, systems_);
    side_.drain();
    for (const std::uint32_t id : vacant_) mobs_[id].spawn(side_, id, full_health);
    vacant_.clear();
  }

  /// All that the events have changed.
  std::vector<std::uint32_t> state() const {
    std::vector<std::uint32_t> all;
    std::apply([&all](auto&... system) { (all.push_back(system.state()), ...); }, systems_);
    for (const Mob<Side>& mob : mobs_) all.push_back(mob.state());
    return all;
  }

 private:
  static constexpr int full_health = 100;

  template <int... Kind>
  static std::tuple<System<Side, Kind>...> systems_of(std::integer_sequence<int, Kind...>);

  EVENTSYS_NOINLINE void on_died(const Died& died) {
    mobs_[died.mob].despawn();
    vacant_.push_back(died.mob);
  }

  Side side_;
  decltype(systems_of(std::make_integer_sequence<int, system_count>())) systems_;
  std::vector<Mob<Side>> mobs_ = std::vector<Mob<Side>>(mob_count);
  std::vector<std::uint32_t> vacant_;
};

}  // namespace bench::game

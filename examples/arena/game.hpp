// Puts the parts together. Its state depends only on the events from outside.
#pragma once

#include <cstdint>
#include <optional>

#include "horde.hpp"
#include "player.hpp"
#include "quest.hpp"
#include "ui.hpp"

class Game : ev::Listener {
 public:
  explicit Game(ev::Bus& bus)
      : bus_(bus), timers_(bus), menu(bus), horde(bus, timers_), minimap(bus, horde) {
    own(bus.retain<Score>());
    own(bus.retain<Objective>());
    own(bus.retain<Defeat>());
    bus.subscribe<Loaded>(this, &Game::start_when_loaded);
    bus.subscribe<Key>(this, &Game::press);
  }

  /// One frame, after its input has been raised. Game time stands still under the menu.
  void update() {
    if (player && !menu.is_open()) timers_.advance(Frames(1));
    bus_.drain();
  }

  std::uint64_t state_hash() const {
    std::uint64_t hash = static_cast<std::uint64_t>(timers_.now().count());
    const auto add = [&hash](int value) {
      hash = (hash ^ static_cast<std::uint32_t>(value)) * 0x100000001B3U;
    };
    add(player ? player->points() : -1);
    for (const Mob& mob : horde.mobs()) {
      for (const int value : {static_cast<int>(mob.id), mob.at.x, mob.at.y, mob.health}) add(value);
    }
    return hash;
  }

 private:
  void start_when_loaded(const Loaded& loaded) {
    if (loaded.done != loaded.total) return;
    player.emplace(bus_);
    timers_.every(Frames(3), Tick{});
    quest_ = quest(bus_, timers_);
  }

  void press(Key key) {
    if (key != Key::hud) return;
    if (hud) {
      hud.reset();
    } else {
      hud.emplace(bus_);
    }
  }

  ev::Bus& bus_;
  ev::Timers timers_;
  ev::Task quest_;

 public:
  Menu menu;
  Horde horde;
  Minimap minimap;
  std::optional<Player> player;
  std::optional<Hud> hud;
};

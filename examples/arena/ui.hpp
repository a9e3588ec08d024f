// What lies over the field: the pause menu, the HUD and the minimap.
#pragma once

#include <array>
#include <eventsys/bus.hpp>
#include <string>

#include "events.hpp"
#include "horde.hpp"

/// Hears input before gameplay does. While it is open, gameplay hears none.
class Menu : ev::Listener {
 public:
  static constexpr Point button = {field_width - 30, 30};
  static constexpr int button_radius = 20;

  explicit Menu(ev::Bus& bus) {
    bus.subscribe<Click>(this, &Menu::click, ev::priority(10));
    bus.subscribe<Key>(this, &Menu::press, ev::priority(10));
    shield_ = bus.subscribe<Input>([] { return ev::Flow::stop; }, ev::priority(9));
    shield_.pause();
  }

  bool is_open() const { return !shield_.paused(); }

 private:
  ev::Flow click(const Click& click) {
    return within(click.at, button, button_radius) ? toggle() : ev::Flow::pass;
  }
  ev::Flow press(Key key) { return key == Key::pause ? toggle() : ev::Flow::pass; }

  ev::Flow toggle() {
    is_open() ? shield_.pause() : shield_.resume();
    return ev::Flow::stop;
  }

  ev::ScopedConnection shield_;
};

/// May be made at any time, and is right at once: it catches up with the retained values.
class Hud : ev::Listener {
 public:
  explicit Hud(ev::Bus& bus) {
    bus.subscribe<Score>(this, &Hud::show_score, ev::catch_up);
    bus.subscribe<Objective>(this, &Hud::show_objective, ev::catch_up);
    bus.subscribe<Defeat>(this, &Hud::show_defeat, ev::catch_up);
  }

  std::string text() const { return "score " + std::to_string(points_) + " - " + objective_; }

 private:
  void show_score(const Score& score) { points_ = score.points; }
  void show_objective(const Objective& objective) { objective_ = objective.text; }
  void show_defeat() { objective_ = "the quest has failed"; }

  int points_ = 0;
  std::string objective_;
};

/// How crowded each part of the field was at the last death.
class Minimap : ev::Listener {
 public:
  static constexpr int cell_size = 60;
  using Row = std::array<int, field_width / cell_size>;
  using Cells = std::array<Row, field_height / cell_size>;

  Minimap(ev::Bus& bus, const Horde& horde) : horde_(horde) {
    bus.subscribe<Died>(this, &Minimap::recount);
  }

  const Cells& cells() const { return cells_; }

 private:
  // Slow on purpose, for docs/debugging.md to find: it counts every mob at every death.
  void recount() {
    cells_ = {};
    for (const Mob& mob : horde_.mobs()) {
      ++cells_[static_cast<unsigned>(mob.at.y / cell_size)]
              [static_cast<unsigned>(mob.at.x / cell_size)];
    }
  }

  const Horde& horde_;
  Cells cells_ = {};
};

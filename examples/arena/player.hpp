// Turns clicks into blasts, and keeps the score.
#pragma once

#include <eventsys/bus.hpp>

#include "events.hpp"

class Player : ev::Listener {
 public:
  explicit Player(ev::Bus& bus) : bus_(bus) {
    bus.subscribe<Click>(this, &Player::shoot);
    bus.subscribe<Died>(this, &Player::count_kill);
    bus.subscribe<Reward>(this, &Player::earn);
  }

  int points() const { return points_; }

 private:
  void shoot(const Click& click) {
    bus_.raise<Blast>(click.at, 60);
    bus_.raise<Sound>("blast");  // Nobody listens: docs/debugging.md finds that out.
  }

  void count_kill(const Died& died) { earn(Reward{died.elite ? 50 : 1}); }

  // A hundred deaths in one frame make one Score.
  void earn(const Reward& reward) { bus_.post_latest<Score>(points_ += reward.points); }

  ev::Bus& bus_;
  int points_ = 0;
};

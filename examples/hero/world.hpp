// A hero and a level that know nothing of each other: they share only an event.
#pragma once

#include <eventsys.h>

#include <cmath>

DECLARE_EVENT_TRAIT(Moved, float, float, unsigned&);

class Hero {
 public:
  void move_to(float x, float y) { ev::raise_event<Moved>(x, y, cell_); }
  unsigned cell() const { return cell_; }

 private:
  unsigned cell_ = 0;
};

class Level {
 public:
  void open() { ev::subscribe_event<Moved>(this, &Level::locate); }
  void close() { ev::unsubscribe_event<Moved>(this); }

 private:
  void locate(float x, float y, unsigned& cell) { cell = grid_line(y) << 16 | grid_line(x); }

  static unsigned grid_line(float position) {
    return static_cast<unsigned>(static_cast<int>(std::floor(position)) >> 2) & 0xFFFFU;
  }
};

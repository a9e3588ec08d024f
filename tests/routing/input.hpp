// The events of the routing tests.
#pragma once

#include <eventsys/routing.hpp>

#include "support/fixtures.hpp"

struct InputEvent {
  explicit InputEvent(char its_letter) : letter(its_letter) {}
  char letter;
};
struct Pressed : InputEvent {
  Pressed() : InputEvent('p') {}
};
struct Timed {
  double seconds = 0;
};
/// Its base does not lie at its start.
struct Clicked : Timed, InputEvent {
  Clicked() : InputEvent('c') {}
};
struct Scrolled : InputEvent {
  Scrolled() : InputEvent('s') {}
};

using Input = ev::AnyOf<Pressed, Clicked, Scrolled>;

inline void raise_each(ev::KeyedBus bus) {
  bus.raise(Pressed());
  bus.raise(Clicked());
  bus.raise(Scrolled());
}
inline void raise_each(ev::Bus& bus) { raise_each(bus.at(ev::EventKey())); }

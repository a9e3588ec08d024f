// Every dependency-free header, used after the macros of windows.h and Qt.
#if !defined(WITHOUT_FOREIGN_MACROS)
#include "../support/foreign_macros.hpp"
#endif
// These must come second.
#include "../headers/every_header.hpp"

DECLARE_EVENT_TRAIT(Scaled, float, short);

int main() {
  float total = 0;
  ev::subscribe_event<Scaled>([&total](float factor, short) { total += factor; });
  ev::raise_event<Scaled>(1, 2);
  ev::post_event<Scaled>(2.0, 2);
  ev::drain_events();
  ev::Timers timers(ev::default_bus());
  timers.after<Scaled>(std::chrono::seconds(1), 4, 2);
  timers.advance(std::chrono::duration<float>(1));
  return total == 7 ? 0 : 1;
}

// Uses of AnyOf and bubble that must not compile, each with one short error.
#include <eventsys/routing.hpp>

struct Pressed {};
struct Clicked {};
struct Scrolled {};
using Input = ev::AnyOf<Pressed, ev::AnyOf<Clicked, Scrolled>>;

struct Menu {
  void press(const Pressed&) {}
  void on() {}
  void on(const Pressed&) {}
  void operator()(const Pressed&) const {}
  void operator()(const Clicked&) const {}
  bool operator()(const Scrolled&) const { return true; }
};

void misuse(ev::Bus& bus, Menu& menu) {
  bus.subscribe<ev::AnyOf<Pressed, Clicked>>(menu);
#if defined(LAMBDA)  // error: DoesNotFit<Clicked>
  bus.subscribe<Input>([](const Pressed&) {});
#elif defined(METHOD)     // error: DoesNotFit<Clicked>
  bus.at(1).subscribe<Input>(&menu, &Menu::press);
#elif defined(BOOL)       // error: DoesNotFit<Scrolled>
  bus.subscribe<Input>(menu);
#elif defined(OVERLOADS)  // error: call this name from a generic lambda
  bus.subscribe<Input>(&menu, &Menu::on);
#elif defined(RETAIN)     // error: an AnyOf is no event
  bus.retain<Input>();
#elif defined(RAISE)      // error: an AnyOf is no event
  bus.raise<Input>(Pressed{});
#elif defined(PARENTS)    // error: takes an ev::EventKey and returns its parent
  ev::bubble<Clicked>(bus, [](int child) { return child / 2; });
#endif
}

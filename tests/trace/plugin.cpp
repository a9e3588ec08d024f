// A plugin that is first to use an event, and leaves behind what it caused.
#include <eventsys/bus.hpp>

struct FromPlugin {};
struct Handover {};

struct Visitor : ev::Listener {
  void hear(const FromPlugin&) {}
};

extern "C" __attribute__((visibility("default"))) void plugin_run(ev::Bus& bus) {
  Visitor visitor;
  bus.subscribe<FromPlugin, &Visitor::hear>(&visitor);  // names_test.cpp expects line 13,
  bus.raise(FromPlugin{});
  bus.raise(Handover{});  // and line 15.
}

// A plugin that is first to use an event, and leaves behind what it caused.
#include <eventsys/bus.hpp>

struct FromPlugin {};
struct Handover {};

extern "C" __attribute__((visibility("default"))) void plugin_run(ev::Bus& bus) {
  const ev::ScopedConnection held = bus.subscribe<FromPlugin>([](const FromPlugin&) {});
  bus.raise(FromPlugin{});
  bus.raise(Handover{});
}

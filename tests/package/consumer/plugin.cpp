// A shared library with a copy of the static one, which must not keep it loaded.
#include <eventsys/plugin.hpp>

struct Visited {};

extern "C" __attribute__((visibility("default"))) bool visit(ev::Bus& host) {
  host.subscribe<Visited>([](const Visited&) {});
  return ev::detach_module(host) == 1;
}

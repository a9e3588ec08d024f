// Built with another standard and NDEBUG than its host, which layout must not depend on.
#define IN_PLUGIN
#include "plugin_api.hpp"

namespace {

struct Private {};

struct Oracle : ev::Listener {
  void answer(int question, int& reply) { reply = question * 2 + asked++; }
  int asked = 0;
} oracle;

}  // namespace

EXPORT void plugin_start(ev::Bus& bus) {
  ev::set_default_bus(&bus);
  ev::subscribe_event<Asked>(&oracle, &Oracle::answer);
  const std::string greeting = "hello from a plugin, at some length";
  oracle.own(bus.at(1).subscribe<Private>([greeting](Private) { ev::post_event<Told>(greeting); }));
  oracle.own(bus.retain<Private>());
  bus.at(1).raise(Private{});
  bus.post_latest(Private{});
}

EXPORT void plugin_stop(ev::Bus& /*bus*/) {
  oracle.disconnect_all();
  ev::set_default_bus(nullptr);
}

EXPORT void plugin_retain(ev::Bus& bus) { bus.retain<Quoting>(ev::per_key); }

EXPORT void plugin_retain_while_started(ev::Bus& bus) {
  oracle.own(bus.retain<Quoting>(ev::per_key));
}

EXPORT void plugin_clear_left(ev::Bus& bus) { bus.at(Side::left).clear(); }

EXPORT void plugin_use_own_bus(ev::Bus& /*bus*/) {
  ev::EventSystem::Instance().SubscribeToEvent<Private>([](Private) {}, ev::once);
  ev::raise_event(Private{});
}

EXPORT void plugin_misuse(ev::Bus& bus) {
  bus.raise(Grown{1, 2});
  bus.post(Grown{1, 2});
  bus.subscribe<Retyped>([](float) {});
}

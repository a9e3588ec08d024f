// Built twice: the second version has a field more in each of its events.
#include <eventsys/bus.hpp>

#include "plugin_api.hpp"

struct Item {
  int before;
#if VERSION == 2
  int added[100];
#endif
};
DECLARE_EVENT_TRAIT(Dropped, const Item&);

struct World {
  int size[VERSION];
};

namespace {

struct Own {
  int fields[VERSION];
};

ev::Listener subscriptions;

}  // namespace

EXPORT void plugin_start(ev::Bus& bus) {
  subscriptions.own(bus.subscribe<Item>([&bus](const Item&) { bus.raise(Told{"item "}); }));
  subscriptions.own(bus.subscribe<Own>([&bus](const Own&) { bus.raise(Told{"own "}); }));
  subscriptions.own(bus.subscribe<Dropped>([&bus](const Item&) { bus.raise(Told{"dropped "}); }));
}

EXPORT void plugin_post(ev::Bus& bus) {
  bus.post(Item{});
  bus.post(Own{});
  bus.post_latest<Dropped>(Item{});
}

EXPORT void plugin_stop(ev::Bus& /*bus*/) { subscriptions.disconnect_all(); }

EXPORT void plugin_enter_world(ev::Bus& bus) { bus.raise<Entered>(World{}); }

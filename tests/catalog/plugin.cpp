// A plugin that exposes events, and undoes that in either of two ways.
#include <eventsys/catalog.hpp>
#include <eventsys/plugin.hpp>

#include "../plugin/plugin_api.hpp"
#include "events.hpp"

struct Quake {
  Spot centre;
  EVENTSYS_FIELDS(centre);
};
DECLARE_EVENT_TRAIT(CatalogWanted, ev::Catalog*&);

namespace {
std::vector<ev::Connection> exposures;
}

EXPORT void plugin_start(ev::Bus& bus) {
  ev::Catalog* catalog = nullptr;
  bus.raise<CatalogWanted>(catalog);
  exposures = {catalog->expose<Quake>(), catalog->expose<Damage>(), catalog->expose<Quake>(),
               catalog->declare("plugin.Note", {"text"})};
}

EXPORT void plugin_undo(ev::Bus&) {
  for (const ev::Connection& exposure : exposures) exposure.disconnect();
  exposures.clear();
}

EXPORT void plugin_detach(ev::Bus& bus) { ev::detach_module(bus); }

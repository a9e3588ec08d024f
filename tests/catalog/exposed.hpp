// A bus with a catalog of the events in events.hpp.
#pragma once

#include <eventsys/catalog.hpp>

#include "events.hpp"
#include "support/traced.hpp"

namespace ev {
// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name.
inline void PrintTo(const Value& value, std::ostream* out) { *out << value.to_string(); }
}  // namespace ev

using ev::Value;

struct Exposed : TracedBus {
  Exposed() {
    catalog.expose<Damage>();
    catalog.expose<Attack>();
    catalog.expose<Everything>();
    catalog.expose<Tree>();
    catalog.expose<Chat>();
    catalog.expose<Priced>();
  }

  /// Appends the fields of each raise to `log`.
  ev::Connection log_fields(const std::string& name, ev::EventKey key = ev::EventKey()) {
    return catalog.subscribe(name, [this](const Value& all) { log += all.to_string(); }, key);
  }

  std::string take_log() {
    std::string taken;
    taken.swap(log);
    return taken;
  }

  Errors errors{bus};
  ev::Catalog catalog{bus};
};

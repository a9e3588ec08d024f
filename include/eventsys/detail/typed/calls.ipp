// The bodies for calls.hpp.
#pragma once

#include <cstdint>

#include "../engine/errors.hpp"
#include "calls.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL bool report_sliced_raise(Core* core, const EventType& type) {
  report(core, {"a const ", name_of(type).c_str(),
                " is raised as a copy, since handlers may write to it. This one is of a derived "
                "class, which the copy would slice."});
  return false;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool misses_own_listeners(Core& core, EventType& base, EventKey key,
                                                          const char* own_class) {
  EVENTSYS_CHECK_THREAD(core, true);
  const Channel* const known = core.events.find(base).channel;
  if (known != nullptr && (known->has_listeners() || known->retention != nullptr)) return false;
  const std::uint64_t class_id = class_id_of(own_class);
  for (Channel* const own : core.events.channels()) {
    if (own->class_id != class_id) continue;
    const bool has_keyed =
        key.has_value() &&
        (own->router != nullptr ? own->keyed.size() != 0 : own->list_at(key) != nullptr);
    if (!has_keyed && own->unkeyed.empty() && own->before_keys.empty()) continue;
    report(&core, {"a ", own->name, " was raised as its base ", name_of(base).c_str(),
                   ", so its listeners would not hear it. Raise it as a ", own->name,
                   ", for instance from a virtual function."});
    return true;
  }
  return false;
}

}  // namespace detail
}  // namespace ev

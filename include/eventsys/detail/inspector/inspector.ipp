// The bodies for inspector.hpp.
#pragma once

#include "../../inspector.hpp"
#include "panel.hpp"

namespace ev {

EVENTSYS_IMPL Inspector::Inspector(Catalog& catalog)
    : panel_(new detail::inspector::Panel(detail::Access::state(catalog))) {}

EVENTSYS_IMPL Inspector::~Inspector() = default;

EVENTSYS_IMPL void Inspector::draw(const char* title, bool* open) {
  const detail::Shared<detail::inspector::Panel> panel = panel_;  // A handler may destroy this.
  panel->draw(title, open);
}

EVENTSYS_IMPL void Inspector::set_label(std::initializer_list<std::uint64_t> events,
                                        detail::KeyKind kind,
                                        const std::function<std::string(EventKey)>& label) {
  // The destructor of the function that is replaced may destroy this.
  const detail::Shared<detail::inspector::Panel> panel = panel_;
  if (events.size() == 0) panel->labels.set(detail::inspector::KeyLabels::every_event, kind, label);
  for (const std::uint64_t event : events) panel->labels.set(event, kind, label);
}

}  // namespace ev

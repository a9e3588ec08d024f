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

}  // namespace ev

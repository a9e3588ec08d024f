// An event's fields as one line.
#pragma once

#include <string>

#include "../catalog/state.hpp"
#include "widgets.hpp"

namespace ev {
namespace detail {
namespace inspector {

/// If reading them throws, the event counts as not exposed.
inline void read_fields(const CatalogState& catalog, const RaiseInfo& raise,
                        BriefFields& into) noexcept {
  if (!completes([&] { catalog.read_briefly(raise, into); })) into.entry = Shared<CatalogEntry>();
}

/// Empty for an event that is not exposed.
std::string fields_text(const BriefFields& fields);

void fields_cell(const BriefFields& fields, const ImVec4& colour = plain_colour());

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "fields_text.ipp"
#endif

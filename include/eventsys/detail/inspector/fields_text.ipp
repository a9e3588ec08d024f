// The bodies for fields_text.hpp.
#pragma once

#include "fields_text.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL std::string fields_text(const BriefFields& fields) {
  if (fields.entry.get() == nullptr) return "";
  const std::string all = fields.snapshot.value().to_string();
  return all.substr(1, all.size() - 2) + (fields.snapshot.is_cut() ? " ..." : "");
}

EVENTSYS_IMPL void fields_cell(const BriefFields& fields, const ImVec4& colour) {
  fields.entry.get() != nullptr ? cell(fields_text(fields), colour)
                                : cell("not exposed", faint_colour());
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev

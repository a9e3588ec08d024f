// The bodies for current_keys.hpp.
#pragma once

#include "current_keys.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL EventKey CurrentKeys::at(std::uint32_t depth) const noexcept {
  if (depth == 0) return EventKey();
  const Place& place = places_[index_of(depth)];
  const bool is_set =
      place.kind != KeyKind::no_key && (depth <= own_places || place.depth == depth);
  return is_set ? make_key(place.number, place.kind) : EventKey();
}

EVENTSYS_IMPL void CurrentKeys::clear() noexcept {
  for (Place& place : places_) place.kind = KeyKind::no_key;
}

}  // namespace detail
}  // namespace ev

// The bodies for dependents.hpp.
#pragma once

#include "dependents.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void Dependents::mark_ending_all_but(
    Dependent::Role staying, Dependents& ending) const noexcept {
  for_each([&](Dependent& each) {
    if (each.role == staying) return;
    each.is_ending = true;
    ending.add(each);
  });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void Dependents::end_all() noexcept {
  while (Dependent* const each = first()) {
    each->leave();
    each->end();
  }
}

}  // namespace detail
}  // namespace ev

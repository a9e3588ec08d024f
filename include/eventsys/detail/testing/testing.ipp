// The bodies for testing.hpp.
#pragma once

#include <utility>

#include "../../testing.hpp"

namespace ev {

EVENTSYS_IMPL Shuffle::Shuffle(Bus& bus, std::uint64_t seed) : seed_(seed) {
  detail::Core& core = detail::Access::core(bus);
  if (detail::has_observer(core, detail::Interest::ordering)) {
    detail::report_message(&core, "this bus has a Shuffle already. End that one first.");
    return;
  }
  watching_ = detail::observe(core, *this, detail::Interest::ordering);
}

// The order is fixed before the first call, since a handler may destroy the Shuffle.
EVENTSYS_IMPL bool Shuffle::call_listeners(const detail::ListenerList& list,
                                           detail::ObservedRaise& raise) {
  for (const detail::SubscriptionId& each : shuffled(list, raise)) {
    if (raise.call(each)) return true;
  }
  return false;
}

// std::shuffle would give other orders with another standard library.
EVENTSYS_IMPL std::vector<detail::SubscriptionId> Shuffle::shuffled(
    const detail::ListenerList& list, detail::ObservedRaise& raise) {
  std::vector<detail::SubscriptionId> order;
  std::size_t peers = 0;  // The last of `order`, which have `last_priority`.
  int last_priority = 0;
  raise.for_each_due(list, [&](detail::SubscriptionId each, int level) {
    peers = level == last_priority ? peers + 1 : 1;
    last_priority = level;
    order.push_back(each);
    const auto back = static_cast<std::size_t>(detail::mix(seed_, ++draws_) % peers);
    std::swap(order.back(), order[order.size() - 1 - back]);
    return false;
  });
  return order;
}

}  // namespace ev

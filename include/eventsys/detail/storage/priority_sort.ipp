// The bodies for priority_sort.hpp.
#pragma once

#include <utility>

#include "priority_sort.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void sort_by_priority(SubscriptionPool& pool, Slot* all, std::uint32_t size,
                                    std::uint32_t sorted, int lowest) noexcept {
  const auto subscription = [&](std::uint32_t at) -> Subscription& { return pool[all[at].id()]; };
  int highest = lowest;
  for (std::uint32_t at = sorted; at < size; ++at) {
    if (subscription(at).priority > highest) highest = subscription(at).priority;
  }
  std::uint32_t first = sorted;
  while (first != 0 && subscription(first - 1).priority < highest) --first;

  const auto rank = [highest](int priority) { return std::int64_t{highest} - priority; };
  for (unsigned shift = 0; rank(lowest) >> shift != 0; shift += 4) {
    const auto digit = [&](std::uint32_t at) {
      return rank(subscription(at).priority) >> shift & 15;
    };
    std::uint32_t next[17] = {first};
    for (std::uint32_t at = first; at < size; ++at) ++next[digit(at) + 1];
    for (unsigned each = 1; each < 16; ++each) next[each] += next[each - 1];
    for (std::uint32_t at = first; at < size; ++at) subscription(at).position = next[digit(at)]++;
    for (std::uint32_t at = first; at < size; ++at) {
      for (std::uint32_t to; (to = subscription(at).position) != at;) std::swap(all[at], all[to]);
    }
  }
}

}  // namespace detail
}  // namespace ev

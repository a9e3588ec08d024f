// Puts slots in calling order.
#pragma once

#include <cstdint>

#include "pool.hpp"

namespace ev {
namespace detail {

/// Sorts by falling priority, and keeps the order among equals. None of the `size` slots is blank
/// or below `lowest`, and the first `sorted` are in order already.
///
/// It is a radix sort, which takes linear time. It needs no memory, since each subscription's
/// `position` can say where its slot is to go.
void sort_by_priority(SubscriptionPool& pool, Slot* all, std::uint32_t size, std::uint32_t sorted,
                      int lowest) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "priority_sort.ipp"
#endif

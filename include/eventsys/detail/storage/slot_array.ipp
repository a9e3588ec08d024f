// The bodies for slot_array.hpp.
#pragma once

#include <cstring>

#include "priority_sort.hpp"
#include "slot_array.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void SlotArray::put_off_shrinking() noexcept {
  while (is_sparse()) ++sparse_shift_;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void SlotArray::compact_into(SlotArray& to,
                                                             SubscriptionPool& pool) noexcept {
  const Slot* const from = begin();
  std::uint32_t unmoved = live_ == size_ ? live_ : 0;
  while (unmoved < live_ && !from[unmoved].is_blank()) ++unmoved;
  if (&to != this) std::memcpy(to.begin(), from, unmoved * sizeof(Slot));
  std::uint32_t sorted = sorted_;
  // Blanks fall at random, so this loop has no branch on them.
  for (std::uint32_t at = unmoved, kept = unmoved; kept < live_; ++at) {
    const bool is_blank = from[at].is_blank();
    to.begin()[kept] = from[at];
    kept += !is_blank;
    sorted -= is_blank && at < sorted_;
  }
  for (std::uint32_t at = unmoved; at < live_; ++at) pool[to.begin()[at].id()].position = at;
  to.size_ = to.live_ = live_;
  to.wrapped = wrapped;
  to.lowest_ = lowest_;
  to.sorted_ = sorted < live_ ? sorted : std::uint32_t{all};
  to.is_untidy_ = sorted < live_;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void SlotArray::abandon(SubscriptionPool& pool) noexcept {
  if (walkers_ == 0) return deallocate(pool.memory(), this, bytes_for(capacity_));
  is_abandoned_ = true;
  abandoned_at_ = pool.last_serial();
  if (live_ == 0) return;
  for (Slot& slot : *this) slot.tag |= Slot::lookup_bit;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void SlotArray::tidy(SubscriptionPool& pool) noexcept {
  compact_into(*this, pool);
  if (sorted_ != all) sort_by_priority(pool, begin(), size_, sorted_, lowest_);
  lowest_ = pool[end()[-1].id()].priority;
  sorted_ = all;
  is_untidy_ = false;
}

}  // namespace detail
}  // namespace ev

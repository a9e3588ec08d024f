// The slots of a list of several listeners, in one block of memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pool.hpp"

namespace ev {
namespace detail {

/// The first slot from `slot` on that is not blank, which may lie at or past `end`. A blank slot
/// notes how far the blanks reach, so that they are counted only once.
inline Slot* skip_blanks(Slot* slot, const Slot* end) noexcept {
  Slot* next = slot;
  while (next < end && next->is_blank()) next += next->load<std::ptrdiff_t>();
  if (next != slot) slot->store(next - slot);
  return next;
}

/// Adding appends, and removing leaves a blank, so both take constant time. The next walk sorts and
/// compacts. No slot moves while the array has walkers: its list takes a new one instead.
class alignas(8) SlotArray : NonCopyable {
 public:
  enum : std::uint32_t { smallest = 4 };

  static std::size_t bytes_for(std::uint32_t capacity) noexcept {
    return sizeof(SlotArray) + std::size_t{capacity} * sizeof(Slot);
  }
  SlotArray(std::uint32_t capacity, int first_priority) noexcept
      : capacity_(capacity), lowest_(first_priority) {}

  EVENTSYS_INLINE Slot* begin() noexcept { return reinterpret_cast<Slot*>(this + 1); }
  EVENTSYS_INLINE Slot* end() noexcept { return begin() + size_; }
  std::uint32_t live() const noexcept { return live_; }
  std::uint32_t capacity() const noexcept { return capacity_; }
  bool is_walked() const noexcept { return walkers_ != 0; }

  /// A listener out of order could not be sorted in for a nested raise while the array is walked.
  EVENTSYS_INLINE bool can_append(int priority) const noexcept {
    return size_ != capacity_ && (priority <= lowest_ || walkers_ == 0);
  }

  /// Returns the subscription's slot, for the caller to fill in.
  EVENTSYS_INLINE Slot& append(Subscription& subscription) noexcept {
    if (EVENTSYS_LIKELY(subscription.priority <= lowest_)) {
      lowest_ = subscription.priority;
    } else {
      if (size_ < sorted_) sorted_ = size_;
      is_untidy_ = true;
    }
    ++live_;
    subscription.position = size_++;
    return begin()[subscription.position];
  }

  /// Whether so many listeners of one type come last that the next should have its `run_thunk`.
  EVENTSYS_INLINE bool ends_in_run(Thunk thunk, Thunk run_thunk) noexcept {
    if (size_ < shortest_run) return false;
    const Thunk last = end()[-1].thunk;
    return last == run_thunk || (last == thunk && (end() - shortest_run)->thunk == thunk);
  }

  /// Returns how many are left.
  EVENTSYS_INLINE std::uint32_t erase(std::uint32_t position) noexcept {
    Slot& slot = begin()[position];
    const std::uint32_t left = --live_;
    if (size_ - left > size_ / 16) is_untidy_ = true;
    slot.thunk = nullptr;  // It may point into a plugin.
    slot.tag = Slot::blank;
    slot.store<std::ptrdiff_t>(1);
    return left;
  }

  /// Whether a smaller array would give back enough to pay for the move.
  bool is_sparse() const noexcept { return capacity_ > 64 && live_ < capacity_ >> sparse_shift_; }
  /// After there was no memory for that: waits until half as many are left.
  void put_off_shrinking() noexcept;

  /// Copies all but the blanks to `to`, which is empty or is this array.
  void compact_into(SlotArray& to, SubscriptionPool& pool) noexcept;

  /// For when its list lets it go. Walkers go on through the subscriptions, and the last one frees
  /// it.
  void abandon(SubscriptionPool& pool) noexcept;

  bool is_abandoned() const noexcept { return is_abandoned_; }
  /// If an id here has a later serial by now, it is a newcomer's.
  Serial abandoned_at() const noexcept { return abandoned_at_; }

  /// While it lives, the slots stay where they are, in calling order.
  class Walker : NonCopyable {
   public:
    EVENTSYS_INLINE Walker(SlotArray& array, SubscriptionPool& pool) noexcept
        : array_(array), pool_(pool) {
      if (EVENTSYS_UNLIKELY(array.is_untidy_) && array.walkers_ == 0) array.tidy(pool);
      ++array.walkers_;
    }
    EVENTSYS_INLINE ~Walker() {
      --array_.walkers_;
      if (EVENTSYS_UNLIKELY(array_.is_abandoned_) && array_.walkers_ == 0) array_.abandon(pool_);
    }

   private:
    SlotArray& array_;
    SubscriptionPool& pool_;
  };

  std::uint32_t wrapped = 0;  // How many listeners here are, and so may expire.

 private:
  enum : std::uint32_t { shortest_run = 8, all = 0xFFFFFFFF };

  void tidy(SubscriptionPool& pool) noexcept;

  const std::uint32_t capacity_;
  Serial abandoned_at_ = Serial::none;
  std::uint32_t live_ = 0;
  std::uint32_t sorted_ = all;  // How many slots at the front are known to be in order.
  int lowest_;                  // No priority here is lower.
  // What every walk reads lies next to the slots.
  std::uint32_t size_ = 0;
  std::uint32_t walkers_ = 0;
  bool is_untidy_ = false;
  bool is_abandoned_ = false;
  std::uint8_t sparse_shift_ = 3;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "slot_array.ipp"
#endif

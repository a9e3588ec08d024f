// The order in which timers are due.
#pragma once

#include <cstddef>
#include <cstdint>

#include "blocks.hpp"

namespace ev {
namespace detail {

/// Ending or pausing a timer leaves its entry as it is, which is never later than the timer is due.
/// `settle` corrects the entries that reach the top.
class TimerHeap : NonCopyable {
 public:
  explicit TimerHeap(Memory* memory) noexcept;

  std::int64_t next_due() const noexcept {
    return entries_.empty() ? end_of_time : entries_[0].due;
  }
  TimerBlock& top() const noexcept { return *entries_[0].block; }

  /// Makes sure that `push` will succeed, for a new timer and for each that is parked.
  void reserve() { entries_.reserve_more(parked_ + 1); }

  void push(TimerBlock& block) noexcept;

  /// For a timer that ends.
  void forget(const TimerBlock& block) noexcept {
    parked_ -= block.state == TimerBlock::State::parked;
  }

  /// Must follow any change to a timer. `pending` counts those that have not ended.
  void settle(std::size_t pending) noexcept {
    if (entries_.size() > 2 * pending + 8) drop_ended();
    while (!entries_.empty() && !entries_[0].is_current()) correct_top();
  }

  /// Afterwards no entry points at a spare block.
  void shrink_to_fit() noexcept {
    drop_ended();
    entries_.shrink_to_fit(parked_);
  }

 private:
  struct Entry {
    std::int64_t due;
    std::uint64_t serial;
    TimerBlock* block;

    bool has_ended() const noexcept { return block->serial != serial; }
    bool is_current() const noexcept {
      return !has_ended() && block->state == TimerBlock::State::running &&
             block->due.rounded() == due;
    }
    /// The standard heap keeps its greatest on top.
    bool operator<(const Entry& other) const noexcept {
      return due != other.due ? due > other.due : serial > other.serial;
    }
  };

  void correct_top() noexcept;
  void drop_ended() noexcept;

  Array<Entry> entries_;
  std::size_t parked_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "heap.ipp"
#endif

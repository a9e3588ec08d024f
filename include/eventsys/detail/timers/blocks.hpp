// The memory of timers, and an index of them by key.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../extension/ticks.hpp"
#include "../storage/stored_event.hpp"
#include "../support/array.hpp"
#include "../support/table.hpp"

namespace ev {
namespace detail {

class TimerOwner;

/// Heads a block that holds one timer's stored event.
struct alignas(8) TimerBlock {
  enum class State : std::uint8_t {
    running,
    paused,
    parked  // It is paused, and has left the heap.
  };

  std::uint64_t serial;  // 0 unless the timer is pending.
  Ticks due;             // While it is paused, the time that is left. That may be negative.
  Ticks period;          // Zero for a one-shot.
  WithCopy with_copy;
  TimerBlock* next;      // At its key, among those that have ended, or among the spare ones.
  TimerBlock* previous;  // At its key.
  TimerOwner* owners;    // Heads a chain.
  std::uint32_t id;
  std::uint8_t size_class;
  State state;

  StoredEvent& stored() noexcept { return *reinterpret_cast<StoredEvent*>(this + 1); }
};

/// Names one timer of a schedule for ever. Its block may have been reused or freed.
struct TimerId {
  std::uint64_t serial;
  std::uint32_t block;
};

class TimerPool : NonCopyable {
 public:
  explicit TimerPool(Memory* memory) noexcept;
  ~TimerPool();

  /// Null unless the timer is pending.
  TimerBlock* find(TimerId timer) const noexcept {
    TimerBlock* const block = timer.block < blocks_.size() ? blocks_[timer.block] : nullptr;
    return block != nullptr && block->serial == timer.serial ? block : nullptr;
  }

  /// Calls `visit` with each of the `count` pending timers. It may end the one that it is given.
  template <class Visit>
  void for_each_pending(std::size_t count, Visit visit) const {
    for (TimerBlock* const* at = blocks_.begin(); count != 0; ++at) {
      if (*at == nullptr || (*at)->serial == 0) continue;
      --count;
      visit(**at);
    }
  }

  TimerBlock* take(std::size_t stored_size);

  void give_back(TimerBlock* block) noexcept {
    block->next = spare_[block->size_class];
    spare_[block->size_class] = block;
  }

  void shrink_to_fit() noexcept;

 private:
  enum : std::size_t { smallest = 64 };

  static std::size_t bytes_for(unsigned size_class) noexcept {
    return sizeof(TimerBlock) + (smallest << size_class);
  }

  TimerBlock* add_block(std::uint8_t size_class);

  Array<TimerBlock*> blocks_;    // By id. Null once one is freed.
  std::uint32_t first_gap_ = 0;  // No block before it is null.
  Memory* memory_;
  TimerBlock* spare_[26] = {};  // The last class holds `largest_payload`.
};

/// Chains the pending timers of each key. It is off until a key is cleared, so that others do not
/// pay for it.
class TimersByKey : NonCopyable {
 public:
  explicit TimersByKey(Memory* memory) noexcept;

  bool is_on() const noexcept { return is_on_; }
  void turn_on() noexcept { is_on_ = true; }
  void turn_off() noexcept {
    is_on_ = false;
    first_.clear();
  }

  void shrink_to_fit() noexcept { first_.shrink_to_fit(); }

  TimerBlock* first_at(std::uint64_t key) const noexcept { return first_.get(key); }

  /// If there is no memory, this turns the index off.
  void insert(TimerBlock& block) noexcept;

  void erase(TimerBlock& block) noexcept;

 private:
  Table<TimerBlock*> first_;
  bool is_on_ = false;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "blocks.ipp"
#endif

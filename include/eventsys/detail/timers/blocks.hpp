// The memory of timers, and an index of them by key.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../extension.hpp"
#include "../support/table.hpp"
#include "ticks.hpp"

namespace ev {
namespace detail {

/// Heads a block that holds one timer's record. Blocks are reused and never freed while the
/// schedule is open, so a handle or a heap entry can always ask whether its serial is still there.
struct alignas(8) TimerBlock {
  std::uint64_t serial;  // 0 unless the timer is pending.
  Ticks due;
  Ticks period;  // Zero for a one-shot.
  Lend lend;
  TimerBlock* next;      // At its key, among those being cleared, or among the spare ones.
  TimerBlock* previous;  // At its key.
  unsigned size_class;

  Record& record() noexcept { return *reinterpret_cast<Record*>(this + 1); }
};

class TimerPool : NonCopyable {
 public:
  explicit TimerPool(Memory* memory) noexcept : memory_(memory) {}
  ~TimerPool() { free_spares(); }

  TimerBlock* take(std::size_t record_size) {
    unsigned size_class = 0;
    while ((smallest << size_class) < record_size) ++size_class;
    TimerBlock* block = spare_[size_class];
    if (block != nullptr) {
      spare_[size_class] = block->next;
      return block;
    }
    return ::new (allocate(memory_, bytes_for(size_class)))
        TimerBlock{0, {}, {}, nullptr, nullptr, nullptr, size_class};
  }

  void give_back(TimerBlock* block) noexcept {
    block->next = spare_[block->size_class];
    spare_[block->size_class] = block;
  }

  void free_spares() noexcept {
    for (TimerBlock*& first : spare_) {
      while (TimerBlock* block = first) {
        first = block->next;
        deallocate(memory_, block, bytes_for(block->size_class));
      }
    }
  }

 private:
  enum : std::size_t { smallest = 64 };

  static std::size_t bytes_for(unsigned size_class) noexcept {
    return sizeof(TimerBlock) + (smallest << size_class);
  }

  Memory* memory_;
  TimerBlock* spare_[26] = {};  // The last class holds `largest_payload`.
};

/// Chains the pending timers of each key. It is off until a key is cleared, so that others do not
/// pay for it.
class TimersByKey : NonCopyable {
 public:
  explicit TimersByKey(Memory* memory) noexcept : first_(memory) {}

  bool is_on() const noexcept { return is_on_; }
  void turn_on() noexcept { is_on_ = true; }
  void turn_off() noexcept {
    is_on_ = false;
    first_.clear();
  }

  TimerBlock* any_at(std::uint64_t key) const noexcept { return first_.get(key); }

  /// If there is no memory, this turns the index off.
  void insert(TimerBlock& block) noexcept {
    if (!is_on_ || !block.record().has_key()) return;
    const std::uint64_t key = block.record().key().value();
    TimerBlock** first = first_.find(key);
    if (first == nullptr) if_memory_allows([&] { first = &first_.insert(key); });
    if (first == nullptr) return turn_off();
    block.previous = nullptr;
    block.next = *first;
    if (block.next != nullptr) block.next->previous = &block;
    *first = &block;
  }

  void erase(TimerBlock& block) noexcept {
    if (!is_on_ || !block.record().has_key()) return;
    const std::uint64_t key = block.record().key().value();
    if (block.next != nullptr) block.next->previous = block.previous;
    if (block.previous != nullptr) {
      block.previous->next = block.next;
    } else if (block.next != nullptr) {
      *first_.find(key) = block.next;
    } else {
      first_.erase(key);
    }
  }

 private:
  Table<TimerBlock*> first_;
  bool is_on_ = false;
};

}  // namespace detail
}  // namespace ev

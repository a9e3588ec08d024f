// The bodies for blocks.hpp.
#pragma once

#include <new>

#include "blocks.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL TimerPool::TimerPool(Memory* memory) noexcept : blocks_(memory), memory_(memory) {}

EVENTSYS_IMPL TimerPool::~TimerPool() { shrink_to_fit(); }

EVENTSYS_IMPL TimerBlock* TimerPool::take(std::size_t stored_size) {
  std::uint8_t size_class = 0;
  while ((smallest << size_class) < stored_size) ++size_class;
  TimerBlock* const spare = spare_[size_class];
  if (spare == nullptr) return add_block(size_class);
  spare_[size_class] = spare->next;
  return spare;
}

EVENTSYS_IMPL void TimerPool::shrink_to_fit() noexcept {
  for (TimerBlock*& first : spare_) {
    while (TimerBlock* const block = first) {
      first = block->next;
      blocks_[block->id] = nullptr;
      deallocate(memory_, block, bytes_for(block->size_class));
    }
  }
  while (!blocks_.empty() && blocks_.end()[-1] == nullptr) blocks_.truncate(blocks_.size() - 1);
  blocks_.shrink_to_fit();
  first_gap_ = 0;
}

EVENTSYS_IMPL TimerBlock* TimerPool::add_block(std::uint8_t size_class) {
  while (first_gap_ < blocks_.size() && blocks_[first_gap_] != nullptr) ++first_gap_;
  if (first_gap_ == blocks_.size()) blocks_.push_back(nullptr);
  TimerBlock* const block = ::new (allocate(memory_, bytes_for(size_class))) TimerBlock();
  block->id = first_gap_;
  block->size_class = size_class;
  return blocks_[first_gap_] = block;
}

EVENTSYS_IMPL TimersByKey::TimersByKey(Memory* memory) noexcept : first_(memory) {}

EVENTSYS_IMPL void TimersByKey::insert(TimerBlock& block) noexcept {
  if (!is_on_ || !block.stored().has_key()) return;
  const std::uint64_t key = number_of(block.stored().key());
  TimerBlock** first = first_.find(key);
  if (first == nullptr) if_memory_allows([&] { first = &first_.insert(key); });
  if (first == nullptr) return turn_off();
  block.previous = nullptr;
  block.next = *first;
  if (block.next != nullptr) block.next->previous = &block;
  *first = &block;
}

EVENTSYS_IMPL void TimersByKey::erase(TimerBlock& block) noexcept {
  if (!is_on_ || !block.stored().has_key()) return;
  const std::uint64_t key = number_of(block.stored().key());
  if (block.next != nullptr) block.next->previous = block.previous;
  if (block.previous != nullptr) {
    block.previous->next = block.next;
  } else if (block.next != nullptr) {
    *first_.find(key) = block.next;
  } else {
    first_.erase(key);
  }
}

}  // namespace detail
}  // namespace ev

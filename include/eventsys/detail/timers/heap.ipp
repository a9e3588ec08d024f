// The bodies for heap.hpp.
#pragma once

#include <algorithm>

#include "heap.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL TimerHeap::TimerHeap(Memory* memory) noexcept : entries_(memory) {}

EVENTSYS_IMPL void TimerHeap::push(TimerBlock& block) noexcept {
  parked_ -= block.state == TimerBlock::State::parked;
  block.state = TimerBlock::State::running;
  entries_.push_back(Entry{block.due.rounded(), block.serial, &block});
  std::push_heap(entries_.begin(), entries_.end());
}

EVENTSYS_IMPL void TimerHeap::correct_top() noexcept {
  std::pop_heap(entries_.begin(), entries_.end());
  const Entry outdated = entries_.end()[-1];
  entries_.truncate(entries_.size() - 1);
  if (outdated.has_ended()) return;
  if (outdated.block->state == TimerBlock::State::running) {
    push(*outdated.block);
  } else {
    outdated.block->state = TimerBlock::State::parked;
    ++parked_;
  }
}

EVENTSYS_IMPL void TimerHeap::drop_ended() noexcept {
  const Entry* const end = std::remove_if(entries_.begin(), entries_.end(),
                                          [](const Entry& entry) { return entry.has_ended(); });
  entries_.truncate(static_cast<std::size_t>(end - entries_.begin()));
  std::make_heap(entries_.begin(), entries_.end());
}

}  // namespace detail
}  // namespace ev

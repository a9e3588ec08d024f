// The bodies for latest.hpp.
#pragma once

#include <new>

#include "latest.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL LatestPosts::LatestPosts(Memory* memory) noexcept
    : events_(memory), memory_(memory) {}

EVENTSYS_IMPL LatestPost& LatestPosts::take_block(std::uint32_t channel, std::size_t size) {
  while (events_.size() <= channel) events_.push_back(nullptr);
  if (events_[channel] == nullptr) {
    events_[channel] = ::new (allocate(memory_, sizeof(OfEvent))) OfEvent(memory_);
  }
  OfEvent& event = *events_[channel];
  event.keyed.reserve(event.taken + 1);
  if (event.spare != nullptr && event.spare->capacity < size) free_spares(event);
  LatestPost* block = event.spare;
  if (block != nullptr) {
    event.spare = block->next;
  } else {
    block = ::new (allocate(memory_, sizeof(LatestPost) + size))
        LatestPost{nullptr, nullptr, nullptr, 0, 0, channel, static_cast<std::uint32_t>(size)};
  }
  ++event.taken;
  return *block;
}

EVENTSYS_IMPL void LatestPosts::give_back(LatestPost& block) noexcept {
  OfEvent& event = *events_[block.channel];
  block.next = event.spare;
  event.spare = &block;
  --event.taken;
}

EVENTSYS_IMPL void LatestPosts::link(LatestPost& post, std::uint64_t queued_before) noexcept {
  OfEvent& event = *events_[post.channel];
  const EventKey key = post.stored().key();
  LatestPost*& first = key.has_value() ? event.keyed.insert(number_of(key)) : event.unkeyed;
  (first != nullptr ? first->later : first) = &post;
  post.later = nullptr;
  post.queued_before = queued_before;
  post.serial = next_serial_++;
  post.previous = newest_;
  post.next = nullptr;
  (newest_ != nullptr ? newest_->next : oldest_) = &post;
  newest_ = &post;
  ++size_;
  bytes_ += post.stored().size;
}

EVENTSYS_IMPL void LatestPosts::unlink(LatestPost& post) noexcept {
  OfEvent& event = *events_[post.channel];
  const EventKey key = post.stored().key();
  LatestPost*& first = key.has_value() ? *event.keyed.find(number_of(key)) : event.unkeyed;
  (first != &post ? first->later : first) = post.later;
  if (first == nullptr && key.has_value()) event.keyed.erase(number_of(key));
  (post.previous != nullptr ? post.previous->next : oldest_) = post.next;
  (post.next != nullptr ? post.next->previous : newest_) = post.previous;
  --size_;
  bytes_ -= post.stored().size;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void LatestPosts::shrink_to_fit() noexcept {
  bool any_left = false;
  for (OfEvent*& event : events_) {
    if (event == nullptr) continue;
    free_spares(*event);
    event->keyed.shrink_to(event->taken);
    any_left = any_left || event->taken != 0;
    if (event->taken != 0) continue;
    event->~OfEvent();
    deallocate(memory_, event, sizeof(OfEvent));
    event = nullptr;
  }
  if (!any_left) events_.clear();
}

EVENTSYS_IMPL LatestPosts::OfEvent::OfEvent(Memory* memory) noexcept : keyed(memory) {}

EVENTSYS_IMPL void LatestPosts::free_spares(OfEvent& event) noexcept {
  while (LatestPost* const block = event.spare) {
    event.spare = block->next;
    deallocate(memory_, block, sizeof(LatestPost) + block->capacity);
  }
}

}  // namespace detail
}  // namespace ev

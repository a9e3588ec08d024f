// The bodies for chunks.hpp.
#pragma once

#include <new>

#include "chunks.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL StoredEvent* ChunkQueue::next(Place& place,
                                                              std::uint64_t end) const noexcept {
  if (place.passed <= popped_) place = Place{head_, read_, popped_};
  while (place.passed < end) {
    StoredEvent* const stored = reinterpret_cast<StoredEvent*>(place.at);
    place.at =
        stored->size != 0 ? place.at + stored->size : (place.chunk = place.chunk->next)->data();
    if (stored->size != 0) ++place.passed;
    if (stored->size != 0 && !stored->is_discarded()) return stored;
  }
  return nullptr;
}

EVENTSYS_IMPL bool ChunkQueue::contains(const void* event) const noexcept {
  Place place = {};
  const StoredEvent* stored = next(place, pushed_);
  while (stored != nullptr && stored->event != event) stored = next(place, pushed_);
  return stored != nullptr;
}

EVENTSYS_IMPL void ChunkQueue::trim() noexcept {
  while (discarded_ != 0 && !skip_gaps()) {
  }
  rewind_if_empty();
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void ChunkQueue::shrink_to_fit() noexcept {
  if (pushed_ == popped_) {
    while (head_ != tail_) recycle_head();
    if (head_ != nullptr) keep_spare(head_);
    head_ = tail_ = nullptr;
    read_ = write_ = unchecked_end_ = nullptr;
  }
  while (Chunk* const chunk = spare_) {
    spare_ = chunk->next;
    deallocate(memory_, chunk, block_size(chunk->capacity));
  }
}

EVENTSYS_COLD EVENTSYS_IMPL void ChunkQueue::add_chunk(std::size_t size) {
  Chunk** link = &spare_;
  while (*link != nullptr && ((*link)->capacity < size || discarding != 0)) link = &(*link)->next;
  Chunk* chunk = *link;
  if (chunk != nullptr) {
    *link = chunk->next;
    chunk->next = nullptr;
  } else {
    const std::size_t capacity = round_up(size, usual_capacity);
    chunk = ::new (allocate(memory_, block_size(capacity))) Chunk{nullptr, capacity, 0};
  }
  if (tail_ == nullptr) {
    head_ = chunk;
    read_ = chunk->data();
  } else {
    ::new (write_) StoredEvent{nullptr, 0, 0};
    tail_->used = static_cast<std::size_t>(write_ - tail_->data());
    sealed_bytes_ += tail_->used;
    tail_->next = chunk;
  }
  tail_ = chunk;
  write_ = chunk->data();
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool ChunkQueue::skip_gaps() noexcept {
  for (;;) {
    const StoredEvent& front = *reinterpret_cast<StoredEvent*>(read_);
    if (front.event != nullptr) return true;
    if (front.size != 0) return pop_gap(front), false;
    recycle_head();
  }
}

EVENTSYS_IMPL void ChunkQueue::pop_gap(const StoredEvent& gap) noexcept {
  read_ += gap.size;
  ++popped_;
  if (!gap.is_discarded()) return;
  --discarded_;
  discarded_bytes_ -= gap.size;
}

EVENTSYS_IMPL void ChunkQueue::recycle_head() noexcept {
  Chunk* const chunk = head_;
  head_ = chunk->next;
  read_ = head_->data();
  sealed_bytes_ -= chunk->used;
  keep_spare(chunk);
}

}  // namespace detail
}  // namespace ev

// The bodies for chain.hpp.
#pragma once

#include <algorithm>
#include <cstring>
#include <new>

#include "chain.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL EventChain::EventChain(std::size_t fixed_room)
    : largest_shared_(fixed_room != 0 ? fixed_room : std::size_t{usual_chunk}) {
  read = write = ChainPlace{&start_.chunk, start_.chunk.data(), 0};
  for (int count = 0; fixed_room != 0 && count < 2; ++count) spares.put(spares.make(fixed_room));
}

EVENTSYS_IMPL char* EventChain::grow_and_extend(std::size_t size) {
  if (size <= room_in_chunk()) return extend(size);
  if (size <= largest_shared_) return move_to(shared_chunk(size)), extend(size);
  MailChunk& after = shared_chunk(0);
  auto undo = finally([&] { spares.put(after); });
  MailChunk* const spare = spares.take(size, 2 * size);
  move_to(spare != nullptr ? *spare : spares.make(round_up(size, usual_chunk)));
  undo.dismiss();
  char* const at = extend(size);
  move_to(after);
  return at;
}

EVENTSYS_IMPL void EventChain::recycle_passed() noexcept {
  const bool is_past_large = read.chunk != nullptr && read.chunk->capacity > largest_shared_ &&
                             read.at != read.chunk->data();
  if (is_past_large) read.enter(*read.chunk->next);
  for (MailChunk* chunk = oldest_; chunk != read.chunk; chunk = oldest_) {
    oldest_ = chunk->next;
    if (chunk != &start_.chunk) spares.put(*chunk);
  }
}

EVENTSYS_IMPL MailChunk& EventChain::shared_chunk(std::size_t size) {
  if (MailChunk* const spare = spares.take(size, largest_shared_)) {
    // The reader's cache has these lines. Taking them all at once spares each post's fence a
    // wait.
    std::memset(spare->data(), 0, (std::min<std::size_t>)(spare->capacity, usual_chunk));
    return *spare;
  }
  std::size_t capacity = smallest_chunk;
  while (capacity < largest_shared_ && (capacity < size || capacity <= spares.held()))
    capacity *= 2;
  return spares.make(capacity < largest_shared_ ? capacity : largest_shared_);
}

EVENTSYS_IMPL void EventChain::move_to(MailChunk& next) noexcept {
  ::new (write.at) StoredEvent{nullptr, 0, 0};
  write.chunk->next = &next;
  write.enter(next);
}

}  // namespace detail
}  // namespace ev

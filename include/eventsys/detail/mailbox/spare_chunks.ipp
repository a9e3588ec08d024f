// The bodies for spare_chunks.hpp.
#pragma once

#include <new>

#include "../storage/stored_event.hpp"
#include "spare_chunks.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL MailChunk& SpareChunks::make(std::size_t capacity) {
  void* const block = ::operator new(sizeof(MailChunk) + capacity + sizeof(StoredEvent));
  held_.fetch_add(capacity, std::memory_order_relaxed);
  return *::new (block) MailChunk{nullptr, capacity};
}

EVENTSYS_IMPL MailChunk* SpareChunks::take(std::size_t least, std::size_t most) noexcept {
  MailChunk* all = take_all();
  MailChunk** link = &all;
  while (*link != nullptr && ((*link)->capacity < least || (*link)->capacity > most)) {
    link = &(*link)->next;
  }
  MailChunk* const found = *link;
  if (found != nullptr) *link = found->next;
  put_all(all);
  return found;
}

EVENTSYS_IMPL void SpareChunks::put(MailChunk& chunk) noexcept {
  chunk.next = first_.load(std::memory_order_relaxed);
  while (!first_.compare_exchange_weak(chunk.next, &chunk, std::memory_order_release,
                                       std::memory_order_relaxed)) {
  }
}

EVENTSYS_IMPL void SpareChunks::free_all() noexcept {
  for (MailChunk* next = take_all(); MailChunk* const chunk = next;) {
    next = chunk->next;
    held_.fetch_sub(chunk->capacity, std::memory_order_relaxed);
    ::operator delete(chunk);
  }
}

EVENTSYS_IMPL void SpareChunks::put_all(MailChunk* chain) noexcept {
  while (chain != nullptr) {
    MailChunk* none = nullptr;
    if (first_.compare_exchange_strong(none, chain, std::memory_order_release,
                                       std::memory_order_relaxed)) {
      return;
    }
    MailChunk* newer = take_all();
    MailChunk** end = &newer;
    while (*end != nullptr) end = &(*end)->next;
    *end = chain;
    chain = newer;
  }
}

}  // namespace detail
}  // namespace ev

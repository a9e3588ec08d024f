// The memory of a lane, which goes round between its writer and its reader.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>

#include "../extension/core_access.hpp"

namespace ev {
namespace detail {

/// Stored events lie back to back in it. One of size 0 marks their end.
struct alignas(8) MailChunk {
  MailChunk* next;
  std::size_t capacity;  // Not counting the room for the end mark.

  char* data() noexcept { return reinterpret_cast<char*>(this + 1); }
};

/// A stack without locks. It is only ever taken as a whole, so either side may take from it.
class SpareChunks : NonCopyable {
 public:
  ~SpareChunks() { free_all(); }

  /// The capacity of all the chunks that it has made and not freed.
  std::size_t held() const noexcept { return held_.load(std::memory_order_relaxed); }

  MailChunk& make(std::size_t capacity) {
    void* const block = ::operator new(sizeof(MailChunk) + capacity + sizeof(StoredEvent));
    held_.fetch_add(capacity, std::memory_order_relaxed);
    return *::new (block) MailChunk{nullptr, capacity};
  }

  /// A spare one with a capacity in this range, or null.
  MailChunk* take(std::size_t least, std::size_t most) noexcept {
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

  void put(MailChunk& chunk) noexcept {
    chunk.next = first_.load(std::memory_order_relaxed);
    while (!first_.compare_exchange_weak(chunk.next, &chunk, std::memory_order_release,
                                         std::memory_order_relaxed)) {
    }
  }

  void free_all() noexcept {
    for (MailChunk* next = take_all(); MailChunk* const chunk = next;) {
      next = chunk->next;
      held_.fetch_sub(chunk->capacity, std::memory_order_relaxed);
      ::operator delete(chunk);
    }
  }

 private:
  MailChunk* take_all() noexcept { return first_.exchange(nullptr, std::memory_order_acquire); }

  /// The chain may be long, so it is not walked. What was put meanwhile goes in front of it.
  void put_all(MailChunk* chain) noexcept {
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

  std::atomic<MailChunk*> first_{nullptr};
  std::atomic<std::size_t> held_{0};
};

}  // namespace detail
}  // namespace ev

// The memory of a lane, which goes round between its writer and its reader.
#pragma once

#include <atomic>
#include <cstddef>

#include "../support/scope.hpp"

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

  MailChunk& make(std::size_t capacity);

  /// A spare one with a capacity in this range, or null.
  MailChunk* take(std::size_t least, std::size_t most) noexcept;

  void put(MailChunk& chunk) noexcept;
  void free_all() noexcept;

 private:
  MailChunk* take_all() noexcept { return first_.exchange(nullptr, std::memory_order_acquire); }

  /// The chain may be long, so it is not walked. What was put meanwhile goes in front of it.
  void put_all(MailChunk* chain) noexcept;

  std::atomic<MailChunk*> first_{nullptr};
  std::atomic<std::size_t> held_{0};
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "spare_chunks.ipp"
#endif

// Stored events that one thread writes and another reads, in a chain of chunks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../storage/stored_event.hpp"
#include "spare_chunks.hpp"

namespace ev {
namespace detail {

/// Keeps what different threads write out of each other's cache lines, and of the adjacent ones
/// that processors fetch with them.
struct CacheGap {
  CacheGap() noexcept {}  // With a constructor, compilers do not call such a member unused.
  char unused[128];
};

/// A position in a chain.
struct ChainPlace {
  MailChunk* chunk;
  char* at;
  std::uint64_t passed;  // The bytes that the posts before it count as.

  /// The stored event here, which must have been written. It steps over the end of a chunk.
  EVENTSYS_INLINE StoredEvent& stored() noexcept {
    while (EVENTSYS_UNLIKELY(reinterpret_cast<StoredEvent*>(at)->size == 0)) enter(*chunk->next);
    return *reinterpret_cast<StoredEvent*>(at);
  }

  void enter(MailChunk& next) noexcept {
    chunk = &next;
    at = next.data();
  }
};

/// The writer never leaves its chunk unasked, so that one stays small: a stored event that is
/// larger than the usual chunk gets one to itself, and both sides move on at once.
class EventChain : NonCopyable {
 public:
  enum : std::size_t { smallest_chunk = 256, usual_chunk = std::size_t{8} << 10 };

  /// With a `fixed_room`, it makes two chunks of that size now, and then needs no more.
  explicit EventChain(std::size_t fixed_room);
  ~EventChain() {
    read.chunk = nullptr;
    write.chunk->next = nullptr;
    recycle_passed();
  }

  // The writer's side.

  std::size_t room_in_chunk() const noexcept {
    return static_cast<std::size_t>(write.chunk->data() + write.chunk->capacity - write.at);
  }

  /// Takes `size` bytes, which the chunk has.
  EVENTSYS_INLINE char* extend(std::size_t size) noexcept {
    char* const at = write.at;
    write.at += size;
    write.passed += size;
    return at;
  }

  /// Takes `size` bytes, in a new chunk if need be.
  char* grow_and_extend(std::size_t size);

  /// Takes back the newest stored event, which the reader cannot see yet.
  void retract(StoredEvent& stored) noexcept {
    write.passed -= stored.size;
    if (write.at == stored.bytes() + stored.size) write.at = stored.bytes();
    stored.size = 0;  // If the writer has left its chunk, that now ends here.
  }

  // The reader's side.

  /// Makes spares of the chunks that have been read. None of their stored events may be in use.
  void recycle_passed() noexcept;

  ChainPlace write = {};
  CacheGap after_write;
  SpareChunks spares;
  CacheGap before_read;
  ChainPlace read = {};

 private:
  /// Chunks double up to the usual, so that a sender of a few posts takes little.
  MailChunk& shared_chunk(std::size_t size);

  void move_to(MailChunk& next) noexcept;

  /// An empty chunk, so that a sender which never posts needs none.
  struct {
    MailChunk chunk;
    StoredEvent end_mark;
  } start_ = {};
  MailChunk* oldest_ = &start_.chunk;  // That is not a spare.
  const std::size_t largest_shared_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "chain.ipp"
#endif

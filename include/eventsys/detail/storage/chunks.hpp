// Stored events of any size, first in, first out, that never move.
#pragma once

#include <cstddef>
#include <cstdint>

#include "stored_event.hpp"

namespace ev {
namespace detail {

/// Stored events lie back to back in chunks. Emptied chunks are kept, so a steady load allocates
/// nothing.
class ChunkQueue : NonCopyable {
  struct Chunk;

 public:
  explicit ChunkQueue(Memory* memory) noexcept : memory_(memory) {}

  /// How many stored events have ever come and gone, the discarded ones and those being built too.
  std::uint64_t pushed() const noexcept { return pushed_; }
  std::uint64_t popped() const noexcept { return popped_; }

  /// The discarded stored events that have yet to be popped.
  std::size_t discarded() const noexcept { return discarded_; }
  std::size_t discarded_bytes() const noexcept { return discarded_bytes_; }

  std::size_t bytes() const noexcept {
    if (head_ == nullptr) return 0;
    return sealed_bytes_ + static_cast<std::size_t>(write_ - tail_->data()) -
           static_cast<std::size_t>(read_ - head_->data());
  }

  /// Lets posts take up to `size` bytes of the current chunk without checks. One comparison in
  /// `fits_unchecked` then covers the chunk's end, the bus's limit, and every other reason for the
  /// slow path.
  void allow_unchecked(std::size_t size) noexcept {
    unchecked_end_ = write_ + (size < room() ? size : room());
  }

  void forbid_unchecked() noexcept { unchecked_end_ = write_; }

  EVENTSYS_INLINE bool fits_unchecked(std::size_t size) const noexcept {
    return size <= static_cast<std::size_t>(unchecked_end_ - write_);
  }

  /// Makes the unchecked room exactly `size` bytes, in a new chunk if need be.
  void reserve(std::size_t size) {
    if (size > room()) add_chunk(size);
    unchecked_end_ = write_ + size;
  }

  /// Takes `size` bytes of the unchecked room for an event, which has its place in the order from
  /// now on.
  EVENTSYS_INLINE char* extend(std::size_t size) noexcept {
    EVENTSYS_ASSERT(fits_unchecked(size));
    char* const at = write_;
    write_ += size;
    ++pushed_;
    return at;
  }

  /// Takes stored events off the front. It keeps its place in registers, so nothing else may take
  /// any between two of its calls. All but `popped` need an event that is yet to be popped.
  class Reader {
   public:
    EVENTSYS_INLINE explicit Reader(ChunkQueue& queue) noexcept
        : queue_(queue), next_(queue.read_), popped_(queue.popped_) {}

    EVENTSYS_INLINE std::uint64_t popped() const noexcept { return popped_; }

    EVENTSYS_INLINE StoredEvent& front() const noexcept {
      return *reinterpret_cast<StoredEvent*>(next_);
    }
    EVENTSYS_INLINE bool is_at_gap() const noexcept { return front().event == nullptr; }

    /// Moves to the oldest stored event. If that is a gap, this pops it and returns false.
    EVENTSYS_INLINE bool seek() noexcept {
      if (EVENTSYS_LIKELY(!is_at_gap())) return true;
      const bool found = queue_.skip_gaps();
      next_ = queue_.read_;
      popped_ = queue_.popped_;
      return found;
    }

    /// It must not be at a gap. The stored event stays valid until the next `seek` or `rewind`.
    EVENTSYS_INLINE StoredEvent& pop() noexcept {
      StoredEvent& stored = front();
      queue_.read_ = next_ = stored.bytes() + stored.size;
      queue_.popped_ = ++popped_;
      return stored;
    }

   private:
    ChunkQueue& queue_;
    char* next_;
    std::uint64_t popped_;
  };

  /// How far a look through the stored events has come. It stays valid whatever happens to them.
  struct Place {
    Chunk* chunk;
    char* at;
    std::uint64_t passed;  // Counted as `pushed` is.
  };

  /// The next stored event that is neither popped nor discarded, or null if `end` have been passed.
  /// Its `event` is null if it is being built.
  StoredEvent* next(Place& place, std::uint64_t end) const noexcept;

  bool contains(const void* event) const noexcept;

  void discard(StoredEvent& stored) noexcept {
    ++discarded_;
    discarded_bytes_ += stored.size;
    stored.discard();
  }

  /// Pops the discarded stored events at the front. No stored event may be in use.
  void trim() noexcept;

  /// Starts again at the front, which is still in the cache, and returns whether it did. No stored
  /// event may be in use.
  bool rewind_if_empty() noexcept {
    if (pushed_ != popped_ || head_ == nullptr) return false;
    while (EVENTSYS_UNLIKELY(head_ != tail_)) recycle_head();
    read_ = write_ = unchecked_end_ = head_->data();
    return true;
  }

  /// No stored event may be in use.
  void shrink_to_fit() noexcept;

  /// While this is not 0, no chunk is reused. Another fiber may pop a discarded stored event while
  /// its payload's destructor runs.
  std::uint32_t discarding = 0;

 private:
  struct alignas(8) Chunk {
    Chunk* next;
    std::size_t capacity;  // Not counting the room for the end mark, which is a gap of size 0.
    std::size_t used;      // Set when the writer moves on.
    char* data() noexcept { return reinterpret_cast<char*>(this + 1); }
  };
  enum : std::size_t { usual_capacity = std::size_t{32} * 1024 };

  static std::size_t block_size(std::size_t capacity) noexcept {
    return sizeof(Chunk) + capacity + sizeof(StoredEvent);
  }

  std::size_t room() const noexcept {
    return tail_ == nullptr ? 0
                            : static_cast<std::size_t>(tail_->data() + tail_->capacity - write_);
  }

  void add_chunk(std::size_t size);

  /// See `Reader::seek`.
  bool skip_gaps() noexcept;

  /// Only a bus that is closing pops a stored event that is being built.
  void pop_gap(const StoredEvent& gap) noexcept;

  void recycle_head() noexcept;

  void keep_spare(Chunk* chunk) noexcept {
    chunk->next = spare_;
    spare_ = chunk;
  }

  char* write_ = nullptr;
  char* unchecked_end_ = nullptr;
  std::uint64_t pushed_ = 0;
  char* read_ = nullptr;
  std::uint64_t popped_ = 0;
  Chunk* head_ = nullptr;
  Chunk* tail_ = nullptr;
  Chunk* spare_ = nullptr;
  std::size_t sealed_bytes_ = 0;  // In the chunks before the tail.
  std::size_t discarded_ = 0;
  std::size_t discarded_bytes_ = 0;
  Memory* memory_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "chunks.ipp"
#endif

// Records of any size, first in, first out, that never move.
#pragma once

#include <cstddef>
#include <cstdint>

#include "record.hpp"

namespace ev {
namespace detail {

/// Records lie back to back in chunks. Emptied chunks are kept, so a steady load allocates nothing.
class ChunkQueue : NonCopyable {
 public:
  explicit ChunkQueue(Memory* memory) noexcept : memory_(memory) {}

  /// How many records have ever come and gone. Gaps do not count.
  std::uint64_t pushed() const noexcept { return pushed_; }
  std::uint64_t popped() const noexcept { return popped_; }

  std::size_t bytes() const noexcept {
    if (head_ == nullptr) return 0;
    return sealed_bytes_ + static_cast<std::size_t>(write_ - tail_->data()) -
           static_cast<std::size_t>(read_ - head_->data());
  }

  /// Grants up to `size` bytes of the current chunk. One comparison in `is_granted` then covers the
  /// chunk's end, the bus's limit, and every other reason for which a post needs a closer look.
  void grant(std::size_t size) noexcept { granted_end_ = write_ + (size < room() ? size : room()); }

  EVENTSYS_INLINE bool is_granted(std::size_t size) const noexcept {
    return size <= static_cast<std::size_t>(granted_end_ - write_);
  }

  /// Grants exactly `size` bytes, in a new chunk if need be.
  void reserve(std::size_t size) {
    if (size > room()) add_chunk(size);
    grant(size);
  }

  /// Takes granted bytes for a record.
  EVENTSYS_INLINE char* extend(std::size_t size) noexcept {
    EVENTSYS_ASSERT(is_granted(size));
    char* const at = write_;
    write_ += size;
    return at;
  }

  /// Turns a gap that `extend` made into a record.
  EVENTSYS_INLINE void commit(Record& record, void* event) noexcept {
    record.event = event;
    ++pushed_;
  }

  /// Takes records off the front. It keeps its place in registers, so nothing else may take any
  /// between two of its calls.
  class Reader {
   public:
    EVENTSYS_INLINE explicit Reader(ChunkQueue& queue) noexcept
        : queue_(queue), next_(queue.read_), popped_(queue.popped_) {}

    EVENTSYS_INLINE std::uint64_t popped() const noexcept { return popped_; }

    /// The oldest record, which must exist. It stays valid until the next `pop` or `rewind`.
    EVENTSYS_INLINE Record& pop() noexcept {
      Record* record = reinterpret_cast<Record*>(next_);
      if (EVENTSYS_UNLIKELY(record->event == nullptr)) record = queue_.skip_gaps();
      queue_.read_ = next_ = record->bytes() + record->size;
      queue_.popped_ = ++popped_;
      return *record;
    }

   private:
    ChunkQueue& queue_;
    char* next_;
    std::uint64_t popped_;
  };

  bool contains(const void* event) const noexcept {
    Chunk* chunk = head_;
    for (char* at = read_; at != write_;) {
      const Record& record = *reinterpret_cast<Record*>(at);
      if (record.event == event) return true;
      at = record.size != 0 ? at + record.size : (chunk = chunk->next)->data();
    }
    return false;
  }

  /// Starts again at the front, which is still in the cache. No record may be in use.
  void rewind_if_empty() noexcept {
    if (pushed_ != popped_ || head_ == nullptr) return;
    while (head_ != tail_) recycle_head();
    read_ = write_ = granted_end_ = head_->data();
  }

  /// No record may be in use.
  EVENTSYS_NOINLINE void shrink_to_fit() noexcept {
    if (pushed_ == popped_) {
      while (head_ != tail_) recycle_head();
      if (head_ != nullptr) keep_spare(head_);
      head_ = tail_ = nullptr;
      read_ = write_ = granted_end_ = nullptr;
    }
    while (Chunk* const chunk = spare_) {
      spare_ = chunk->next;
      deallocate(memory_, chunk, block_size(chunk->capacity));
    }
  }

 private:
  struct alignas(8) Chunk {
    Chunk* next;
    std::size_t capacity;  // Not counting the room for the end mark, which is a gap of size 0.
    std::size_t used;      // Set when the writer moves on.
    char* data() noexcept { return reinterpret_cast<char*>(this + 1); }
  };
  enum : std::size_t { usual_capacity = std::size_t{32} * 1024 };

  static std::size_t block_size(std::size_t capacity) noexcept {
    return sizeof(Chunk) + capacity + sizeof(Record);
  }

  std::size_t room() const noexcept {
    return tail_ == nullptr ? 0
                            : static_cast<std::size_t>(tail_->data() + tail_->capacity - write_);
  }

  EVENTSYS_COLD void add_chunk(std::size_t size) {
    Chunk** link = &spare_;
    while (*link != nullptr && (*link)->capacity < size) link = &(*link)->next;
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
      ::new (write_) Record{nullptr, 0, 0};
      tail_->used = static_cast<std::size_t>(write_ - tail_->data());
      sealed_bytes_ += tail_->used;
      tail_->next = chunk;
    }
    tail_ = chunk;
    write_ = chunk->data();
  }

  EVENTSYS_NOINLINE Record* skip_gaps() noexcept {
    for (;;) {
      Record* const front = reinterpret_cast<Record*>(read_);
      if (front->event != nullptr) return front;
      read_ += front->size;
      if (front->size == 0) recycle_head();
    }
  }

  void recycle_head() noexcept {
    Chunk* const chunk = head_;
    head_ = chunk->next;
    read_ = head_->data();
    sealed_bytes_ -= chunk->used;
    keep_spare(chunk);
  }

  void keep_spare(Chunk* chunk) noexcept {
    chunk->next = spare_;
    spare_ = chunk;
  }

  char* write_ = nullptr;
  char* granted_end_ = nullptr;
  std::uint64_t pushed_ = 0;
  char* read_ = nullptr;
  std::uint64_t popped_ = 0;
  Chunk* head_ = nullptr;
  Chunk* tail_ = nullptr;
  Chunk* spare_ = nullptr;
  std::size_t sealed_bytes_ = 0;  // In the chunks before the tail.
  Memory* memory_;
};

}  // namespace detail
}  // namespace ev

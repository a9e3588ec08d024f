// Storage for posted events: records of any size, first in, first out, that never move.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../event.hpp"
#include "memory.hpp"

namespace ev {
namespace detail {

using Destroy = void (*)(void* payload);

/// What a stored payload needs besides its event.
struct Envelope {
  Destroy destroy;  // Null if there is nothing to do.
  EventKey key;
  std::uint64_t post;  // PostInfo::id, or 0 if nobody observed the post.
};

/// Heads each payload. A plain record's payload follows at once; any other has an Envelope first.
struct alignas(8) Record {
  /// Its Channel, or its EventType in a mailbox, whose senders cannot see the bus. Null where there
  /// is no event: skip `size` bytes.
  void* event;
  std::uint32_t size;    // Of the whole record; 0 marks the end of a chunk.
  std::uint32_t offset;  // Of the payload.

  bool is_plain() const noexcept { return offset == sizeof(Record); }
  Envelope& envelope() noexcept { return *reinterpret_cast<Envelope*>(this + 1); }
  void* payload() noexcept { return reinterpret_cast<char*>(this) + offset; }
  void destroy_payload() noexcept {
    if (!is_plain() && envelope().destroy != nullptr) envelope().destroy(payload());
  }

  static constexpr std::size_t plain_size(std::size_t payload_size) {
    return sizeof(Record) + round_up(payload_size, alignof(Record));
  }

  /// The most that a record with an envelope takes, wherever it starts.
  static constexpr std::size_t full_size(std::size_t payload_size, std::size_t alignment) {
    return plain_size(payload_size) + sizeof(Envelope) +
           (alignment > alignof(Record) ? alignment - alignof(Record) : 0);
  }

  static Record* start_plain(char* at, void* event, std::size_t size) noexcept {
    return ::new (at) Record{event, static_cast<std::uint32_t>(size), sizeof(Record)};
  }

  /// It has no event until its payload is built, so that a failure leaves only a gap.
  static Record* start_full(char* at, std::size_t size, std::size_t alignment,
                            const Envelope& envelope) noexcept {
    ::new (at + sizeof(Record)) Envelope(envelope);
    const char* payload = align_up(at + sizeof(Record) + sizeof(Envelope), alignment);
    return ::new (at)
        Record{nullptr, static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(payload - at)};
  }
};

/// A record states its size in 32 bits.
constexpr std::size_t largest_payload = std::size_t{1} << 30;

/// Records lie back to back in chunks. Emptied chunks are kept, so a steady load allocates nothing.
class Queue : Pinned {
 public:
  Queue() = default;
  ~Queue() {
    free_chain(head_);
    free_chain(spare_);
  }

  std::uint64_t pushed() const noexcept { return pushed_; }
  std::uint64_t popped() const noexcept { return popped_; }

  std::size_t bytes() const noexcept {
    if (head_ == nullptr) return 0;
    return sealed_bytes_ + static_cast<std::size_t>(write_ - tail_->data()) -
           static_cast<std::size_t>(read_ - head_->data());
  }

  /// Whether `size` more bytes lie within what `allow` granted.
  bool is_allowed(std::size_t size) const noexcept {
    return size <= static_cast<std::size_t>(allowed_end_ - write_);
  }

  /// Grants up to `size` bytes of the current chunk. One comparison then covers the chunk's end,
  /// the bus's limit, and every other reason to take the slow path.
  void allow(std::size_t size) noexcept { allowed_end_ = write_ + (size < room() ? size : room()); }

  /// Makes sure that `extend` will succeed, and withdraws the grant.
  void reserve(std::size_t size) {
    if (size > room()) add_chunk(size);
    allowed_end_ = write_ + size;
  }

  char* extend(std::size_t size) noexcept {
    char* at = write_;
    write_ += size;
    return at;
  }

  /// Counts a record, once it has its event.
  void commit() noexcept { ++pushed_; }

  /// Adds a plain record, and returns where its payload is to be written.
  EVENTSYS_INLINE void* push_plain(void* event, std::size_t size) noexcept {
    commit();
    return Record::start_plain(extend(size), event, size) + 1;
  }

  /// The oldest record, or a gap before it. The queue must not be empty.
  Record* front() const noexcept { return reinterpret_cast<Record*>(read_); }

  /// Takes `record`, which is the front and no gap, and returns the new front. A loop keeps its own
  /// `popped`, in a register.
  EVENTSYS_INLINE Record* pass(Record* record, std::uint64_t& popped) noexcept {
    read_ = reinterpret_cast<char*>(record) + record->size;
    popped_ = ++popped;
    return front();
  }

  /// The oldest record, which stays valid until the next `pop` or `rewind`.
  Record& pop() noexcept {
    while (front()->event == nullptr) {
      if (front()->size == 0) {
        recycle_head();
      } else {
        read_ += front()->size;
      }
    }
    Record* record = front();
    pass(record, popped_);
    return *record;
  }

  /// If the queue is empty, starts again at the front, which is still in the cache.
  void rewind() noexcept {
    if (pushed_ != popped_ || head_ == nullptr) return;
    while (head_ != tail_) recycle_head();
    read_ = write_ = allowed_end_ = head_->data();
  }

 private:
  struct alignas(8) Chunk {
    Chunk* next;
    std::size_t capacity;  // Not counting the room kept for the end mark.
    std::size_t used;      // Set when the writer moves on.
    char* data() noexcept { return reinterpret_cast<char*>(this + 1); }
  };
  enum : std::size_t { usual_capacity = std::size_t{32} * 1024 };

  std::size_t room() const noexcept {
    return tail_ == nullptr ? 0
                            : static_cast<std::size_t>(tail_->data() + tail_->capacity - write_);
  }

  EVENTSYS_NOINLINE void add_chunk(std::size_t size) {
    Chunk** link = &spare_;
    while (*link != nullptr && (*link)->capacity < size) link = &(*link)->next;
    Chunk* chunk = *link;
    if (chunk != nullptr) {
      *link = chunk->next;
      chunk->next = nullptr;
    } else {
      const std::size_t capacity = round_up(size, usual_capacity);
      chunk = ::new (::operator new(sizeof(Chunk) + capacity + sizeof(Record)))
          Chunk{nullptr, capacity, 0};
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

  void recycle_head() noexcept {
    Chunk* chunk = head_;
    head_ = chunk->next;
    read_ = head_->data();
    sealed_bytes_ -= chunk->used;
    chunk->next = spare_;
    spare_ = chunk;
  }

  static void free_chain(Chunk* chunk) noexcept {
    while (chunk != nullptr) {
      Chunk* next = chunk->next;
      ::operator delete(chunk);
      chunk = next;
    }
  }

  char* write_ = nullptr;
  char* allowed_end_ = nullptr;
  std::uint64_t pushed_ = 0;
  char* read_ = nullptr;
  std::uint64_t popped_ = 0;
  Chunk* head_ = nullptr;
  Chunk* tail_ = nullptr;
  Chunk* spare_ = nullptr;
  std::size_t sealed_bytes_ = 0;
};

}  // namespace detail
}  // namespace ev

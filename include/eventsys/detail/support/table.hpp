// A hash map from 64-bit keys to values that can be copied as bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#include "hash.hpp"
#include "memory.hpp"

namespace ev {
namespace detail {

/// Entries lie back to back, and each bucket heads a chain of them. Any change may move them.
///
/// A key's low bits choose its bucket, so entities' numbers never collide, whatever generation
/// their high bits hold. Once a chain grows long, the table scatters its keys until it is resized.
template <class Value>
class Table : NonCopyable {
 public:
  struct Entry {
    std::uint64_t key;
    Value value;
  };

  explicit Table(Memory* memory = nullptr) noexcept : memory_(memory) {}
  ~Table() { clear(); }

  std::uint32_t size() const noexcept { return size_; }
  Entry* begin() const noexcept { return entries_; }
  Entry* end() const noexcept { return entries_ + size_; }

  EVENTSYS_INLINE Value* find(std::uint64_t key) const noexcept {
    if (size_ == 0) return nullptr;
    for (std::uint32_t at = bucket(key); at != none; at = next(at)) {
      if (EVENTSYS_LIKELY(entries_[at].key == key)) return &entries_[at].value;
    }
    return nullptr;
  }

  /// The key's value, or a default one.
  EVENTSYS_INLINE Value get(std::uint64_t key) const noexcept {
    const Value* found = find(key);
    return found != nullptr ? *found : Value();
  }

  /// Makes sure that `insert` will succeed until there are `count` entries.
  EVENTSYS_NOINLINE void reserve(std::size_t count) {
    if (count <= capacity_) return;
    move_to(allocate(memory_, bytes_for(capacity_for(count))), capacity_for(count));
  }

  /// Returns the key's value, which is a default one if the key is new.
  EVENTSYS_INLINE Value& insert(std::uint64_t key) {
    Value* const value = try_insert(key);
    return EVENTSYS_LIKELY(value != nullptr) ? *value : make_room_and_insert(key);
  }

  /// The key's value, which is a default one if the key is new. Null if the table is full or should
  /// scatter.
  EVENTSYS_INLINE Value* try_insert(std::uint64_t key) noexcept {
    const std::uint32_t end = size_;
    if (EVENTSYS_UNLIKELY(end == capacity_)) return nullptr;
    std::uint32_t& first = bucket(key);
    for (std::uint32_t at = first, length = 1; at != none; at = next(at)) {
      if (entries_[at].key == key) return &entries_[at].value;
      if (++length > longest_chain && !scatters_) return nullptr;
    }
    next(end) = first;
    first = end;
    size_ = end + 1;
    return &(::new (entries_ + end) Entry{key, Value()})->value;
  }

  /// The key must be present. The last entry takes its place.
  EVENTSYS_INLINE void erase(std::uint64_t key) noexcept {
    std::uint32_t& link = link_to(key);
    const std::uint32_t hole = link;
    link = next(hole);
    if (hole == --size_) return;
    link_to(entries_[size_].key) = hole;
    entries_[hole] = entries_[size_];
    next(hole) = next(size_);
  }

  /// Erases all entries and keeps their memory, in time that does not depend on the capacity.
  void erase_all() noexcept {
    while (size_ != 0) bucket(entries_[--size_].key) = none;
  }

  /// Whether `shrink_to_fit` would give back enough to pay for its work.
  bool is_sparse() const noexcept { return size_ < sparse_below_; }

  /// Allocates only if entries are left.
  void shrink_to_fit() noexcept { shrink_to(size_); }

  /// Leaves room for `count` entries, which is at least their number.
  EVENTSYS_NOINLINE void shrink_to(std::size_t count) noexcept {
    if (count == 0) return clear();
    const std::uint32_t capacity = capacity_for(count);
    if (capacity >= capacity_) return;
    if (void* block = try_allocate(memory_, bytes_for(capacity))) return move_to(block, capacity);
    if (is_sparse()) sparse_below_ = (size_ + 1) / 2;  // Asking again at once would be in vain.
  }

  void clear() noexcept {
    deallocate(memory_, buckets_, bytes_for(capacity_));
    buckets_ = nullptr;
    entries_ = nullptr;
    size_ = capacity_ = sparse_below_ = 0;
  }

 private:
  enum : std::uint32_t { none = 0xFFFFFFFF, smallest = 8, longest_chain = 3, alignment = 32 };

  static std::uint32_t capacity_for(std::size_t count) noexcept {
    std::uint32_t capacity = smallest;
    while (capacity < count) capacity *= 2;
    return capacity;
  }
  /// A block holds the buckets, then the links, then the entries.
  static std::size_t bytes_for(std::uint32_t capacity) noexcept {
    return (sizeof(Entry) + 2 * sizeof(std::uint32_t)) * capacity + alignment - usual_alignment;
  }

  EVENTSYS_INLINE std::uint32_t& next(std::uint32_t at) const noexcept {
    return buckets_[capacity_ + at];
  }

  EVENTSYS_INLINE std::uint32_t& bucket(std::uint64_t key) const noexcept {
    return buckets_[(EVENTSYS_UNLIKELY(scatters_) ? scatter(key) : key) & (capacity_ - 1)];
  }

  EVENTSYS_NOINLINE Value& make_room_and_insert(std::uint64_t key) {
    if (Value* const found = find(key)) return *found;
    reserve(std::size_t{size_} + 1);
    Value* value = nullptr;
    while ((value = try_insert(key)) == nullptr) link_all(true);
    return *value;
  }

  /// Scatters if it is told to, or meets a long chain.
  EVENTSYS_NOINLINE void link_all(bool scatters) noexcept {
    scatters_ = scatters;
    std::memset(buckets_, 0xFF, capacity_ * sizeof(std::uint32_t));
    for (std::uint32_t at = 0; at < size_; ++at) {
      std::uint32_t& first = bucket(entries_[at].key);
      for (std::uint32_t on = first, length = 1; !scatters && on != none; on = next(on)) {
        if (++length > longest_chain) return link_all(true);
      }
      next(at) = first;
      first = at;
    }
  }

  std::uint32_t& link_to(std::uint64_t key) const noexcept {
    std::uint32_t* link = &bucket(key);
    while (entries_[*link].key != key) link = &next(*link);
    return *link;
  }

  EVENTSYS_NOINLINE void move_to(void* block, std::uint32_t capacity) noexcept {
    std::uint32_t* const buckets = static_cast<std::uint32_t*>(block);
    void* const entries =
        align_up(reinterpret_cast<char*>(buckets + capacity + capacity), alignment);
    if (size_ != 0) std::memcpy(entries, entries_, size_ * sizeof(Entry));
    deallocate(memory_, buckets_, bytes_for(capacity_));
    buckets_ = buckets;
    entries_ = static_cast<Entry*>(entries);
    capacity_ = capacity;
    sparse_below_ = capacity > smallest ? capacity / 8 : 0;
    link_all(false);
  }

  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
  std::uint32_t sparse_below_ = 0;
  bool scatters_ = false;
  std::uint32_t* buckets_ = nullptr;
  Entry* entries_ = nullptr;
  Memory* memory_;
};

}  // namespace detail
}  // namespace ev

// A hash map from 64-bit keys to values that can be copied as bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "hash.hpp"
#include "memory.hpp"

namespace ev {
namespace detail {

/// Entries lie back to back, and each bucket heads a chain of them. Any change may move them.
template <class Value>
class Table : NonCopyable {
 public:
  struct Entry {
    std::uint64_t key;
    std::uint32_t next;
    Value value;
  };

  explicit Table(Memory* memory = nullptr) noexcept : memory_(memory) {}
  ~Table() { clear(); }

  std::uint32_t size() const noexcept { return size_; }
  Entry* begin() const noexcept { return entries_; }
  Entry* end() const noexcept { return entries_ + size_; }

  EVENTSYS_INLINE Value* find(std::uint64_t key) const noexcept {
    if (size_ == 0) return nullptr;
    for (std::uint32_t at = bucket(key); at != none; at = entries_[at].next) {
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
    if (count > capacity_) move_to(allocate(memory_, bytes_for(bits_for(count))), bits_for(count));
  }

  /// Returns the key's new value, which is a default one. The key must be absent.
  Value& insert(std::uint64_t key) {
    if (size_ == capacity_) reserve(size_ + 1);
    std::uint32_t& first = bucket(key);
    Entry* entry = ::new (entries_ + size_) Entry{key, first, Value()};
    first = size_++;
    return entry->value;
  }

  /// The key must be present. The last entry takes its place.
  void erase(std::uint64_t key) noexcept {
    std::uint32_t& link = link_to(key);
    const std::uint32_t hole = link;
    link = entries_[hole].next;
    if (hole == --size_) return;
    link_to(entries_[size_].key) = hole;
    entries_[hole] = entries_[size_];
  }

  /// Whether `shrink_to_fit` would give back enough to pay for its work.
  bool is_sparse() const noexcept { return bits_ > smallest_bits && size_ < capacity_ / 8; }

  /// Allocates only if entries are left.
  EVENTSYS_NOINLINE void shrink_to_fit() noexcept {
    if (size_ == 0) return clear();
    const unsigned bits = bits_for(size_);
    if (bits == bits_) return;
    if (void* block = try_allocate(memory_, bytes_for(bits))) move_to(block, bits);
  }

  void clear() noexcept {
    deallocate(memory_, entries_, bytes_for(bits_));
    entries_ = nullptr;
    size_ = capacity_ = bits_ = 0;
  }

 private:
  enum : std::uint32_t { none = 0xFFFFFFFF, smallest_bits = 3 };

  static unsigned bits_for(std::size_t count) noexcept {
    unsigned bits = smallest_bits;
    while ((std::size_t{1} << bits) < count) ++bits;
    return bits;
  }
  static std::size_t bytes_for(unsigned bits) noexcept {
    return (sizeof(Entry) + sizeof(std::uint32_t)) << bits;
  }

  // Keys that differ only in their low bits, as entities' numbers do, never share a bucket. Any
  // other two do so by chance alone.
  EVENTSYS_INLINE std::uint32_t& bucket(std::uint64_t key) const noexcept {
    return buckets_[key < capacity_ ? key : (key + scatter(key >> bits_)) & (capacity_ - 1)];
  }

  std::uint32_t& link_to(std::uint64_t key) const noexcept {
    std::uint32_t* link = &bucket(key);
    while (entries_[*link].key != key) link = &entries_[*link].next;
    return *link;
  }

  EVENTSYS_NOINLINE void move_to(void* block, unsigned bits) noexcept {
    if (size_ != 0) std::memcpy(block, entries_, size_ * sizeof(Entry));
    deallocate(memory_, entries_, bytes_for(bits_));
    entries_ = static_cast<Entry*>(block);
    bits_ = bits;
    capacity_ = std::uint32_t{1} << bits;
    buckets_ = reinterpret_cast<std::uint32_t*>(entries_ + capacity_);
    std::memset(buckets_, 0xFF, capacity_ * sizeof(std::uint32_t));
    for (std::uint32_t at = 0; at < size_; ++at) {
      std::uint32_t& first = bucket(entries_[at].key);
      entries_[at].next = first;
      first = at;
    }
  }

  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
  unsigned bits_ = 0;
  std::uint32_t* buckets_ = nullptr;
  Entry* entries_ = nullptr;
  Memory* memory_;
};

}  // namespace detail
}  // namespace ev

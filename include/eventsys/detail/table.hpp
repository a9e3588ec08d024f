// An open-addressed map from 64-bit keys to pointers that it does not own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "memory.hpp"

namespace ev {
namespace detail {

/// The top `64 - shift` bits of a Fibonacci hash, which spreads counters and addresses evenly.
constexpr std::size_t spread(std::uint64_t key, unsigned shift) {
  return static_cast<std::size_t>((key * 0x9E3779B97F4A7C15ULL) >> shift);
}

template <class T>
struct TableEntry {
  std::uint64_t key;
  T* value;  // Null if the entry is vacant, and then all of it is zero.
};

/// `Entry` is a TableEntry, or is derived from one. `KeysAreHashes` is for keys that are well
/// mixed: it saves a multiplication, and spends memory on fewer collisions.
template <class T, bool KeysAreHashes = false, class Entry = TableEntry<T>>
class Table : Pinned {
 public:
  Table() = default;
  ~Table() { free_entries(entries_); }

  /// The key's entry, or a vacant one.
  EVENTSYS_INLINE Entry& entry(std::uint64_t key) const noexcept {
    Entry* at = home(key);
    if (!KeysAreHashes) return search(at, key);
    // Collisions are rare here, and a loop at every raise and post is slow to compile.
    return EVENTSYS_LIKELY(at->key == key) || at->value == nullptr ? *at
                                                                   : search_out_of_line(at, key);
  }

  EVENTSYS_INLINE T* find(std::uint64_t key) const noexcept { return entry(key).value; }

  /// Makes sure that `insert` will find room for `count` entries in all.
  void reserve(std::size_t count) {
    if (entries_ == vacant_) {
      resize(smallest_bits);
    } else if (count * (KeysAreHashes ? 8 : 2) > capacity()) {
      resize(64 - shift_ + 1);
    }
  }

  /// The key must be absent, and its room reserved.
  void insert(std::uint64_t key, T* value) noexcept {
    Entry& place = entry(key);
    place.key = key;
    place.value = value;
    ++size_;
  }

  /// The key must be present. Later entries close the gap, so lookups never meet a tombstone.
  void erase(std::uint64_t key) noexcept {
    Entry* gap = &entry(key);
    for (Entry* at = after(gap); at->value != nullptr; at = after(at)) {
      if (distance(home(at->key), at) >= distance(gap, at)) {
        *gap = *at;
        gap = at;
      }
    }
    *gap = Entry();
    --size_;
  }

  void shrink_if_sparse() noexcept {
    const unsigned bits = 64 - shift_;
    if (bits > smallest_bits && size_ * 8 < capacity()) if_memory_allows([&] { resize(bits - 1); });
  }

  std::size_t size() const noexcept { return size_; }

  /// `visit` must not change the table.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t at = 0; at < capacity(); ++at) {
      if (entries_[at].value != nullptr) visit(*entries_[at].value);
    }
  }

 private:
  enum : unsigned { smallest_bits = 3 };

  std::size_t capacity() const noexcept { return last_offset_ / sizeof(Entry) + 1; }

  EVENTSYS_INLINE Entry* home(std::uint64_t key) const noexcept {
    if (!KeysAreHashes) return entries_ + spread(key, shift_);
    static_assert(!KeysAreHashes || (sizeof(Entry) & (sizeof(Entry) - 1)) == 0, "needed to mask");
    return reinterpret_cast<Entry*>(reinterpret_cast<char*>(entries_) + (key & last_offset_));
  }

  EVENTSYS_INLINE Entry* after(Entry* at) const noexcept {
    const char* last = reinterpret_cast<char*>(entries_) + last_offset_;
    return reinterpret_cast<char*>(at) == last ? entries_ : at + 1;
  }

  EVENTSYS_INLINE Entry& search(Entry* at, std::uint64_t key) const noexcept {
    while (EVENTSYS_UNLIKELY(at->key != key) && at->value != nullptr) at = after(at);
    return *at;
  }

  EVENTSYS_NOINLINE Entry& search_out_of_line(Entry* at, std::uint64_t key) const noexcept {
    return search(at, key);
  }

  std::size_t distance(const Entry* from, const Entry* to) const noexcept {
    return static_cast<std::size_t>(to - from) & (capacity() - 1);
  }

  EVENTSYS_NOINLINE void resize(unsigned bits) {
    Entry* const old = entries_;
    const std::size_t old_count = capacity();
    const std::size_t count = std::size_t{1} << bits;
    // Aligned so that no entry lies across two cache lines.
    entries_ = static_cast<Entry*>(allocate_aligned(count * sizeof(Entry), 32));
    for (std::size_t at = 0; at < count; ++at) ::new (entries_ + at) Entry();
    last_offset_ = (count - 1) * sizeof(Entry);
    shift_ = 64 - bits;
    for (std::size_t at = 0; at < old_count; ++at) {
      if (old[at].value != nullptr) entry(old[at].key) = old[at];
    }
    free_entries(old);
  }

  void free_entries(Entry* entries) noexcept {
    if (entries != vacant_) free_aligned(entries);
  }

  Entry* entries_ = vacant_;
  std::size_t last_offset_ = sizeof(Entry);  // In bytes.
  unsigned shift_ = 63;
  std::size_t size_ = 0;
  Entry vacant_[2] = {};  // Lets an empty table be searched without a check or an allocation.
};

}  // namespace detail
}  // namespace ev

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

/// `KeysAreHashes` saves a multiplication where the keys are already well mixed.
template <class T, bool KeysAreHashes = false>
class Table : Pinned {
 public:
  Table() = default;
  ~Table() { free_entries(entries_); }

  EVENTSYS_INLINE T* find(std::uint64_t key) const noexcept {
    std::size_t at = home(key);
    while (EVENTSYS_UNLIKELY(entries_[at].key != key) && entries_[at].value != nullptr) {
      at = (at + 1) & mask_;
    }
    return entries_[at].value;
  }

  /// Makes sure that `insert` will find room for `count` entries in all.
  void reserve(std::size_t count) {
    if (entries_ == vacant_) {
      resize(smallest_bits);
    } else if (count * 2 > mask_ + 1) {
      resize(64 - shift_ + 1);
    }
  }

  /// The key must be absent, and its room reserved.
  void insert(std::uint64_t key, T* value) noexcept {
    std::size_t at = home(key);
    while (entries_[at].value != nullptr) at = (at + 1) & mask_;
    entries_[at] = Entry{key, value};
    ++size_;
  }

  /// The key must be present. Later entries close the gap, so lookups never meet a tombstone.
  void erase(std::uint64_t key) noexcept {
    std::size_t gap = home(key);
    while (entries_[gap].key != key) gap = (gap + 1) & mask_;
    for (std::size_t at = (gap + 1) & mask_; entries_[at].value != nullptr; at = (at + 1) & mask_) {
      if (((at - home(entries_[at].key)) & mask_) >= ((at - gap) & mask_)) {
        entries_[gap] = entries_[at];
        gap = at;
      }
    }
    entries_[gap] = Entry{0, nullptr};
    --size_;
  }

  void shrink_if_sparse() noexcept {
    const unsigned bits = 64 - shift_;
    if (bits > smallest_bits && size_ * 8 < mask_) if_memory_allows([&] { resize(bits - 1); });
  }

  std::size_t size() const noexcept { return size_; }

  /// `visit` must not change the table.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t at = 0; at <= mask_; ++at) {
      if (entries_[at].value != nullptr) visit(*entries_[at].value);
    }
  }

 private:
  struct Entry {
    std::uint64_t key;
    T* value;
  };
  enum : unsigned { smallest_bits = 3 };

  std::size_t home(std::uint64_t key) const noexcept {
    return KeysAreHashes ? static_cast<std::size_t>(key) & mask_ : spread(key, shift_);
  }

  EVENTSYS_NOINLINE void resize(unsigned bits) {
    Entry* const old = entries_;
    const std::size_t old_count = mask_ + 1;
    entries_ = new Entry[std::size_t{1} << bits]();
    mask_ = (std::size_t{1} << bits) - 1;
    shift_ = 64 - bits;
    size_ = 0;
    for (std::size_t at = 0; at < old_count; ++at) {
      if (old[at].value != nullptr) insert(old[at].key, old[at].value);
    }
    free_entries(old);
  }

  void free_entries(Entry* entries) noexcept {
    if (entries != vacant_) delete[] entries;
  }

  Entry* entries_ = vacant_;
  std::size_t mask_ = 1;
  unsigned shift_ = 63;
  std::size_t size_ = 0;
  Entry vacant_[2] = {};  // Lets an empty table be searched without a check or an allocation.
};

}  // namespace detail
}  // namespace ev

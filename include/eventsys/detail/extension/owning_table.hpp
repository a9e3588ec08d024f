// A map from 64-bit keys to values that it owns and never moves.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "../support/table.hpp"

namespace ev {
namespace detail {

template <class T>
class OwningTable : NonCopyable {
 public:
  OwningTable() = default;
  ~OwningTable() {
    for (const auto& entry : table_) delete entry.value;
  }

  EVENTSYS_INLINE T* find(std::uint64_t key) const noexcept { return table_.get(key); }

  /// The key must be absent.
  template <class... Args>
  EVENTSYS_NOINLINE T& add(std::uint64_t key, Args&&... args) {
    table_.reserve(table_.size() + 1);
    T* value = new T(std::forward<Args>(args)...);
    table_.insert(key) = value;
    return *value;
  }

  void erase(std::uint64_t key) noexcept {
    const std::unique_ptr<T> value(find(key));
    if (value) table_.erase(key);
  }

  /// `visit` must not add or erase.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& entry : table_) visit(*entry.value);
  }

  /// The values in the order of their `operator<`.
  std::vector<const T*> sorted() const {
    std::vector<const T*> all;
    all.reserve(table_.size());
    for (const auto& entry : table_) all.push_back(entry.value);
    std::sort(all.begin(), all.end(), [](const T* a, const T* b) { return *a < *b; });
    return all;
  }

 private:
  Table<T*> table_;
};

}  // namespace detail
}  // namespace ev

// A growing array in a bus's memory, for elements that can be copied as bytes.
#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include "memory.hpp"

namespace ev {
namespace detail {

template <class T>
class Array : NonCopyable {
 public:
  explicit Array(Memory* memory) noexcept : memory_(memory) {}
  ~Array() { clear(); }

  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  T* begin() const noexcept { return items_; }
  T* end() const noexcept { return items_ + size_; }
  T& operator[](std::size_t at) const noexcept { return items_[at]; }

  /// Makes sure that the next `push_back` will succeed.
  void reserve_one() { reserve_more(1); }

  /// Makes sure that the next `count` calls of `push_back` will succeed.
  void reserve_more(std::size_t count) {
    if (capacity_ - size_ >= count) return;
    const std::size_t doubled = capacity_ == 0 ? 4 : 2 * capacity_;
    move_to(doubled > size_ + count ? doubled : size_ + count);
  }

  /// Leaves room for `spare` more elements.
  void shrink_to_fit(std::size_t spare = 0) noexcept {
    if (size_ + spare == 0) return clear();
    if (size_ + spare < capacity_) if_memory_allows([&] { move_to(size_ + spare); });
  }

  void push_back(const T& item) {
    reserve_one();
    items_[size_++] = item;
  }

  /// Drops the elements from `size` on, and keeps their memory.
  void truncate(std::size_t size) noexcept { size_ = size; }

  /// Both arrays must have the same memory.
  void swap(Array& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  /// Drops all elements and their memory.
  void clear() noexcept {
    deallocate(memory_, static_cast<void*>(items_), capacity_ * element_size);
    items_ = nullptr;
    size_ = capacity_ = 0;
  }

 private:
  enum : std::size_t { element_size = sizeof(T) };  // NOLINT(bugprone-sizeof-expression)

  void move_to(std::size_t capacity) {
    void* const block = allocate(memory_, capacity * element_size);
    if (size_ != 0) std::memcpy(block, static_cast<void*>(items_), size_ * element_size);
    deallocate(memory_, static_cast<void*>(items_), capacity_ * element_size);
    items_ = static_cast<T*>(block);
    capacity_ = capacity;
  }

  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  Memory* memory_;
};

}  // namespace detail
}  // namespace ev

// Allocation and clean-up helpers that C++11 lacks.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

#include "config.hpp"

namespace ev {
namespace detail {

struct Pinned {
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
};

constexpr std::size_t round_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) & ~(alignment - 1);
}

inline char* align_up(char* address, std::size_t alignment) noexcept {
  return address + ((0 - reinterpret_cast<std::uintptr_t>(address)) & (alignment - 1));
}

/// Memory of any alignment, to be freed by `free_aligned`.
EVENTSYS_NOINLINE inline void* allocate_aligned(std::size_t size, std::size_t alignment) {
  char* block = static_cast<char*>(::operator new(sizeof(void*) + alignment - 1 + size));
  char* memory = align_up(block + sizeof(void*), alignment);
  std::memcpy(memory - sizeof(void*), static_cast<void*>(&block), sizeof(void*));
  return memory;
}

EVENTSYS_NOINLINE inline void free_aligned(void* memory) noexcept {
  if (memory == nullptr) return;
  void* block = nullptr;
  std::memcpy(static_cast<void*>(&block), static_cast<char*>(memory) - sizeof(void*),
              sizeof(void*));
  ::operator delete(block);
}

/// Runs an action when the scope ends, by an exception too, unless dismissed.
template <class Action>
class Finally {
 public:
  explicit Finally(Action action) : action_(action) {}
  Finally(Finally&& other) noexcept : action_(other.action_), armed_(other.armed_) {
    other.dismiss();
  }
  ~Finally() {
    if (armed_) action_();
  }
  void dismiss() noexcept { armed_ = false; }

 private:
  Action action_;
  bool armed_ = true;
};

template <class Action>
Finally<Action> finally(Action action) {
  return Finally<Action>(action);
}

/// For first-use set-up, where std::mutex would need a thread library and a constructor.
class SpinLock : Pinned {
 public:
  explicit SpinLock(std::atomic<bool>& locked) noexcept : locked_(locked) {
    while (locked.exchange(true, std::memory_order_acquire)) {
    }
  }
  ~SpinLock() { locked_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool>& locked_;
};

/// For work that only gives memory back, and so may be skipped when there is none to be had.
template <class Action>
void if_memory_allows(Action action) noexcept {
#if EVENTSYS_HAS_EXCEPTIONS
  try {
    action();
  } catch (const std::bad_alloc&) {
    return;
  }
#else
  action();
#endif
}

/// Shares a heap object that counts its `holders`, from 1. std::shared_ptr would keep a pointer
/// into the module that made the object.
template <class T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T* fresh) noexcept : object_(fresh) {}
  Shared(const Shared& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) ++object_->holders;
  }
  Shared(Shared&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
  Shared& operator=(Shared other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Shared() {
    if (object_ != nullptr) let_go(object_);
  }

  T* get() const noexcept { return object_; }
  T* operator->() const noexcept { return object_; }

 private:
  EVENTSYS_NOINLINE static void let_go(T* object) noexcept {
    if (--object->holders == 0) delete object;
  }

  T* object_ = nullptr;
};

/// A counted heap object. A running handler holds its own box, which is how captures outlive a
/// removal exactly until the handler returns.
struct Box : Pinned {
  void (*destroy)(Box*) = nullptr;
  std::size_t holders = 1;
};

template <class T, class... Args>
T* new_box(Args&&... args) {
  void* memory = allocate_aligned(sizeof(T), alignof(T));
  auto undo = finally([memory] { free_aligned(memory); });
  T* box = ::new (memory) T(std::forward<Args>(args)...);
  undo.dismiss();
  box->destroy = [](Box* base) {
    T* self = static_cast<T*>(base);
    self->~T();
    free_aligned(self);
  };
  return box;
}

inline void release(Box* box) noexcept {
  if (box != nullptr && --box->holders == 0) box->destroy(box);
}

class BoxHold : Pinned {
 public:
  explicit BoxHold(Box* box) noexcept : box_(box) {
    if (box != nullptr) ++box->holders;
  }
  ~BoxHold() { release(box_); }

 private:
  Box* box_;
};

}  // namespace detail
}  // namespace ev

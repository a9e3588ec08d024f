// A counted object of erased type, for users' callables and values. Code that runs one holds its
// box, which is how captures outlive a removal exactly until their handler returns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "memory.hpp"

namespace ev {
namespace detail {

struct Box : NonCopyable {
  void (*destroy)(Box*) = nullptr;
  Memory* memory = nullptr;
  std::uint32_t holders = 1;
  std::uint32_t size = 0;  // Of the whole object.
};

template <class T>
struct BoxOf : Box {
  template <class From>
  BoxOf(int /*not a copy*/, From&& from) : value(static_cast<From&&>(from)) {}
  T value;
};

/// Searching a box for a pointer must not find one that its memory held before.
void* allocate_zeroed(Memory* memory, std::size_t size, std::size_t alignment);

/// `T` derives from Box.
template <class T, class... Args>
T* new_box(Memory* memory, Args&&... args) {
  void* block = allocate_zeroed(memory, sizeof(T), alignof(T));
  auto undo = finally([memory, block] { deallocate(memory, block, sizeof(T), alignof(T)); });
  T* box = ::new (block) T(static_cast<Args&&>(args)...);
  undo.dismiss();
  box->memory = memory;
  box->destroy = [](Box* base) {
    Memory* const from = base->memory;
    T* const self = static_cast<T*>(base);
    self->~T();
    deallocate(from, self, sizeof(T), alignof(T));
  };
  box->size = static_cast<std::uint32_t>(sizeof(T));
  return box;
}

/// May run a user's destructor, so the caller holds the bus. `box` may be null.
inline void release(Box* box) noexcept {
  if (box != nullptr && --box->holders == 0) box->destroy(box);
}

class BoxHold : NonCopyable {
 public:
  EVENTSYS_INLINE explicit BoxHold(Box& box) noexcept : box_(box) { ++box.holders; }
  EVENTSYS_INLINE ~BoxHold() { release(&box_); }

 private:
  Box& box_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "box.ipp"
#endif

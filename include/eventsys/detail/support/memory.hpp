// Allocation from a bus's resource. Wherever a `Memory*` is taken, null stands for the global heap.
#pragma once

#include <cstddef>
#include <cstdint>

#include "scope.hpp"

namespace ev {
namespace detail {

constexpr std::size_t round_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) & ~(alignment - 1);
}

inline char* align_up(char* address, std::size_t alignment) noexcept {
  return address + ((0 - reinterpret_cast<std::uintptr_t>(address)) & (alignment - 1));
}

/// A user's resource with its type erased. All null for the global heap.
struct Resource {
  void* object;
  void* (*allocate)(void* object, std::size_t size, std::size_t alignment);
  void (*deallocate)(void* object, void* block, std::size_t size, std::size_t alignment);
};

template <class T>
Resource erase_resource(T& resource) noexcept {
  return Resource{&resource,
                  [](void* object, std::size_t size, std::size_t alignment) {
                    return static_cast<T*>(object)->allocate(size, alignment);
                  },
                  [](void* object, void* block, std::size_t size, std::size_t alignment) {
                    static_cast<T*>(object)->deallocate(block, size, alignment);
                  }};
}

struct Memory {
  Resource resource;
  std::size_t used;
  bool counts;  // Until the bus is gone. What outlives it may end on any thread.
};

/// Enough for all of the library's own structures.
constexpr std::size_t usual_alignment = 8;

void* allocate(Memory* memory, std::size_t size, std::size_t alignment = usual_alignment);

/// `block` may be null, and `memory` may lie inside it.
void deallocate(Memory* memory, void* block, std::size_t size,
                std::size_t alignment = usual_alignment) noexcept;

/// For work that may be skipped when there is no memory for it. A resource may throw anything.
template <class Action>
void if_memory_allows(Action action) noexcept {
  detail::completes(action);
}

/// Null if there is no memory.
void* try_allocate(Memory* memory, std::size_t size) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "memory.ipp"
#endif

// The bodies for memory.hpp.
#pragma once

#include <cstring>

#include "memory.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void* allocate(Memory* memory, std::size_t size,
                                               std::size_t alignment) {
  char* block = nullptr;
  if (memory != nullptr && memory->resource.object != nullptr) {
    block = static_cast<char*>(memory->resource.allocate(memory->resource.object, size, alignment));
  } else if (alignment <= usual_alignment) {
    block = static_cast<char*>(::operator new(size));
  } else {  // C++11 has no aligned `new`, so the true start is noted before the block.
    void* start = ::operator new(size + alignment);
    block = align_up(static_cast<char*>(start) + sizeof start, alignment);
    std::memcpy(block - sizeof start, static_cast<void*>(&start), sizeof start);
  }
  if (memory != nullptr && memory->counts) memory->used += size;
  return block;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void deallocate(Memory* memory, void* block, std::size_t size,
                                                std::size_t alignment) noexcept {
  if (block == nullptr) return;
  if (memory != nullptr && memory->counts) memory->used -= size;
  if (memory != nullptr && memory->resource.object != nullptr) {
    return memory->resource.deallocate(memory->resource.object, block, size, alignment);
  }
  void* start = block;
  if (alignment > usual_alignment) {
    std::memcpy(static_cast<void*>(&start), static_cast<char*>(block) - sizeof start, sizeof start);
  }
  ::operator delete(start);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void* try_allocate(Memory* memory, std::size_t size) noexcept {
  void* block = nullptr;
  if_memory_allows([&] { block = allocate(memory, size); });
  return block;
}

}  // namespace detail
}  // namespace ev

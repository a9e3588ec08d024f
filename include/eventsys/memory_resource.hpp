// Where a bus takes its memory from, for games with their own allocator or a memory budget.
//
//   struct Arena : ev::MemoryResource { ... } arena;
//   ev::Bus bus(arena);
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstddef>

namespace ev {

/// An allocator for `Bus(resource)`. The bus, its handles, its `Listener`s and its timers take all
/// their memory from it. Only error messages and the results of `events` and `subscriptions` use
/// the global heap.
///
/// It must outlive the bus and all of those. It is called on the thread that uses the bus, and on
/// whichever destroys the last of them. It must not use the bus.
class MemoryResource {
 public:
  virtual ~MemoryResource() = default;

  /// Returns `size` bytes, aligned to `alignment`, which is a power of two. It may throw, and the
  /// call that needed the memory then changes nothing. It must not return null.
  virtual void* allocate(std::size_t size, std::size_t alignment) = 0;

  /// Takes back a block, with the size and alignment that it was allocated with.
  virtual void deallocate(void* block, std::size_t size, std::size_t alignment) noexcept = 0;

 protected:
  MemoryResource() = default;
  MemoryResource(const MemoryResource&) = default;
  MemoryResource& operator=(const MemoryResource&) = default;
};

}  // namespace ev

EVENTSYS_END_HEADER

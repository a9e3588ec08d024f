// The bodies for box.hpp.
#pragma once

#include <cstring>

#include "box.hpp"

namespace ev {
namespace detail {

EVENTSYS_NOINLINE EVENTSYS_IMPL void* allocate_zeroed(Memory* memory, std::size_t size,
                                                      std::size_t alignment) {
  return std::memset(allocate(memory, size, alignment), 0, size);
}

}  // namespace detail
}  // namespace ev

// Counts this thread's allocations and makes them fail. Link heap.cpp to use it.
#pragma once

#include <cstddef>

namespace heap {

/// Calls of `operator new` so far.
std::size_t allocations();

/// Bytes allocated and not yet freed.
std::ptrdiff_t live_bytes();

/// While this lives, the allocation after `successes` more throws `std::bad_alloc`.
class FailAfter {
 public:
  explicit FailAfter(std::size_t successes);
  FailAfter(const FailAfter&) = delete;
  FailAfter& operator=(const FailAfter&) = delete;
  ~FailAfter();

  /// Whether that allocation was reached.
  bool failed() const;
};

template <class Action>
std::size_t allocations_in(Action action) {
  const std::size_t before = allocations();
  action();
  return allocations() - before;
}

}  // namespace heap

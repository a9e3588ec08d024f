// A lock for a few instructions' work.
#pragma once

#include <atomic>

#include "config.hpp"

namespace ev {
namespace detail {

/// For a lock that is taken only at first use, where giving way would need a thread library.
struct KeepSpinning {
  static void after(unsigned /*tries*/) noexcept {}
};

/// It takes one atomic operation where std::mutex takes two. It must be zero-initialised, so a
/// static one can be used before any constructor has run. `Wait::after(tries)` is called while
/// another thread holds it.
template <class Wait = KeepSpinning>
class SpinLock {
 public:
  EVENTSYS_INLINE void lock() noexcept {
    for (unsigned tries = 1; EVENTSYS_UNLIKELY(locked_.exchange(true, std::memory_order_acquire));
         ++tries)
      Wait::after(tries);
  }
  EVENTSYS_INLINE void unlock() noexcept { locked_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> locked_;
};

}  // namespace detail
}  // namespace ev

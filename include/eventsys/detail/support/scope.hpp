// Objects whose job is done when their scope ends.
#pragma once

#include <atomic>

#include "config.hpp"

namespace ev {
namespace detail {

struct NonCopyable {
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
};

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

template <class Action>
void ignoring_exceptions(Action action) noexcept {
#if EVENTSYS_HAS_EXCEPTIONS
  try {
    action();
  } catch (...) {
    return;
  }
#else
  action();
#endif
}

/// For first-use set-up, where std::mutex would need a thread library and a constructor.
class SpinLock : NonCopyable {
 public:
  explicit SpinLock(std::atomic<bool>& locked) noexcept : locked_(locked) {
    while (locked.exchange(true, std::memory_order_acquire)) {
    }
  }
  ~SpinLock() { locked_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool>& locked_;
};

}  // namespace detail
}  // namespace ev

// Objects whose job is done when their scope ends.
#pragma once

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

/// Runs `action`, and returns false if it throws.
template <class Action>
EVENTSYS_INLINE bool completes(const Action& action) noexcept {
#if EVENTSYS_HAS_EXCEPTIONS
  try {
    action();
  } catch (...) {
    return false;
  }
#else
  action();
#endif
  return true;
}

}  // namespace detail
}  // namespace ev

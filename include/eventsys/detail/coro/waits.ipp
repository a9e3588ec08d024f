// The bodies for waits.hpp.
#pragma once

#include <cstdint>

#include "waits.hpp"

namespace ev {
namespace detail {

/// Raised by a delay's timer, at a key of that delay's own.
struct DelayElapsed {
  explicit DelayElapsed(Waiting& waiting) noexcept : anchor(waiting) {}
  WaitAnchor anchor;
};

/// A kind of key that no user clears.
enum class DelayKey : std::uintptr_t {};

EVENTSYS_IMPL void Delay::validate() const {
  Core* const core = timers_.schedule_->core();
  if (core != nullptr && !length_.is_finite()) {
    report_message(core, not_finite("a coroutine's wait"));
  }
}

EVENTSYS_IMPL bool Delay::arm(Waker waker) {
  if (!length_.is_finite()) return false;
  timers_.key_ = static_cast<DelayKey>(reinterpret_cast<std::uintptr_t>(this));
  timer_ = timers_.start<DelayElapsed>(length_, false, nullptr, waiting_);
  if (!timer_.active()) return false;
  Core* const bus = timers_.schedule_->core();
  const auto hear = [this, bus] {
    const KeyScope at_no_key(*bus, EventKey());
    const Sleeper woken = waiting_.end(WaitEnd::over);
    disarm();
    resume(woken);
  };
  // The timer alone decides whether the wait is lost, so that `clear` counts a delay once.
  subscription_ = Access::make<KeyedBus>(bus, timers_.key_)
                      .subscribe<DelayElapsed>(hear, surviving_clear, where_);
  return waiting_.begin(waker);
}

}  // namespace detail
}  // namespace ev

// What a raise needs to call one listener, and what it shares with the listener's thunk.
#pragma once

#include <cstdint>

#include "subscription.hpp"

namespace ev {
namespace detail {

/// A raise's side of a call. A thunk returns nothing, so that it can jump to its handler. If it has
/// news, it overwrites `expected`, which the raise compares with the clock after each call anyway.
struct Cursor {
  Serial expected;

  EVENTSYS_INLINE void stop() noexcept { expected = Serial::none; }
  EVENTSYS_INLINE bool is_stopped() const noexcept { return expected == Serial::none; }
};

class Band;
struct Slot;

/// Gives the payload its type back, and calls a handler with it.
using Thunk = void (*)(const Slot& slot, const void* payload, Cursor& cursor);

struct Slot {
  /// Null for a blank slot, and for a listener that is `once` or paused. Null, unlike a function
  /// that does nothing, cannot point into an unloaded plugin.
  Thunk thunk;
  union {
    void* context;
    Thunk withheld_thunk;       // Of a listener that is `once` or paused.
    std::uint32_t blank_until;  // In a band, all slots from this one up to there are blank.
    Band* bands;                // See ListenerList.
  };
  std::uint32_t age;  // The listener's serial, less its band's base. A blank slot keeps it.
  SubscriptionId id;  // 0 for a blank slot.
};

/// The Cursor of a raise that is in a band, where it may meet `call_run`.
struct BandCursor : Cursor {
  EVENTSYS_INLINE BandCursor(const Serial& pool_clock, std::uint32_t limit) noexcept
      : Cursor{pool_clock}, clock(&pool_clock), age_limit(limit) {}

  /// The news that a run was called, which lies below every reading of the clock.
  static constexpr Serial ran() { return static_cast<Serial>(1); }

  const Serial* clock;
  std::uint32_t age_limit;  // Slots from this age on are not part of the raise.
  struct {
    Serial expected;
    const Slot* last;
    std::uint32_t last_age;  // Right only if the clock has ticked.
  } run;
};

}  // namespace detail
}  // namespace ev

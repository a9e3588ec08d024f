// Observers that follow the frame loop, as a recording and its replay must.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core.hpp"

namespace ev {
namespace detail {

/// A place in a frame loop. Opt-in parts number their own from `first_of_parts` on.
enum class LoopPoint {
  before_drain,  // Of the queue. What is posted here is part of it.
  after_drain,
  first_of_parts
};

class LoopObserver : public Observer {
 public:
  /// Unlike an Observer's calls, this may do all that a handler may. `delivered` is what the call
  /// that is at this point will return. The result replaces it.
  virtual std::size_t on_loop_point(LoopPoint point, std::size_t delivered) = 0;

  /// A bit of its own, below 63, if the code that is running follows from its input. Otherwise 0.
  virtual std::uint64_t mark_if_repeated() const noexcept = 0;
};

/// A stored event that is next to be delivered, and is still in its store; or the end of them.
struct Upcoming {
  std::uint64_t event;  // As in EventInfo. 0 for the end.
  Route route;
  std::uint64_t post;
  std::uint64_t marks;  // As in PostDetails.
};

/// Stands in for some of the program's raises and posts. Each call may do all that a handler may.
class InputGate : public LoopObserver {
 public:
  /// True if the raise is not to happen. `stopped` is then its result.
  virtual bool take_raise(const RaiseInfo& raise, bool& stopped) = 0;

  /// True if a post to the queue is not to happen.
  virtual bool take_post(std::uint64_t event) = 0;

  /// True if it ran users' code, so that another event may be next by now.
  virtual bool precede(const Upcoming& next) = 0;
};

std::size_t tell_loop_observers(Core& core, LoopPoint point, std::size_t delivered);

/// The caller holds the core.
EVENTSYS_INLINE std::size_t announce_point(Core& core, LoopPoint point, std::size_t delivered = 0) {
  if (EVENTSYS_LIKELY(core.observers.interest() < Interest::loop)) return delivered;
  return tell_loop_observers(core, point, delivered);
}

/// The `mark_if_repeated` of all LoopObservers together.
std::uint64_t repeat_marks(const Core& core) noexcept;

EVENTSYS_INLINE bool has_gate(const Core& core) noexcept {
  return EVENTSYS_UNLIKELY(core.observers.has_gate());
}

// These ask each InputGate, and are true if one was. A result of true may have cost the bus its
// life, unless the caller holds the core.
bool gates_take_raise(Core& core, const RaiseInfo& raise, bool& stopped);
bool gates_take_post(Core& core, std::uint64_t event);
bool gates_precede(Core& core, const Upcoming& next);

/// Lets a replay raise at the end of a drain or an advance, while that is still under way.
EVENTSYS_INLINE void precede_end(Core& core, Route route) {
  if (has_gate(core)) gates_precede(core, {0, route, 0, 0});
}

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "loop_observers.ipp"
#endif

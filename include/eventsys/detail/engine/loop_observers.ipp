// The bodies for loop_observers.hpp.
#pragma once

#include "lifetime.hpp"
#include "loop_observers.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL std::size_t tell_loop_observers(Core& core, LoopPoint point,
                                                            std::size_t delivered) {
  core.observers.notify_of_loop(Interest::loop, core.pool.last_serial(), [&](Observer& each) {
    delivered = static_cast<LoopObserver&>(each).on_loop_point(point, delivered);
  });
  return delivered;
}

EVENTSYS_IMPL std::uint64_t repeat_marks(const Core& core) noexcept {
  std::uint64_t marks = 0;
  core.observers.notify_of_loop(Interest::loop, core.pool.last_serial(), [&marks](Observer& each) {
    marks |= static_cast<LoopObserver&>(each).mark_if_repeated();
  });
  return marks;
}

/// Also true if the bus is closed afterwards.
template <class Ask>
bool any_gate(Core& core, Ask ask) {
  const Hold hold(core);
  bool is_true = false;
  core.observers.notify_of_loop(Interest::input, core.pool.last_serial(), [&](Observer& each) {
    is_true = is_true || ask(static_cast<InputGate&>(each));
  });
  return is_true || !core.is_open();
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool gates_take_raise(Core& core, const RaiseInfo& raise,
                                                      bool& stopped) {
  return any_gate(core, [&](InputGate& gate) { return gate.take_raise(raise, stopped); });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool gates_take_post(Core& core, std::uint64_t event) {
  return any_gate(core, [event](InputGate& gate) { return gate.take_post(event); });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool gates_precede(Core& core, const Upcoming& next) {
  return any_gate(core, [&next](InputGate& gate) { return gate.precede(next); });
}

}  // namespace detail
}  // namespace ev

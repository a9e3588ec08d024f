// The bodies for parts.hpp.
#pragma once

#include <new>

#include "../support/box.hpp"
#include "parts.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::size_t PartHooks::end_in_each(
    Callback<std::size_t(PartHook&)> end) const noexcept {
  std::size_t sum = 0;
  for_each([&](PartHook& hook) {
    const std::size_t count = end(hook);
    hook.has_ended_events_ = hook.has_ended_events_ || count != 0;
    sum += count;
  });
  return sum;
}

EVENTSYS_IMPL void PartHooks::destroy_ended() const noexcept {
  while (PartHook* const hook = find([](const PartHook& each) { return each.has_ended_events_; })) {
    hook->has_ended_events_ = false;
    hook->destroy_ended();
  }
}

EVENTSYS_IMPL std::size_t PartHooks::close_where(
    Callback<bool(const PartHook&)> matches) const noexcept {
  std::size_t count = 0;
  for (; PartHook* const hook = find(matches); ++count) hook->close();
  return count;
}

EVENTSYS_COLD EVENTSYS_IMPL void* PartHooks::add_state(Memory* memory, std::uint64_t id,
                                                       std::size_t size) {
  void* const block = allocate_zeroed(memory, sizeof(State) + size, alignof(State));
  states_ = ::new (block) State{id, size, states_};
  return states_ + 1;
}

EVENTSYS_IMPL void PartHooks::free_states(Memory* memory) noexcept {
  while (State* const state = states_) {
    states_ = state->next;
    deallocate(memory, state, sizeof(State) + state->size);
  }
}

}  // namespace detail
}  // namespace ev

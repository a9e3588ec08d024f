// The bodies for coro.hpp.
#pragma once

#include "../../coro.hpp"

namespace ev {

EVENTSYS_IMPL Task& Task::operator=(Task&& other) noexcept {
  const detail::TaskSlot taken = std::exchange(other.slot_, {});
  const Task old(slot_);
  own(taken);
  return *this;
}

}  // namespace ev

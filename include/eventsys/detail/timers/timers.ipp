// The bodies for timers.hpp.
#pragma once

#include "../../timers.hpp"

namespace ev {

EVENTSYS_NOINLINE EVENTSYS_IMPL Timer
KeyedTimers::Start::operator()(const detail::EventBuilder& event) const {
  Timer timer;
  timer.schedule_ = timers.schedule_;
  const detail::TimerBlock* const block =
      timer.schedule_->add(event, timers.key_, wait, repeats, with_copy, EVENTSYS_RETURN_ADDRESS());
  if (block != nullptr) timer.id_ = detail::TimerId{block->serial, block->id};
  return timer;
}

EVENTSYS_IMPL Timers::Timers(Bus& bus)
    : schedule_(detail::Schedule::make(detail::Access::core(bus))) {}

}  // namespace ev

// The bodies for listener_times.hpp.
#pragma once

#include "listener_times.hpp"

namespace ev {
namespace detail {
namespace inspector {

EVENTSYS_IMPL void ListenerTimes::Times::add(trace::Nanoseconds taken) noexcept {
  ++calls;
  total += taken;
  if (taken > worst) worst = taken;
}

EVENTSYS_IMPL void ListenerTimes::begin(const ListenerInfo& listener, std::size_t depth) {
  if (running_.size() < depth) running_.resize(depth);
  running_[depth - 1] = Call{listener.id, listener.place};
  if (holds(listener.id, listener.place)) return;
  if (by_place_.size() <= listener.place) by_place_.resize(std::size_t{listener.place} + 1);
  by_place_[listener.place] = Timed{listener.id, Times()};
}

EVENTSYS_IMPL void ListenerTimes::end(const trace::Slice& call, std::size_t depth) {
  const Call& of = running_[depth - 1];
  if (holds(of.subscription, of.place)) by_place_[of.place].times.add(call.end - call.start);
  by_line_.insert(call.handler->id).add(call.end - call.start);
}

EVENTSYS_IMPL void ListenerTimes::reset() noexcept {
  by_place_.clear();
  by_line_.clear();
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev

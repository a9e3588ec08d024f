// The bodies for unhandled.hpp.
#pragma once

#include "unhandled.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Unhandled::Unhandled(std::size_t room) noexcept : room_(room) {}

EVENTSYS_IMPL bool Unhandled::set_aside(const Arrival& arrival, bool is_call) noexcept {
  const std::size_t size = arrival.footprint();
  if (arrival.kind == ArrivalKind::message && (bytes_aside_ + size) / 2 > room_) return false;
  std::list<Backlog> one;
  if_memory_allows([&] { one.emplace_back(); });
  if (one.empty() || !one.back().push(arrival, arrival.size, size)) return false;
  std::list<Backlog>& aside = is_call ? calls_ : others_;
  aside.splice(aside.end(), one);
  bytes_aside_ += size;
  return true;
}

EVENTSYS_IMPL Arrival Unhandled::pop() noexcept {
  std::list<Backlog>& aside = has_call_aside() ? calls_ : others_;
  if (aside.empty()) return batch.pop();
  popped_.take_from(aside.front());
  aside.pop_front();
  const Arrival arrival = popped_.pop();
  bytes_aside_ -= arrival.footprint();
  return arrival;
}

}  // namespace detail
}  // namespace ev

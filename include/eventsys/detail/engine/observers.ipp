// The bodies for observers.hpp.
#pragma once

#include "observers.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Observers::Observers(Memory* memory) noexcept : entries_(memory) {}

EVENTSYS_IMPL Observer* Observers::first_with(Interest wanted) const noexcept {
  for (const Entry& entry : entries_) {
    if (entry.interest == wanted) return entry.observer;
  }
  return nullptr;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void Observers::remove(Serial serial) noexcept {
  std::size_t kept = 0;
  interest_ = Interest::none;
  for (const Entry& entry : entries_) {
    if (entry.serial == serial) continue;
    if (entry.interest > interest_) interest_ = entry.interest;
    entries_[kept++] = entry;
  }
  entries_.truncate(kept);
  if (kept == 0) entries_.clear();
  has_gate_ = first_with(Interest::input) != nullptr;
}

EVENTSYS_COLD EVENTSYS_IMPL std::size_t Observers::first_after(Serial serial) const noexcept {
  std::size_t at = 0;
  while (at < entries_.size() && entries_[at].serial <= serial) ++at;
  return at;
}

}  // namespace detail
}  // namespace ev

// The bodies for nesting.hpp.
#pragma once

#include <cstring>

#include "nesting.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void Nesting::set_limit(std::size_t raises) noexcept {
  limit_ =
      raises < highest_limit ? static_cast<std::uint32_t>(raises) : std::uint32_t{highest_limit};
  std::memset(static_cast<void*>(trail_), 0, sizeof trail_);
}

EVENTSYS_IMPL void Nesting::note(std::uint32_t depth, Channel* channel) noexcept {
  EVENTSYS_ASSERT(depth <= limit_);
  if (depth <= limit_ / 2) ++descent_;
  if (depth >= limit_ / 4 && limit_ - depth <= longest_trail) trail_[limit_ - depth] = channel;
}

EVENTSYS_IMPL Nesting::Stretch Nesting::find_cycle() const noexcept {
  std::uint32_t last = 0;
  while (last < longest_trail && trail_[last + 1] != nullptr) ++last;
  for (std::uint32_t inner = 0; inner < last; ++inner) {
    for (std::uint32_t outer = inner + 1; outer <= last; ++outer) {
      if (trail_[outer] == trail_[inner]) return Stretch{inner, outer, true};
    }
  }
  return Stretch{0, last < 8 ? last : 8, false};
}

EVENTSYS_IMPL bool Nesting::refuses(Channel& channel) noexcept {
  if (!refusing_) return false;
  const CycleMarks& marks = marks_of(channel);
  const bool runs_away = !marks.is_in_cycle && marks.overflows >= most_overflows;
  overflows_ += runs_away;
  return marks.is_in_cycle || runs_away;
}

EVENTSYS_IMPL bool Nesting::overflow(const Stretch& trail) noexcept {
  refusing_ = true;
  overflows_ += !trail.is_cycle || trail.inner != 0;
  if (trail.is_cycle) {
    for (std::uint32_t step = trail.inner; step < trail.outer; ++step) {
      marks_of(*trail_[step]).is_in_cycle = true;
    }
    return true;
  }
  if (trail_[0] == nullptr) return true;
  CycleMarks& marks = marks_of(*trail_[0]);
  const bool is_news = marks.reported_in != descent_;
  marks.reported_in = descent_;
  return is_news;
}

}  // namespace detail
}  // namespace ev

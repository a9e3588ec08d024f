// The bodies for lineage.hpp.
#pragma once

#include "lineage.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Lineage::Lineage(Core& core)
    : handling(open_state<Handling>(core)),
      core_(core),
      common_(open_state<Common>(core)),
      mark_(std::uint64_t{1} << common_.ever++ % 63) {}

EVENTSYS_IMPL Moment Lineage::moment(Route route, std::size_t raises) const noexcept {
  const InputSource source = source_within(route, raises);
  Moment now = {position.counts, position.phase(source).progress, raises, source, handling.catcher};
  if (source != InputSource::link) now.counts.polls = 0;
  return now;
}

EVENTSYS_IMPL void Lineage::begin_raise(Route route, bool is_repeated, bool is_input) {
  if (EVENTSYS_UNLIKELY(under_way_ != 0)) outer_.push_back(innermost_);
  ++under_way_;
  if (is_repeated || is_input) {
    innermost_ = Raise{InputSource::program, true};  // No input begins right inside it.
    ++repeated_under_way_;
    if (common_.repeated_under_way++ == 0) set_handling_input(core_, true);
  } else {
    innermost_ = Raise{source_within(route, depth_of(core_) - 1), false};
  }
  const InputSource source = source_of(route);
  if (is_input || source == InputSource::program) return;
  Progress& progress = position.phase(source).progress;
  ++progress.all;
  if (is_repeated) ++progress.repeated;
}

EVENTSYS_IMPL void Lineage::end_raise() noexcept {
  if (innermost_.is_repeated) end_repeated(1);
  innermost_ = --under_way_ != 0 ? outer_.back() : Raise();
  if (under_way_ != 0) outer_.pop_back();
}

EVENTSYS_IMPL void Lineage::stop() noexcept {
  end_repeated(repeated_under_way_);
  innermost_ = Raise();
}

EVENTSYS_IMPL void Lineage::end_repeated(std::size_t raises) noexcept {
  repeated_under_way_ -= raises;
  common_.repeated_under_way -= raises;
  if (common_.repeated_under_way == 0) set_handling_input(core_, false);
}

EVENTSYS_IMPL InputSource Lineage::source_within(Route route, std::size_t raises) const noexcept {
  if (source_of(route) != InputSource::program) return source_of(route);
  if (handling.is_at(raises)) return InputSource::link;
  return innermost_.source;
}

}  // namespace detail
}  // namespace ev

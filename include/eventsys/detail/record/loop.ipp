// The bodies for loop.hpp.
#pragma once

#include "../extension/loop_points.hpp"
#include "loop.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void LoopPosition::on_point(LoopPoint point) noexcept {
  if (point == loop_point::mailbox_drain) ++counts.mailbox_drains;
  if (point == loop_point::link_poll) ++counts.polls;
  if (point != loop_point::advancing) return;
  ++counts.advances;
  firings = 0;
}

EVENTSYS_IMPL std::uint64_t LoopPosition::progress_of(InputSource source) const noexcept {
  return source == InputSource::timer     ? firings
         : source == InputSource::mailbox ? counts.mailbox_drains
         : source == InputSource::link    ? counts.polls
                                          : 0;
}

}  // namespace detail
}  // namespace ev

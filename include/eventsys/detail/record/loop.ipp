// The bodies for loop.hpp.
#pragma once

#include "../extension/loop_points.hpp"
#include "loop.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void LoopPosition::on_drain(const Core& core, Route route) noexcept {
  if (route == Route::queue) ++counts.drains;
  phase(source_of(route)) = Phase{{0, 0}, depth_of(core), true, 0};
}

EVENTSYS_IMPL void LoopPosition::on_point(const Core& core, LoopPoint point) noexcept {
  if (point == loop_point::mailbox_drain) ++counts.mailbox_drains;
  if (point == loop_point::link_poll) ++counts.polls;
  phase(ended_by(point)).is_under_way = false;
  if (point != loop_point::advancing) return;
  ++counts.advances;
  on_drain(core, Route::timer);
}

EVENTSYS_IMPL InputSource LoopPosition::ended_by(LoopPoint point) noexcept {
  // A replay has all of a poll's input at its start.
  return point == LoopPoint::after_drain            ? InputSource::queue
         : point == loop_point::after_advance       ? InputSource::timer
         : point == loop_point::after_mailbox_drain ? InputSource::mailbox
         : point == loop_point::link_poll           ? InputSource::link
                                                    : InputSource::program;
}

EVENTSYS_IMPL bool LoopPosition::has_come(const Core& core, const Moment& moment) const noexcept {
  const LoopCounts& before = moment.counts;
  if (before.drains > counts.drains) return false;
  if (before.advances > counts.advances && has_hook(core, Route::timer)) return false;
  if (before.mailbox_drains > counts.mailbox_drains && has_hook(core, Route::mailbox)) return false;
  const LinkCounts* const links =
      before.polls > counts.polls ? find_state<LinkCounts>(core) : nullptr;
  return links == nullptr || links->open == 0;
}

EVENTSYS_IMPL bool LoopPosition::is_at(const Core& core, const Moment& moment,
                                       bool next_is_repeated) const noexcept {
  if (depth_of(core) > moment.depth || !has_come(core, moment)) return false;
  const Phase& now = phase(moment.source);
  if (!now.is_under_way) return true;
  if (moment.progress.repeated != Progress::unknown) {
    if (now.progress.repeated < moment.progress.repeated) return false;
    if (next_is_repeated) return true;
  }
  return now.progress.all >= moment.progress.all;
}

}  // namespace detail
}  // namespace ev

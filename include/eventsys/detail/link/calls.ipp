// The bodies for calls.hpp.
#pragma once

#include "calls.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void PendingCalls::add(std::uint64_t id, Owned call) {
  const auto due = by_deadline_.insert(Due(call->deadline, id)).first;
  auto undo = finally([&] { by_deadline_.erase(due); });
  by_id_[id] = std::move(call);
  undo.dismiss();
}

EVENTSYS_IMPL const PendingCall* PendingCalls::find(std::uint64_t id) const noexcept {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second.get() : nullptr;
}

EVENTSYS_IMPL PendingCalls::Owned PendingCalls::take(std::uint64_t id) noexcept {
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return nullptr;
  Owned call = std::move(found->second);
  by_id_.erase(found);
  by_deadline_.erase(Due(call->deadline, id));
  return call;
}

EVENTSYS_IMPL PendingCalls::Owned PendingCalls::take_due(LinkClock::time_point now,
                                                         std::uint64_t last_id) noexcept {
  for (const Due& due : by_deadline_) {
    if (due.first > now) break;
    if (due.second <= last_id) return take(due.second);
  }
  return nullptr;
}

EVENTSYS_IMPL PendingCalls::Owned PendingCalls::take_oldest(std::uint64_t last_id) noexcept {
  return !by_id_.empty() && by_id_.begin()->first <= last_id ? take(by_id_.begin()->first)
                                                             : nullptr;
}

EVENTSYS_IMPL PendingCalls::Owned PendingCalls::take_next_to(PeerId peer,
                                                             std::uint64_t& id) noexcept {
  for (auto at = by_id_.upper_bound(id); at != by_id_.end(); ++at) {
    if (at->second->peer == peer) return take(id = at->first);
  }
  return nullptr;
}

EVENTSYS_IMPL PendingCalls::Owned PendingCalls::take_blocking() noexcept {
  for (const auto& each : by_id_) {
    if (each.second->blocks) return take(each.first);
  }
  return nullptr;
}

EVENTSYS_IMPL void fail_call(PendingCall& call, CallStatus status, const std::string& why) {
  call.end(status, "eventsys: the call of " + call.name + " failed: " + why + ".");
}

EVENTSYS_IMPL std::string peer_has_left(const std::string& why) {
  return "its peer has left: " + why;
}

EVENTSYS_IMPL void expire(PendingCall& call) {
  fail_call(call, call.fate,
            call.fate == CallStatus::timeout
                ? "no reply came in " + signed_decimal(call.timeout.count()) + " ms"
                : call.why);
}

}  // namespace detail
}  // namespace ev

// The bodies for signal.hpp.
#pragma once

#include <utility>

#include "signal.hpp"

namespace ev {
namespace detail {

/// `signal` may be null.
template <class Wanted>
std::size_t unbind_wanted(Signal* signal, const Wanted& wanted) {
  if (signal == nullptr) return 0;
  EVENTSYS_CHECK_THREAD(*signal, 0);
  return remove_each(*signal,
                     [&] { return find_in_list(*signal, signal->list, ListAddress(), wanted); });
}

EVENTSYS_IMPL SignalOwner& SignalOwner::operator=(SignalOwner&& other) noexcept {
  // Closing the old one comes last: its captures may own either.
  SignalOwner old(static_cast<SignalOwner&&>(other));
  std::swap(signal_, old.signal_);
  return *this;
}

EVENTSYS_IMPL std::size_t SignalOwner::unbind(AnyMethodOf wanted) {
  return unbind_wanted(signal_, wanted);
}

EVENTSYS_IMPL std::size_t SignalOwner::unbind(const OneMethodOf& wanted) {
  return unbind_wanted(signal_, wanted);
}

EVENTSYS_IMPL std::size_t SignalOwner::unbind(OneFunction wanted) {
  return unbind_wanted(signal_, wanted);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL SubscriptionId SignalOwner::add(Signal& signal,
                                                                const Request& request) {
  if (!signal.is_open()) return SubscriptionId();
  signal.pool.reserve();
  signal.list.reserve(signal.pool, request.priority);
  return add_listener(signal, signal.list, request, ListId());
}

EVENTSYS_IMPL SubscriptionId SignalOwner::add_with_box(Signal& signal, const Request& request) {
  return add_boxed(signal, request, [&signal](const Request& boxed) { return add(signal, boxed); });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void SignalOwner::close(Signal& signal) noexcept {
  const RaiseScope refuses_calls(signal);
  signal.stage = Stage::closing;
  if (!signal.list.empty() || signal.has_ring) remove_all(signal, true);
  signal.stage = Stage::closed;
  if (--signal.holds == 0) signal.depth.request_tidy();
}

}  // namespace detail
}  // namespace ev

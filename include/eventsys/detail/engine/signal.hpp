// A SpecEvent: one list and a depth.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "signal_ring.hpp"
#include "subscribe.hpp"
#include "teardown.hpp"

namespace ev {
namespace detail {

/// The three steps of deliver.hpp.
EVENTSYS_INLINE bool call_signal(Signal& signal, const EventType& type, const void* payload) {
  EVENTSYS_CHECK_THREAD(signal, false);
  if (EVENTSYS_UNLIKELY(signal.depth.count() != 0)) return call_again(signal, type, payload);
  const RaiseScope raising(signal);
  return walk(signal, signal.list, payload);
}

/// `signal` may be null.
template <class Wanted>
std::size_t unbind_wanted(Signal* signal, const Wanted& wanted) {
  if (signal == nullptr) return 0;
  EVENTSYS_CHECK_THREAD(*signal, 0);
  return remove_each(*signal,
                     [&] { return find_in_list(*signal, signal->list, ListAddress(), wanted); });
}

/// Owns a Signal, which is made at the first `bind`.
class SignalOwner {
 public:
  SignalOwner() = default;
  SignalOwner(SignalOwner&& other) noexcept : signal_(other.signal_) { other.signal_ = nullptr; }
  SignalOwner& operator=(SignalOwner&& other) noexcept {
    // Closing the old one comes last: its captures may own either.
    SignalOwner old(static_cast<SignalOwner&&>(other));
    std::swap(signal_, old.signal_);
    return *this;
  }
  ~SignalOwner() {
    if (signal_ != nullptr) close(*signal_);
  }

  EVENTSYS_INLINE Signal* get() const noexcept { return signal_; }

  EVENTSYS_INLINE Handle bind(const EventType& type, const Request& request) {
    const bool is_boxed = request.needs_box();  // After a call, g++ no longer knows.
    if (request.is_null) report_null(nullptr, type);
    if (signal_ == nullptr) signal_ = ::new (allocate(nullptr, sizeof(Signal))) Signal;
    Signal& signal = *signal_;
    EVENTSYS_CHECK_THREAD(signal, Handle());
    if (is_boxed) return Handle(signal, add_with_box(signal, request));
    if (request.listener != nullptr) request.listener->reserve(signal);
    return Handle(signal, add(signal, request));
  }

  /// Ends the subscriptions that are `wanted`, and returns how many.
  std::size_t unbind(AnyMethodOf wanted) { return unbind_wanted(signal_, wanted); }
  std::size_t unbind(const OneMethodOf& wanted) { return unbind_wanted(signal_, wanted); }
  std::size_t unbind(OneFunction wanted) { return unbind_wanted(signal_, wanted); }

  std::size_t unbind_all() {
    if (signal_ == nullptr) return 0;
    EVENTSYS_CHECK_THREAD(*signal_, 0);
    return EndedListeners(*signal_).end_all();
  }

  std::size_t size() const noexcept {
    return signal_ != nullptr ? count_live(*signal_, signal_->list) : 0;
  }

 private:
  EVENTSYS_NOINLINE static SubscriptionId add(Signal& signal, const Request& request) {
    if (!signal.is_open()) return SubscriptionId();
    signal.pool.reserve();
    signal.list.reserve(signal.pool, request.priority);
    return add_listener(signal, signal.list, request, ListId());
  }

  static SubscriptionId add_with_box(Signal& signal, const Request& request) {
    return add_boxed(signal, request,
                     [&signal](const Request& boxed) { return add(signal, boxed); });
  }

  EVENTSYS_NOINLINE static void close(Signal& signal) noexcept {
    const RaiseScope refuses_calls(signal);
    signal.stage = Stage::closing;
    if (!signal.list.empty() || signal.has_ring) remove_all(signal, true);
    signal.stage = Stage::closed;
    if (--signal.holds == 0) signal.depth.request_tidy();
  }

  Signal* signal_ = nullptr;
};

}  // namespace detail
}  // namespace ev

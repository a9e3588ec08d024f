// A SpecEvent: one list and a depth.
#pragma once

#include <cstddef>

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

/// Owns a Signal, which is made at the first `bind`.
class SignalOwner {
 public:
  SignalOwner() = default;
  SignalOwner(SignalOwner&& other) noexcept : signal_(other.signal_) { other.signal_ = nullptr; }
  SignalOwner& operator=(SignalOwner&& other) noexcept;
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
  std::size_t unbind(AnyMethodOf wanted);
  std::size_t unbind(const OneMethodOf& wanted);
  std::size_t unbind(OneFunction wanted);

  std::size_t unbind_all() {
    if (signal_ == nullptr) return 0;
    EVENTSYS_CHECK_THREAD(*signal_, 0);
    return EndedListeners(*signal_).end_all();
  }

  std::size_t size() const noexcept {
    return signal_ != nullptr ? count_live(*signal_, signal_->list) : 0;
  }

 private:
  static SubscriptionId add(Signal& signal, const Request& request);
  static SubscriptionId add_with_box(Signal& signal, const Request& request);
  static void close(Signal& signal) noexcept;

  Signal* signal_ = nullptr;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "signal.ipp"
#endif

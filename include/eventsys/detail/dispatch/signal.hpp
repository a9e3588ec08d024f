// A SpecEvent: one list and a depth.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "subscribe.hpp"
#include "teardown.hpp"

namespace ev {
namespace detail {

/// The calls under way on one thread that found their signal already in a call. Only a cycle makes
/// many, however long it is, and a first call pays nothing for the count.
struct Reentries {
  enum : std::uint32_t { limit = default_nesting_limit - 1, named = 16 };
  std::uint32_t count;
  const EventType* last[named];  // The innermost comes first.
};

EVENTSYS_PER_MODULE inline Reentries& reentries() noexcept {
  static thread_local Reentries of_this_thread;
  return of_this_thread;
}

[[noreturn]] EVENTSYS_COLD inline void report_ring(const Reentries& ring, const EventType& type) {
  std::string names = name_of(type);
  for (std::uint32_t at = 0; at < Reentries::named && ring.last[at] != nullptr; ++at) {
    names.insert(0, " -> ").insert(0, name_of(*ring.last[at]));
    if (ring.last[at] == &type) break;
  }
  fail(Error("raises nested " + decimal(default_nesting_limit) + " deep: " + names +
             ". These SpecEvents call each other in a cycle, which one handler must break."));
}

EVENTSYS_NOINLINE inline bool call_again(Signal& signal, const EventType& type,
                                         const void* payload) {
  if (!signal.is_open()) return false;
  Reentries& ring = reentries();
  if (ring.count >= Reentries::limit) report_ring(ring, type);
  const std::uint32_t left = Reentries::limit - ++ring.count;
  if (left < Reentries::named) ring.last[left] = &type;
  const auto returned = finally([&ring] { --ring.count; });
  const Entered entered(signal);
  return walk(signal, signal.list, payload);
}

/// The three steps of deliver.hpp.
EVENTSYS_INLINE bool call_signal(Signal& signal, const EventType& type, const void* payload) {
  EVENTSYS_CHECK_THREAD(signal, false);
  if (EVENTSYS_UNLIKELY(signal.depth.count() != 0)) return call_again(signal, type, payload);
  const Entered entered(signal);
  return walk(signal, signal.list, payload);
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
    const bool is_boxed = has_box(request.kind());  // After a call, g++ no longer knows.
    if (request.is_null) report_null(nullptr, type);
    if (signal_ == nullptr) signal_ = ::new (allocate(nullptr, sizeof(Signal))) Signal;
    Signal& signal = *signal_;
    EVENTSYS_CHECK_THREAD(signal, Handle());
    const auto add_to_signal = [&signal](const Request& made) { return add(signal, made); };
    if (is_boxed) return Handle(signal, add_boxed(signal, request, add_to_signal));
    if (request.listener != nullptr) request.listener->reserve(signal);
    return Handle(signal, add(signal, request));
  }

  template <class Wanted>
  std::size_t unbind(const Wanted& wanted) {
    if (signal_ == nullptr) return 0;
    Signal& signal = *signal_;
    EVENTSYS_CHECK_THREAD(signal, 0);
    return remove_each(signal,
                       [&] { return find_in_list(signal, signal.list, ListAddress(), wanted); });
  }

  std::size_t unbind_all() {
    if (signal_ == nullptr) return 0;
    EVENTSYS_CHECK_THREAD(*signal_, 0);
    return EndedListeners(*signal_).end_all();
  }

  std::size_t size() const noexcept {
    return signal_ != nullptr ? count_live(*signal_, signal_->list) : 0;
  }

 private:
  EVENTSYS_NOINLINE static Subscribed add(Signal& signal, const Request& request) {
    if (!signal.is_open()) return Subscribed();
    signal.pool.reserve();
    signal.list.reserve(signal.pool, request.priority);
    return add_listener(signal, signal.list, request, 0);
  }

  EVENTSYS_NOINLINE static void close(Signal& signal) noexcept {
    const Entered diverts_calls(signal);
    signal.stage = Stage::closing;
    if (!signal.list.empty()) remove_all(signal, true);
    signal.stage = Stage::closed;
    if (--signal.holds == 0) signal.depth.request_tidy();
  }

  Signal* signal_ = nullptr;
};

}  // namespace detail
}  // namespace ev

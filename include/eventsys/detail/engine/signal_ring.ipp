// The bodies for signal_ring.hpp.
#pragma once

#include <cstdint>
#include <string>

#include "lifetime.hpp"
#include "signal_ring.hpp"
#include "walk.hpp"

namespace ev {
namespace detail {

/// The refused signals. Each is kept entered, so that even its first call takes `call_again`. This
/// is attached to the signal that was first to be called again, and ends with its outermost call.
struct RefusedSignals : Attachment {
  RefusedSignals() noexcept : entered(nullptr) {}
  ~RefusedSignals() {
    for (Signal* signal : entered) leave_untidy(*signal);
  }
  Array<Signal*> entered;
};

/// The calls under way on one thread that found their signal already in a call.
struct Reentries {
  enum : std::uint32_t { limit = default_nesting_limit - 1, named = 16 };

  std::uint32_t count;
  Signal* outermost;             // Null once its call has ended.
  RefusedSignals* refused;       // Held until then.
  const Signal* lap_start;       // While the calls of a ring's last lap end: its first signal.
  const EventType* last[named];  // By `count`, modulo their number.
};

EVENTSYS_PER_MODULE inline Reentries& reentries() noexcept {
  static thread_local Reentries of_this_thread;
  return of_this_thread;
}

EVENTSYS_COLD inline void refuse(Reentries& ring, Signal& signal) noexcept {
  if (signal.is_in_ring || ring.outermost == nullptr) return;
  Signal& outermost = *ring.outermost;
  if_memory_allows([&] {
    if (ring.refused == nullptr) {
      outermost.pool.reserve();
      ring.refused = new_box<RefusedSignals>(nullptr);
      if (outermost.is_open()) attach_box(outermost, *ring.refused);
    }
    if (&signal != &outermost) {
      ring.refused->entered.push_back(&signal);
      signal.depth.enter();
    }
    signal.is_in_ring = true;
    outermost.has_ring = true;
    outermost.depth.request_tidy();
  });
}

[[noreturn]] EVENTSYS_COLD inline void report_ring(Reentries& ring, Signal& signal,
                                                   const EventType& type) {
  refuse(ring, signal);
  ring.lap_start = &signal;
  std::string names = name_of(type);
  for (std::uint32_t back = 0; back < Reentries::named; ++back) {
    const EventType& earlier = *ring.last[(ring.count - back) % Reentries::named];
    names.insert(0, " -> ").insert(0, name_of(earlier));
    if (&earlier == &type) break;
  }
  fail(Error("raises nested " + decimal(default_nesting_limit) + " deep: " + names +
             ". These SpecEvents call each other in a cycle, which one handler must break."));
}

inline void end_reentry(Reentries& ring, Signal& signal, bool is_outermost) noexcept {
  --ring.count;
  if (ring.lap_start != nullptr) refuse(ring, signal);
  if (ring.lap_start == &signal || is_outermost) ring.lap_start = nullptr;
  if (!is_outermost) return;
  RefusedSignals* const refused = ring.refused;
  ring.outermost = nullptr;
  ring.refused = nullptr;
  release(refused);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool call_again(Signal& signal, const EventType& type,
                                                const void* payload) {
  if (!signal.is_open() || signal.is_in_ring) return false;
  Reentries& ring = reentries();
  // A longer ring ends its second lap first, which is how all its signals come to be known.
  if (ring.count >= Reentries::limit && signal.depth.count() >= 2) report_ring(ring, signal, type);
  const RaiseScope raising(signal);
  const bool is_outermost = ring.outermost == nullptr;
  if (is_outermost) ring.outermost = &signal;
  ring.last[++ring.count % Reentries::named] = &type;
  const auto returned = finally([&] { end_reentry(ring, signal, is_outermost); });
  return walk(signal, signal.list, payload);
}

}  // namespace detail
}  // namespace ev

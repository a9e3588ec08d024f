// Delivering the pending posts.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "deliver.hpp"
#include "loop_observers.hpp"
#include "post.hpp"
#include "retention.hpp"

namespace ev {
namespace detail {

EVENTSYS_INLINE Channel& channel_of(const StoredEvent& stored) noexcept {
  return *static_cast<Channel*>(stored.event);
}

/// Raises a stored event under its own cause, with `payload`, which is its own or a copy. The
/// caller holds the core, and disposes of the event.
void deliver_stored(Core& core, StoredEvent& stored, const void* payload, Route route);

/// Takes the memory that delivering a stored event needs, before the event leaves its store. So
/// none is lost if that fails.
EVENTSYS_INLINE void prepare_delivery(const Channel& channel, StoredEvent& stored) {
  if (EVENTSYS_UNLIKELY(channel.retention != nullptr)) channel.retention->reserve(stored.key());
}

/// See `InputGate::precede`.
EVENTSYS_INLINE bool is_preceded(Core& core, StoredEvent& stored, Route route) {
  return has_gate(core) &&
         gates_precede(core, {channel_of(stored).info().id, route, stored.post(), 0});
}

/// Disposes of a stored event, whether its handlers return or throw.
struct DisposeGuard {
  Core& core;
  StoredEvent* stored;
  EVENTSYS_INLINE ~DisposeGuard() { dispose(core, *stored); }
};

/// Takes ordinary posts, at least one, until `end` have ever been taken. Returns how many of them
/// it delivered.
EVENTSYS_INLINE std::size_t deliver_ordinary(Core& core, std::uint64_t end) {
  ChunkQueue::Reader reader(core.queue.ordinary);
  std::uint64_t not_delivered = reader.popped();
  do {
    if (!reader.seek()) {
      ++not_delivered;
      continue;
    }
    const Channel& channel = channel_of(reader.front());
    const bool is_plain = !needs_slow_path(core) && EVENTSYS_LIKELY(!channel.has_prelude) &&
                          EVENTSYS_LIKELY(reader.popped() >= core.queue.causes_end);
    if (!is_plain && is_preceded(core, reader.front(), Route::queue)) continue;
    if (!is_plain) prepare_delivery(channel, reader.front());
    StoredEvent* stored = &reader.pop();
    DisposeGuard spent = {core, stored};
    if (!is_plain) {
      deliver_stored(core, *stored, stored->payload(), Route::queue);
      continue;
    }
    // One entering serves many posts. It ends before a destructor runs, and when tidying waits,
    // which is also the sign that the bus may need the slow path from now on.
    const RaiseScope raising(core);
    for (const Depth depth = core.depth;; spent.stored = stored = &reader.pop()) {
      Channel& own = channel_of(*stored);
      if (EVENTSYS_LIKELY(stored->is_bare())) {
        walk_lists(core, own, stored + 1);
      } else {
        const void* const payload = stored->payload();
        stored->has_key()
            ? walk_lists(core, own, payload, PresentKey{stored->key_number(), stored->key_kind()})
            : walk_lists(core, own, payload);
        if (stored->has_disposal()) break;
      }
      if (EVENTSYS_UNLIKELY(reader.popped() == end || !core.depth.is_tidy_at(depth) ||
                            reader.is_at_gap() || channel_of(reader.front()).has_prelude)) {
        break;
      }
    }
  } while (reader.popped() != end && core.is_open());
  return static_cast<std::size_t>(reader.popped() - not_delivered);
}

void deliver_latest(Core& core, LatestPost& post);

/// The caller checks the thread.
template <class Budget>
EVENTSYS_INLINE std::size_t drain(Core& core, Budget budget) {
  PostQueue& queue = core.queue;
  if (queue.is_busy() || !may_deliver(core, "drain")) return 0;
  const Hold hold(core);
  if (EVENTSYS_UNLIKELY(core.observers.any())) {
    announce_point(core, LoopPoint::before_drain);
    if (queue.is_busy()) return 0;  // Another fiber began meanwhile.
  }
  queue.draining = true;
  auto over = finally([&queue] { queue.draining = false; });
  const std::uint64_t ordinary_end = queue.ordinary.pushed();
  const std::uint64_t latest_end = queue.latest.next_serial();
  queue.latest.note_drain();
  if (EVENTSYS_UNLIKELY(core.cause.is_set())) queue.causes_end = ordinary_end;
  if (core.observers.any()) announce_drain(core, Route::queue);

  std::size_t delivered = 0;
  while (core.is_open()) {
    LatestPost* latest = queue.latest.oldest();
    if (latest != nullptr && latest->serial >= latest_end) latest = nullptr;
    const std::uint64_t end = latest != nullptr ? latest->queued_before : ordinary_end;
    const std::uint64_t popped = queue.ordinary.popped();
    const std::size_t allowed = budget(delivered);
    if (allowed == 0) break;
    if (end > popped) {
      delivered += deliver_ordinary(core, end - popped < allowed ? end : popped + allowed);
    } else if (latest != nullptr && !is_preceded(core, latest->stored(), Route::queue)) {
      deliver_latest(core, *latest);
      ++delivered;
    }
    if (latest == nullptr && queue.ordinary.popped() >= ordinary_end) break;
  }
  precede_end(core, Route::queue);
  queue.end_drain();
  over.dismiss();
  return announce_point(core, LoopPoint::after_drain, delivered);
}

/// Raises at most `count` of the pending posts, and returns how many.
std::size_t drain_up_to(Core& core, std::size_t count);

/// Raises pending posts until `budget` has passed, and returns how many.
std::size_t drain_for(Core& core, std::chrono::duration<double> budget);

/// Reports a budget that is NaN or infinite, and returns 0.
std::size_t refuse_budget(Core& core);

/// Destroys every pending post of a bus that is closing.
void destroy_posts(Core& core) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "drain.ipp"
#endif

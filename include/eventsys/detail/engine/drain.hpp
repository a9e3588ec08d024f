// Delivering the pending posts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "post.hpp"

namespace ev {
namespace detail {

EVENTSYS_INLINE Channel& channel_of(const Record& record) noexcept {
  return *static_cast<Channel*>(record.event);
}

/// Delivers one stored event, whose payload is the record's or a copy. The caller holds the core,
/// and disposes of the record.
EVENTSYS_NOINLINE inline void deliver_record(Core& core, Record& record, const void* payload,
                                             Route route) {
  Channel& channel = channel_of(record);
  if (is_diverted(core)) {
    deliver_diverted(core, channel, record.key(), payload, {route, record.post(), nullptr});
  } else {
    const Entered entered(core);
    record.has_key()
        ? walk_event(core, channel, payload, PresentKey{record.key_number(), record.key_kind()})
        : walk_event(core, channel, payload);
  }
}

/// Takes the memory that delivering a stored event needs, before the event leaves its store. So
/// none is lost if that fails.
EVENTSYS_INLINE void prepare_delivery(const Channel& channel, Record& record) {
  if (EVENTSYS_UNLIKELY(channel.retention != nullptr)) channel.retention->reserve(record.key());
}

/// Disposes of a record, whether its handlers return or throw.
struct Spent {
  Core& core;
  Record* record;
  EVENTSYS_INLINE ~Spent() { dispose(core, *record); }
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
    const bool is_plain = !is_diverted(core) && EVENTSYS_LIKELY(!channel.has_prelude);
    if (!is_plain) prepare_delivery(channel, reader.front());
    Record* record = &reader.pop();
    Spent spent = {core, record};
    if (!is_plain) {
      deliver_record(core, *record, record->payload(), Route::queue);
      continue;
    }
    // One entering serves many posts. It ends before a destructor runs, and when tidying waits,
    // which is also the sign that the bus may have begun to divert.
    const Entered entered(core);
    for (const Depth depth = core.depth;; spent.record = record = &reader.pop()) {
      Channel& own = channel_of(*record);
      const void* const payload = record->payload();
      // Without this hint, clang makes posts of mixed types a fifth slower.
      if (EVENTSYS_UNLIKELY(record->has_key())) {
        walk_lists(core, own, payload, PresentKey{record->key_number(), record->key_kind()});
      } else {
        walk_lists(core, own, payload);
      }
      if (EVENTSYS_UNLIKELY(record->has_disposal() || reader.popped() == end ||
                            !core.depth.is_tidy_at(depth) || reader.is_at_gap() ||
                            channel_of(reader.front()).has_prelude)) {
        break;
      }
    }
  } while (reader.popped() != end && core.is_open());
  return static_cast<std::size_t>(reader.popped() - not_delivered);
}

EVENTSYS_NOINLINE inline void deliver_latest(Core& core, LatestPost& post) {
  prepare_delivery(channel_of(post.record()), post.record());
  core.queue.latest.unlink(post);
  const auto spent = finally([&] { drop_latest(core, post); });
  deliver_record(core, post.record(), post.record().payload(), Route::queue);
}

/// A drain's budget. Given how many posts were delivered, it tells how many may follow before it is
/// asked again.
struct UpTo {
  std::size_t most;
  EVENTSYS_INLINE std::size_t operator()(std::size_t delivered) const { return most - delivered; }
};

template <class Budget>
EVENTSYS_NOINLINE std::size_t drain(Core& core, Budget budget) {
  EVENTSYS_CHECK_THREAD(core, 0);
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
    } else if (latest != nullptr) {
      deliver_latest(core, *latest);
      ++delivered;
    }
    if (latest == nullptr && queue.ordinary.popped() >= ordinary_end) break;
  }
  queue.end_drain();
  over.dismiss();
  announce_point(core, LoopPoint::after_phase);
  return delivered;
}

/// Destroys every pending post of a bus that is closing.
inline void destroy_posts(Core& core) noexcept {
  PostQueue& queue = core.queue;
  for (ChunkQueue::Reader reader(queue.ordinary); reader.popped() != queue.ordinary.pushed();) {
    if (reader.seek()) dispose(core, reader.pop());
  }
  while (LatestPost* const post = queue.latest.oldest()) {
    queue.latest.unlink(*post);
    drop_latest(core, *post);
  }
}

}  // namespace detail
}  // namespace ev

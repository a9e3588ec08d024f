// The bodies for drain.hpp.
#pragma once

#include "../support/finite.hpp"
#include "cause_scope.hpp"
#include "drain.hpp"
#include "errors.hpp"

namespace ev {
namespace detail {

EVENTSYS_INLINE void raise_stored(Core& core, StoredEvent& stored, const void* payload,
                                  Route route) {
  Channel& channel = channel_of(stored);
  if (needs_slow_path(core)) {
    deliver_checked(core, channel, stored.key(), payload, {route, stored.post(), nullptr});
  } else {
    const RaiseScope raising(core);
    stored.has_key()
        ? walk_event(core, channel, payload, PresentKey{stored.key_number(), stored.key_kind()})
        : walk_event(core, channel, payload);
  }
}

EVENTSYS_NOINLINE inline void raise_under_cause(Core& core, StoredEvent& stored,
                                                const void* payload, Route route) {
  const CauseScope scope(core, stored.cause());
  raise_stored(core, stored, payload, route);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void deliver_stored(Core& core, StoredEvent& stored,
                                                    const void* payload, Route route) {
  if (EVENTSYS_UNLIKELY(stored.has_cause() || core.cause.is_set())) {
    return raise_under_cause(core, stored, payload, route);
  }
  raise_stored(core, stored, payload, route);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void deliver_latest(Core& core, LatestPost& post) {
  prepare_delivery(channel_of(post.stored()), post.stored());
  core.queue.latest.unlink(post);
  const auto spent = finally([&] { drop_latest(core, post); });
  deliver_stored(core, post.stored(), post.stored().payload(), Route::queue);
}

/// A drain's budget. Given how many posts were delivered, it tells how many may follow before it is
/// asked again.
struct UpTo {
  std::size_t most;
  EVENTSYS_INLINE std::size_t operator()(std::size_t delivered) const { return most - delivered; }
};

/// The first post is always allowed, so that the queue moves however small the budget is.
struct WhileTimeLasts {
  std::chrono::steady_clock::time_point start;
  std::chrono::duration<double> length;

  std::size_t operator()(std::size_t delivered) const {
    return delivered == 0 || std::chrono::steady_clock::now() - start < length ? 1 : 0;
  }
};

EVENTSYS_NOINLINE inline std::size_t drain_unchecked(Core& core, std::size_t count) {
  return drain(core, UpTo{count});
}

EVENTSYS_NOINLINE inline std::size_t drain_checked(Core& core, std::size_t count) {
  EVENTSYS_CHECK_THREAD(core, 0);
  return drain_unchecked(core, count);
}

EVENTSYS_IMPL std::size_t drain_up_to(Core& core, std::size_t count) {
  return EVENTSYS_CHECKS_THREAD(core) ? drain_checked(core, count) : drain_unchecked(core, count);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL std::size_t drain_for(Core& core,
                                                      std::chrono::duration<double> budget) {
  EVENTSYS_CHECK_THREAD(core, 0);
  return drain(core, WhileTimeLasts{std::chrono::steady_clock::now(), budget});
}

EVENTSYS_COLD EVENTSYS_IMPL std::size_t refuse_budget(Core& core) {
  report_message(&core, not_finite("drain_for"));
  return 0;
}

EVENTSYS_IMPL void destroy_posts(Core& core) noexcept {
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

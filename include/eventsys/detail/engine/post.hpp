// Posting.
#pragma once

#include <cstddef>
#include <cstdint>

#include "channels.hpp"
#include "observed.hpp"
#include "thread_check.hpp"

namespace ev {
namespace detail {

/// Ends a stored event's life. The caller holds the core.
EVENTSYS_INLINE void dispose(Core& core, StoredEvent& stored) noexcept {
  if (!stored.has_disposal()) return;
  if (const std::uint64_t post = stored.post()) announce_post_end(core, post);
  stored.destroy_payload();
}

/// Keeps the core alive and keeps a drain from starting, while a user's constructor runs on memory
/// that the queue owns.
class Building : NonCopyable {
 public:
  /// `count` is one of the queue's two.
  EVENTSYS_INLINE Building(Core& core, std::uint32_t& count) noexcept : hold_(core), count_(count) {
    ++count_;
  }
  EVENTSYS_INLINE ~Building() { --count_; }

 private:
  const Hold hold_;
  std::uint32_t& count_;
};

constexpr const char* slicing_error =
    "an argument is of a derived class, and storing it as its base would slice it.";

/// The channel of an event that is to be stored. Null after reporting an error, or if closed.
Channel* open_channel_to_store(Core& core, const EventBuilder& event);

/// Discards a stored event if its payload's constructor throws.
struct DiscardGuard {
  Core& core;
  StoredEvent* stored;
  EVENTSYS_INLINE ~DiscardGuard() {
    if (stored != nullptr && core.is_open()) core.queue.ordinary.discard(*stored);
  }
};

/// Builds an event at the end of the queue, whose unchecked room must hold it. Null if the
/// payload's constructor destroyed the bus.
EVENTSYS_INLINE StoredEvent* append(Core& core, Channel& channel, const EventBuilder& event,
                                    EventKey key, StoredEvent::Parts parts, std::size_t size) {
  ChunkQueue& queue = core.queue.ordinary;
  StoredEvent& stored = StoredEvent::start(queue.extend(size), size, event.payload, parts, key);
  void* const payload = stored.payload();  // Any later, it would be read back from the header.
  const Building building(core, core.queue.building);
  DiscardGuard unbuilt = {core, &stored};
  event.build(payload, event.arguments);
  unbuilt.stored = nullptr;
  if (EVENTSYS_UNLIKELY(!core.is_open())) {
    stored.destroy_payload();
    return nullptr;
  }
  stored.event = &channel;
  return &stored;
}

/// The slow path of a post. It checks the event's identity and the queue's limit, takes more memory
/// if need be, and tells the observers.
void post_checked(Core& core, const EventBuilder& event, EventKey key, const void* caller);

/// The slow path of `post`. Its return address is in the user's code, because every caller up to
/// there inlines.
void post_built_checked(Core& core, const EventBuilder& event, EventKey key);

/// The slow path of `post_bytes`, which copies the payload from `bytes`. Its return address is in
/// the user's code too.
void post_bytes_checked(Core& core, EventType& type, const void* bytes, std::size_t size,
                        std::uint64_t key_number, KeyKind key_kind);

EVENTSYS_INLINE void post(Core& core, const EventBuilder& event, EventKey key) {
  EVENTSYS_CHECK_THREAD(core, );
  const StoredEvent::Parts parts =
      StoredEvent::parts_for(key.has_value(), event.payload.destroy != nullptr);
  const std::size_t size = StoredEvent::size_for(event.payload, parts);
  Channel* const channel = channel_at_hand(core, event.type->posting_fingerprint);
  if (EVENTSYS_LIKELY(channel != nullptr && core.queue.ordinary.fits_unchecked(size) &&
                      !event.slices)) {
    append(core, *channel, event, key, parts, size);
  } else {
    post_built_checked(core, EventBuilder(event), key);  // A copy keeps `event` in registers.
  }
}

/// Posts a payload of `size` bytes that the caller writes, at the result unless that is null. No
/// user's code runs, so it needs no Building, and the caller's event can stay in registers.
/// Unless the key is taken apart, g++ stores it at each post for the slow path's sake.
EVENTSYS_INLINE_LATE void* post_bytes(Core& core, EventType& type, std::size_t size,
                                      std::uint64_t key_number, KeyKind key_kind) {
  const EventKey key = make_key(key_number, key_kind);
  const PayloadType payload = {size, usual_alignment, nullptr};
  const StoredEvent::Parts parts = StoredEvent::parts_for(key.has_value(), false);
  const std::size_t stored_size = StoredEvent::size_for(payload, parts);
  Channel* const channel = channel_at_hand(core, type.posting_fingerprint);
  ChunkQueue& queue = core.queue.ordinary;
  if (EVENTSYS_UNLIKELY(channel == nullptr || !queue.fits_unchecked(stored_size))) return nullptr;
  StoredEvent& stored =
      StoredEvent::start(queue.extend(stored_size), stored_size, payload, parts, key);
  stored.event = channel;
  return stored.bytes() + StoredEvent::header_size(parts);
}

inline void drop_latest(Core& core, LatestPost& post) noexcept {
  dispose(core, post.stored());
  core.queue.latest.give_back(post);
}

void post_latest(Core& core, const EventBuilder& event, EventKey key);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "post.ipp"
#endif

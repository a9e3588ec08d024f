// Posting.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "deliver.hpp"

namespace ev {
namespace detail {

/// Ends a record's life. The caller holds the core.
EVENTSYS_INLINE void dispose(Core& core, Record& record) noexcept {
  if (!record.has_disposal()) return;
  if (const std::uint64_t post = record.disposal().post) announce_post_end(core, post);
  record.destroy_payload();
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
inline Channel* open_channel_to_store(Core& core, const EventBuilder& event) {
  if (!event.slices) return open_channel(core, *event.type);
  report(&core, {name_of(*event.type).c_str(), " cannot be stored: ", slicing_error});
  return nullptr;
}

/// False after reporting that there is none.
inline bool has_room(Core& core, const Channel& channel, std::size_t size) {
  if (size <= core.queue.room()) return true;
  report(&core, {"posting ", channel.name, " would take the queue past its limit of ",
                 decimal(core.queue.limit()).c_str(),
                 " bytes. Drain more often, or call set_queue_limit."});
  return false;
}

inline void announce_queued(Core& core, const Channel& channel, Record& record, bool is_latest,
                            const void* caller) noexcept {
  if (!record.has_disposal()) return;
  const PostInfo post = {0, {}, record.key(), Route::queue, caller, 0, 0};
  record.disposal().post = announce_post(core, channel, {post, record.payload(), is_latest});
}

/// Discards a record if its payload's constructor throws.
struct Unbuilt {
  Core& core;
  Record* record;
  EVENTSYS_INLINE ~Unbuilt() {
    if (record != nullptr && core.is_open()) core.queue.ordinary.discard(*record);
  }
};

/// Appends a record to the granted bytes. Null if the payload's constructor destroyed the bus.
EVENTSYS_INLINE Record* append(Core& core, Channel& channel, const EventBuilder& event,
                               EventKey key, Record::Parts parts, std::size_t size) {
  ChunkQueue& queue = core.queue.ordinary;
  Record& record = Record::start(queue.extend(size), size, event.payload, parts, key);
  void* const payload = record.payload();  // Any later, it would be read back from the header.
  const Building building(core, core.queue.building);
  Unbuilt unbuilt = {core, &record};
  event.build(payload, event.arguments);
  unbuilt.record = nullptr;
  if (EVENTSYS_UNLIKELY(!core.is_open())) {
    record.destroy_payload();
    return nullptr;
  }
  record.event = &channel;
  return &record;
}

/// Posts after checking all that a grant stands for.
EVENTSYS_NOINLINE inline void post_checked(Core& core, const EventBuilder& event, EventKey key,
                                           const void* caller) {
  Channel* const channel = open_channel_to_store(core, event);
  if (channel == nullptr) return;
  const bool is_signed = is_detachable(*event.type);
  const Record::Parts parts = Record::parts_for(
      key.has_value(), event.payload.destroy != nullptr || is_signed || core.observers.any());
  const std::size_t size = Record::size_for(event.payload, parts);
  if (!has_room(core, *channel, size)) return;
  core.queue.ordinary.reserve(size);
  const Hold hold(core);
  Record* const record = append(core, *channel, event, key, parts, size);
  if (record == nullptr) return;
  if (is_signed) record->sign(*event.type);
  core.queue.renew_grant();
  announce_queued(core, *channel, *record, false, caller);
}

// The return address of these two is in the user's code, because every caller up to there inlines.

EVENTSYS_NOINLINE inline void post_built_checked(Core& core, const EventBuilder& event,
                                                 EventKey key) {
  post_checked(core, event, key, EVENTSYS_RETURN_ADDRESS());
}

EVENTSYS_NOINLINE inline void post_bytes_checked(Core& core, EventType& type, const void* bytes,
                                                 std::size_t size, EventKey key) {
  auto copy = [bytes, size](void* where) { std::memcpy(where, bytes, size); };
  const EventBuilder event = {
      &type,
      {size, usual_alignment, nullptr},
      [](void* where, void* context) { (*static_cast<decltype(copy)*>(context))(where); },
      &copy,
      false};
  post_checked(core, event, key, EVENTSYS_RETURN_ADDRESS());
}

EVENTSYS_INLINE void post(Core& core, const EventBuilder& event, EventKey key) {
  EVENTSYS_CHECK_THREAD(core, );
  const Record::Parts parts = Record::parts_for(key.has_value(), event.payload.destroy != nullptr);
  const std::size_t size = Record::size_for(event.payload, parts);
  Channel* const channel = channel_at_hand(core, event.type->posting_fingerprint);
  if (EVENTSYS_LIKELY(channel != nullptr && core.queue.ordinary.is_granted(size) &&
                      !event.slices)) {
    append(core, *channel, event, key, parts, size);
  } else {
    post_built_checked(core, EventBuilder(event), key);  // A copy keeps `event` in registers.
  }
}

/// Posts a payload of `size` bytes that the caller writes, at the result unless that is null. No
/// user's code runs, so it needs no Building, and the caller's event can stay in registers.
EVENTSYS_INLINE_LATE void* post_bytes(Core& core, EventType& type, std::size_t size, EventKey key) {
  const PayloadType payload = {size, usual_alignment, nullptr};
  const Record::Parts parts = Record::parts_for(key.has_value(), false);
  const std::size_t record_size = Record::size_for(payload, parts);
  Channel* const channel = channel_at_hand(core, type.posting_fingerprint);
  ChunkQueue& queue = core.queue.ordinary;
  if (EVENTSYS_UNLIKELY(channel == nullptr || !queue.is_granted(record_size))) return nullptr;
  Record& record = Record::start(queue.extend(record_size), record_size, payload, parts, key);
  record.event = channel;
  return record.bytes() + Record::header_size(parts);
}

inline void drop_latest(Core& core, LatestPost& post) noexcept {
  dispose(core, post.record());
  core.queue.latest.give_back(post);
}

EVENTSYS_NOINLINE inline void post_latest(Core& core, const EventBuilder& event, EventKey key) {
  EVENTSYS_CHECK_THREAD(core, );
  Channel* const channel = open_channel_to_store(core, event);
  if (channel == nullptr) return;
  LatestPosts& latest = core.queue.latest;
  const std::size_t size = Record::size_for(event.payload, Record::with_both);
  if (latest.replaceable(channel->index, key) == nullptr && !has_room(core, *channel, size)) return;

  const Building building(core, core.queue.building_latest);
  LatestPost& post = latest.take_block(channel->index, size);
  auto undo = finally([&] { latest.give_back(post); });
  Record& record =
      Record::start(&post + 1, size, event.payload, Record::parts_for(key.has_value(), true), key);
  event.build(record.payload(), event.arguments);
  undo.dismiss();
  if (!core.is_open()) return drop_latest(core, post);

  record.event = channel;
  record.sign(*event.type);
  LatestPost* const replaced = latest.replaceable(channel->index, key);
  if (replaced != nullptr) latest.unlink(*replaced);
  latest.link(post, core.queue.ordinary.pushed());
  core.queue.renew_grant();
  announce_queued(core, *channel, record, true, EVENTSYS_RETURN_ADDRESS());
  if (replaced != nullptr) drop_latest(core, *replaced);
}

}  // namespace detail
}  // namespace ev

// Posting and draining.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "dispatch.hpp"

namespace ev {
namespace detail {

/// An event that is yet to be built, at whatever address is found for it.
struct Parcel {
  EventType* type;
  std::size_t size;
  std::size_t alignment;
  Destroy destroy;
  void (*build)(void* where, void* arguments);
  void* arguments;
};

/// For a payload that can be copied as bytes, and that the caller writes afterwards.
inline Parcel blank_parcel(EventType& type, std::size_t size) noexcept {
  return Parcel{&type, size, alignof(Record), nullptr, [](void*, void*) {}, nullptr};
}

/// Tells the observers of a post, and returns its id; 0 if there are none. `post` needs no id or
/// event. The channel must be open.
inline std::uint64_t announce(Core& core, const Channel& channel, PostInfo post) noexcept {
  if (!core.is_observed()) return 0;
  post.id = ++core.last_post;
  post.event = channel.info();
  notify(core, [&post](Observer& observer) { observer.on_post(post); });
  return post.id;
}

inline void announce_end(Core& core, std::uint64_t post) noexcept {
  if (post != 0) notify(core, [post](Observer& observer) { observer.on_post_end(post); });
}

inline void announce_drain(Core& core, Route route) noexcept {
  notify(core, [route](Observer& observer) { observer.on_drain(route); });
}

/// Ends the life of a record that has an envelope. The caller holds the core.
inline void dispose(Core& core, Record& record) noexcept {
  announce_end(core, record.envelope().post);
  record.destroy_payload();
}

inline Channel& channel_of(const Record& record) noexcept {
  return *static_cast<Channel*>(record.event);
}

/// Raises a record that has an envelope. The caller holds the core.
inline void deliver(Core& core, Record& record, Route route) {
  const Envelope& envelope = record.envelope();
  raise_on(core, channel_of(record), record.payload(), envelope.key,
           Origin{route, envelope.post, nullptr});
}

/// The same, and disposes of it whatever happens.
EVENTSYS_NOINLINE inline void deliver_full(Core& core, Record& record) {
  const auto spent = finally([&] { dispose(core, record); });
  deliver(core, record, Route::queue);
}

/// Keeps the bus's state alive and keeps a drain from starting, while users' code runs on memory
/// that the queue owns.
class QueueLock : Pinned {
 public:
  explicit QueueLock(Core& core) noexcept : hold_(core), core_(core) { ++core.queue_locks; }
  ~QueueLock() { --core_.queue_locks; }

 private:
  Hold hold_;
  Core& core_;
};

inline std::size_t pending_count(const Core& core) noexcept {
  return static_cast<std::size_t>(core.queue.pushed() - core.queue.popped()) + core.latest.size();
}

EVENTSYS_NOINLINE inline std::size_t queue_room(const Core& core) noexcept {
  const std::size_t used = core.queue.bytes() + core.latest.bytes();
  return used < core.queue_limit ? core.queue_limit - used : 0;
}

EVENTSYS_COLD inline void report_full(const Core& core, const Channel& channel) {
  report_joined(
      &core,
      {"posting ", channel.name.c_str(), " would take the queue past its limit of ",
       decimal(core.queue_limit).c_str(), " bytes. Drain more often, or call set_queue_limit."});
}

/// False after reporting that there is none.
inline bool has_room(const Core& core, const Channel& channel, std::size_t size) {
  if (size <= queue_room(core)) return true;
  report_full(core, channel);
  return false;
}

inline void drop_latest(Core& core, Latest& post) noexcept {
  dispose(core, post.record());
  post.owner->give_back(&post);
}

/// Destroys every pending post. The caller holds the core.
inline void discard_posts(Core& core) noexcept {
  while (core.queue.popped() != core.queue.pushed()) {
    Record& record = core.queue.pop();
    if (!record.is_plain()) dispose(core, record);
  }
  while (Latest* post = core.latest.oldest()) {
    core.latest.unlink(*post);
    drop_latest(core, *post);
  }
}

inline PostInfo queued_at(EventKey key, const void* caller) noexcept {
  return PostInfo{0, EventInfo{0, nullptr}, key, Route::queue, caller, 0, 0};
}

/// The path that can serve any `post`. Returns the payload, or null if nothing was posted.
EVENTSYS_NOINLINE inline void* post_full(Core& core, const Parcel& parcel, EventKey key,
                                         const void* caller) {
  Channel* channel = core.closed ? nullptr : open_channel(core, *parcel.type);
  const std::size_t size = Record::full_size(parcel.size, parcel.alignment);
  if (channel == nullptr || !has_room(core, *channel, size)) return nullptr;
  core.queue.reserve(size);
  Record* record = Record::start_full(core.queue.extend(size), size, parcel.alignment,
                                      Envelope{parcel.destroy, key, 0});

  const QueueLock lock(core);
  parcel.build(record->payload(), parcel.arguments);
  if (core.closed) {
    record->destroy_payload();
    return nullptr;
  }
  record->event = channel;
  core.queue.commit();
  record->envelope().post = announce(core, *channel, queued_at(key, caller));
  return record->payload();
}

EVENTSYS_NOINLINE inline void post_parcel(Core& core, const Parcel& parcel, EventKey key) {
  EVENTSYS_CHECK_THREAD(core, );
  post_full(core, parcel, key, EVENTSYS_RETURN_ADDRESS());
}

/// Queues a plain record of `size` bytes. Returns where the caller must write its payload, or null
/// if nothing was posted.
EVENTSYS_NOINLINE inline void* post_plain(Core& core, EventType& type, std::size_t size) {
  if (core.is_observed() || core.closed) {
    return post_full(core, blank_parcel(type, size - sizeof(Record)), EventKey(),
                     EVENTSYS_RETURN_ADDRESS());
  }
  Channel* channel = open_channel(core, type);
  if (channel == nullptr || !has_room(core, *channel, size)) return nullptr;
  core.queue.reserve(size);
  void* payload = core.queue.push_plain(channel, size);
  core.queue.allow(queue_room(core));
  return payload;
}

/// The usual case of `post_plain`, or null. Finding the channel costs less here than in the drain,
/// because the processor is waiting for the last post's write position anyway.
EVENTSYS_INLINE_LATE void* post_by_shortcut(Core& core, EventType& type, std::size_t size) {
  Channel* channel = entry_of(core, type).value;
  if (EVENTSYS_UNLIKELY(channel == nullptr || !core.queue.is_allowed(size))) return nullptr;
  return core.queue.push_plain(channel, size);
}

EVENTSYS_NOINLINE inline void post_latest_parcel(Core& core, const Parcel& parcel, EventKey key) {
  EVENTSYS_CHECK_THREAD(core, );
  Channel* channel = core.closed ? nullptr : open_channel(core, *parcel.type);
  if (channel == nullptr) return;
  const std::size_t size = Record::full_size(parcel.size, parcel.alignment);
  if (channel->latest.find(key) == nullptr && !has_room(core, *channel, size)) return;

  const QueueLock lock(core);
  Latest* post = channel->latest.take_block(size);
  auto undo = finally([post] { post->owner->give_back(post); });
  Record* record =
      Record::start_full(post->memory(), size, parcel.alignment, Envelope{parcel.destroy, key, 0});
  parcel.build(record->payload(), parcel.arguments);
  undo.dismiss();
  if (core.closed) return drop_latest(core, *post);

  record->event = channel;
  Latest* replaced = channel->latest.find(key);
  if (replaced != nullptr) core.latest.unlink(*replaced);
  core.latest.link(*post, core.queue.pushed());
  core.queue.allow(0);
  record->envelope().post = announce(core, *channel, queued_at(key, EVENTSYS_RETURN_ADDRESS()));
  if (replaced != nullptr) drop_latest(core, *replaced);
}

EVENTSYS_NOINLINE inline void deliver_latest(Core& core, Latest& post) {
  core.latest.unlink(post);
  const auto spent = finally([&post] { post.owner->give_back(&post); });
  deliver_full(core, post.record());
}

/// Delivers the post at `record` if it is plain and has a shortcut. True if it did, and the gate is
/// still this loop's own.
EVENTSYS_INLINE bool deliver_by_shortcut(Core& core, Record*& record, std::uint64_t& popped) {
  if (EVENTSYS_UNLIKELY(!record->is_plain())) return false;
  const Shortcut shortcut = channel_of(*record).shortcut;
  if (EVENTSYS_UNLIKELY(shortcut.begin == nullptr)) return false;
  const void* payload = record + 1;
  record = core.queue.pass(record, popped);
  Slot* next = call_first_run(core, shortcut.begin, shortcut.end, payload);
  if (EVENTSYS_LIKELY(next == core.gate)) return true;
  finish_fast_raise(core, next, payload);
  return false;
}

/// Delivers up to `count` posts, for as long as the fast path serves them, and returns how many.
EVENTSYS_NOINLINE inline std::size_t deliver_fast(Core& core, std::size_t count) {
  Record* record = core.queue.front();
  std::uint64_t popped = core.queue.popped();
  const std::uint64_t end = popped + count;
  // Two call sites, for the reason given in `finish_fast_raise`.
  while (deliver_by_shortcut(core, record, popped) && EVENTSYS_LIKELY(popped != end)) {
    if (!deliver_by_shortcut(core, record, popped) || EVENTSYS_UNLIKELY(popped == end)) break;
  }
  core.update_gate();
  return count - static_cast<std::size_t>(end - popped);
}

/// Delivers at least one and at most `count` ordinary posts, and returns how many.
inline std::size_t deliver_queued(Core& core, std::size_t count) {
  const std::size_t delivered = core.gate == nullptr ? deliver_fast(core, count) : 0;
  if (delivered != 0) return delivered;
  Record& record = core.queue.pop();
  if (record.is_plain()) {
    raise_on(core, channel_of(record), &record + 1, EventKey(), Origin{Route::queue, 0, nullptr});
  } else {
    deliver_full(core, record);
  }
  return 1;
}

EVENTSYS_NOINLINE inline std::size_t drain_queue(Core& core) {
  EVENTSYS_CHECK_THREAD(core, 0);
  if (core.queue_locks != 0 || !may_deliver(core, "drain")) return 0;
  const QueueLock lock(core);
  const std::uint64_t queue_end = core.queue.pushed();
  const std::uint64_t latest_end = core.latest.next_serial();
  announce_drain(core, Route::queue);

  std::size_t delivered = 0;
  while (!core.closed) {
    Latest* latest = core.latest.oldest();
    if (latest != nullptr && latest->serial >= latest_end) latest = nullptr;
    const std::uint64_t run =
        (latest != nullptr ? latest->queued_before : queue_end) - core.queue.popped();
    if (run != 0) {
      delivered += deliver_queued(core, static_cast<std::size_t>(run));
    } else if (latest != nullptr) {
      deliver_latest(core, *latest);
      ++delivered;
    } else {
      break;
    }
  }
  core.queue.rewind();
  return delivered;
}

}  // namespace detail
}  // namespace ev

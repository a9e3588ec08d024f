// The senders' side of a lane.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "lane_reader.hpp"

namespace ev {
namespace detail {

/// A call of `post` or `try_post`, besides its event.
struct Posting {
  EventKey key;
  bool must_succeed;  // True for `post`, and false for `try_post`.
};

class Lane : public LaneReader {
 public:
  Lane(Shared<MailboxShare> shared, const LaneOptions& options);

  /// Posts a payload that can be copied as bytes.
  template <class View>
  EVENTSYS_INLINE bool post_bytes(EventType& type, const View& view, Posting posting) {
    if (options_.is_locked) return post_bytes_locked(type, view, posting);
    if (EVENTSYS_LIKELY(write_unchecked(type, view, posting.key))) return publish(), true;
    const View copy(view);  // A copy keeps `view` in registers.
    return post_built(builder_of_copy(type, copy), posting);
  }

  /// Its return address is in the user's code, because every caller up to there inlines.
  bool post_built(const EventBuilder& event, Posting posting);

  /// The sender will post no more.
  void abandon() noexcept;

  std::atomic<std::size_t> holders{1};

 private:
  using Lock = std::unique_lock<LaneLock>;

  /// How a post lies in the chain.
  struct Layout {
    PayloadType payload;
    StoredEvent::Parts parts;
    std::size_t size;
  };

  [[noreturn]] static void refuse(const EventType& type, const std::string& why);

  // The quick way, for a payload that can be copied as bytes.

  template <class View>
  EVENTSYS_INLINE bool write_unchecked(EventType& type, const View& view, EventKey key) noexcept {
    const PayloadType payload = {sizeof(View), alignof(View), nullptr};
    const StoredEvent::Parts parts = StoredEvent::parts_for(key.has_value(), false);
    const std::size_t size = StoredEvent::size_for(payload, parts);
    if (size > unchecked_room_ ||
        shared_->changes.load(std::memory_order_relaxed) != seen_changes_) {
      return false;
    }
    unchecked_room_ -= size;
    StoredEvent& stored = StoredEvent::start(chain_.extend(size), size, payload, parts, key);
    stored.event = &type;
    ::new (stored.bytes() + StoredEvent::header_size(parts)) View(view);
    return true;
  }

  /// By value, `posting` would be written in fields and copied whole, and that load stalls.
  template <class View>
  EVENTSYS_NOINLINE bool post_bytes_locked(EventType& type, View view, const Posting& posting) {
    Lock lock(mutex_);
    if (EVENTSYS_UNLIKELY(!write_unchecked(type, view, posting.key))) {
      const View copy(view);
      const EventBuilder event = builder_of_copy(type, copy);
      const Layout layout = layout_for(event.payload, posting.key, false);
      if (!has_room(layout.size)) return reject(&lock, type, posting);
      StoredEvent& stored = start_stored(layout, posting.key, EVENTSYS_RETURN_ADDRESS());
      event.build(stored.payload(), event.arguments);
      stored.event = &type;
      update_unchecked_room();
    }
    publish(lock);
    return true;
  }

  /// False if it came too late for `close`.
  EVENTSYS_INLINE bool publish() noexcept {
    const bool in_time = written_.exchange(chain_.write.passed) != closed;
    shared_->wakeups.ring();
    return in_time;
  }

  /// Once the lock is released, the mailbox's thread may destroy the lane.
  EVENTSYS_INLINE void publish(Lock& lock) noexcept {
    written_.store(chain_.write.passed, std::memory_order_release);
    if (EVENTSYS_LIKELY(!shared_->wakeups.is_wanted())) return;
    const Shared<MailboxShare> held = shared_;
    lock.unlock();
    held->wakeups.ring();
  }

  // Room.

  std::size_t free_room() const noexcept;

  bool has_room(std::size_t size) noexcept { return !notices_closing() && size <= free_room(); }

  /// The closing shows here before it shows in `changes`, and no later post may take the quick way.
  bool notices_closing() noexcept {
    if (!shared_->wakeups.is_closed()) return false;
    unchecked_room_ = 0;
    return true;
  }

  /// Works out how many bytes may be written without checks. It must follow any other write.
  void update_unchecked_room() noexcept;

  /// For a lane that never waits, and has no room. `lock` may be null.
  bool reject(Lock* lock, const EventType& type, Posting posting);

  /// For a lane without a lock that has no room. False if it gets none.
  bool wait_for_room(const EventType& type, std::size_t size, Posting posting);

  // The general way.

  /// A post that is observed gets an Envelope, unless its room is too small for that.
  Layout layout_for(const PayloadType& payload, EventKey key, bool needs_envelope) const noexcept;

  /// Writes all but the payload and `event`.
  StoredEvent& start_stored(const Layout& layout, EventKey key, const void* caller);

  /// What the payload's constructor posts comes after it, and is published with it.
  bool post_in_place(const EventBuilder& event, Posting posting, const void* caller);

  void end_building(StoredEvent& stored, ChainPlace place) noexcept;

  /// No user's code may run under the lock, so the payload is built in a block of its own.
  bool post_apart(const EventBuilder& event, Posting posting, const void* caller);

  CacheGap before_building_;
  std::uint32_t building_ = 0;  // Without a lock: the constructors that are running.
  std::size_t promised_ = 0;    // With one: the room of their posts.
  Shared<Lane> last_share_;
};

/// Sends an event as a Maker gives it.
struct SendToLane {
  Lane& lane;
  EventType& type;
  Posting posting;

  EVENTSYS_INLINE bool operator()(const EventBuilder& event) const {
    return lane.post_built(event, posting);
  }
  template <class View>
  EVENTSYS_INLINE bool operator()(const View& view) const {
    return lane.post_bytes(type, view, posting);
  }
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "lane_writer.ipp"
#endif

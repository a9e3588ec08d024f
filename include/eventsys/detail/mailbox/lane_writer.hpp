// The senders' side of a lane.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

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
  Lane(Shared<MailboxShare> shared, const LaneOptions& options)
      : LaneReader(std::move(shared), options) {}

  /// Posts a payload that can be copied as bytes.
  template <class View>
  EVENTSYS_INLINE bool post_bytes(EventType& type, const View& view, Posting posting) {
    if (options_.is_locked) return post_bytes_locked(type, view, posting);
    if (EVENTSYS_LIKELY(write_unchecked(type, view, posting.key))) return publish(), true;
    const View copy(view);  // A copy keeps `view` in registers.
    return post_built(builder_of_copy(type, copy), posting);
  }

  /// Its return address is in the user's code, because every caller up to there inlines.
  EVENTSYS_NOINLINE bool post_built(const EventBuilder& event, Posting posting) {
    if (event.slices) refuse(*event.type, slicing_error);
    return options_.is_locked ? post_apart(event, posting, EVENTSYS_RETURN_ADDRESS())
                              : post_in_place(event, posting, EVENTSYS_RETURN_ADDRESS());
  }

  /// The sender will post no more.
  void abandon() noexcept {
    if (building_ != 0) {  // A payload's constructor has destroyed the sender.
      last_share_ = Shared<Lane>::again(this);
      return;
    }
    // A mailbox that is woken only by posts may not look at this lane for a long time.
    chain_.spares.free_all();
    abandoned_.store(true, std::memory_order_release);
  }

  std::atomic<std::size_t> holders{1};

 private:
  using Lock = std::unique_lock<LaneLock>;

  /// How a post lies in the chain.
  struct Layout {
    PayloadType payload;
    StoredEvent::Parts parts;
    std::size_t size;
  };

  // Throws on the sender's thread, where the bus's error handler must not run.
  [[noreturn]] EVENTSYS_COLD static void refuse(const EventType& type, const std::string& why) {
    fail(Error("a sender cannot post " + name_of(type) + ": " + why));
  }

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

  template <class View>
  EVENTSYS_NOINLINE bool post_bytes_locked(EventType& type, View view, Posting posting) {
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

  std::size_t free_room() const noexcept {
    const std::uint64_t taken = chain_.write.passed - released_.load() + promised_;
    const std::size_t all = room();
    return taken < all ? all - static_cast<std::size_t>(taken) : 0;
  }

  bool has_room(std::size_t size) const noexcept {
    return !shared_->wakeups.is_closed() && size <= free_room();
  }

  /// Works out how many bytes may be written without checks. It must follow any other write.
  void update_unchecked_room() noexcept {
    seen_changes_ = shared_->changes.load(std::memory_order_acquire);
    const bool needs_checks = shared_->wakeups.is_closed() || shared_->is_observed.load();
    const std::size_t free = needs_checks ? 0 : free_room();
    unchecked_room_ = free < chain_.room_in_chunk() ? free : chain_.room_in_chunk();
  }

  /// For a lane that never waits, and has no room. `lock` may be null.
  EVENTSYS_COLD bool reject(Lock* lock, const EventType& type, Posting posting) const {
    const bool is_error = posting.must_succeed && !shared_->wakeups.is_closed();
    const std::size_t limit = room();
    if (lock != nullptr) lock->unlock();
    if (!is_error) return false;
    refuse(type, "it would take the mailbox past its limit of " + decimal(limit) +
                     " bytes. Drain more often, or call Mailbox::set_limit.");
  }

  /// For a lane without a lock that has no room. False if it gets none.
  EVENTSYS_NOINLINE bool wait_for_room(const EventType& type, std::size_t size, Posting posting) {
    if (!options_.waits) return reject(nullptr, type, posting);
    while (!has_room(size)) {
      if (shared_->wakeups.is_closed()) return false;
      if (size > room()) {
        refuse(type, "it takes " + decimal(size) + " bytes, and the sender's room is " +
                         decimal(room()) +
                         (options_.fixed_room != 0 ? ". Ask Mailbox::sender for more."
                                                   : ". Call Mailbox::set_limit."));
      }
      if (!posting.must_succeed) return false;
      if (building_ != 0) refuse(type, "its room is full, and it is copying another event.");
      if (shared_->draining_thread.load(std::memory_order_relaxed) == thread_token()) {
        refuse(type,
               "its room is full, and the drain that would empty it is waiting for this call.");
      }
      waiting_.store(true);
      shared_->wakeups.await_room([&] { return size <= free_room() || size > room(); });
      waiting_.store(false);
    }
    return true;
  }

  // The general way.

  /// A post that is observed gets an Envelope, unless its room is too small for that.
  Layout layout_for(const PayloadType& payload, EventKey key, bool needs_envelope) const noexcept {
    const StoredEvent::Parts full = StoredEvent::parts_for(key.has_value(), true);
    const std::size_t size = StoredEvent::size_for(payload, full) + sizeof(Envelope) +
                             (options_.is_locked ? sizeof(PayloadBlock) : 0);
    if (needs_envelope || (shared_->is_observed.load() && size <= room()))
      return {payload, full, size};
    const StoredEvent::Parts plain = StoredEvent::parts_for(key.has_value(), false);
    return {payload, plain, StoredEvent::size_for(payload, plain)};
  }

  /// Writes all but the payload and `event`.
  StoredEvent& start_stored(const Layout& layout, EventKey key, const void* caller) {
    char* const where = chain_.grow_and_extend(layout.size);
    unchecked_room_ = 0;
    StoredEvent& stored = StoredEvent::start(where, layout.size, layout.payload, layout.parts, key);
    if (!stored.has_disposal()) return stored;
    const std::chrono::nanoseconds now = shared_->is_observed.load()
                                             ? std::chrono::steady_clock::now().time_since_epoch()
                                             : std::chrono::steady_clock::duration();
    ::new (&envelope_of(stored)) Envelope{{caller, now.count()}};
    if (options_.is_locked) ::new (&payload_block_of(stored)) PayloadBlock{nullptr, 0};
    return stored;
  }

  /// What the payload's constructor posts comes after it, and is published with it.
  bool post_in_place(const EventBuilder& event, Posting posting, const void* caller) {
    const Layout layout = layout_for(event.payload, posting.key, event.payload.destroy != nullptr);
    if (!has_room(layout.size) && !wait_for_room(*event.type, layout.size, posting)) return false;
    const ChainPlace place = chain_.write;
    StoredEvent& stored = start_stored(layout, posting.key, caller);
    ++building_;
    const auto built = finally([&] { end_building(stored, place); });
    event.build(stored.payload(), event.arguments);
    stored.event = event.type;
    return true;
  }

  void end_building(StoredEvent& stored, ChainPlace place) noexcept {
    const bool is_newest = chain_.write.passed == place.passed + stored.size;
    if (stored.event == nullptr) is_newest ? chain_.retract(stored) : stored.discard();
    if (--building_ != 0) return;
    const Shared<Lane> held = std::move(last_share_);
    const std::uint64_t end = chain_.write.passed;
    update_unchecked_room();
    if (end != place.passed && !publish()) {
      while (place.passed != end) {
        StoredEvent& late = pass(place);
        if (late.event != nullptr) late.destroy_payload();
      }
    }
    if (held.get() != nullptr) abandon();
  }

  /// No user's code may run under the lock, so the payload is built in a block of its own.
  bool post_apart(const EventBuilder& event, Posting posting, const void* caller) {
    const PayloadType pointer = {sizeof(void*), alignof(void*), event.payload.destroy};
    const Layout layout = layout_for(pointer, posting.key, true);
    const std::size_t block_size =
        StoredEvent::size_for(event.payload, StoredEvent::plain) - sizeof(StoredEvent);
    const Shared<Lane> held = Shared<Lane>::again(this);  // A constructor may destroy the mailbox.
    {
      // The room comes first, so that the arguments are untouched if there is none.
      Lock lock(mutex_);
      if (!has_room(layout.size + block_size)) return reject(&lock, *event.type, posting);
      promised_ += layout.size + block_size;
      unchecked_room_ = 0;
    }
    void* block = nullptr;
    void* payload = nullptr;
    auto undo = finally([&] {
      if (payload != nullptr && pointer.destroy != nullptr) pointer.destroy(payload);
      ::operator delete(block);
      const Lock lock(mutex_);
      promised_ -= layout.size + block_size;
    });
    block = ::operator new(block_size);
    void* const aligned = align_up(static_cast<char*>(block), event.payload.alignment);
    event.build(aligned, event.arguments);
    payload = aligned;

    Lock lock(mutex_);
    if (shared_->wakeups.is_closed()) return true;
    StoredEvent& stored = start_stored(layout, posting.key, caller);
    undo.dismiss();
    stored.point_at(payload);
    stored.event = event.type;
    payload_block_of(stored) = PayloadBlock{block, block_size};
    chain_.write.passed += block_size;
    promised_ -= layout.size + block_size;
    publish(lock);
    return true;
  }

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

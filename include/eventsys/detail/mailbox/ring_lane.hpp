// The lane of a sender that has a fixed room: a ring of records with one writer and one reader.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "lane.hpp"

namespace ev {
namespace detail {

/// A place in a ring.
struct RingPosition {
  std::size_t total;   // Bytes passed so far. It may wrap; only differences count.
  std::size_t offset;  // In the buffer.

  void pass(std::size_t size, std::size_t room) noexcept {
    total += size;
    offset += size;
    if (EVENTSYS_UNLIKELY(offset >= room)) offset -= room;
  }
};

class RingLane : public Lane {
 public:
  // A record that starts near the ring's end runs on into the buffer's second half rather than
  // wrapping. Little of that half is ever touched.
  RingLane(Shared<MailboxShare> shared, std::size_t room)
      : Lane(std::move(shared), false), room_(room), buffer_(new char[2 * room]) {}

  // The sender's side.

  /// Posts a payload that has no key and can be copied as bytes.
  template <class View>
  EVENTSYS_INLINE bool post_plain(EventType& type, const View& view, bool may_wait) {
    const std::size_t size = plain_size(sizeof(View));
    if (EVENTSYS_LIKELY(size <= known_room_ && !is_observed() && !shared_->wakeups.is_closed())) {
      ::new (start_plain(type, size) + 1) View(view);
      publish(size);
      return true;
    }
    Record* record = start_plain_slowly(type, sizeof(View), may_wait);
    if (record == nullptr) return false;
    ::new (record->payload()) View(view);
    publish(record->size);
    return true;
  }

  EVENTSYS_NOINLINE bool post_built(const EventBuilder& event, EventKey key, bool may_wait) {
    Record* record = write_full(event, key, may_wait, EVENTSYS_RETURN_ADDRESS());
    if (record == nullptr) return false;
    if (!publish(record->size)) record->destroy_payload();
    return true;
  }

  /// The sender will post no more.
  void abandon() noexcept {
    // A mailbox that is woken only by posts may not look at this lane for a long time.
    if (released_.load() == write_.total) buffer_.reset();
    abandoned_.store(true, std::memory_order_release);
  }

  // The mailbox's side.

  bool has_mail() const noexcept { return written_.load() != read_.total; }
  bool has_marked_mail() const noexcept { return marked_ != read_.total; }
  bool is_finished() const noexcept {
    return abandoned_.load(std::memory_order_acquire) && !has_mail();
  }

  /// Fixes what the next `deliver_marked` covers.
  void mark() noexcept { marked_ = written_.load(); }

  /// The caller holds the core.
  std::size_t deliver_marked(Core& core, std::uint32_t sender) {
    std::size_t delivered = 0;
    while (has_marked_mail() && may_deliver_to(core)) {
      // Room is given back in quarters, so that a waiting sender refills while this empties.
      const auto give_back = finally([this] { release_room(); });
      const std::size_t start = read_.total;
      do {
        Record& record = pop();
        if (EVENTSYS_UNLIKELY(record.event == nullptr)) continue;
        deliver_one(core, record, sender);
        ++delivered;
      } while (has_marked_mail() && read_.total - start < room_ / 4 && may_deliver_to(core));
    }
    return delivered;
  }

  /// Destroys what is pending, once the mailbox is closed. The sender destroys any later post.
  void close() noexcept {
    for (marked_ = written_.exchange(discarded); has_marked_mail();) pop().destroy_payload();
  }

  /// Destroys the pending posts whose record `matches`, and returns how many.
  template <class Matches>
  std::size_t discard_where(Matches matches) noexcept {
    std::size_t count = 0;
    const std::size_t end = written_.load();
    for (RingPosition at = read_; !shared_->wakeups.is_closed() && at.total != end;) {
      Record& record = *reinterpret_cast<Record*>(&buffer_[at.offset]);
      at.pass(record.size, room_);
      if (record.event == nullptr || !matches(record)) continue;
      const Destroy destroy = record.destructor();
      void* const payload = record.payload();
      record.discard();
      if (destroy != nullptr) destroy(payload);
      ++count;
    }
    return count;
  }

 private:
  enum : std::size_t { discarded = 1 };  // No sum of records' sizes is odd.

  bool has_room(std::size_t size) noexcept {
    if (size > known_room_) known_room_ = room_ - (write_.total - released_.load());
    return size <= known_room_;
  }

  bool make_room(const EventType& type, std::size_t size, bool may_wait) {
    if (shared_->wakeups.is_closed()) return false;
    if (building_) refuse(type, "it is in the middle of copying another event.");
    if (size > room_) {
      refuse(type, "it takes " + decimal(size) + " bytes, and the sender's room is " +
                       decimal(room_) + ". Ask Mailbox::sender for more.");
    }
    if (has_room(size)) return true;
    if (!may_wait) return false;
    if (shared_->draining_thread.load(std::memory_order_relaxed) == thread_token()) {
      refuse(type, "its room is full, and the drain that would empty it is waiting for this call.");
    }
    waiting_.store(true);
    shared_->wakeups.await_room([&] { return has_room(size); });
    waiting_.store(false);
    return !shared_->wakeups.is_closed();
  }

  /// False if it came too late for `close`.
  EVENTSYS_INLINE bool publish(std::size_t size) noexcept {
    write_.pass(size, room_);
    known_room_ -= size;
    const bool in_time = written_.exchange(write_.total) != discarded;
    shared_->wakeups.ring();
    return in_time;
  }

  EVENTSYS_NOINLINE Record* start_plain_slowly(EventType& type, std::size_t size, bool may_wait) {
    const EventBuilder event = blank_builder(type, size);
    if (is_observed() && full_size(event) <= room_) {
      return write_full(event, EventKey(), may_wait, EVENTSYS_RETURN_ADDRESS());
    }
    if (!make_room(type, plain_size(size), may_wait)) return nullptr;
    return start_plain(type, plain_size(size));
  }

  EVENTSYS_INLINE Record* start_plain(EventType& type, std::size_t size) noexcept {
    Record& record =
        Record::start(&buffer_[write_.offset], size, {0, 1, nullptr}, Record::plain, {});
    record.event = &type;
    return &record;
  }

  EVENTSYS_INLINE static constexpr std::size_t plain_size(std::size_t payload) {
    return Record::size_for({payload, 1, nullptr}, Record::plain);
  }

  Record* write_full(const EventBuilder& event, EventKey key, bool may_wait, const void* caller) {
    if (event.slices) refuse(*event.type, slicing_error);
    if (!make_room(*event.type, full_size(event), may_wait)) return nullptr;
    const std::size_t room = known_room_;
    known_room_ = 0;
    building_ = true;
    const auto built = finally([&] {
      known_room_ = room;
      building_ = false;
    });
    return &build_full(&buffer_[write_.offset], event, key, caller);
  }

  Record& pop() noexcept {
    Record& record = *reinterpret_cast<Record*>(&buffer_[read_.offset]);
    read_.pass(record.size, room_);
    return record;
  }

  void release_room() noexcept {
    released_.store(read_.total);
    if (waiting_.load()) shared_->wakeups.wake_sleepers();
  }

  const std::size_t room_;
  std::unique_ptr<char[]> buffer_;
  std::atomic<bool> waiting_{false};

  CacheGap before_sender_;
  RingPosition write_ = {0, 0};
  std::size_t known_room_ = 0;
  bool building_ = false;

  CacheGap before_written_;
  std::atomic<std::size_t> written_{0};

  CacheGap before_mailbox_;
  RingPosition read_ = {0, 0};
  std::size_t marked_ = 0;

  CacheGap before_released_;
  std::atomic<std::size_t> released_{0};
};

}  // namespace detail
}  // namespace ev

// The lane of senders that never wait: two queues, one being filled under a lock while the other is
// being drained.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>

#include "lane.hpp"

namespace ev {
namespace detail {

/// For a few instructions' work. It takes one atomic operation where std::mutex takes two.
class BriefMutex {
 public:
  EVENTSYS_INLINE void lock() noexcept {
    if (EVENTSYS_UNLIKELY(locked_.exchange(true, std::memory_order_acquire))) wait();
  }
  EVENTSYS_INLINE void unlock() noexcept { locked_.store(false, std::memory_order_release); }

 private:
  EVENTSYS_NOINLINE void wait() noexcept {
    // Only sleeping lets a holder of lower priority run.
    for (unsigned tries = 0; locked_.exchange(true, std::memory_order_acquire); ++tries) {
      tries < 64 ? std::this_thread::yield()
                 : std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  std::atomic<bool> locked_{false};
};

/// Any number of threads may post at once. No user's code runs under the lock, so a full record is
/// built in a block of its own, and the queue gets a record that points at it.
class GrowingLane : public Lane {
 public:
  explicit GrowingLane(Shared<MailboxShare> shared) noexcept : Lane(std::move(shared), true) {}
  ~GrowingLane() {
    for (ChunkQueue* queue : {reading_, writing_}) {
      queue->trim();
      queue->shrink_to_fit();
    }
  }

  // The senders' side. Past the limit, these two throw if `must_fit`, and else return false.

  /// Posts a payload that can be copied as bytes.
  template <class View>
  EVENTSYS_NOINLINE bool post_plain(EventType& type, View view, EventKey key, bool must_fit) {
    if (EVENTSYS_UNLIKELY(is_observed())) {
      return post_full(builder_of_copy(type, view), key, must_fit, EVENTSYS_RETURN_ADDRESS());
    }
    const PayloadType payload = {sizeof(View), alignof(View), nullptr};
    const Record::Parts parts = Record::parts_for(key.has_value(), false);
    const std::size_t size = Record::size_for(payload, parts);
    std::unique_lock<BriefMutex> lock(mutex_);
    if (EVENTSYS_UNLIKELY(!has_credit(size))) return turn_away(lock, type, must_fit);
    Record& record = Record::start(extend(size), size, payload, parts, key);
    ::new (record.payload()) View(view);
    credit_ -= size;
    publish(lock, record, &type, size);
    return true;
  }

  EVENTSYS_NOINLINE bool post_built(const EventBuilder& event, EventKey key, bool must_fit) {
    return post_full(event, key, must_fit, EVENTSYS_RETURN_ADDRESS());
  }

  /// The sender will post no more.
  void abandon() noexcept { abandoned_.store(true, std::memory_order_release); }

  // The mailbox's side.

  bool has_mail() noexcept {
    const std::lock_guard<BriefMutex> lock(mutex_);
    return size_of(*reading_) + size_of(*writing_) != 0;
  }
  bool has_marked_mail() const noexcept { return marked_ != 0; }
  bool is_finished() noexcept { return abandoned_.load(std::memory_order_acquire) && !has_mail(); }

  /// Fixes what the next `deliver_marked` covers.
  void mark() noexcept {
    const std::lock_guard<BriefMutex> lock(mutex_);
    marked_ = size_of(*reading_) + size_of(*writing_);
    load_ = {reading_->bytes() + writing_->bytes(), reading_->capacity() + writing_->capacity()};
    if (size_of(*reading_) == 0 && marked_ != 0) swap_queues();
  }

  /// The caller holds the core.
  std::size_t deliver_marked(Core& core, std::uint32_t sender) {
    std::size_t delivered = 0;
    while (marked_ != 0 && may_deliver_to(core)) {
      if (size_of(*reading_) == 0) {  // It held what an exception had left.
        const std::lock_guard<BriefMutex> lock(mutex_);
        swap_queues();
      }
      const std::uint64_t count = marked_ < size_of(*reading_) ? marked_ : size_of(*reading_);
      marked_ -= count;
      ChunkQueue::Reader reader(*reading_);
      for (const std::uint64_t end = reader.popped() + count;
           reader.popped() != end && may_deliver_to(core);) {
        if (!reader.seek()) continue;
        Record& record = reader.pop();
        Record* const full = full_record_of(record);
        const auto spent = finally([full] {
          if (full != nullptr) ::operator delete(full);
        });
        deliver_one(core, full != nullptr ? *full : record, sender);
        ++delivered;
      }
    }
    reading_->rewind_if_empty();
    return delivered;
  }

  /// Destroys the pending posts whose record `matches`, and returns how many.
  template <class Matches>
  std::size_t discard_where(Matches matches) noexcept {
    std::size_t count = 0;
    Record* chain = nullptr;  // Through `event`.
    std::unique_lock<BriefMutex> lock(mutex_);
    for (ChunkQueue* queue : {reading_, writing_}) {
      ChunkQueue::Place place = {};
      while (Record* const record = queue->next(place, queue->pushed())) {
        if (!matches(*record)) continue;
        if (Record* const full = full_record_of(*record)) {
          full->event = chain;
          chain = full;
        }
        queue->discard(*record);
        ++count;
      }
    }
    lock.unlock();
    while (Record* const full = chain) {
      chain = static_cast<Record*>(full->event);
      full->destroy_payload();
      ::operator delete(full);
    }
    return count;
  }

  /// Destroys what is pending, once the mailbox is closed. A sender destroys any later post.
  void close() noexcept {
    discard_where([](const Record&) { return true; });
  }

  /// The bytes of its posts and of its queues, at the last `mark`.
  struct Load {
    std::size_t used;
    std::size_t held;
  };
  Load load() const noexcept { return load_; }

  /// Not during a drain.
  void shrink_to_fit() noexcept {
    const std::lock_guard<BriefMutex> lock(mutex_);
    reading_->shrink_to_fit();
    writing_->shrink_to_fit();
  }

 private:
  enum : std::size_t { first_capacity = 256, largest_advance = std::size_t{16} << 10 };

  static std::uint64_t size_of(const ChunkQueue& queue) noexcept {
    return queue.pushed() - queue.popped();
  }

  /// In a queue, a Disposal is the sign of a record that points at a full one.
  static Record* full_record_of(Record& record) noexcept {
    return record.has_disposal() ? *static_cast<Record**>(record.payload()) : nullptr;
  }

  /// False if the mailbox is closed or at its limit. Credit is taken in advance, so that threads
  /// seldom write to the count that they share, but never much more than the lane is using.
  EVENTSYS_INLINE bool has_credit(std::size_t size) noexcept {
    if (shared_->wakeups.is_closed()) return false;
    if (EVENTSYS_LIKELY(size <= credit_)) return true;
    const std::size_t advance = spent_ / 16 < largest_advance ? spent_ / 16 : largest_advance;
    credit_ += shared_->allowance.take(size - credit_, advance);
    return size <= credit_;
  }

  EVENTSYS_COLD bool turn_away(std::unique_lock<BriefMutex>& lock, const EventType& type,
                               bool must_fit) {
    const bool is_error = must_fit && !shared_->wakeups.is_closed();
    const std::size_t limit = shared_->allowance.limit();
    lock.unlock();
    if (!is_error) return false;
    refuse(type, "it would take the mailbox past its limit of " + decimal(limit) +
                     " bytes. Drain more often, or call Mailbox::set_limit.");
  }

  EVENTSYS_INLINE char* extend(std::size_t size) {
    if (EVENTSYS_UNLIKELY(!writing_->is_granted(size))) {
      writing_->reserve(size);
      writing_->grant(static_cast<std::size_t>(-1));
    }
    return writing_->extend(size);
  }

  /// Once the lock is released, the mailbox's thread may deliver the post and destroy the lane.
  EVENTSYS_INLINE void publish(std::unique_lock<BriefMutex>& lock, Record& record, void* event,
                               std::size_t cost) noexcept {
    writing_->commit(record, event);
    spent_ += cost;
    Wakeups& wakeups = shared_->wakeups;
    if (EVENTSYS_LIKELY(!wakeups.is_wanted())) return;
    const Shared<MailboxShare> held = shared_;
    lock.unlock();
    wakeups.ring();
  }

  bool post_full(const EventBuilder& event, EventKey key, bool must_fit, const void* caller) {
    if (event.slices) refuse(*event.type, slicing_error);
    const PayloadType pointer = {sizeof(void*), alignof(void*), nullptr};
    const std::size_t size = Record::size_for(pointer, Record::with_disposal);
    const std::size_t cost = size + full_size(event);
    const auto held = Shared<GrowingLane>::again(this);  // A constructor may destroy the mailbox.
    {
      // The credit comes first, so that the arguments are untouched if there is none.
      std::unique_lock<BriefMutex> lock(mutex_);
      if (!has_credit(cost)) return turn_away(lock, *event.type, must_fit);
      credit_ -= cost;
    }
    void* block = nullptr;
    Record* full = nullptr;
    auto undo = finally([&] {
      shared_->allowance.give_back(cost);
      if (full != nullptr) full->destroy_payload();
      ::operator delete(block);
    });
    block = ::operator new(full_size(event));
    full = &build_full(block, event, key, caller);

    std::unique_lock<BriefMutex> lock(mutex_);
    if (shared_->wakeups.is_closed()) return true;
    Record& record = Record::start(extend(size), size, pointer, Record::with_disposal, {});
    ::new (record.payload()) Record*(full);
    undo.dismiss();
    publish(lock, record, event.type, cost);
    return true;
  }

  /// The posts that a drain takes up no longer count towards the limit. Needs the lock.
  void swap_queues() noexcept {
    reading_->rewind_if_empty();
    std::swap(reading_, writing_);
    shared_->allowance.give_back(spent_ + credit_);
    spent_ = credit_ = 0;
  }

  CacheGap before_senders_;
  BriefMutex mutex_;
  ChunkQueue* writing_ = &one_;
  std::size_t credit_ = 0;  // Taken from the allowance, and not yet spent.
  std::size_t spent_ = 0;   // On the posts in `writing_`.

  CacheGap before_one_;
  ChunkQueue one_{nullptr, first_capacity};
  CacheGap before_other_;
  ChunkQueue other_{nullptr, first_capacity};

  CacheGap before_mailbox_;
  ChunkQueue* reading_ = &other_;
  std::uint64_t marked_ = 0;
  Load load_ = {0, 0};
};

}  // namespace detail
}  // namespace ev

// The mailbox's side of a lane: delivering and discarding.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "lane.hpp"

namespace ev {
namespace detail {

class LaneReader : public LaneState {
 public:
  bool has_mail() noexcept { return look() != popped(); }
  bool is_finished() noexcept { return abandoned_.load(std::memory_order_acquire) && !has_mail(); }

  /// Fixes what the next `deliver_marked` covers. Returns the bytes that those posts have needed.
  std::size_t mark() noexcept {
    const bool has_leftovers = has_marked_mail();
    marked_ = look();
    if (!has_marked_mail()) return 0;
    // A handler that posts must not be refused for the very posts that are being drained.
    if (!options_.waits && !has_leftovers) released_.store(marked_);
    const std::size_t one_chunk =
        (std::min<std::size_t>)(chain_.spares.held(), EventChain::usual_chunk);
    return static_cast<std::size_t>(marked_ - popped()) + one_chunk;
  }

  /// The caller holds the core. `sender` is as in PostInfo.
  std::size_t deliver_marked(Core& core, std::uint32_t sender) {
    std::size_t delivered = 0;
    const auto goes_on = [&] { return has_marked_mail() && is_open(core) && !is_closed_; };
    while (goes_on()) {
      // Room is given back in steps, so that a waiting sender refills while this empties.
      const std::uint64_t step_end = popped() + (std::min<std::size_t>)(room() / 4, longest_step);
      const auto give_back = finally([this] { release_room(); });
      do {
        StoredEvent& stored = chain_.read.stored();
        EventType* const type = static_cast<EventType*>(stored.event);
        if (EVENTSYS_LIKELY(type != nullptr)) prepare_delivery(core, *type, stored);
        pass(chain_.read);
        if (EVENTSYS_UNLIKELY(type == nullptr)) continue;
        deliver_one(core, *type, stored, sender);
        ++delivered;
      } while (popped() < step_end && goes_on());
    }
    return delivered;
  }

  /// Discards the pending posts that `keys` covers and whose stored event `matches`, and returns
  /// how many. Their payloads are left for `destroy_ended`.
  template <class Matches>
  std::size_t end_where(KeyFilter keys, Matches matches) noexcept {
    if (!has_mail()) return 0;
    std::size_t count = 0;
    by_key_.forget_popped(*this);
    by_key_.visit(*this, keys, end_, [&](StoredEvent& stored) {
      if (!matches(stored)) return;
      ended_.add(stored);
      ++count;
    });
    return count;
  }

  /// Returns whether there were any.
  bool destroy_ended() noexcept {
    if (ended_.empty()) return false;
    ++destroying_;
    ended_.destroy(options_.is_locked);
    --destroying_;
    return true;
  }

  /// Fixes what it will ever hold, once the mailbox is closed. A sender destroys any later post.
  void close() noexcept {
    if (is_closed_) return;
    const std::lock_guard<LaneLock> lock(mutex_);
    end_ = written_.exchange(closed);
    is_closed_ = true;
  }

  /// Gives back the room of the discarded posts at the front. Not during a drain.
  void pop_gaps() noexcept {
    const std::uint64_t before = popped();
    while (popped() != end_ && chain_.read.stored().event == nullptr) pass(chain_.read);
    if (popped() != before || is_closed_) release_room();
  }

  /// The bytes that `shrink_to_fit` may free.
  std::size_t surplus() const noexcept {
    const std::size_t held = options_.fixed_room == 0 ? chain_.spares.held() : 0;
    return held > EventChain::usual_chunk ? held - EventChain::usual_chunk : 0;
  }

  void shrink_to_fit() noexcept {
    by_key_.clear();
    if (options_.fixed_room == 0 || is_closed_) chain_.spares.free_all();
  }

  // The interface that a KeyIndex needs.

  using Place = ChainPlace;
  EVENTSYS_INLINE std::uint64_t popped() const noexcept { return chain_.read.passed; }
  StoredEvent* next(Place& place, std::uint64_t end) const noexcept {
    if (place.passed <= popped()) place = chain_.read;
    while (place.passed < end) {
      StoredEvent& stored = pass(place);
      if (stored.event != nullptr) return &stored;
    }
    return nullptr;
  }

 protected:
  using LaneState::LaneState;

 private:
  enum : std::size_t { longest_step = std::size_t{64} << 10 };

  EVENTSYS_INLINE bool has_marked_mail() const noexcept { return popped() < marked_; }

  /// Returns how far the writer has come.
  std::uint64_t look() noexcept {
    if (is_closed_) return end_;
    // The writer of a locked lane makes no fence. Its lock orders it with one who asks to be woken.
    std::unique_lock<LaneLock> lock(mutex_, std::defer_lock);
    if (options_.is_locked && shared_->wakeups.is_wanted()) lock.lock();
    return end_ = written_.load();
  }

  void release_room() noexcept {
    if (ended_.empty() && destroying_ == 0) chain_.recycle_passed();
    if (popped() > released_.load(std::memory_order_relaxed)) released_.store(popped());
    if (waiting_.load()) shared_->wakeups.wake_sleepers();
  }

  /// Delivers a stored event, and destroys its payload.
  EVENTSYS_INLINE void deliver_one(Core& core, EventType& type, StoredEvent& stored,
                                   std::uint32_t sender) {
    std::uint64_t post = 0;
    const auto spent = finally([&] {
      if (post != 0) announce_post_end(core, post);
      stored.destroy_payload();
      if (has_payload_block(stored)) ::operator delete(payload_block_of(stored).memory);
    });
    if (EVENTSYS_UNLIKELY(is_observed(core))) {
      const Channel* channel = open_channel(core, type);
      if (channel == nullptr) return;
      const Envelope::Sent sent =
          stored.has_disposal() ? envelope_of(stored).sent : Envelope::Sent();
      post = announce_post(
          core, *channel,
          PostInfo{0, {}, stored.key(), Route::mailbox, sent.caller, sender, sent.at});
    }
    deliver_payload(core, type, stored.key(), stored.payload(), Route::mailbox, post);
  }

  std::uint64_t end_ = 0;  // As of the last `look`.
  std::uint64_t marked_ = 0;
  bool is_closed_ = false;
  std::uint32_t destroying_ = 0;
  EndedMail ended_;
  KeyIndex<LaneReader> by_key_{nullptr};
};

}  // namespace detail
}  // namespace ev

// The mailbox's side of a lane: delivering and discarding.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../extension/core_access.hpp"
#include "lane.hpp"

namespace ev {
namespace detail {

class LaneReader : public LaneState {
 public:
  bool has_mail() noexcept { return look() != popped(); }
  bool is_finished() noexcept { return abandoned_.load(std::memory_order_acquire) && !has_mail(); }

  /// Fixes what the next `deliver_marked` covers. Returns the bytes that those posts have needed.
  std::size_t mark() noexcept;

  /// The caller holds the core. `sender` is as in PostInfo.
  std::size_t deliver_marked(Core& core, std::uint32_t sender);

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
  bool destroy_ended() noexcept;

  /// Fixes what it will ever hold, once the mailbox is closed. A sender destroys any later post.
  void close() noexcept;

  /// Gives back the room of the discarded posts at the front. Not during a drain.
  void pop_gaps() noexcept;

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
  StoredEvent* next(Place& place, std::uint64_t end) const noexcept;

 protected:
  using LaneState::LaneState;

 private:
  enum : std::size_t { longest_step = std::size_t{64} << 10 };

  EVENTSYS_INLINE bool has_marked_mail() const noexcept { return popped() < marked_; }

  /// Returns how far the writer has come.
  std::uint64_t look() noexcept;

  void release_room() noexcept;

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
      const PostInfo info = {0, {}, stored.key(), Route::mailbox, sent.caller, sender, sent.at};
      post = announce_post(core, *channel, {info, nullptr, false, marks_of(stored)});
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

#if !defined(EVENTSYS_COMPILED)
#include "lane_reader.ipp"
#endif

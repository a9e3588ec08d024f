// A way into a mailbox: a chain with one writer and one reader, and a room that is only a number.
// This is what both sides share. Their calls are in lane_writer.hpp and lane_reader.hpp.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "chain.hpp"
#include "envelope.hpp"
#include "wakeups.hpp"

namespace ev {
namespace detail {

struct Core;

/// What a mailbox and its senders share. It owns nothing of the bus, whose memory resource no
/// sender's thread may touch.
struct MailboxShare : NonCopyable {
  /// Must follow a change to the limit, to `is_observed` or to whether the mailbox is closed.
  void note_change() noexcept { changes.fetch_add(1, std::memory_order_release); }

  std::atomic<std::uint32_t> changes{0};
  std::atomic<bool> is_observed{false};
  std::atomic<std::size_t> limit{std::size_t{256} << 20};
  Wakeups wakeups;
  CacheGap gap;
  std::atomic<std::uintptr_t> draining_thread{0};
  std::atomic<std::uintptr_t> thread_handling_input{0};
  const Core* core = nullptr;  // Only for that thread.
  std::atomic<std::size_t> holders{1};
};

/// How a thread waits for a lane's lock.
struct YieldThenSleep {
  /// Only sleeping lets a holder of lower priority run.
  static void after(unsigned tries) noexcept;
};

using LaneLock = SpinLock<YieldThenSleep>;

struct LaneOptions {
  std::size_t fixed_room;  // 0 for the mailbox's limit.
  bool waits;              // When it is full. Otherwise `post` throws, and `try_post` fails.
  bool is_locked;          // Any number of threads post, one at a time.
};

/// It has no virtual function, which would point into the module that made the sender.
class LaneState : NonCopyable {
 protected:
  enum : std::uint64_t { closed = 1 };  // For `written_`. No sum of stored events' sizes is odd.

  LaneState(Shared<MailboxShare> shared, const LaneOptions& options)
      : shared_(std::move(shared)), options_(options), chain_(options.fixed_room) {}
  ~LaneState() = default;

  std::size_t room() const noexcept {
    return options_.fixed_room != 0 ? options_.fixed_room : shared_->limit.load();
  }

  /// Moves past the stored event at `place`, and returns it.
  EVENTSYS_INLINE StoredEvent& pass(ChainPlace& place) const noexcept {
    StoredEvent& stored = place.stored();
    place.at += stored.size;
    place.passed += stored.size;
    if (EVENTSYS_UNLIKELY(has_payload_block(stored))) place.passed += payload_block_of(stored).size;
    return stored;
  }
  EVENTSYS_INLINE bool has_payload_block(const StoredEvent& stored) const noexcept {
    return stored.has_disposal() && options_.is_locked;
  }

  const Shared<MailboxShare> shared_;
  const LaneOptions options_;
  std::atomic<bool> waiting_{false};
  std::atomic<bool> abandoned_{false};

  // Positions are counted as `ChainPlace::passed` is.
  CacheGap before_released_;
  std::atomic<std::uint64_t> released_{0};  // What lies before it takes no room.

  CacheGap before_written_;
  std::atomic<std::uint64_t> written_{0};

  // The writer's own, up to the gap in the chain.
  CacheGap before_writer_;
  LaneLock mutex_{};  // Only for a locked lane.
  std::uint32_t seen_changes_ = 0;
  std::size_t unchecked_room_ = 0;  // The bytes that need no check, unless the mailbox has changed.
  EventChain chain_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "lane.ipp"
#endif

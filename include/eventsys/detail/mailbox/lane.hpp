// What both kinds of a sender's way into a mailbox have in common.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "../extension.hpp"
#include "wakeups.hpp"

namespace ev {
namespace detail {

/// Keeps what different threads write out of each other's cache lines, and of the adjacent ones
/// that processors fetch with them.
struct CacheGap {
  CacheGap() noexcept {}  // With a constructor, compilers do not call such a member unused.
  char unused[128];
};

/// The limit on what a mailbox's growing lanes hold together.
class Allowance {
 public:
  std::size_t limit() const noexcept { return limit_.load(std::memory_order_relaxed); }
  void set_limit(std::size_t bytes) noexcept { limit_.store(bytes, std::memory_order_relaxed); }

  /// Takes `needed` bytes and up to `extra` more, or none. Returns how many.
  std::size_t take(std::size_t needed, std::size_t extra) noexcept {
    for (std::size_t taken = taken_.load(std::memory_order_relaxed);;) {
      const std::size_t most = limit();
      if (taken > most || most - taken < needed) return 0;
      const std::size_t size = most - taken - needed < extra ? needed : needed + extra;
      if (taken_.compare_exchange_weak(taken, taken + size, std::memory_order_relaxed)) return size;
    }
  }
  void give_back(std::size_t bytes) noexcept { taken_.fetch_sub(bytes, std::memory_order_relaxed); }

 private:
  std::atomic<std::size_t> limit_{std::size_t{256} << 20};
  std::atomic<std::size_t> taken_{0};
};

/// What a mailbox and its senders share.
struct MailboxShare : NonCopyable {
  explicit MailboxShare(Core& core) : bus(core) {}

  const WeakCore bus;
  Wakeups wakeups;
  CacheGap gap;
  Allowance allowance;
  std::atomic<std::uintptr_t> draining_thread{0};
  std::uint32_t discarding = 0;  // While this is not 0, no post is delivered.
  std::atomic<std::size_t> holders{1};
};

/// For a payload that can be copied as bytes. The result refers to `view`.
template <class View>
EventBuilder builder_of_copy(EventType& type, const View& view) noexcept {
  const auto copy = [](void* to, void* from) { ::new (to) View(*static_cast<const View*>(from)); };
  return {&type,
          {sizeof(View), alignof(View), nullptr},
          copy,
          const_cast<char*>(&reinterpret_cast<const char&>(view)),
          false};
}

/// The base of RingLane and GrowingLane. It has no virtual function, which would point into the
/// module that made the sender; see any_lane.hpp.
///
/// A lane's records name their event by its EventType. One that has a Disposal is called full, and
/// ends with a SendInfo.
class Lane : NonCopyable {
 public:
  const bool is_growing;
  std::atomic<std::size_t> holders{1};

 protected:
  Lane(Shared<MailboxShare> shared, bool grows) noexcept
      : is_growing(grows), shared_(std::move(shared)) {}
  ~Lane() = default;

  bool is_observed() const noexcept { return shared_->bus.is_observed(); }
  bool may_deliver_to(const Core& core) const noexcept {
    return is_open(core) && !shared_->wakeups.is_closed() && shared_->discarding == 0;
  }

  // These errors arise on the sender's thread, where the bus's error handler must not run.
  [[noreturn]] EVENTSYS_COLD static void refuse(const EventType& type, const std::string& why) {
    fail(Error("a sender cannot post " + name_of(type) + ": " + why));
  }

  static std::size_t full_size(const EventBuilder& event) noexcept {
    return Record::size_for(event.payload, Record::with_both) + sizeof(SendInfo);
  }

  Record& build_full(void* where, const EventBuilder& event, EventKey key,
                     const void* caller) const {
    Record& record = Record::start(where, full_size(event), event.payload,
                                   Record::parts_for(key.has_value(), true), key);
    event.build(record.payload(), event.arguments);
    record.event = event.type;
    const std::chrono::nanoseconds now = is_observed()
                                             ? std::chrono::steady_clock::now().time_since_epoch()
                                             : std::chrono::steady_clock::duration();
    ::new (&send_info_of(record)) SendInfo{caller, now.count()};
    return record;
  }

  /// Delivers a record, and destroys its payload.
  EVENTSYS_INLINE static void deliver_one(Core& core, Record& record, std::uint32_t sender) {
    EventType& type = *static_cast<EventType*>(record.event);
    std::uint64_t post = 0;
    const auto spent = finally([&] {
      if (post != 0) announce_post_end(core, post);
      record.destroy_payload();
    });
    if (EVENTSYS_UNLIKELY(detail::is_observed(core))) {
      const Channel* channel = open_channel(core, type);
      if (channel == nullptr) return;
      const SendInfo sent = record.has_disposal() ? send_info_of(record) : SendInfo{nullptr, 0};
      post = announce_post(
          core, *channel,
          PostInfo{0, {}, record.key(), Route::mailbox, sent.caller, sender, sent.sent_at});
    }
    deliver_payload(core, type, record.key(), record.payload(), Route::mailbox, post);
  }

  const Shared<MailboxShare> shared_;
  std::atomic<bool> abandoned_{false};

 private:
  /// For observers.
  struct alignas(8) SendInfo {
    const void* caller;
    std::int64_t sent_at;
  };

  static SendInfo& send_info_of(Record& record) noexcept {
    return reinterpret_cast<SendInfo*>(record.bytes() + record.size)[-1];
  }
};

}  // namespace detail
}  // namespace ev

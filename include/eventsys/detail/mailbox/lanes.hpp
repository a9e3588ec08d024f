// The state of a Mailbox: its senders' lanes, and the drain over them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>

#include "../extension/ticks.hpp"
#include "lane_writer.hpp"

namespace ev {
namespace detail {

class Lanes final : public PartHook {
 public:
  explicit Lanes(Core& core);
  ~Lanes();

  // Any thread may call `open`, `common` and `set_limit`.

  Shared<Lane> open(const LaneOptions& options);

  /// The lane of the posts that have no Sender. It is made at the first.
  EVENTSYS_INLINE Lane& common() {
    Lane* const lane = common_.load(std::memory_order_acquire);
    return EVENTSYS_LIKELY(lane != nullptr) ? *lane : open_common();
  }

  void set_limit(std::size_t bytes) noexcept;

  /// The caller holds a share of this.
  std::size_t drain();

  bool wait_for(Ticks timeout);

  /// `origin` is an address in the module that sets it.
  void set_hook(std::function<void()> hook, const void* origin);

  std::size_t end_at(KeyFilter keys) noexcept override;
  std::size_t end_from(InModule holds) noexcept override;
  void destroy_ended() noexcept override;
  void close() noexcept override;
  void shrink_to_fit() noexcept override;

  void set_observed(bool is_observed) noexcept override {
    shared_->is_observed.store(is_observed);
    shared_->note_change();
  }

  void set_handling_input(bool is_handling) noexcept override {
    shared_->thread_handling_input.store(is_handling ? thread_token() : 0,
                                         std::memory_order_relaxed);
  }

  std::size_t holders = 1;

 private:
  struct Numbered {
    Shared<Lane> lane;
    std::uint64_t number;

    bool operator<(const Numbered& other) const noexcept { return number < other.number; }
  };

  /// Needs `joining_mutex_`.
  void add_lane(const Shared<Lane>& lane);

  Lane& open_common();
  static void drop_finished(std::list<Numbered>& lanes) noexcept;

  bool is_draining() const noexcept {
    return shared_->draining_thread.load(std::memory_order_relaxed) != 0;
  }

  void admit_joining() noexcept;

  template <class Matches>
  std::size_t end_where(KeyFilter keys, Matches matches) noexcept {
    admit_joining();
    std::size_t count = 0;
    for (const Numbered& each : lanes_) count += each.lane->end_where(keys, matches);
    has_ended_ = has_ended_ || count != 0;
    return count;
  }

  std::size_t deliver_all(Core& core);
  bool any_mail() noexcept;

  void ring_if_mail() noexcept {
    shared_->wakeups.arm_hook();
    if (any_mail()) shared_->wakeups.ring();
  }

  /// Drops discarded posts and lanes that are over, unless users' code is running on a stored
  /// event.
  void tidy() noexcept;

  void end_drain(bool threw, std::size_t used) noexcept;

  /// Frees the spare memory once it is far more than recent drains have needed.
  void note_use(std::size_t used) noexcept;

  Core* core_;  // Null once it is closed, as it is with the bus.
  const Shared<MailboxShare> shared_;
  std::list<Numbered> lanes_;  // In the order in which they were made, unless a drain has thrown.
  bool owes_wake_ = false;
  bool has_ended_ = false;  // A lane has payloads for `destroy_ended`.
  bool has_ended_hook_ = false;
  std::uint32_t destroying_ = 0;
  const void* hook_origin_ = nullptr;
  std::size_t recent_use_ = 0;

  std::mutex joining_mutex_;
  std::list<Numbered> joining_;
  std::size_t sweep_joining_at_ = 0;
  std::uint64_t senders_ = 0;

  CacheGap before_common_;
  std::atomic<Lane*> common_{nullptr};  // It holds a share.
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "lanes.ipp"
#endif

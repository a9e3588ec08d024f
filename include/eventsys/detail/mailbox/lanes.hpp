// The state of a Mailbox: its senders' lanes, and the drain over them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

#include "../timers/ticks.hpp"
#include "any_lane.hpp"

namespace ev {
namespace detail {

class Lanes : public Store {
 public:
  explicit Lanes(Core& core) : shared_(new MailboxShare(core)) { join(mailboxes_of(core)); }
  ~Lanes() {
    leave();
    for (std::atomic<Lane*>& stripe : stripes_) const Shared<Lane> last(stripe.load());
  }

  // These four are for any thread.

  Shared<Lane> open_ring(std::size_t room) {
    if (room < 64 || room > (std::size_t{1} << 30)) {
      fail(Error("a sender's room must be from 64 bytes to 1 GiB, not " + decimal(room) + "."));
    }
    return enlist(Shared<Lane>(new RingLane(shared_, room - room % alignof(Record))));
  }

  Shared<Lane> open_growing() { return enlist(Shared<Lane>(new GrowingLane(shared_))); }

  /// The lane for this thread's posts that have no Sender. Threads share a fixed number of these,
  /// so nothing has to be done when one ends.
  EVENTSYS_INLINE GrowingLane& stripe() {
    std::atomic<Lane*>& own = stripes_[scatter(thread_token()) % stripe_count];
    Lane* const lane = own.load(std::memory_order_acquire);
    return as_growing(EVENTSYS_LIKELY(lane != nullptr) ? *lane : open_stripe(own));
  }

  void set_limit(std::size_t bytes) noexcept { shared_->allowance.set_limit(bytes); }

  /// The caller holds a share of this.
  std::size_t drain() {
    Core* const core = shared_->bus.get();
    if (core == nullptr) {
      close();
      return 0;
    }
    EVENTSYS_CHECK_THREAD(*core, 0);
    const Hold hold(*core);
    std::size_t delivered = announce_point(*core, LoopPoint::mailbox_drain);
    // A nested or failed drain has used up a wake-up and leaves mail behind.
    if (is_draining() || shared_->discarding != 0) {
      owes_wake_ = true;
      return 0;
    }
    shared_->wakeups.arm_hook();
    if (!may_deliver(*core, "drain")) return 0;

    shared_->draining_thread.store(thread_token(), std::memory_order_relaxed);
    bool threw = true;
    const auto finish = finally([&] { end_drain(threw); });
    admit_joining();
    for (const Numbered& each : lanes_) mark(*each.lane);
    announce_drain(*core, Route::mailbox);
    for (std::size_t left = lanes_.size(); left != 0 && !lanes_.empty(); --left) {
      // A sender goes to the back before it is served, so that its exceptions starve nobody.
      lanes_.splice(lanes_.end(), lanes_, lanes_.begin());
      if (!has_marked_mail(*lanes_.back().lane)) continue;
      const Numbered held = lanes_.back();
      delivered += deliver_marked(*held.lane, *core, static_cast<std::uint32_t>(held.number));
    }
    threw = false;
    return delivered;
  }

  bool wait_for(Ticks timeout) {
    if (!timeout.is_finite()) {
      report_message(shared_->bus.get(), not_finite("Mailbox::wait_for"));
      return false;
    }
    return shared_->wakeups.await_mail(deadline_after(timeout), [this] { return any_mail(); });
  }

  /// `origin` is an address in the module that sets it.
  void set_hook(std::function<void()> hook, const void* origin) {
    hook_origin_ = hook ? origin : nullptr;
    shared_->wakeups.set_hook(std::move(hook));
    ring_if_mail();
  }
  const void* hook_origin() const noexcept { return hook_origin_; }

  /// Destroys the pending posts whose record `matches`, and returns how many. The caller holds a
  /// share of this.
  template <class Matches>
  std::size_t discard_where(Matches matches) {
    admit_joining();
    const std::list<Numbered> all = lanes_;  // A payload's destructor may change the list.
    ++shared_->discarding;
    std::size_t count = 0;
    for (const Numbered& each : all) count += detail::discard_where(*each.lane, matches);
    --shared_->discarding;
    if (!is_draining()) wake_if_owed();
    return count;
  }

  void close() noexcept {
    shared_->wakeups.close();
    admit_joining();
    std::list<Numbered> closed;
    closed.swap(lanes_);
    for (const Numbered& each : closed) close_lane(*each.lane);
  }

  std::size_t holders = 1;

 private:
  struct Numbered {
    Shared<Lane> lane;
    std::uint64_t number;

    bool operator<(const Numbered& other) const noexcept { return number < other.number; }
  };

  enum : std::size_t { stripe_count = 64, always_kept = 4096 };

  Shared<Lane> enlist(Shared<Lane> lane) {
    const std::lock_guard<std::mutex> lock(joining_mutex_);
    // Senders may come and go for ever while the mailbox's thread sleeps.
    if (joining_.size() >= sweep_joining_at_) {
      drop_finished(joining_);
      sweep_joining_at_ = 2 * joining_.size() + 1;
    }
    joining_.push_back(Numbered{lane, ++senders_});
    return lane;
  }

  EVENTSYS_COLD Lane& open_stripe(std::atomic<Lane*>& stripe) {
    const Shared<Lane> fresh = open_growing();
    Lane* earlier = nullptr;
    if (stripe.compare_exchange_strong(earlier, fresh.get())) {
      ++fresh->holders;
      return *fresh;
    }
    abandon(*fresh);
    return *earlier;
  }

  static void drop_finished(std::list<Numbered>& lanes) noexcept {
    lanes.remove_if([](const Numbered& each) { return is_finished(*each.lane); });
  }

  bool is_draining() const noexcept {
    return shared_->draining_thread.load(std::memory_order_relaxed) != 0;
  }

  void admit_joining() noexcept {
    const std::lock_guard<std::mutex> lock(joining_mutex_);
    lanes_.splice(lanes_.end(), joining_);
    sweep_joining_at_ = 0;
  }

  bool any_mail() noexcept {
    admit_joining();
    drop_finished(lanes_);
    bool found = false;
    for (const Numbered& each : lanes_) found = found || has_mail(*each.lane);
    return found;
  }

  void ring_if_mail() noexcept {
    shared_->wakeups.arm_hook();
    if (any_mail()) shared_->wakeups.ring();
  }

  void end_drain(bool threw) noexcept {
    shared_->draining_thread.store(0, std::memory_order_relaxed);
    if (shared_->wakeups.is_closed() || shared_->bus.get() == nullptr) return close();
    drop_finished(lanes_);
    if (!threw && !std::is_sorted(lanes_.begin(), lanes_.end())) lanes_.sort();
    if (shared_->discarding == 0) trim_growing_lanes();
    owes_wake_ = owes_wake_ || threw || shared_->discarding != 0;
    wake_if_owed();
  }

  void wake_if_owed() noexcept {
    if (!owes_wake_ || shared_->discarding != 0) return;
    owes_wake_ = false;
    ring_if_mail();
  }

  /// Frees the growing lanes' spare memory once it is far more than recent drains have needed.
  void trim_growing_lanes() noexcept {
    std::size_t used = 0;
    std::size_t held = 0;
    for (const Numbered& each : lanes_) {
      if (!each.lane->is_growing) continue;
      const GrowingLane::Load load = as_growing(*each.lane).load();
      used += load.used;
      if (load.held > always_kept) held += load.held;
    }
    if (used == 0) return;
    recent_use_ = (std::max)(used, recent_use_ - recent_use_ / 64);
    if (held / 8 <= recent_use_ + 8 * always_kept) return;
    for (const Numbered& each : lanes_) {
      if (each.lane->is_growing) as_growing(*each.lane).shrink_to_fit();
    }
  }

  const Shared<MailboxShare> shared_;
  std::list<Numbered> lanes_;  // In the order in which they were made, unless a drain has thrown.
  bool owes_wake_ = false;
  const void* hook_origin_ = nullptr;
  std::size_t recent_use_ = 0;

  std::mutex joining_mutex_;
  std::list<Numbered> joining_;
  std::size_t sweep_joining_at_ = 0;
  std::uint64_t senders_ = 0;

  CacheGap before_stripes_;
  std::atomic<Lane*> stripes_[stripe_count] = {};  // Each holds a share.
};

}  // namespace detail
}  // namespace ev

// The state of a Mailbox: its senders' lanes, and the drain over them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

#include "../timers/ticks.hpp"
#include "lane.hpp"

namespace ev {
namespace detail {

/// Only `open_lane` is for any thread.
class Lanes : NonCopyable {
 public:
  explicit Lanes(Core& core) : shared_(new MailboxShare(core)) {}

  Shared<Lane> open_lane(std::size_t room) {
    if (room < 64 || room > (std::size_t{1} << 30)) {
      fail(Error("a sender's room must be from 64 bytes to 1 GiB, not " + decimal(room) + "."));
    }
    Shared<Lane> lane(new Lane(shared_, room - room % alignof(Record)));
    const std::lock_guard<std::mutex> lock(joining_mutex_);
    // Senders may come and go for ever while the mailbox's thread sleeps.
    if (joining_.size() >= sweep_joining_at_) {
      drop_finished(joining_);
      sweep_joining_at_ = 2 * joining_.size() + 1;
    }
    joining_.push_back(Numbered{lane, ++senders_});
    return lane;
  }

  /// The caller holds a share of this.
  std::size_t drain() {
    Core* const core = shared_->bus.get();
    if (core == nullptr) {
      close();
      return 0;
    }
    EVENTSYS_CHECK_THREAD(*core, 0);
    // A nested or failed drain has used up a wake-up and leaves mail behind.
    if (is_draining()) {
      owes_wake_ = true;
      return 0;
    }
    shared_->wakeups.arm_hook();
    if (!may_deliver(*core, "drain")) return 0;

    const Hold hold(*core);
    shared_->draining_thread.store(thread_token(), std::memory_order_relaxed);
    bool threw = true;
    const auto finish = finally([&] { end_drain(threw); });
    admit_joining();
    for (const Numbered& each : lanes_) each.lane->mark();
    announce_drain(*core, Route::mailbox);
    std::size_t delivered = 0;
    for (std::size_t left = lanes_.size(); left != 0 && !lanes_.empty(); --left) {
      // A sender goes to the back before it is served, so that its exceptions starve nobody.
      lanes_.splice(lanes_.end(), lanes_, lanes_.begin());
      if (!lanes_.back().lane->has_marked_mail()) continue;
      const Numbered held = lanes_.back();
      delivered += held.lane->deliver_marked(*core, held.number);
    }
    threw = false;
    return delivered;
  }

  bool wait_for(Ticks timeout) {
    if (!timeout.is_finite()) {
      report_message(shared_->bus.get(), not_finite("Mailbox::wait_for"));
      return false;
    }
    return shared_->wakeups.await_mail(deadline_after(timeout), [this] { return has_mail(); });
  }

  void set_hook(std::function<void()> hook) {
    shared_->wakeups.set_hook(std::move(hook));
    ring_if_mail();
  }

  void close() noexcept {
    shared_->wakeups.close();
    admit_joining();
    std::list<Numbered> closed;
    closed.swap(lanes_);
    for (const Numbered& each : closed) each.lane->discard();
  }

  std::size_t holders = 1;

 private:
  struct Numbered {
    Shared<Lane> lane;
    std::uint32_t number;
  };

  static void drop_finished(std::list<Numbered>& lanes) noexcept {
    lanes.remove_if([](const Numbered& each) { return each.lane->is_finished(); });
  }

  bool is_draining() const noexcept {
    return shared_->draining_thread.load(std::memory_order_relaxed) != 0;
  }

  void admit_joining() noexcept {
    const std::lock_guard<std::mutex> lock(joining_mutex_);
    lanes_.splice(lanes_.end(), joining_);
    sweep_joining_at_ = 0;
  }

  bool has_mail() noexcept {
    admit_joining();
    drop_finished(lanes_);
    bool found = false;
    for (const Numbered& each : lanes_) found = found || each.lane->has_mail();
    return found;
  }

  void ring_if_mail() noexcept {
    shared_->wakeups.arm_hook();
    if (has_mail()) shared_->wakeups.ring();
  }

  void end_drain(bool threw) noexcept {
    shared_->draining_thread.store(0, std::memory_order_relaxed);
    if (shared_->wakeups.is_closed() || shared_->bus.get() == nullptr) return close();
    drop_finished(lanes_);
    if (threw || owes_wake_) {
      owes_wake_ = false;
      ring_if_mail();
    }
  }

  const Shared<MailboxShare> shared_;
  std::list<Numbered> lanes_;
  bool owes_wake_ = false;

  std::mutex joining_mutex_;
  std::list<Numbered> joining_;
  std::size_t sweep_joining_at_ = 0;
  std::uint32_t senders_ = 0;
};

}  // namespace detail
}  // namespace ev

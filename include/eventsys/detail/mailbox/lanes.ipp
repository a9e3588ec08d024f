// The bodies for lanes.hpp.
#pragma once

#include <algorithm>
#include <utility>

#include "../extension/loop_points.hpp"
#include "lanes.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Lanes::Lanes(Core& core)
    : PartHook(Route::mailbox), core_(&core), shared_(new MailboxShare) {
  shared_->core = &core;
  is_open(core) ? add_hook(core, *this) : close();
}

EVENTSYS_IMPL Lanes::~Lanes() { const Shared<Lane> last(common_.load()); }

EVENTSYS_IMPL Shared<Lane> Lanes::open(const LaneOptions& options) {
  Shared<Lane> lane(new Lane(shared_, options));
  const std::lock_guard<std::mutex> lock(joining_mutex_);
  add_lane(lane);
  return lane;
}

EVENTSYS_IMPL void Lanes::set_limit(std::size_t bytes) noexcept {
  shared_->limit.store(bytes);
  shared_->note_change();
  shared_->wakeups.wake_sleepers();
}

EVENTSYS_IMPL std::size_t Lanes::drain() {
  Core* const core = core_;
  if (core == nullptr) return 0;
  EVENTSYS_CHECK_THREAD(*core, 0);
  const CauseScope held(*core, Cause());  // Mail has no cause, whoever drains it.
  announce_point(*core, loop_point::mailbox_drain);
  // A nested or failed drain has used up a wake-up and leaves mail behind.
  if (is_draining()) {
    owes_wake_ = true;
    return 0;
  }
  shared_->wakeups.arm_hook();
  if (!may_deliver(*core, "drain")) return 0;
  return announce_point(*core, loop_point::after_mailbox_drain, deliver_all(*core));
}

EVENTSYS_IMPL std::size_t Lanes::deliver_all(Core& core) {
  shared_->draining_thread.store(thread_token(), std::memory_order_relaxed);
  bool threw = true;
  std::size_t used = 0;
  const auto finish = finally([&] { end_drain(threw, used); });
  admit_joining();
  for (const Numbered& each : lanes_) used += each.lane->mark();
  announce_drain(core, Route::mailbox);
  std::size_t delivered = 0;
  for (std::size_t left = lanes_.size(); left != 0; --left) {
    // A sender goes to the back before it is served, so that its exceptions starve nobody.
    lanes_.splice(lanes_.end(), lanes_, lanes_.begin());
    const Numbered& next = lanes_.back();
    delivered += next.lane->deliver_marked(core, static_cast<std::uint32_t>(next.number));
  }
  precede_end(core, Route::mailbox);
  threw = false;
  return delivered;
}

EVENTSYS_IMPL bool Lanes::wait_for(Ticks timeout) {
  if (!timeout.is_finite()) {
    report_message(core_, not_finite("Mailbox::wait_for"));
    return false;
  }
  tidy();
  if (shared_->wakeups.await_mail(deadline_after(timeout), [this] { return any_mail(); }))
    return true;
  note_use(0);
  return false;
}

EVENTSYS_IMPL void Lanes::set_hook(std::function<void()> hook, const void* origin) {
  hook_origin_ = hook ? origin : nullptr;
  shared_->wakeups.set_hook(std::move(hook));
  ring_if_mail();
}

EVENTSYS_IMPL std::size_t Lanes::end_at(KeyFilter keys) noexcept {
  return end_where(keys, [](const StoredEvent&) { return true; });
}

EVENTSYS_IMPL std::size_t Lanes::end_from(InModule holds) noexcept {
  has_ended_hook_ = holds(hook_origin_);
  return end_where(every_key(),
                   [holds](const StoredEvent& stored) { return holds(stored.event); }) +
         (has_ended_hook_ ? 1 : 0);
}

EVENTSYS_IMPL void Lanes::destroy_ended() noexcept {
  const Shared<Lanes> held = Shared<Lanes>::again(this);
  ++destroying_;
  if (has_ended_hook_) {
    has_ended_hook_ = false;
    set_hook(nullptr, nullptr);
  }
  // A destructor that drains may reorder the lanes, so this goes round until none has any left.
  for (bool found = true; found;) {
    found = has_ended_ = false;
    for (const Numbered& each : lanes_) found = each.lane->destroy_ended() || found;
  }
  --destroying_;
  tidy();
}

EVENTSYS_IMPL void Lanes::close() noexcept {
  const Shared<Lanes> held = Shared<Lanes>::again(this);
  leave();
  core_ = nullptr;
  set_handling_input(false);
  shared_->wakeups.close();
  shared_->note_change();
  admit_joining();
  for (const Numbered& each : lanes_) each.lane->close();
  end_at(every_key());
  has_ended_hook_ = true;
  destroy_ended();
}

EVENTSYS_IMPL void Lanes::shrink_to_fit() noexcept {
  admit_joining();
  for (const Numbered& each : lanes_) each.lane->shrink_to_fit();
}

EVENTSYS_IMPL void Lanes::add_lane(const Shared<Lane>& lane) {
  // Senders may come and go for ever while the mailbox's thread sleeps.
  if (joining_.size() >= sweep_joining_at_) {
    drop_finished(joining_);
    sweep_joining_at_ = 2 * joining_.size() + 1;
  }
  joining_.push_back(Numbered{lane, senders_ + 1});
  ++senders_;
}

EVENTSYS_COLD EVENTSYS_IMPL Lane& Lanes::open_common() {
  const std::lock_guard<std::mutex> lock(joining_mutex_);
  if (common_.load() == nullptr) {
    const Shared<Lane> lane(new Lane(shared_, LaneOptions{0, false, true}));
    add_lane(lane);
    ++lane->holders;
    common_.store(lane.get());
  }
  return *common_.load();
}

EVENTSYS_IMPL void Lanes::drop_finished(std::list<Numbered>& lanes) noexcept {
  lanes.remove_if([](const Numbered& each) { return each.lane->is_finished(); });
}

EVENTSYS_IMPL void Lanes::admit_joining() noexcept {
  const std::lock_guard<std::mutex> lock(joining_mutex_);
  lanes_.splice(lanes_.end(), joining_);
  sweep_joining_at_ = 0;
}

EVENTSYS_IMPL bool Lanes::any_mail() noexcept {
  admit_joining();
  bool found = false;
  for (const Numbered& each : lanes_) found = found || each.lane->has_mail();
  return found;
}

EVENTSYS_IMPL void Lanes::tidy() noexcept {
  if (is_draining() || has_ended_ || destroying_ != 0) return;
  for (const Numbered& each : lanes_) each.lane->pop_gaps();
  drop_finished(lanes_);
  if (core_ != nullptr) return;
  shrink_to_fit();
  lanes_.clear();
}

EVENTSYS_IMPL void Lanes::end_drain(bool threw, std::size_t used) noexcept {
  shared_->draining_thread.store(0, std::memory_order_relaxed);
  tidy();
  if (!threw && !std::is_sorted(lanes_.begin(), lanes_.end())) lanes_.sort();
  note_use(used);
  if (!threw && !owes_wake_) return;
  owes_wake_ = false;
  ring_if_mail();
}

EVENTSYS_IMPL void Lanes::note_use(std::size_t used) noexcept {
  recent_use_ = (std::max)(used, recent_use_ - recent_use_ / 64);
  std::size_t surplus = 0;
  for (const Numbered& each : lanes_) surplus += each.lane->surplus();
  if (surplus / 4 > recent_use_ + 4 * EventChain::usual_chunk) shrink_to_fit();
}

}  // namespace detail
}  // namespace ev

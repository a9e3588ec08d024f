// The bodies for schedule.hpp.
#pragma once

#include <new>
#include <string>

#include "../extension/loop_points.hpp"
#include "schedule.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Shared<Schedule> Schedule::make(Core& core) {
  const WeakCore bus(core);
  Schedule* const schedule = ::new (allocate(bus.memory(), sizeof(Schedule))) Schedule(bus);
  schedule->closed_ = !is_open(core);
  if (is_open(core)) add_hook(core, *schedule);
  return Shared<Schedule>(schedule);
}

EVENTSYS_IMPL TimerBlock* Schedule::add(const EventBuilder& event, EventKey key, Ticks wait,
                                        bool repeats, WithCopy with_copy, const void* caller) {
  Core* const bus = core();
  if (bus == nullptr || !is_open(*bus)) return nullptr;
  EVENTSYS_CHECK_THREAD(*bus, nullptr);
  if (!wait.is_finite() || (repeats && (wait.is_negative() || wait.is_zero()))) {
    const std::string timer = "a timer for " + name_of(*event.type);
    report_message(
        bus, wait.is_finite() ? timer + " needs a period of more than zero." : not_finite(timer));
    return nullptr;
  }
  Channel* channel = open_channel_to_store(*bus, event);
  if (channel == nullptr) return nullptr;

  const Hold hold(*bus);
  const Cause cause = cause_of(*bus).indirect();
  const std::size_t size =
      StoredEvent::size_for(event.payload, StoredEvent::with_both) + StoredEvent::size_for(cause);
  TimerBlock* block = pool_.take(size);
  StoredEvent* stored = &StoredEvent::start(block + 1, size, event.payload,
                                            StoredEvent::parts_for(key.has_value(), true), key);
  stored->event = channel;
  stored->set_cause(cause);
  pin(*channel);
  stored->disposal().destroy = nullptr;  // Until there is a payload.
  auto undo = finally([this, block] { recycle(block); });
  event.build(stored->payload(), event.arguments);
  stored->disposal().destroy = event.payload.destroy;
  stored->tag_with_module(*event.type);
  if (core() == nullptr) return nullptr;
  heap_.reserve();
  undo.dismiss();

  block->due = wait.is_negative() ? now_ : now_ + wait;
  block->period = repeats ? wait : Ticks{0, 0};
  block->with_copy = with_copy;
  block->serial = ++last_serial_;
  block->state = TimerBlock::State::running;
  heap_.push(*block);
  ++pending_;
  by_key_.insert(*block);
  stored->set_post(announce_post(*bus, *channel, PostInfo{0, {}, key, Route::timer, caller, 0, 0}));
  return block;
}

EVENTSYS_IMPL void Schedule::cancel(TimerBlock& block) noexcept {
  end(block);
  heap_.settle(pending_);
  if (&block != firing_) recycle(&block);
}

EVENTSYS_IMPL void Schedule::set_paused(TimerBlock& block, bool paused) noexcept {
  if (paused == (block.state != TimerBlock::State::running)) return;
  block.due = paused ? block.due - now_ : block.due + now_;
  if (block.state == TimerBlock::State::parked) {
    heap_.push(block);
  } else {
    block.state = paused ? TimerBlock::State::paused : TimerBlock::State::running;
  }
  heap_.settle(pending_);
}

EVENTSYS_IMPL void Schedule::hand_over(TimerBlock& block, HandleSet& owner) {
  auto undo = finally([&] { cancel(block); });
  block.owners = ::new (allocate(bus_.memory(), sizeof(TimerOwner))) TimerOwner(*this, block);
  undo.dismiss();
  owner.add(*block.owners);
}

EVENTSYS_IMPL std::size_t Schedule::clear(KeyFilter keys) noexcept {
  const std::size_t count = end_at(keys);
  destroy_ended();
  return count;
}

EVENTSYS_IMPL std::size_t Schedule::advance(Ticks step) {
  Core* const bus = core();
  if (bus == nullptr) return 0;
  EVENTSYS_CHECK_THREAD(*bus, 0);
  if (!step.is_finite() || step.is_negative() || (now_ + step).rounded() >= end_of_time) {
    report_message(bus,
                   !step.is_finite() ? "Timers::advance was given a step that is NaN or infinite."
                   : step.is_negative() ? "Timers::advance was given a negative step."
                                        : "Timers::advance would take game time past 146 years.");
    return 0;
  }
  if (!is_firing() && !may_deliver(*bus, "advance")) return 0;
  const Hold hold(*bus);
  if (!is_firing()) announce_point(*bus, loop_point::before_advance);
  now_ = now_ + step;
  if (is_firing()) return 0;

  // Timers made from here on are due no earlier than `until`, so they sort behind all that fire.
  const std::int64_t until = now();
  const std::uint64_t newest = last_serial_;
  announce_point(*bus, loop_point::advancing);
  std::size_t fired = 0;
  while (core() != nullptr && is_open(*bus) && heap_.next_due() <= until &&
         heap_.top().serial <= newest) {
    if (has_gate(*bus) && let_replay_fire(*bus, &heap_.top())) continue;
    fire_next(*bus);
    ++fired;
  }
  if (has_gate(*bus)) let_replay_fire(*bus, nullptr);
  if (closed_) shrink_to_fit();  // The block of a timer whose handler closed it is still there.
  return announce_point(*bus, loop_point::after_advance, fired);
}

EVENTSYS_IMPL std::size_t Schedule::end_at(KeyFilter keys) noexcept {
  const auto is_covered = [keys](StoredEvent& stored) { return keys.covers(stored.key()); };
  if (keys.key.has_value() && pending_ != 0 && !by_key_.is_on()) {
    by_key_.turn_on();
    pool_.for_each_pending(pending_, [this](TimerBlock& block) { by_key_.insert(block); });
  }
  if (!keys.key.has_value() || !by_key_.is_on()) return end_where(is_covered);
  const std::size_t before = pending_;
  for (TimerBlock* next = by_key_.first_at(number_of(keys.key)); TimerBlock* const block = next;) {
    next = block->next;
    if (is_covered(block->stored())) set_aside(*block);
  }
  if (pending_ != before) heap_.settle(pending_);
  return before - pending_;
}

EVENTSYS_IMPL std::size_t Schedule::end_from(InModule holds) noexcept {
  return end_where([holds](StoredEvent& stored) { return holds(stored.origin()); });
}

EVENTSYS_IMPL void Schedule::destroy_ended() noexcept {
  const Shared<Schedule> held = Shared<Schedule>::again(this);
  while (TimerBlock* const block = ended_) {
    ended_ = block->next;
    recycle(block);
  }
}

EVENTSYS_IMPL void Schedule::close() noexcept {
  const Shared<Schedule> held = Shared<Schedule>::again(this);
  leave();
  closed_ = true;
  by_key_.turn_off();
  clear(every_key());
  shrink_to_fit();
}

EVENTSYS_IMPL void Schedule::shrink_to_fit() noexcept {
  heap_.shrink_to_fit();
  pool_.shrink_to_fit();
  by_key_.shrink_to_fit();
}

EVENTSYS_IMPL void Schedule::for_each_scheduled(Callback<void(const ScheduledEvent&)> visit) const {
  pool_.for_each_pending(pending_, [&](TimerBlock& block) {
    visit(ScheduledEvent{&block.stored(), remaining(block), block.period.rounded(), block.serial,
                         block.state != TimerBlock::State::running});
  });
}

EVENTSYS_IMPL Schedule::Schedule(const WeakCore& bus) noexcept
    : PartHook(Route::timer),
      bus_(bus),
      pool_(bus.memory()),
      heap_(bus.memory()),
      by_key_(bus.memory()) {}

EVENTSYS_IMPL void Schedule::end(TimerBlock& block) noexcept {
  block.serial = 0;
  --pending_;
  heap_.forget(block);
  by_key_.erase(block);
  while (TimerOwner* const owner = block.owners) {
    block.owners = owner->next;
    owner->~TimerOwner();
    deallocate(bus_.memory(), owner, sizeof(TimerOwner));
  }
}

EVENTSYS_IMPL void Schedule::set_aside(TimerBlock& block) noexcept {
  end(block);
  if (&block == firing_) return;
  block.next = ended_;
  ended_ = &block;
}

EVENTSYS_IMPL void Schedule::fire_next(Core& bus) {
  TimerBlock* const block = &heap_.top();
  prepare_delivery(channel_of(block->stored()), block->stored());
  if (block->period.is_zero()) {
    end(*block);
  } else {
    block->due = block->due + block->period;
  }
  heap_.settle(pending_);

  firing_ = block;
  const auto fired = finally([this, block] {
    if (block->serial == 0) recycle(block);
    firing_ = nullptr;
  });
  use_payload(block->with_copy, block->stored().payload(), [&](const void* payload) {
    const bool was_cancelled = block->with_copy != nullptr && block->serial == 0;  // While copying.
    if (!was_cancelled) deliver_stored(bus, block->stored(), payload, Route::timer);
  });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool Schedule::let_replay_fire(Core& bus, TimerBlock* next) {
  is_replay_firing_ = true;
  const auto fired = finally([this] { is_replay_firing_ = false; });
  if (next != nullptr) return is_preceded(bus, next->stored(), Route::timer);
  precede_end(bus, Route::timer);
  return false;
}

EVENTSYS_IMPL void Schedule::recycle(TimerBlock* block) noexcept {
  if (Core* const bus = bus_.get()) {
    unpin(channel_of(block->stored()));
    if (const std::uint64_t post = block->stored().post()) announce_post_end(*bus, post);
  }
  block->stored().destroy_payload();
  pool_.give_back(block);
}

EVENTSYS_IMPL void TimerOwner::end() noexcept {
  Shared<Schedule>::again(&schedule_)->cancel(block_);
}

EVENTSYS_IMPL void TimerOwner::set_paused(bool paused) noexcept {
  schedule_.set_paused(block_, paused);
}

}  // namespace detail
}  // namespace ev

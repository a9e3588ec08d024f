// The state of a Timers object.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../extension/core_access.hpp"
#include "../extension/shared.hpp"
#include "heap.hpp"

namespace ev {
namespace detail {

class Schedule;

/// A timer's place in a Listener that owns it. It goes when the timer ends.
class TimerOwner final : public Dependent {
 public:
  TimerOwner(Schedule& schedule, TimerBlock& block) noexcept
      : Dependent(Role::movable), next(block.owners), schedule_(schedule), block_(block) {}

  void end() noexcept override;
  void set_paused(bool paused) noexcept override;

  TimerOwner* const next;

 private:
  Schedule& schedule_;
  TimerBlock& block_;
};

/// Callers hold a share of the schedule, since payloads and handlers may destroy the Timers.
class Schedule final : public PartHook {
 public:
  /// It lies in the bus's memory, as do its timers.
  static Shared<Schedule> make(Core& core);
  friend void delete_shared(Schedule* schedule) noexcept {
    const WeakCore bus = schedule->bus_;
    schedule->~Schedule();
    deallocate(bus.memory(), schedule, sizeof(Schedule));
  }

  Core* core() const noexcept { return closed_ ? nullptr : bus_.get(); }
  std::int64_t now() const noexcept { return now_.rounded(); }
  std::size_t pending() const noexcept { return pending_; }
  TimerBlock* find(TimerId timer) const noexcept { return pool_.find(timer); }

  /// Nanoseconds until the next timer is due, or `end_of_time` for never.
  std::int64_t time_to_next() const noexcept { return time_until(heap_.next_due()); }
  /// Nanoseconds until this timer is due, or `end_of_time` for never.
  std::int64_t remaining(const TimerBlock& block) const noexcept {
    const bool runs = block.state == TimerBlock::State::running;
    return time_until((runs ? block.due : block.due + now_).rounded());
  }

  /// Null if the timer was refused.
  TimerBlock* add(const EventBuilder& event, EventKey key, Ticks wait, bool repeats,
                  WithCopy with_copy, const void* caller);

  void cancel(TimerBlock& block) noexcept;
  void set_paused(TimerBlock& block, bool paused) noexcept;

  /// If there is no memory for that, the timer is cancelled.
  void hand_over(TimerBlock& block, HandleSet& owner);

  std::size_t clear(KeyFilter keys) noexcept;
  std::size_t advance(Ticks step);

  /// At one key, it does not look at the timers of other keys.
  std::size_t end_at(KeyFilter keys) noexcept override;

  std::size_t end_from(InModule holds) noexcept override;
  void destroy_ended() noexcept override;
  void close() noexcept override;
  void shrink_to_fit() noexcept override;
  void for_each_scheduled(Callback<void(const ScheduledEvent&)> visit) const override;

  std::size_t holders = 1;

 private:
  explicit Schedule(const WeakCore& bus) noexcept;

  std::int64_t time_until(std::int64_t due) const noexcept {
    return due >= end_of_time ? end_of_time : due > now() ? due - now() : 0;
  }

  void end(TimerBlock& block) noexcept;

  /// Ends a timer, and leaves its payload for `destroy_ended`, since a destructor may advance.
  void set_aside(TimerBlock& block) noexcept;

  template <class Matches>
  std::size_t end_where(Matches matches) noexcept {
    const std::size_t before = pending_;
    pool_.for_each_pending(pending_, [&](TimerBlock& block) {
      if (matches(block.stored())) set_aside(block);
    });
    heap_.settle(pending_);
    return before - pending_;
  }

  bool is_firing() const noexcept { return firing_ != nullptr || is_replay_firing_; }
  void fire_next(Core& bus);

  /// Before the `next` timer, or at the end for null. See `InputGate::precede`.
  bool let_replay_fire(Core& bus, TimerBlock* next);

  void recycle(TimerBlock* block) noexcept;

  WeakCore bus_;
  TimerPool pool_;
  TimerHeap heap_;
  TimersByKey by_key_;
  Ticks now_ = {0, 0};
  std::uint64_t last_serial_ = 0;
  std::size_t pending_ = 0;
  TimerBlock* firing_ = nullptr;
  TimerBlock* ended_ = nullptr;  // Heads a chain.
  bool is_replay_firing_ = false;
  bool closed_ = false;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "schedule.ipp"
#endif

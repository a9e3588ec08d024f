// The Timers of a LuaHost.
#pragma once

#include "../../timers.hpp"

namespace ev {
namespace detail {
namespace lua {

/// A host reaches its timers only through this, so a program whose hosts have none need not link
/// them.
class Clock : NonCopyable {
 public:
  virtual ~Clock() = default;

  /// Null once the Timers or their bus are gone.
  virtual Core* bus() const noexcept = 0;

  /// The serial is 0 if the timer was refused.
  virtual TimerId start(const EventBuilder& event, EventKey key, Ticks wait, bool repeats,
                        WithCopy with_copy) = 0;

  /// These two do nothing to a timer that has ended.
  virtual void hand_over(TimerId timer, Listener& owner) = 0;
  virtual void cancel(TimerId timer) noexcept = 0;
};

/// A template, so that it is compiled only where a host is given Timers.
template <class AnySchedule>
class ScheduleClock final : public Clock {
 public:
  explicit ScheduleClock(const Shared<AnySchedule>& schedule) noexcept : schedule_(schedule) {}

  Core* bus() const noexcept override { return schedule_->core(); }

  TimerId start(const EventBuilder& event, EventKey key, Ticks wait, bool repeats,
                WithCopy with_copy) override {
    const TimerBlock* const block = schedule_->add(event, key, wait, repeats, with_copy, nullptr);
    return block != nullptr ? TimerId{block->serial, block->id} : TimerId{0, 0};
  }

  void hand_over(TimerId timer, Listener& owner) override {
    if (TimerBlock* const block = find(timer)) schedule_->hand_over(*block, Access::handles(owner));
  }

  void cancel(TimerId timer) noexcept override {
    if (TimerBlock* const block = find(timer)) schedule_->cancel(*block);
  }

 private:
  TimerBlock* find(TimerId timer) const noexcept {
    return timer.serial != 0 ? schedule_->find(timer) : nullptr;
  }

  const Shared<AnySchedule> schedule_;
};

}  // namespace lua
}  // namespace detail
}  // namespace ev

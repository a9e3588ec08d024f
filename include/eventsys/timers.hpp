// Events that are raised later, on game time: it passes only when you say so.
//
//   ev::Timers timers(bus);
//   ev::Timer respawn = timers.after<Respawn>(std::chrono::seconds(3), id);
//   timers.at(id).every<Damage>(std::chrono::milliseconds(500), 2);
//   timers.advance(dt);  // once a frame
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "bus.hpp"
#include "detail/timers/schedule.hpp"

namespace ev {
namespace detail {
class Delay;

/// Each firing of a repeating timer gets its own copy of a writable event.
template <class E, class... Args>
using CanRepeat =
    Accepted<MakerOf<E, Args...>::for_post() == ArgumentError::none &&
                     Form<E>::IsWritableStruct::value
                 ? (EVENTSYS_IS_CONSTRUCTIBLE(E, const E&) ? ArgumentError::none
                                                           : ArgumentError::not_repeatable)
                 : MakerOf<E, Args...>::for_post()>;

inline std::chrono::nanoseconds as_wait_time(std::int64_t nanoseconds) noexcept {
  return nanoseconds == end_of_time ? (std::chrono::nanoseconds::max)()
                                    : std::chrono::nanoseconds(nanoseconds);
}

}  // namespace detail

/// A copyable handle that owns nothing. It may outlive its timer, the Timers and the bus.
class Timer {
 public:
  /// Refers to no timer.
  Timer() = default;

  /// Whether the timer is yet to fire, or to fire again. A paused one is.
  bool active() const noexcept { return block() != nullptr; }

  /// The timer never fires from now on.
  void cancel() const noexcept {
    const detail::Shared<detail::Schedule> held = schedule_;
    if (active()) held->cancel(*block());
  }

  /// From now until `resume`, time does not pass for this timer. One `resume` undoes any number of
  /// pauses. Both do nothing unless it is active.
  void pause() const noexcept {
    if (active()) schedule_->set_paused(*block(), true);
  }
  void resume() const noexcept {
    if (active()) schedule_->set_paused(*block(), false);
  }

  /// Whether the timer is paused. False unless it is active.
  bool paused() const noexcept {
    return active() && block()->state != detail::TimerBlock::State::running;
  }

  /// The game time that it needs until it next fires: zero if it is due or not active, and
  /// `nanoseconds::max()` if it never will be due.
  std::chrono::nanoseconds remaining() const noexcept {
    return detail::as_wait_time(active() ? schedule_->remaining(*block()) : 0);
  }

  using EventsysOwnable = void;  // Internal: it lets `Listener::own` take this.

 private:
  friend class KeyedTimers;
  friend struct detail::Access;

  detail::TimerBlock* block() const noexcept {
    return id_.serial != 0 && schedule_.get() != nullptr ? schedule_->find(id_) : nullptr;
  }

  void hand_over_to(detail::HandleSet& owner) const {
    if (active()) schedule_->hand_over(*block(), owner);
  }

  detail::Shared<detail::Schedule> schedule_;
  detail::TimerId id_ = {0, 0};
};

/// A Timers object seen at one key, from `Timers::at`. Its calls are those of Timers.
class KeyedTimers {
 public:
  template <class E = detail::Deduced, class Rep, class Period, class... Args>
  EVENTSYS_INLINE Timer after(std::chrono::duration<Rep, Period> delay, Args&&... args) const {
    static_cast<void>(detail::CanStore<detail::EventOf<E, Args...>, Args...>());
    return start<E>(detail::ticks_of(delay), false, nullptr, std::forward<Args>(args)...);
  }

  template <class E = detail::Deduced, class Rep, class Period, class... Args>
  EVENTSYS_INLINE Timer every(std::chrono::duration<Rep, Period> period, Args&&... args) const {
    using Event = detail::EventOf<E, Args...>;
    using Copies = detail::Flag<detail::CanRepeat<Event, Args...>::value &&
                                detail::Form<Event>::IsWritableStruct::value>;
    return start<E>(detail::ticks_of(period), true, detail::with_copy_for<Event>(Copies()),
                    std::forward<Args>(args)...);
  }

  /// Cancels this key's timers, and returns how many. It leaves those at an equal number of another
  /// kind; see EventKey.
  std::size_t clear() const noexcept {
    const detail::Shared<detail::Schedule> held = schedule_;
    return held->clear(detail::only(key_));
  }

 private:
  friend class Timers;
  friend class detail::Delay;

  struct Start {
    const KeyedTimers& timers;
    detail::Ticks wait;
    bool repeats;
    detail::WithCopy with_copy;

    Timer operator()(const detail::EventBuilder& event) const;
  };

  KeyedTimers(detail::Shared<detail::Schedule> schedule, EventKey key) noexcept
      : schedule_(std::move(schedule)), key_(key) {}

  template <class E, class... Args>
  EVENTSYS_INLINE Timer start(detail::Ticks wait, bool repeats, detail::WithCopy with_copy,
                              Args&&... args) const {
    using Event = detail::EventOf<E, Args...>;
    return detail::with_builder<Event>(detail::Flag<detail::CanStore<Event, Args...>::value>(),
                                       Start{*this, wait, repeats, with_copy},
                                       std::forward<Args>(args)...);
  }

  detail::Shared<detail::Schedule> schedule_;
  EventKey key_;
};

/// One clock, which starts at zero, and its timers. Use it on the bus's thread. It may outlive the
/// bus, and a handler may destroy it. The bus's `clear` and its end cancel timers too.
///
/// Times are any `std::chrono` duration, and are compared to the nearest nanosecond. A clock runs
/// for up to 146 years; a longer delay never elapses. Fractions of a nanosecond are kept, so steps
/// and periods such as 1/60 s do not drift. NaN and infinity are errors, also under `-ffast-math`.
/// To wait for ever, pass the duration's `max()`.
class Timers {
 public:
  explicit Timers(Bus& bus);
  Timers(const Timers&) = delete;
  Timers& operator=(const Timers&) = delete;

  /// Cancels every timer.
  ~Timers() { schedule_->close(); }

  /// Raises the event once, `delay` after `now()`. A delay of zero or less means at the next
  /// `advance`. The other arguments are as for `Bus::post`.
  template <class E = detail::Deduced, class Rep, class Period, class... Args>
  EVENTSYS_INLINE Timer after(std::chrono::duration<Rep, Period> delay, Args&&... args) {
    static_cast<void>(detail::CanStore<detail::EventOf<E, Args...>, Args...>());
    return at(EventKey()).after<E>(delay, std::forward<Args>(args)...);
  }

  /// Raises the event at the end of each `period` from `now()`, which must be more than zero. A
  /// writable event is copied for each firing.
  template <class E = detail::Deduced, class Rep, class Period, class... Args>
  EVENTSYS_INLINE Timer every(std::chrono::duration<Rep, Period> period, Args&&... args) {
    static_cast<void>(detail::CanRepeat<detail::EventOf<E, Args...>, Args...>());
    return at(EventKey()).every<E>(period, std::forward<Args>(args)...);
  }

  /// For timers that are raised at a key.
  KeyedTimers at(EventKey key) noexcept { return KeyedTimers(schedule_, key); }

  /// Cancels every timer, with or without a key, and returns how many. `now()` does not change.
  std::size_t clear() noexcept {
    const detail::Shared<detail::Schedule> held = schedule_;
    return held->clear(detail::every_key());
  }

  /// Moves the clock on, raises what is then due by due time and creation order, and returns how
  /// many. If a handler throws, the rest stay due. Inside a timer's handler it only moves the
  /// clock. A negative step is an error.
  template <class Rep, class Period>
  std::size_t advance(std::chrono::duration<Rep, Period> step) {
    const detail::Shared<detail::Schedule> held = schedule_;
    return held->advance(detail::ticks_of(step));
  }

  /// The sum of all steps, the one under way included.
  std::chrono::nanoseconds now() const noexcept {
    return std::chrono::nanoseconds(schedule_->now());
  }

  /// How long a loop may sleep: zero if a timer is due, `nanoseconds::max()` if none ever will be.
  std::chrono::nanoseconds time_to_next() const noexcept {
    return detail::as_wait_time(schedule_->time_to_next());
  }

  /// How many timers are yet to fire, or to fire again, paused ones included.
  std::size_t pending() const noexcept { return schedule_->pending(); }

 private:
  friend struct detail::Access;

  detail::Shared<detail::Schedule> schedule_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/timers/timers.ipp"
#endif

EVENTSYS_END_HEADER

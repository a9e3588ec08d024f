// Coroutines that wait for events and for game time. Needs C++20.
//
//   ev::Task quest(ev::Bus& bus, ev::Timers& timers) {
//     Damage first = co_await ev::next<Damage>(bus);
//     co_await ev::delay(timers, std::chrono::seconds(2));
//     auto healed = co_await ev::with_timeout(ev::next<Healed>(bus), timers, five_seconds);
//   }
//   ev::Task running = quest(bus, timers);
#pragma once

#if !defined(__cpp_impl_coroutine)
#error "eventsys/coro.hpp needs C++20 coroutines."
#endif

#include <chrono>
#include <coroutine>
#include <utility>

#include "bus.hpp"
#include "detail/coro/cancel.hpp"
#include "detail/coro/waits.hpp"
#include "timers.hpp"

namespace ev {

/// Owns a coroutine. It starts at once, and is resumed inside the raise or `advance` that ends its
/// wait. A task is never resumed if its bus, Timers or awaited Task is destroyed, or if a `clear`
/// ends its wait.
///
/// Its exception goes to the coroutine that awaits it. If none does, it goes to whoever started or
/// resumed it, like a handler's.
class [[nodiscard]] Task {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming): the language asks for this name.
  struct promise_type : detail::TaskState {
    Task get_return_object() noexcept {
      frame = std::coroutine_handle<promise_type>::from_promise(*this);
      return Task(this);
    }
  };

  /// Holds no coroutine, and is done.
  Task() = default;
  Task(Task&& other) noexcept { own(std::exchange(other.state_, nullptr)); }

  /// Cancels the coroutine that it held.
  Task& operator=(Task&& other) noexcept {
    detail::TaskState* const taken = std::exchange(other.state_, nullptr);
    const Task old(state_);
    own(taken);
    return *this;
  }

  /// Cancels the wait and destroys the coroutine's locals. A coroutine that is running goes on to
  /// its next `co_await`, and ends there.
  ~Task() {
    if (state_ != nullptr) detail::cancel(*state_);
  }

  /// Whether the coroutine has returned or thrown.
  bool done() const noexcept { return state_ == nullptr || state_->done; }

  /// Waits until it is done, and rethrows its exception. One coroutine at a time may wait.
  auto operator co_await() & noexcept { return detail::TaskEnd<Task&>(*this); }
  auto operator co_await() && noexcept { return detail::TaskEnd<Task>(std::move(*this)); }

 private:
  template <class>
  friend class detail::TaskEnd;

  explicit Task(detail::TaskState* state) noexcept { own(state); }

  void own(detail::TaskState* state) noexcept {
    state_ = state;
    if (state != nullptr) state->owner = &state_;
  }

  detail::TaskState* state_ = nullptr;
};

namespace detail {

template <class T>
auto as_wait(T&& wait) {
  if constexpr (std::is_same_v<Bare<T>, Task>) {
    return std::forward<T>(wait).operator co_await();
  } else {
    static_assert(std::is_base_of_v<Awaitable<T>, T>,
                  "eventsys: pass a Task, or the result of next, delay, first_of or with_timeout");
    return std::forward<T>(wait);
  }
}

}  // namespace detail

/// Waits for the next `E` on a bus or on `bus.at(key)` for which `predicate` returns true. It gives
/// a copy: the struct, or a `std::tuple` of a trait's values.
template <class E, class Predicate = detail::AnyEvent>
auto next(const KeyedBus& bus, Predicate predicate = {},
          SourceLocation where = SourceLocation::current()) {
  return detail::Next<detail::Bare<E>, Predicate>(
      detail::Access::core(bus), detail::Access::key(bus), std::move(predicate), where);
}
template <class E, class Predicate = detail::AnyEvent>
auto next(const Bus& bus, Predicate predicate = {},
          SourceLocation where = SourceLocation::current()) {
  return detail::Next<detail::Bare<E>, Predicate>(detail::Access::core(bus), EventKey(),
                                                  std::move(predicate), where);
}

/// Waits for `length` of game time. Zero waits for the next `advance`. NaN and infinity are errors.
template <class Rep, class Period>
auto delay(Timers& timers, std::chrono::duration<Rep, Period> length,
           SourceLocation where = SourceLocation::current()) {
  return detail::Delay(timers, detail::ticks_of(length), where);
}

/// Waits for the first of several waits or tasks, and stops waiting for the rest. It gives a
/// `std::variant` whose index tells which; a delay or a task gives `std::monostate`.
template <class First, class... Rest>
auto first_of(First&& first, Rest&&... rest) {
  return detail::FirstOf(detail::as_wait(std::forward<First>(first)),
                         detail::as_wait(std::forward<Rest>(rest))...);
}

/// Waits for a wait or a task for at most `timeout` of game time. It gives a `std::optional`, which
/// is empty if the time ran out.
template <class Wait, class Rep, class Period>
auto with_timeout(Wait&& wait, Timers& timers, std::chrono::duration<Rep, Period> timeout,
                  SourceLocation where = SourceLocation::current()) {
  return detail::Timed(detail::as_wait(std::forward<Wait>(wait)), delay(timers, timeout, where));
}

}  // namespace ev

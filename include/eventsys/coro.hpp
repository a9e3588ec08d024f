// Coroutines that wait for events and for game time. Needs C++20.
//
//   ev::Task quest(ev::Bus& bus, ev::Timers& timers) {
//     Damage first = co_await ev::next<Damage>(bus);
//     co_await ev::delay(timers, std::chrono::seconds(2));
//     auto healed = co_await ev::with_timeout(ev::next<Healed>(bus), timers, five_seconds);
//   }
//   ev::Task running = quest(bus, timers);
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#if !defined(__cpp_impl_coroutine)
#error "eventsys/coro.hpp needs C++20 coroutines."
#endif

#include <chrono>
#include <coroutine>
#include <utility>

#include "bus.hpp"
#include "detail/coro/handlers.hpp"
#include "detail/coro/waits.hpp"
#include "timers.hpp"

namespace ev {
namespace detail {
template <class Object>
struct MemberPromise;
}

/// Owns a coroutine. It starts at once, and is resumed inside the raise or `advance` that ends its
/// wait. It is cancelled when nothing is left that could end its wait: all that it waits for was
/// cleared, cancelled or destroyed.
///
/// Its exception goes to the coroutine that awaits it. If none does, it goes to whoever started or
/// resumed it, like a handler's.
///
/// A handler may return one. That runs on after the raise, until it ends or its subscription does,
/// other than by `ev::once`. The handler's captures, and the object of a weak listener, live as
/// long as its tasks.
///
/// Tasks may await tasks to any depth, on a bounded stack, and are destroyed innermost first. So
/// are tasks held as locals or parameters, up to 256 deep; deeper ones go after their holder.
///
/// clang at `-O0` and g++ 14.3 to 15 can read a frame that an exception has freed. So the memory of
/// a task that ends during an exception is kept until that thread's next task ends.
class [[nodiscard]] Task {
 public:
  // NOLINTNEXTLINE(readability-identifier-naming): the language asks for this name.
  struct promise_type : detail::TaskState {
    Task get_return_object() noexcept {
      frame = std::coroutine_handle<promise_type>::from_promise(*this);
      return Task(detail::TaskSlot{this});
    }
  };

  /// Holds no coroutine, and is done.
  Task() = default;
  Task(Task&& other) noexcept { own(std::exchange(other.slot_, {})); }

  /// Cancels the coroutine that it held.
  Task& operator=(Task&& other) noexcept;

  /// Cancels the wait and destroys the coroutine's locals. A coroutine that is running goes on to
  /// its next `co_await`, and ends there. A predicate or an error handler may cancel it too.
  ~Task() { detail::cancel(slot_.state); }

  /// Whether the coroutine has returned, thrown or been cancelled.
  bool done() const noexcept { return slot_.state == nullptr || slot_.state->done; }

  /// Whether it is done because it was cancelled. Its locals and parameters are then destroyed.
  bool cancelled() const noexcept { return slot_.is_cancelled; }

  /// Waits until it is done, and rethrows its exception. If it is cancelled, that wait is lost. One
  /// coroutine at a time may wait.
  auto operator co_await() & noexcept { return detail::TaskEnd<Task&>(*this); }
  auto operator co_await() && noexcept { return detail::TaskEnd<Task>(std::move(*this)); }

  using EventsysOwnable = void;  // Internal: it lets `Listener::own` take this.

 private:
  template <class>
  friend class detail::TaskEnd;
  template <class>
  friend struct detail::TaskHandler;
  template <class>
  friend struct detail::MemberPromise;
  friend struct detail::Access;

  explicit Task(detail::TaskSlot slot) noexcept { own(slot); }

  void own(detail::TaskSlot slot) noexcept {
    slot_ = slot;
    if (slot.state != nullptr) slot.state->owner = &slot_;
  }

  /// Leaves the coroutine to free itself. Null if it is done.
  detail::TaskState* let_go() noexcept {
    if (done()) return nullptr;
    slot_.state->owner = &slot_.state->own_slot;
    return std::exchange(slot_.state, nullptr);
  }

  void hand_over_to(detail::HandleSet& owner) noexcept {
    if (detail::TaskState* const state = let_go()) owner.add(state->in_owner);
  }

  detail::TaskSlot slot_;
};

namespace detail {

/// The promise of a Listener's method, or of a function whose first parameter refers to a Listener.
/// It lets that object's move find the coroutine.
template <class Object>
struct MemberPromise : TaskState {
  explicit MemberPromise(Object& object, const auto&...) noexcept {
    handles_of(std::true_type(), __builtin_addressof(object))->add(in_object);
  }

  Task get_return_object() noexcept {
    frame = std::coroutine_handle<MemberPromise>::from_promise(*this);
    return Task(TaskSlot{this});
  }
};

std::true_type points_at_listener(const Listener*);
std::false_type points_at_listener(const volatile void*);
template <class T>
auto derives_from_listener(int) -> decltype(detail::points_at_listener(static_cast<T*>(nullptr)));
/// Only for a private base does the conversion fail.
template <class T>
Flag<std::is_class_v<T>> derives_from_listener(long);

/// `Object` may be incomplete, as a lambda's type is in its own body.
template <class Object>
using PromiseFor = Select<decltype(derives_from_listener<Object>(0))::value, MemberPromise<Object>,
                          Task::promise_type>;

/// Before version 13, g++ destroys a lambda or an aggregate twice if it is made within the operand
/// of `co_await`. That cannot be told from one that is moved in.
template <class Given>
constexpr bool is_destroyed_twice() {
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
  if constexpr (std::is_class_v<Given>) {
    return !std::is_trivially_destructible_v<Given> &&
           (std::is_aggregate_v<Given> || is_closure<Given>());
  }
#endif
  return false;
}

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
template <class E, class AnyBus, class Predicate = detail::AnyEvent>
  requires std::is_convertible_v<const AnyBus&, const Bus&> || std::is_same_v<AnyBus, KeyedBus>
auto next(const AnyBus& bus, Predicate&& predicate = {},
          SourceLocation where = SourceLocation::current()) {
  static_assert(!detail::is_destroyed_twice<Predicate>(),
                "eventsys: this g++ would destroy the predicate's captures twice; name the lambda "
                "first, and pass it without std::move, or with std::ref if it cannot be copied");
  const detail::Select<std::is_same_v<AnyBus, KeyedBus>, KeyedBus, Bus>& source = bus;
  return detail::Next<detail::Bare<E>, std::decay_t<Predicate>>(
      detail::Access::core(source), detail::Access::key(source), std::forward<Predicate>(predicate),
      where);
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
/// is empty if the time ran out. If what it waits for is cleared, it still times out.
template <class Wait, class Rep, class Period>
auto with_timeout(Wait&& wait, Timers& timers, std::chrono::duration<Rep, Period> timeout,
                  SourceLocation where = SourceLocation::current()) {
  return detail::Timed(detail::as_wait(std::forward<Wait>(wait)), delay(timers, timeout, where));
}

}  // namespace ev

template <class First, class... Rest>
struct std::coroutine_traits<ev::Task, First&, Rest...> {
  // NOLINTNEXTLINE(readability-identifier-naming): the language asks for this name.
  using promise_type = ev::detail::PromiseFor<First>;
};

#if !defined(EVENTSYS_COMPILED)
#include "detail/coro/coro.ipp"
#endif

EVENTSYS_END_HEADER

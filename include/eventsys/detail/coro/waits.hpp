// What a coroutine can wait for. Each wait is movable until it is armed, and offers:
//
//   ready()      whether it is over already
//   arm(waker)   starts waiting
//   disarm()     stops waiting
//   take()       its result, once it is over
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "../../timers.hpp"
#include "task_state.hpp"

namespace ev::detail {

/// Makes a wait an awaiter.
template <class Wait>
class [[nodiscard]] Awaitable {
 public:
  bool await_ready() { return self().ready(); }
  void await_suspend(std::coroutine_handle<> waiting) {
    const auto itself = [](void* frame) noexcept {
      return std::coroutine_handle<>::from_address(frame);
    };
    self().arm(Waker{itself, waiting.address()});
  }
  auto await_resume() { return self().take(); }

 private:
  Wait& self() { return static_cast<Wait&>(*this); }
};

struct AnyEvent {
  bool operator()(const auto&...) const noexcept { return true; }
};

template <class E, class Predicate>
class [[nodiscard]] Next : public Awaitable<Next<E, Predicate>> {
 public:
  using Value = typename Form<E>::Copy;
  static_assert(std::is_copy_constructible_v<Value>,
                "eventsys: co_await gives a copy of the event, which this one forbids");

  Next(Core& core, EventKey key, Predicate predicate, SourceLocation where)
      : bus_(core), key_(key), predicate_(std::move(predicate)), where_(where) {}

  bool ready() const noexcept { return false; }

  void arm(Waker waker) {
    if (bus_.get() == nullptr) return;
    waker_ = waker;
    const auto hear = [this](auto&... seen) {
      if (!predicate_(std::as_const(seen)...)) return;
      value_.emplace(seen...);
      disarm();
      resume(waker_);
    };
    subscription_ =
        Access::make<KeyedBus>(bus_.get(), key_).template subscribe<E>(hear, Options(), where_);
  }

  void disarm() noexcept { subscription_.disconnect(); }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the wait is over, so there is one.
  Value take() { return std::move(*value_); }

 private:
  WeakCore bus_;
  EventKey key_;
  Predicate predicate_;
  SourceLocation where_;
  Waker waker_;
  std::optional<Value> value_;
  ScopedConnection subscription_;
};

/// Raised by a delay's timer, at a key of that delay's own.
struct DelayElapsed {};

class [[nodiscard]] Delay : public Awaitable<Delay> {
 public:
  Delay(Timers& timers, Ticks length, SourceLocation where)
      : timers_(timers.at(EventKey())), length_(length), where_(where) {}
  Delay(Delay&& other) noexcept
      : timers_(std::move(other.timers_)), length_(other.length_), where_(other.where_) {}
  ~Delay() { disarm(); }

  bool ready() const noexcept { return false; }

  void arm(Waker waker) {
    timers_.key_ = reinterpret_cast<std::uintptr_t>(this);
    timer_ = timers_.start<DelayElapsed>(length_, false);
    if (!timer_.active()) return;
    waker_ = waker;
    const auto hear = [this](const DelayElapsed&) {
      disarm();
      resume(waker_);
    };
    subscription_ = Access::make<KeyedBus>(timers_.schedule_->core(), timers_.key_)
                        .subscribe<DelayElapsed>(hear, Options(), where_);
  }

  void disarm() noexcept {
    timer_.cancel();
    subscription_.disconnect();
  }
  void take() noexcept {}

 private:
  KeyedTimers timers_;
  Ticks length_;
  SourceLocation where_;
  Waker waker_;
  Timer timer_;
  ScopedConnection subscription_;
};

/// Waits for a Task, which `Held` is or refers to.
template <class Held>
class [[nodiscard]] TaskEnd : public Awaitable<TaskEnd<Held>> {
 public:
  explicit TaskEnd(Held&& task) noexcept : task_(std::forward<Held>(task)) {}
  TaskEnd(TaskEnd&& other) noexcept : task_(std::forward<Held>(other.task_)) {}
  ~TaskEnd() { disarm(); }

  bool ready() noexcept {
    if (task_.state_ != nullptr) watch_.error = task_.state_->error;
    return task_.done();
  }

  void arm(Waker waker) {
    if (task_.state_->watch != nullptr)
      fail(Error("two coroutines cannot await one Task at once."));
    watch_.task = task_.state_;
    watch_.waker = waker;
    watch_.task->watch = &watch_;
  }

  void disarm() noexcept {
    if (watch_.task != nullptr) watch_.task->drop_watch();
  }

  void take() const {
    if (watch_.error) std::rethrow_exception(watch_.error);
  }

 private:
  Held task_;
  TaskWatch watch_;
};

template <class Wait>
auto take_value(Wait& wait) {
  if constexpr (std::is_void_v<decltype(wait.take())>) {
    wait.take();
    return std::monostate();
  } else {
    return wait.take();
  }
}

template <class Wait>
using ValueOf = decltype(take_value(std::declval<Wait&>()));

template <class... Waits>
class [[nodiscard]] FirstOf : public Awaitable<FirstOf<Waits...>> {
 public:
  using Value = std::variant<ValueOf<Waits>...>;

  explicit FirstOf(Waits... waits) : waits_(std::move(waits)...) {}

  bool ready() {
    return any([this](auto index, auto& wait) {
      first_ = index;
      return wait.ready();
    });
  }

  void arm(Waker waker) {
    waker_ = waker;
    auto undo = finally([this] { disarm(); });
    any([this](auto index, auto& wait) {
      wait.arm(Waker{&finish<index>, this});
      return false;
    });
    undo.dismiss();
  }

  void disarm() noexcept {
    std::apply([](auto&... wait) { (wait.disarm(), ...); }, waits_);
  }

  Value take() {
    std::optional<Value> value;
    any([&](auto index, auto& wait) {
      if (index == first_) value.emplace(std::in_place_index<index>, take_value(wait));
      return value.has_value();
    });
    return std::move(*value);  // NOLINT(bugprone-unchecked-optional-access): one index matched.
  }

 private:
  /// Visits the waits in order until `visit` returns true.
  template <class Visit>
  bool any(Visit visit) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return (visit(std::integral_constant<std::size_t, I>(), std::get<I>(waits_)) || ...);
    }(std::index_sequence_for<Waits...>());
  }

  template <std::size_t Index>
  static std::coroutine_handle<> finish(void* context) noexcept {
    auto& self = *static_cast<FirstOf*>(context);
    self.first_ = Index;
    self.disarm();
    return self.waker_();
  }

  std::tuple<Waits...> waits_;
  std::size_t first_ = 0;
  Waker waker_;
};

template <class Wait>
class [[nodiscard]] Timed : public Awaitable<Timed<Wait>> {
 public:
  Timed(Wait wait, Delay timeout) : race_(std::move(wait), std::move(timeout)) {}

  bool ready() { return race_.ready(); }
  void arm(Waker waker) { race_.arm(waker); }
  void disarm() noexcept { race_.disarm(); }

  std::optional<ValueOf<Wait>> take() {
    auto first = race_.take();
    if (first.index() != 0) return std::nullopt;
    return std::get<0>(std::move(first));
  }

 private:
  FirstOf<Wait, Delay> race_;
};

}  // namespace ev::detail

// What a coroutine can wait for.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "../../timers.hpp"
#include "awaitable.hpp"

namespace ev::detail {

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
      : bus_(core), key_(key), kept_(new Kept{std::move(predicate), {}}), where_(where) {}
  Next(Next&&) noexcept = default;
  Next& operator=(Next&&) noexcept = default;
  ~Next() { disarm(); }

  void vet() {
    Core* const core = bus_.get();
    if (core != nullptr && open_channel(*core, TypeOf<E>::value) == nullptr) bus_ = WeakCore();
  }

  void arm(Waker waker) {
    if (bus_.get() == nullptr) return;
    waker_ = waker;
    subscription_ = Access::make<KeyedBus>(bus_.get(), key_)
                        .template subscribe<E>([this](auto&... seen) { this->hear(seen...); },
                                               Options(), where_);
  }

  void disarm() noexcept { subscription_.disconnect(); }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the wait is over, so there is one.
  Value take() { return std::move(*kept_->value); }

 private:
  /// Users' code runs in these, and may destroy the wait meanwhile.
  struct Kept {
    Predicate predicate;
    std::optional<Value> value;
    bool is_copying = false;
    std::size_t holders = 1;
  };

  template <class... Seen>
  void hear(Seen&... seen) {
    const Shared<Kept> kept = kept_;
    const Connection armed = subscription_;
    if (kept->is_copying || !kept->predicate(std::as_const(seen)...) || !armed.connected()) return;
    {
      kept->is_copying = true;
      const auto copied = finally([&kept] { kept->is_copying = false; });
      kept->value.emplace(seen...);
    }
    if (!armed.connected()) return;
    disarm();
    resume(waker_());
  }

  WeakCore bus_;
  EventKey key_;
  Shared<Kept> kept_;
  SourceLocation where_;
  Waker waker_;
  Connection subscription_;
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

  void vet() const {
    Core* const core = timers_.schedule_->core();
    if (core != nullptr && !length_.is_finite()) {
      report_message(core, not_finite("a coroutine's wait"));
    }
  }

  void arm(Waker waker) {
    if (!length_.is_finite()) return;
    timers_.key_ = reinterpret_cast<std::uintptr_t>(this);
    timer_ = timers_.start<DelayElapsed>(length_, false, nullptr);
    if (!timer_.active()) return;
    waker_ = waker;
    const auto hear = [this](const DelayElapsed&) {
      disarm();
      resume(waker_());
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

  TaskState* release_task() noexcept {
    return std::is_reference_v<Held> ? nullptr : std::exchange(task_.state_, nullptr);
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

  void vet() {
    std::apply([](auto&... wait) { (wait.vet(), ...); }, waits_);
  }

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

  TaskState* release_task() noexcept {
    TaskState* task = nullptr;
    any([&task](auto, auto& wait) { return (task = wait.release_task()) != nullptr; });
    return task;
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
  static Sleeper finish(void* context) noexcept {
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

  void vet() { race_.vet(); }
  bool ready() { return race_.ready(); }
  void arm(Waker waker) { race_.arm(waker); }
  void disarm() noexcept { race_.disarm(); }
  TaskState* release_task() noexcept { return race_.release_task(); }

  std::optional<ValueOf<Wait>> take() {
    auto first = race_.take();
    if (first.index() != 0) return std::nullopt;
    return std::get<0>(std::move(first));
  }

 private:
  FirstOf<Wait, Delay> race_;
};

}  // namespace ev::detail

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
  Next(Next&& other) noexcept { *this = std::move(other); }
  Next& operator=(Next&& other) noexcept {
    bus_ = std::move(other.bus_);
    key_ = other.key_;
    kept_ = std::move(other.kept_);
    where_ = other.where_;
    return *this;
  }
  ~Next() { disarm(); }

  void validate() {
    Core* const core = bus_.get();
    if (core != nullptr && open_channel(*core, TypeOf<E>::value) == nullptr) bus_ = WeakCore();
  }

  bool arm(Waker waker) {
    if (bus_.get() == nullptr) return false;
    subscription_ =
        Access::make<KeyedBus>(bus_.get(), key_)
            .template subscribe<E>(Handler{this, WaitAnchor(waiting_)}, Options(), where_);
    return waiting_.begin(waker);
  }

  void disarm() noexcept {
    waiting_.detach();
    subscription_.disconnect();
  }
  Awaited awaited() const noexcept { return {bus_.get()}; }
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

  struct Handler {
    Next* wait;
    WaitAnchor anchor;

    void operator()(auto&... seen) const { wait->hear(seen...); }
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
    const Sleeper woken = waiting_.end(WaitEnd::over);
    disarm();
    resume(woken);
  }

  WeakCore bus_;
  EventKey key_;
  Shared<Kept> kept_;
  SourceLocation where_ = {};
  Waiting waiting_;
  Connection subscription_;
};

class [[nodiscard]] Delay : public Awaitable<Delay> {
 public:
  Delay(Timers& timers, Ticks length, SourceLocation where)
      : timers_(timers.at(EventKey())), length_(length), where_(where) {}
  Delay(Delay&& other) noexcept
      : timers_(std::move(other.timers_)), length_(other.length_), where_(other.where_) {}
  ~Delay() { disarm(); }

  void validate() const;
  bool arm(Waker waker);

  void disarm() noexcept {
    waiting_.detach();
    timer_.cancel();
    subscription_.disconnect();
  }
  Awaited awaited() const noexcept { return {timers_.schedule_->core()}; }
  void take() noexcept {}

 private:
  KeyedTimers timers_;
  Ticks length_;
  SourceLocation where_;
  Waiting waiting_;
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
    if (task_.slot_.state != nullptr) watch_.error = task_.slot_.state->error;
    return task_.done() && !task_.cancelled();
  }

  bool arm(Waker waker) {
    TaskState* const state = task_.slot_.state;
    if (state == nullptr) return false;
    if (state->watcher.waiting() != nullptr) {
      fail(Error("two coroutines cannot await one Task at once."));
    }
    watch_.task = state;
    state->watcher.attach(&watch_);
    return watch_.begin(waker);
  }

  void disarm() noexcept {
    watch_.detach();
    watch_.task = nullptr;
  }
  Awaited awaited() const noexcept { return {nullptr, watch_.task}; }

  TaskState* release_task() noexcept {
    return std::is_reference_v<Held> ? nullptr : std::exchange(task_.slot_.state, nullptr);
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

  void validate() {
    std::apply([](auto&... wait) { (wait.validate(), ...); }, waits_);
  }

  bool ready() {
    return any([this](auto index, auto& wait) {
      first_ = index;
      return wait.ready();
    });
  }

  bool arm(Waker waker) {
    waker_ = waker;
    armed_ = 0;
    auto undo = finally([this] { disarm(); });
    any([this](auto index, auto& wait) {
      armed_ += wait.arm(Waker{&finish<index>, this}) ? 1U : 0U;
      return false;
    });
    undo.dismiss();
    return armed_ != 0;
  }

  Awaited awaited() noexcept {
    Awaited found;
    any([&found](auto, auto& wait) {
      const Awaited each = wait.awaited();
      if (each.bus != nullptr || found.task == nullptr) found = each;
      return found.bus != nullptr;
    });
    return found;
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
  static Sleeper finish(void* context, WaitEnd how) noexcept {
    auto& self = *static_cast<FirstOf*>(context);
    if (how == WaitEnd::lost) return --self.armed_ == 0 ? self.waker_(how) : Sleeper();
    self.first_ = Index;
    self.disarm();
    return self.waker_(how);
  }

  std::tuple<Waits...> waits_;
  std::size_t first_ = 0;
  std::size_t armed_ = 0;  // The waits that are not lost.
  Waker waker_;
};

template <class Wait>
class [[nodiscard]] Timed : public Awaitable<Timed<Wait>> {
 public:
  Timed(Wait wait, Delay timeout) : race_(std::move(wait), std::move(timeout)) {}

  void validate() { race_.validate(); }
  bool ready() { return race_.ready(); }
  bool arm(Waker waker) { return race_.arm(waker); }
  Awaited awaited() noexcept { return race_.awaited(); }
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

#if !defined(EVENTSYS_COMPILED)
#include "waits.ipp"
#endif

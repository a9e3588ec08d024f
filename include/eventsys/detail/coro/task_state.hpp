// The promise behind a Task.
#pragma once

#include <coroutine>
#include <exception>
#include <type_traits>
#include <utility>

#include "lifeline.hpp"
#include "runner.hpp"

// Compilers disagree on what happens to a frame when an exception leaves the call that made it.
// Most free it there. From 14.3, g++ leaves it to the Task. Some read it after it was freed.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ * 100 + __GNUC_MINOR__ >= 1403
#define EVENTSYS_CALLER_FREES_FRAME 0
#define EVENTSYS_READS_FREED_FRAME (__GNUC__ < 16)
#elif defined(__clang__) && !defined(__OPTIMIZE__)
#define EVENTSYS_CALLER_FREES_FRAME 1
#define EVENTSYS_READS_FREED_FRAME 1
#else
#define EVENTSYS_CALLER_FREES_FRAME 1
#define EVENTSYS_READS_FREED_FRAME 0
#endif

namespace ev::detail {

template <class Promise>
Sleeper sleeper_of(std::coroutine_handle<Promise> frame) noexcept {
  if constexpr (std::is_base_of_v<TaskState, Promise>) {
    return Sleeper{frame, &frame.promise()};
  } else {
    return Sleeper{frame};
  }
}

/// What a wait waits on: a bus, or else a task, or else nothing that is still there.
struct Awaited {
  Core* bus = nullptr;
  const TaskState* task = nullptr;
};

/// The link from a task to the wait of ours that it is suspended in. Either may end first.
struct Suspension {
  Sleeper sleeper;
  void (*disarm_wait)(Suspension&) noexcept = nullptr;
  /// Takes the coroutine out of one Task that the wait owns. Null if none is left.
  TaskState* (*take_owned_task)(Suspension&) noexcept = nullptr;
  Awaited (*find_awaited)(Suspension&) noexcept = nullptr;
};

/// A coroutine cannot both free its frame and throw. One that has lost its Task and throws leaves
/// the frame here, and frees the one that was here before.
EVENTSYS_PER_MODULE void free_frame_later(std::coroutine_handle<> frame) noexcept;

/// The end of a task's Lifeline in the wait that is armed on it.
struct TaskWatch : Waiting {
  const TaskState* task = nullptr;  // Until its frame is about to go.
  std::exception_ptr error;
};

/// What a Task holds.
struct TaskSlot {
  TaskState* state = nullptr;
  bool is_cancelled = false;
};

/// A task's place in a Listener or a TaskRunner. Its functions are in cancel.hpp.
class TaskTie final : public Dependent {
 public:
  TaskTie(Role its_role, TaskState& task) noexcept : Dependent(its_role), task_(task) {}

  void end() noexcept override;
  Core* bus() const noexcept override;

 private:
  TaskState& task_;
};

struct TaskState : NonCopyable {
  RunnerUse handler;  // If it is a handler's. It is first, so that it is destroyed last.
  std::coroutine_handle<> frame;
  TaskSlot* owner = nullptr;  // Null once it is cancelled.
  TaskSlot own_slot;          // The owner, if no Task is. It then frees itself when it is done.
  TaskTie in_owner{Dependent::Role::pinned, *this};
  TaskTie in_object{Dependent::Role::member, *this};
  Lifeline watcher;
  Suspension* suspension = nullptr;
  Sleeper* successor = nullptr;  // In the `resume` that runs this, if one does.
  TaskState* next_cancelled = nullptr;
  std::exception_ptr error;
  Cause cause = {};    // What started it. If that is set, the task always runs under it.
  WeakCore cause_bus;  // Only with a cause, since it keeps the bus's memory in use.
  bool knows_cause = false;
  bool running = true;
  bool has_suspended = false;
  bool done = false;

#if EVENTSYS_READS_FREED_FRAME && EVENTSYS_HAS_EXCEPTIONS
  /// During an exception, a frame's memory is kept until the next frame goes.
  EVENTSYS_PER_MODULE static void operator delete(void* memory) noexcept {
    static thread_local void* kept = nullptr;
    ::operator delete(std::exchange(kept, memory));
    if (std::uncaught_exceptions() > 0 || std::current_exception()) return;
    ::operator delete(std::exchange(kept, nullptr));
  }
#endif

  bool is_ending() const noexcept { return in_owner.is_ending || in_object.is_ending; }

  /// For each wait. Until the first, the task still runs under the cause that started it.
  void note_wait(const Awaited& awaited) noexcept {
    if (!knows_cause) find_cause(awaited);
  }
  void find_cause(Awaited awaited) noexcept;

  /// Takes the watcher's line out, so that it can be told after the frame has gone.
  Lifeline take_watcher() noexcept {
    if (watcher.waiting() != nullptr) static_cast<TaskWatch*>(watcher.waiting())->task = nullptr;
    return std::move(watcher);
  }

  void untie() noexcept {
    in_owner.leave();
    in_object.leave();
  }

  void drop_suspension() noexcept {
    if (suspension != nullptr) std::exchange(suspension, nullptr)->sleeper.task = nullptr;
  }

  void finish() noexcept {
    done = true;
    running = false;
    cause_bus = WeakCore();
    untie();
  }

  std::suspend_never initial_suspend() noexcept { return {}; }
  void return_void() noexcept {}

  void unhandled_exception() {
#if EVENTSYS_HAS_EXCEPTIONS
    error = std::current_exception();
    if (watcher.waiting() != nullptr) return;
    finish();
    if (owner == nullptr || owner == &own_slot) {
      free_frame_later(frame);
    } else if constexpr (EVENTSYS_CALLER_FREES_FRAME) {
      if (!has_suspended) owner->state = nullptr;
    }
    throw;
#endif
  }

  struct Final {
    TaskState& state;

    bool await_ready() const noexcept { return state.owner == nullptr; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> self) const noexcept;
    void await_resume() const noexcept {}
  };

  Final final_suspend() noexcept { return Final{*this}; }

  /// Passes on any awaiter's calls, and notes when the task runs.
  template <class Awaiter>
  struct Tracked {
    TaskState& state;
    Awaiter awaiter;

    bool await_ready() { return state.owner != nullptr && awaiter.await_ready(); }

    template <class Promise>
    auto await_suspend(std::coroutine_handle<Promise> self) {
      using Result = decltype(awaiter.await_suspend(self));
      constexpr bool transfers = !std::is_void_v<Result> && !std::is_same_v<Result, bool>;
      if (state.owner == nullptr) {
        self.destroy();
        if constexpr (transfers) {
          return std::coroutine_handle<>(std::noop_coroutine());
        } else {
          return true;
        }
      }
      auto carry_on = finally([this, before = std::exchange(state.has_suspended, true),
                               next_in_line = std::exchange(state.successor, nullptr)] {
        state.has_suspended = before;
        state.successor = next_in_line;
        state.drop_suspension();
        state.running = true;
      });
      state.running = false;
      if constexpr (transfers) {
        const std::coroutine_handle<> next = awaiter.await_suspend(self);
        carry_on.dismiss();
        return next;
      } else {
        if constexpr (std::is_void_v<Result>) {
          awaiter.await_suspend(self);
        } else if (!awaiter.await_suspend(self)) {
          return false;
        }
        carry_on.dismiss();
        return true;
      }
    }

    decltype(auto) await_resume() {
      state.running = true;
      state.drop_suspension();
      return awaiter.await_resume();
    }
  };

  template <class Awaited>
  auto await_transform(Awaited&& awaited) {
    if constexpr (requires { std::forward<Awaited>(awaited).operator co_await(); }) {
      return Tracked<decltype(std::forward<Awaited>(awaited).operator co_await())>{
          *this, std::forward<Awaited>(awaited).operator co_await()};
    } else if constexpr (requires { operator co_await(std::forward<Awaited>(awaited)); }) {
      return Tracked<decltype(operator co_await(std::forward<Awaited>(awaited)))>{
          *this, operator co_await(std::forward<Awaited>(awaited))};
    } else {
      return Tracked<Awaited&>{*this, awaited};
    }
  }
};

/// Resumes a coroutine, and in turn each that awaits one which ends. A transfer from one to the
/// next would fill the stack wherever the compiler makes no tail call.
void resume(Sleeper next);

}  // namespace ev::detail

#if !defined(EVENTSYS_COMPILED)
#include "task_state.ipp"
#endif

// The promise behind a Task.
#pragma once

#include <coroutine>
#include <exception>
#include <type_traits>
#include <utility>

#include "../support/scope.hpp"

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

struct TaskState;

/// A suspended coroutine.
struct Sleeper {
  std::coroutine_handle<> frame;
  TaskState* task = nullptr;  // Null for another library's coroutine.
};

template <class Promise>
Sleeper sleeper_of(std::coroutine_handle<Promise> frame) noexcept {
  if constexpr (std::is_base_of_v<TaskState, Promise>) {
    return Sleeper{frame, &frame.promise()};
  } else {
    return Sleeper{frame};
  }
}

/// What a wait calls when it is over. It returns the coroutine to resume.
struct Waker {
  Sleeper (*function)(void* context) noexcept = nullptr;
  void* context = nullptr;

  Sleeper operator()() const noexcept { return function(context); }
};

/// The link from a task to the wait of ours that it is suspended in. Either may end first.
struct Suspension {
  Sleeper sleeper;
  void (*disarm_wait)(Suspension&) noexcept = nullptr;
  /// Takes the coroutine out of one Task that the wait owns. Null if none is left.
  TaskState* (*take_owned_task)(Suspension&) noexcept = nullptr;
};

/// A coroutine cannot both free its frame and throw. One that has lost its Task and throws leaves
/// the frame here, and frees the one that was here before.
EVENTSYS_PER_MODULE inline void bury(std::coroutine_handle<> frame) noexcept {
  static thread_local void* buried = nullptr;
  if (void* old = std::exchange(buried, frame.address())) {
    std::coroutine_handle<>::from_address(old).destroy();
  }
}

/// The link from a task to the wait that is armed on it. Either may end first.
struct TaskWatch {
  TaskState* task = nullptr;
  Waker waker;
  std::exception_ptr error;
};

struct TaskState : NonCopyable {
  std::coroutine_handle<> frame;
  TaskState** owner = nullptr;  // In the Task. Null if that was destroyed while this ran.
  TaskWatch* watch = nullptr;
  Suspension* suspension = nullptr;
  Sleeper* successor = nullptr;  // In the `resume` that runs this, if one does.
  TaskState* next_cancelled = nullptr;
  std::exception_ptr error;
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

  void drop_watch() noexcept {
    if (watch != nullptr) std::exchange(watch, nullptr)->task = nullptr;
  }

  void drop_suspension() noexcept {
    if (suspension != nullptr) std::exchange(suspension, nullptr)->sleeper.task = nullptr;
  }

  void finish() noexcept {
    done = true;
    running = false;
  }

  std::suspend_never initial_suspend() noexcept { return {}; }
  void return_void() noexcept {}

  void unhandled_exception() {
#if EVENTSYS_HAS_EXCEPTIONS
    error = std::current_exception();
    if (watch != nullptr) return;
    finish();
    if (owner == nullptr) {
      bury(frame);
    } else if constexpr (EVENTSYS_CALLER_FREES_FRAME) {
      if (!has_suspended) *owner = nullptr;
    }
    throw;
#endif
  }

  struct Final {
    TaskState& state;

    bool await_ready() const noexcept { return state.owner == nullptr; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<>) const noexcept {
      state.finish();
      TaskWatch* const waiting = state.watch;
      if (waiting == nullptr) return std::noop_coroutine();
      state.drop_watch();
      waiting->error = state.error;
      const Sleeper next = waiting->waker();
      if (state.successor == nullptr) return next.frame;
      *state.successor = next;
      return std::noop_coroutine();
    }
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
inline void resume(Sleeper next) {
  const auto clean_up = finally([] { bury(nullptr); });
  while (next.frame) {
    const Sleeper now = std::exchange(next, Sleeper());
    if (now.task != nullptr) now.task->successor = &next;
    now.frame.resume();
  }
}

}  // namespace ev::detail

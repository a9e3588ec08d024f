// How a wait learns that it is over, or that it never will be.
#pragma once

#include <coroutine>
#include <utility>

#include "../support/scope.hpp"

namespace ev::detail {

struct TaskState;

/// A suspended coroutine.
struct Sleeper {
  std::coroutine_handle<> frame;
  TaskState* task = nullptr;  // Null for another library's coroutine.
};

enum class WaitEnd { over, lost };

/// What a wait calls when it ends. It returns the coroutine to resume, or for a wait that is lost,
/// the one that has nothing left to wait for, if any.
struct Waker {
  Sleeper (*function)(void* context, WaitEnd how) noexcept = nullptr;
  void* context = nullptr;

  Sleeper operator()(WaitEnd how) const noexcept { return function(context, how); }
};

class Lifeline;

/// A wait's end of a Lifeline. Either may go first.
class Waiting : NonCopyable {
 public:
  Waiting() = default;
  ~Waiting() { detach(); }

  /// For when the Lifeline is in its place. False if it has gone already.
  bool begin(Waker waker) noexcept {
    waker_ = waker;
    return line_ != nullptr;
  }

  inline void detach() noexcept;

  Sleeper end(WaitEnd how) noexcept {
    const Waker waker = waker_;
    detach();
    return waker.function != nullptr ? waker(how) : Sleeper();
  }

 private:
  friend class Lifeline;

  Lifeline* line_ = nullptr;
  Waker waker_;
};

/// Lies in what a wait waits for: its listener, its timer's event, or a task.
class Lifeline {
 public:
  Lifeline() = default;
  explicit Lifeline(Waiting& waiting) noexcept { attach(&waiting); }
  Lifeline(Lifeline&& other) noexcept { attach(std::exchange(other.waiting_, nullptr)); }
  ~Lifeline() {
    if (waiting_ != nullptr) waiting_->detach();
  }

  Waiting* waiting() const noexcept { return waiting_; }

  /// It must have none.
  void attach(Waiting* waiting) noexcept {
    waiting_ = waiting;
    if (waiting != nullptr) waiting->line_ = this;
  }

  /// Tells the wait that it is lost. Returns the task that the caller must cancel, or null.
  [[nodiscard]] TaskState* cut() const noexcept {
    return waiting_ != nullptr ? waiting_->end(WaitEnd::lost).task : nullptr;
  }

 private:
  friend class Waiting;

  Waiting* waiting_ = nullptr;
};

void Waiting::detach() noexcept {
  if (line_ != nullptr) std::exchange(line_, nullptr)->waiting_ = nullptr;
  waker_ = Waker();
}

}  // namespace ev::detail

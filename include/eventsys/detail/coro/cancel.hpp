// Cancelling tasks that own tasks, or that tasks wait for, to any depth, on a bounded stack.
#pragma once

#include "task_state.hpp"

namespace ev::detail {

/// Cancels a task, which may be null, and then in turn each that waited only for the one before.
void cancel(TaskState* task) noexcept;

/// Lies in the listener or the timer's event that a wait needs, and goes with it.
class WaitAnchor {
 public:
  explicit WaitAnchor(Waiting& waiting) noexcept : line_(waiting) {}
  WaitAnchor(WaitAnchor&&) noexcept = default;
  ~WaitAnchor() { cancel(line_.cut()); }

 private:
  Lifeline line_;
};

}  // namespace ev::detail

#if !defined(EVENTSYS_COMPILED)
#include "cancel.ipp"
#endif

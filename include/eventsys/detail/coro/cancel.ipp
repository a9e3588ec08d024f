// The bodies for cancel.hpp.
#pragma once

#include <utility>

#include "cancel.hpp"

namespace ev {
namespace detail {

/// Cuts a task off from its owner and its wait. True if its frame can go now: one that is running
/// destroys itself at its next `co_await`.
inline bool disown(TaskState& task) noexcept {
  task.owner = nullptr;
  task.untie();
  if (task.suspension != nullptr) task.suspension->disarm_wait(*task.suspension);
  return !task.running;
}

/// Destroys a frame, after the tasks that its wait owns, since those may refer to its locals.
inline void destroy_innermost_first(TaskState& outermost) noexcept {
  outermost.next_cancelled = nullptr;
  for (TaskState* task = &outermost; task != nullptr;) {
    Suspension* const wait = task->suspension;
    TaskState* const inner = wait != nullptr ? wait->take_owned_task(*wait) : nullptr;
    if (inner == nullptr) {
      task->drop_suspension();
      std::exchange(task, task->next_cancelled)->frame.destroy();
    } else if (disown(*inner)) {
      inner->next_cancelled = std::exchange(task, inner);
    }
  }
}

/// A frame's parameters and locals may be Tasks too, whose destructors nest. Past a limit those
/// wait until the frame that held them is gone.
EVENTSYS_PER_MODULE inline void destroy_frame(TaskState& task) noexcept {
  constexpr int nesting_limit = 256;
  static thread_local int depth = 0;
  static thread_local TaskState* put_off = nullptr;

  if (!disown(task)) return;
  if (depth == nesting_limit) {
    // While it has an owner, it does not free itself if another library's awaiter resumes it.
    static thread_local TaskSlot nobody;
    task.owner = &nobody;
    task.next_cancelled = std::exchange(put_off, &task);
    return;
  }
  ++depth;
  destroy_innermost_first(task);
  while (put_off != nullptr) {
    TaskState& next = *std::exchange(put_off, put_off->next_cancelled);
    if (disown(next)) destroy_innermost_first(next);
  }
  --depth;
}

EVENTSYS_IMPL void cancel(TaskState* task) noexcept {
  while (task != nullptr) {
    if (task->owner != nullptr) *task->owner = TaskSlot{nullptr, true};
    const Lifeline line = task->take_watcher();
    destroy_frame(*task);
    task = line.cut();
  }
}

EVENTSYS_IMPL void TaskTie::end() noexcept { cancel(&task_); }

EVENTSYS_IMPL Core* TaskTie::bus() const noexcept {
  Awaited awaited = {nullptr, &task_};
  while (awaited.task != nullptr && awaited.task->suspension != nullptr) {
    awaited = awaited.task->suspension->find_awaited(*awaited.task->suspension);
    if (awaited.task == &task_) break;  // Tasks may wait for each other in a ring.
  }
  return awaited.bus;
}

}  // namespace detail
}  // namespace ev

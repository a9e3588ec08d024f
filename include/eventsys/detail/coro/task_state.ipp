// The bodies for task_state.hpp.
#pragma once

#include "task_state.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void free_frame_later(std::coroutine_handle<> frame) noexcept {
  static thread_local void* waiting = nullptr;
  if (void* old = std::exchange(waiting, frame.address())) {
    std::coroutine_handle<>::from_address(old).destroy();
  }
}

EVENTSYS_IMPL std::coroutine_handle<> TaskState::Final::await_suspend(
    std::coroutine_handle<> self) const noexcept {
  state.finish();
  const Lifeline line = state.take_watcher();
  Sleeper* const next_in_line = state.successor;
  if (line.waiting() != nullptr) static_cast<TaskWatch*>(line.waiting())->error = state.error;
  if (state.owner == &state.own_slot) self.destroy();
  if (line.waiting() == nullptr) return std::noop_coroutine();
  const Sleeper next = line.waiting()->end(WaitEnd::over);
  if (next_in_line == nullptr) return next.frame;
  *next_in_line = next;
  return std::noop_coroutine();
}

EVENTSYS_IMPL void TaskState::find_cause(Awaited awaited) noexcept {
  // Only so far, or a long chain of tasks would take quadratic time to build.
  for (int step = 0; step < 16 && awaited.bus == nullptr && awaited.task != nullptr; ++step) {
    const TaskState& inner = *awaited.task;
    awaited = {inner.cause_bus.get()};
    if (awaited.bus == nullptr && inner.suspension != nullptr) {
      awaited = inner.suspension->find_awaited(*inner.suspension);
    }
  }
  if (awaited.bus == nullptr) return;
  knows_cause = true;
  cause = cause_of(*awaited.bus).indirect();
  if (cause.is_set()) cause_bus = WeakCore(*awaited.bus);
}

EVENTSYS_IMPL void resume(Sleeper next) {
  const auto clean_up = finally([] { free_frame_later(nullptr); });
  while (next.frame && (next.task == nullptr || !next.task->is_ending())) {
    const Sleeper now = std::exchange(next, Sleeper());
    if (now.task != nullptr) now.task->successor = &next;
    Core* const bus = now.task != nullptr ? now.task->cause_bus.get() : nullptr;
    if (bus == nullptr) {
      now.frame.resume();
    } else {
      const Cause cause = now.task->cause;
      const CauseScope scope(*bus, cause);
      auto threw = finally([&] { note_failed_task(*bus, cause); });
      now.frame.resume();
      threw.dismiss();
    }
  }
}

}  // namespace detail
}  // namespace ev

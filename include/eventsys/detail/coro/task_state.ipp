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

EVENTSYS_IMPL void resume(Sleeper next) {
  const auto clean_up = finally([] { free_frame_later(nullptr); });
  while (next.frame && (next.task == nullptr || !next.task->is_ending())) {
    const Sleeper now = std::exchange(next, Sleeper());
    if (now.task != nullptr) now.task->successor = &next;
    Core* const bus =
        now.task != nullptr && now.task->cause.is_set() ? now.task->bus.get() : nullptr;
    if (bus == nullptr) {
      now.frame.resume();
    } else {
      const CauseScope scope(*bus, now.task->cause);
      now.frame.resume();
    }
  }
}

}  // namespace detail
}  // namespace ev

// What makes an awaiter of a wait. Each wait is movable until it is armed, and offers:
//
//   validate()       reports what is wrong with it, while nothing is armed yet
//   ready()          whether it is over already
//   arm(waker)       starts waiting; false if what it would wait for is gone
//   disarm()         stops waiting
//   release_task()   gives up one Task's coroutine that it owns, or null
//   awaited()        what it waits on
//   take()           its result, once it is over
#pragma once

#include <coroutine>

#include "cancel.hpp"

namespace ev::detail {

template <class Wait>
class [[nodiscard]] Awaitable : Suspension {
 public:
  Awaitable() = default;
  Awaitable(Awaitable&&) noexcept {}
  Awaitable& operator=(Awaitable&&) noexcept { return *this; }
  ~Awaitable() {
    if (sleeper.task != nullptr) sleeper.task->drop_suspension();
  }

  bool await_ready() {
    wait_of(*this).validate();
    return wait_of(*this).ready();
  }

  template <class Promise>
  void await_suspend(std::coroutine_handle<Promise> waiting) {
    sleeper = sleeper_of(waiting);
    disarm_wait = [](Suspension& self) noexcept { wait_of(self).disarm(); };
    take_owned_task = [](Suspension& self) noexcept { return wait_of(self).release_task(); };
    find_awaited = [](Suspension& self) noexcept { return wait_of(self).awaited(); };
    if (sleeper.task != nullptr) sleeper.task->suspension = this;
    const auto wake = [](void* own, WaitEnd) noexcept { return *static_cast<Sleeper*>(own); };
    if (!wait_of(*this).arm(Waker{wake, &sleeper})) return cancel(sleeper.task);
    if (sleeper.task != nullptr) sleeper.task->note_wait(wait_of(*this).awaited());
  }

  auto await_resume() { return wait_of(*this).take(); }

  // For the waits that have nothing to add.
  void validate() noexcept {}
  bool ready() noexcept { return false; }
  TaskState* release_task() noexcept { return nullptr; }

 private:
  static Wait& wait_of(Suspension& self) noexcept {
    return static_cast<Wait&>(static_cast<Awaitable&>(self));
  }
};

}  // namespace ev::detail

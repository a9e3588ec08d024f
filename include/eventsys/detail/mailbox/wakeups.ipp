// The bodies for wakeups.hpp.
#pragma once

#include <utility>

#include "wakeups.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void Wakeups::wake_sleepers() noexcept {
  // Whoever has decided to sleep holds the lock until it does.
  {
    const std::lock_guard<std::mutex> lock(mutex_);
  }
  changed_.notify_all();
}

EVENTSYS_IMPL void Wakeups::set_hook(std::function<void()> function) {
  Shared<Hook> hook(function ? new Hook(std::move(function)) : nullptr);
  std::unique_lock<std::mutex> lock(mutex_);
  std::swap(hook, hook_);
  changed_.wait(lock, [&] {
    const Call* call = calls_;
    while (call != nullptr && (call->hook != hook.get() || call->thread == thread_token())) {
      call = call->next;
    }
    return call == nullptr;
  });
}

EVENTSYS_IMPL Wakeups::Hook::Hook(std::function<void()> wake) : function(std::move(wake)) {}

EVENTSYS_NOINLINE EVENTSYS_IMPL void Wakeups::ring_slowly() noexcept {
  const unsigned wanted = wanted_.exchange(0);
  if ((wanted & by_sleeper) != 0) wake_sleepers();
  if ((wanted & by_hook) != 0) call_hook();
}

EVENTSYS_IMPL void Wakeups::call_hook() noexcept {
  std::unique_lock<std::mutex> lock(mutex_);
  Shared<Hook> hook = hook_;
  if (hook.get() == nullptr) return;
  Call call = {hook.get(), thread_token(), calls_};
  calls_ = &call;
  lock.unlock();
  hook->function();
  hook = Shared<Hook>();
  lock.lock();
  Call** link = &calls_;
  while (*link != &call) link = &(*link)->next;
  *link = call.next;
  changed_.notify_all();
}

}  // namespace detail
}  // namespace ev

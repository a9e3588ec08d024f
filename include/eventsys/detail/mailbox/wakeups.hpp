// How a mailbox's threads sleep and wake each other.
//
// Each side writes its own word and then reads the other's, all sequentially consistent. So either
// the sleeper sees the news, or the bringer sees the sleeper.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>

#include "../extension/shared.hpp"
#include "../support/scope.hpp"

namespace ev {
namespace detail {

class Wakeups : NonCopyable {
 public:
  bool is_closed() const noexcept { return closed_.load(); }

  /// Asks for a ring at the next post, if there is a hook to hear it.
  void arm_hook() noexcept {
    if (hook_.get() != nullptr) wanted_.fetch_or(by_hook);
  }

  /// For a sender, after it has published a post.
  EVENTSYS_INLINE bool is_wanted() const noexcept { return wanted_.load() != 0; }
  EVENTSYS_INLINE void ring() noexcept {
    if (EVENTSYS_UNLIKELY(is_wanted())) ring_slowly();
  }

  /// Sleeps until `has_mail()` or the deadline, and returns `has_mail()`.
  template <class HasMail>
  bool await_mail(std::chrono::steady_clock::time_point deadline, HasMail has_mail) {
    std::unique_lock<std::mutex> lock(mutex_);
    const auto awake = finally([this] { wanted_.fetch_and(~unsigned{by_sleeper}); });
    return changed_.wait_until(lock, deadline, [&] {
      wanted_.fetch_or(by_sleeper);
      return has_mail();
    });
  }

  /// Sleeps until `has_room()` or the mailbox is closed.
  template <class HasRoom>
  void await_room(HasRoom has_room) {
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait(lock, [&] { return has_room() || is_closed(); });
  }

  void wake_sleepers() noexcept {
    // Whoever has decided to sleep holds the lock until it does.
    {
      const std::lock_guard<std::mutex> lock(mutex_);
    }
    changed_.notify_all();
  }

  /// When this returns, no other thread is inside the old hook.
  void set_hook(std::function<void()> function) {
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

  void close() noexcept {
    closed_.store(true);
    wake_sleepers();
  }

 private:
  enum : unsigned { by_hook = 1, by_sleeper = 2 };

  struct Hook {
    explicit Hook(std::function<void()> wake) : function(std::move(wake)) {}
    std::function<void()> function;
    std::atomic<std::size_t> holders{1};
  };

  /// A call of the hook that is under way.
  struct Call {
    const Hook* hook;
    std::uintptr_t thread;
    Call* next;
  };

  EVENTSYS_NOINLINE void ring_slowly() noexcept {
    const unsigned wanted = wanted_.exchange(0);
    if ((wanted & by_sleeper) != 0) wake_sleepers();
    if ((wanted & by_hook) != 0) call_hook();
  }

  void call_hook() noexcept {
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

  std::atomic<unsigned> wanted_{0};
  std::atomic<bool> closed_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
  Shared<Hook> hook_;  // Only the mailbox's thread writes it, under the lock.
  Call* calls_ = nullptr;
};

}  // namespace detail
}  // namespace ev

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

  void wake_sleepers() noexcept;

  /// When this returns, no other thread is inside the old hook.
  void set_hook(std::function<void()> function);

  void close() noexcept {
    closed_.store(true);
    wake_sleepers();
  }

 private:
  enum : unsigned { by_hook = 1, by_sleeper = 2 };

  struct Hook {
    explicit Hook(std::function<void()> wake);
    std::function<void()> function;
    std::atomic<std::size_t> holders{1};
  };

  /// A call of the hook that is under way.
  struct Call {
    const Hook* hook;
    std::uintptr_t thread;
    Call* next;
  };

  void ring_slowly() noexcept;
  void call_hook() noexcept;

  std::atomic<unsigned> wanted_{0};
  std::atomic<bool> closed_{false};
  std::mutex mutex_;
  std::condition_variable changed_;
  Shared<Hook> hook_;  // Only the mailbox's thread writes it, under the lock.
  Call* calls_ = nullptr;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "wakeups.ipp"
#endif

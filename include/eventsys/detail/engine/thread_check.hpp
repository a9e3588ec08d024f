// The debug check for a second thread inside a bus or a signal.
#pragma once

#include <atomic>
#include <cstdint>

#include "core.hpp"
#include "lifetime.hpp"

namespace ev {
namespace detail {

class ThreadCheck : NonCopyable {
 public:
  /// Whether any call has ever been checked on this source.
  EVENTSYS_INLINE static bool is_on(const EventSource& source) noexcept {
    return source.thread_inside.load(std::memory_order_relaxed) != never_checked;
  }

  EVENTSYS_INLINE ThreadCheck(EventSource& source, bool is_wanted) {
    if (EVENTSYS_UNLIKELY(is_wanted)) enter(source);
  }
  EVENTSYS_INLINE ~ThreadCheck() {
    if (EVENTSYS_UNLIKELY(entered_ != nullptr)) leave();
  }
  EVENTSYS_INLINE bool failed() const noexcept { return failed_; }

 private:
  enum : std::uint32_t { never_checked = 0, nobody_inside = 1 };

  void enter(EventSource& source);

  void leave() noexcept {
    const bool is_last = --entered_->holds == 0;
    entered_->thread_inside.store(nobody_inside, std::memory_order_release);
    if (is_last) tidy_soon(*entered_);
  }

  static void report_second_thread(Core* core);

  EventSource* entered_ = nullptr;
  bool failed_ = false;
};

// A release build of the library may serve a debug build of a program. So it checks a source once
// the program's own inline calls have.
#if !defined(NDEBUG)
#define EVENTSYS_CHECKS_THREAD(source) true
#elif defined(EVENTSYS_BUILDING_LIBRARY)
#define EVENTSYS_CHECKS_THREAD(source) ::ev::detail::ThreadCheck::is_on(source)
#else
#define EVENTSYS_CHECKS_THREAD(source) false
#endif

#if !defined(NDEBUG) || defined(EVENTSYS_BUILDING_LIBRARY)
#define EVENTSYS_CHECK_THREAD(source, result)                                           \
  const ::ev::detail::ThreadCheck thread_check(source, EVENTSYS_CHECKS_THREAD(source)); \
  if (thread_check.failed()) return result
#else
#define EVENTSYS_CHECK_THREAD(source, result) static_cast<void>(0)
#endif

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "thread_check.ipp"
#endif

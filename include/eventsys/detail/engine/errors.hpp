// Reporting errors to a bus's handler.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <string>
#include <utility>

#include "lifetime.hpp"

namespace ev {
namespace detail {

/// Sends an error to the bus's handler, which may destroy the bus. `core` may be null.
EVENTSYS_COLD inline void report_message(Core* core, const std::string& message) {
  // A handler that heard of its own failures could go on for ever.
  if (core != nullptr && core->errors.calls_under_way != 0) return;
  const Error error(message);
  if (core == nullptr || core->errors.handler == nullptr) fail(error);
  const Hold hold(*core);
  const BoxHold captures(*core->errors.handler);
  ++core->errors.calls_under_way;
  const auto returned = finally([core] { --core->errors.calls_under_way; });
  core->errors.call(*core->errors.handler, error);
}

/// Joins `pieces` and sends that error to the bus's handler. It is much less to compile than a sum
/// of strings.
EVENTSYS_COLD inline void report(Core* core, std::initializer_list<const char*> pieces) {
  std::string message;
  for (const char* piece : pieces) message.append(piece);
  report_message(core, message);
}

/// For a call that cannot throw. Without a handler, or if that throws, the error goes to stderr.
EVENTSYS_COLD inline void report_without_throwing(Core* core, const char* message) noexcept {
  const bool is_handled = core != nullptr && core->errors.handler != nullptr &&
                          completes([&] { report_message(core, message); });
  if (!is_handled) std::fprintf(stderr, "eventsys: %s\n", message);
}

[[noreturn]] EVENTSYS_COLD inline void fail_moved_from() {
  fail(Error("this Bus was moved from. Use the bus that it was moved to, or assign it another."));
}

/// `handler` is null or a box of an ErrorHandler, whose hold this takes over.
inline void replace_error_handler(Core& core, Box* handler) noexcept {
  const Hold hold(core);
  Box* const old = core.errors.handler;
  core.errors.handler = handler;
  release(old);
}

inline void set_error_handler(Core& core, ErrorHandler&& handler, const void* origin) {
  using Boxed = BoxOf<ErrorHandler>;
  Box* const box = handler ? new_box<Boxed>(core.pool.memory(), 0, std::move(handler)) : nullptr;
  core.errors.call = [](Box& own, const Error& error) { static_cast<Boxed&>(own).value(error); };
  core.errors.origin = origin;
  replace_error_handler(core, box);
}

/// Notices a second thread inside a bus or signal.
class ThreadCheck : NonCopyable {
 public:
  explicit ThreadCheck(EventSource& source) {
    const std::uint64_t token = thread_token();
    const std::uint32_t self = static_cast<std::uint32_t>(token ^ (token >> 32)) | 1U << 31;
    std::uint32_t inside = 0;
    // Given one order, an unoptimised build works out the other at run time.
    if (source.thread_inside.compare_exchange_strong(inside, self, std::memory_order_acquire,
                                                     std::memory_order_relaxed)) {
      entered_ = &source;
      ++source.holds;
    } else if (inside != self) {
      failed_ = true;
      report_second_thread(as_core(source));
    }
  }
  ~ThreadCheck() {
    if (entered_ == nullptr) return;
    const bool is_last = --entered_->holds == 0;
    entered_->thread_inside.store(0, std::memory_order_release);
    if (is_last) tidy_soon(*entered_);
  }
  EVENTSYS_INLINE bool failed() const noexcept { return failed_; }

 private:
  // Unlike `report`, it writes nothing that the first thread uses.
  EVENTSYS_COLD static void report_second_thread(Core* core) {
    const Error error(
        "two threads are inside one bus at once. Send events from other threads through an "
        "ev::Mailbox.");
    if (core == nullptr || core->errors.handler == nullptr) fail(error);
    if (core->errors.reporting_second_thread.exchange(true)) return;
    const auto returned = finally([core] { core->errors.reporting_second_thread.store(false); });
    core->errors.call(*core->errors.handler, error);
  }

  EventSource* entered_ = nullptr;
  bool failed_ = false;
};

#ifdef NDEBUG
#define EVENTSYS_CHECK_THREAD(source, result) static_cast<void>(0)
#else
#define EVENTSYS_CHECK_THREAD(source, result)           \
  const ::ev::detail::ThreadCheck thread_check(source); \
  if (thread_check.failed()) return result
#endif

}  // namespace detail
}  // namespace ev

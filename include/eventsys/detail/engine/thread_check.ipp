// The bodies for thread_check.hpp.
#pragma once

#include "thread_check.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void ThreadCheck::enter(EventSource& source) {
  const std::uint64_t token = thread_token();
  const std::uint32_t self = static_cast<std::uint32_t>(token ^ (token >> 32)) | 1U << 31;
  std::uint32_t inside = nobody_inside;
  // Given one order, an unoptimised build works out the other at run time.
  while (!source.thread_inside.compare_exchange_strong(inside, self, std::memory_order_acquire,
                                                       std::memory_order_relaxed)) {
    if (inside == self) return;
    if (inside <= nobody_inside) continue;
    failed_ = true;
    return report_second_thread(as_core(source));
  }
  entered_ = &source;
  ++source.holds;
}

// Unlike `report`, it writes nothing that the first thread uses.
EVENTSYS_COLD EVENTSYS_IMPL void ThreadCheck::report_second_thread(Core* core) {
  const Error error(
      "two threads are inside one bus at once. Send events from other threads through an "
      "ev::Mailbox.");
  if (core == nullptr || core->errors.handler == nullptr) fail(error);
  if (core->errors.reporting_second_thread.exchange(true)) return;
  const auto returned = finally([core] { core->errors.reporting_second_thread.store(false); });
  core->errors.call(*core->errors.handler, error);
}

}  // namespace detail
}  // namespace ev

// The bodies for errors.hpp.
#pragma once

#include <cstdio>
#include <utility>

#include "errors.hpp"
#include "lifetime.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL void report_message(Core* core, const std::string& message) {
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

EVENTSYS_COLD EVENTSYS_IMPL void report(Core* core, std::initializer_list<const char*> pieces) {
  std::string message;
  for (const char* piece : pieces) message.append(piece);
  report_message(core, message);
}

EVENTSYS_COLD EVENTSYS_IMPL void report_without_throwing(Core* core, const char* message) noexcept {
  const bool is_handled = core != nullptr && core->errors.handler != nullptr &&
                          completes([&] { report_message(core, message); });
  if (!is_handled) std::fprintf(stderr, "eventsys: %s\n", message);
}

EVENTSYS_COLD EVENTSYS_IMPL void fail_moved_from() {
  fail(Error("this Bus was moved from. Use the bus that it was moved to, or assign it another."));
}

EVENTSYS_IMPL void replace_error_handler(Core& core, Box* handler) noexcept {
  const Hold hold(core);
  Box* const old = core.errors.handler;
  core.errors.handler = handler;
  release(old);
}

EVENTSYS_IMPL void set_error_handler(Core& core, ErrorHandler&& handler, const void* origin) {
  using Boxed = BoxOf<ErrorHandler>;
  Box* const box = handler ? new_box<Boxed>(core.pool.memory(), 0, std::move(handler)) : nullptr;
  core.errors.call = [](Box& own, const Error& error) { static_cast<Boxed&>(own).value(error); };
  core.errors.origin = origin;
  replace_error_handler(core, box);
}

}  // namespace detail
}  // namespace ev

// Reporting errors to a bus's handler.
#pragma once

#include <initializer_list>
#include <string>

#include "core.hpp"

namespace ev {
namespace detail {

/// Sends an error to the bus's handler, which may destroy the bus. `core` may be null.
void report_message(Core* core, const std::string& message);

/// Joins `pieces` and sends that error to the bus's handler. It is much less to compile than a sum
/// of strings.
void report(Core* core, std::initializer_list<const char*> pieces);

/// For a call that cannot throw. Without a handler, or if that throws, the error goes to stderr.
void report_without_throwing(Core* core, const char* message) noexcept;

[[noreturn]] void fail_moved_from();

/// `handler` is null or a box of an ErrorHandler, whose hold this takes over.
void replace_error_handler(Core& core, Box* handler) noexcept;

void set_error_handler(Core& core, ErrorHandler&& handler, const void* origin);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "errors.ipp"
#endif

// What eventsys reports when it is misused or given bad input.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

namespace ev {

/// `what()` says what happened, to which event, and what to do.
class EVENTSYS_EXPORTED Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error("eventsys: " + message) {}
};

/// Receives a bus's errors. It may throw; if it returns, the offending call does nothing.
using ErrorHandler = std::function<void(const Error&)>;

namespace detail {

/// What becomes of an error when no handler is set.
[[noreturn]] void fail(const Error& error);

/// Stands in for std::to_string, whose digit table would pin a plugin in memory.
std::string decimal(std::uint64_t number);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/bus/error.ipp"
#endif

EVENTSYS_END_HEADER

// What eventsys reports when it is misused or given bad input.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstdint>
#include <cstdio>
#include <cstdlib>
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
[[noreturn]] EVENTSYS_COLD inline void fail(const Error& error) {
#if EVENTSYS_HAS_EXCEPTIONS
  throw error;
#else
  std::fprintf(stderr, "%s\n", error.what());
  std::abort();
#endif
}

/// Stands in for std::to_string, whose digit table would pin a plugin in memory.
EVENTSYS_NOINLINE inline std::string decimal(std::uint64_t number) {
  std::string digits;
  do {
    digits.insert(0, 1, static_cast<char>('0' + number % 10));
    number /= 10;
  } while (number != 0);
  return digits;
}

}  // namespace detail
}  // namespace ev

EVENTSYS_END_HEADER

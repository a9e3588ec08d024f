// The bodies for error.hpp.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "../../error.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL void fail(const Error& error) {
#if EVENTSYS_HAS_EXCEPTIONS
  throw error;
#else
  std::fprintf(stderr, "%s\n", error.what());
  std::abort();
#endif
}

EVENTSYS_NOINLINE EVENTSYS_IMPL std::string decimal(std::uint64_t number) {
  std::string digits;
  do {
    digits.insert(0, 1, static_cast<char>('0' + number % 10));
    number /= 10;
  } while (number != 0);
  return digits;
}

}  // namespace detail
}  // namespace ev

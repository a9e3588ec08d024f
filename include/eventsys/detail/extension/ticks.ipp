// The bodies for ticks.hpp.
#pragma once

#include "ticks.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Ticks ticks_of_real(long double nanoseconds) noexcept {
  if (nanoseconds < 0) return Ticks{-1, 0};
  if (nanoseconds >= static_cast<long double>(end_of_time)) return Ticks{end_of_time, 0};
  const auto whole = static_cast<std::int64_t>(nanoseconds);
  const long double rest = nanoseconds - static_cast<long double>(whole);
  return Ticks{whole, static_cast<std::uint32_t>(rest * 4294967296.0L)};
}

EVENTSYS_IMPL std::chrono::steady_clock::time_point deadline_after(Ticks timeout) noexcept {
  const std::int64_t wait = timeout.whole;
  return std::chrono::steady_clock::now() +
         std::chrono::duration_cast<std::chrono::steady_clock::duration>(
             std::chrono::nanoseconds(wait > 0 ? wait : 0));
}

}  // namespace detail
}  // namespace ev

// Any std::chrono duration as one type that sums without drift.
#pragma once

#include <chrono>
#include <cstdint>
#include <ratio>
#include <type_traits>

#include "../support/config.hpp"
#include "../support/finite.hpp"

namespace ev {
namespace detail {

/// About 146 years in nanoseconds. Longer durations become this, and two of it do not overflow.
constexpr std::int64_t end_of_time = (std::int64_t{1} << 62) - 1;

/// Nanoseconds with 32 binary places, so that sixty steps of 1/60 s round to exactly one second.
struct Ticks {
  std::int64_t whole;
  std::uint32_t fraction;

  std::int64_t rounded() const noexcept { return whole + (fraction >> 31); }
  bool is_zero() const noexcept { return whole == 0 && fraction == 0; }
  bool is_negative() const noexcept { return whole == -1; }
  bool is_finite() const noexcept { return whole != -2; }

  /// Only `+` can take a result that is negative.
  friend Ticks operator-(Ticks a, Ticks b) noexcept {
    return Ticks{a.whole - b.whole - (a.fraction < b.fraction ? 1 : 0), a.fraction - b.fraction};
  }

  friend Ticks operator+(Ticks a, Ticks b) noexcept {
    const std::uint64_t fractions = std::uint64_t{a.fraction} + b.fraction;
    const std::int64_t sum = a.whole + b.whole + static_cast<std::int64_t>(fractions >> 32);
    return sum < end_of_time ? Ticks{sum, static_cast<std::uint32_t>(fractions)}
                             : Ticks{end_of_time, 0};
  }
};

Ticks ticks_of_real(long double nanoseconds) noexcept;

template <class Rep, class Period>
Ticks ticks_of(const std::chrono::duration<Rep, Period>& duration) noexcept {
  if (!detail::is_finite<Rep>(duration)) return Ticks{-2, 0};
  using Unit = std::ratio_divide<Period, std::nano>;
  if (std::is_integral<Rep>::value && Unit::den == 1 && duration.count() > Rep() &&
      static_cast<std::uint64_t>(duration.count()) <= std::uint64_t{end_of_time / Unit::num}) {
    return Ticks{static_cast<std::int64_t>(duration.count()) * Unit::num, 0};
  }
  return ticks_of_real(static_cast<long double>(duration.count()) *
                       static_cast<long double>(Unit::num) / static_cast<long double>(Unit::den));
}

/// Never in the past, and never overflows.
std::chrono::steady_clock::time_point deadline_after(Ticks timeout) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "ticks.ipp"
#endif

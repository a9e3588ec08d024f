// The bodies for shape.hpp.
#pragma once

#include <cmath>
#include <limits>

#include "../support/finite.hpp"
#include "shape.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void store_integer(const Field& field, std::uint64_t bits) noexcept {
  const std::size_t size = field.shape->size;
  size == 8   ? store_as(field, bits)
  : size == 4 ? store_as(field, static_cast<std::uint32_t>(bits))
  : size == 2 ? store_as(field, static_cast<std::uint16_t>(bits))
              : store_as(field, static_cast<std::uint8_t>(bits));
}

EVENTSYS_IMPL bool store_real(const Field& field, double number) noexcept {
  const float largest = (std::numeric_limits<float>::max)();
  if (!is_float(field)) {
    store_as(field, number);
  } else if (!is_finite_at<double>(&number) || std::fabs(number) <= static_cast<double>(largest)) {
    store_as(field, static_cast<float>(number));
  } else {
    // The largest float, as it is usually printed, lies a little above it.
    const double half_its_last_digit = std::ldexp(1.0, 103);
    if (std::fabs(number) >= static_cast<double>(largest) + half_its_last_digit) return false;
    store_as(field, number < 0 ? -largest : largest);
  }
  return true;
}

EVENTSYS_IMPL bool is_whole(double number, std::uint64_t& bits) noexcept {
  const double two_to_63 = 9223372036854775808.0;
  if (!is_finite_at<double>(&number) || number != std::trunc(number) || number < -two_to_63 ||
      number >= 2 * two_to_63) {
    return false;
  }
  bits = number < 0 ? 0 - static_cast<std::uint64_t>(-number) : static_cast<std::uint64_t>(number);
  return true;
}

}  // namespace detail
}  // namespace ev

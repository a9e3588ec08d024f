// Telling NaN and infinity from other numbers, also under -ffast-math.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>

namespace ev {
namespace detail {

/// Whether the `Float` at `number` is finite. It reads the exponent's bits, since -ffast-math lets
/// a compiler assume that of any floating-point value.
template <class Float>
bool is_finite_at(const void* number) noexcept {
  using Limits = std::numeric_limits<Float>;
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  const std::size_t top_offset = 0;
#else
  // The long double of x86 is ten bytes and padding.
  const std::size_t top_offset = (Limits::digits == 64 ? 10 : sizeof(Float)) - 2;
#endif
  // Volatile, or clang traces the bits back to the number and assumes the same of them.
  const volatile unsigned char* const at = static_cast<const unsigned char*>(number) + top_offset;
  const unsigned char bytes[] = {at[0], at[1]};
  std::uint16_t top = 0;
  std::memcpy(&top, bytes, sizeof top);
  const int exponent_bits = 0x8000 - 0x4000 / Limits::max_exponent;
  return (top & exponent_bits) != exponent_bits;
}

template <class Rep, class Duration>
bool is_finite(const Duration& duration, std::true_type /*floating*/) {
  return is_finite_at<Rep>(&duration);
}
template <class Rep, class Duration>
bool is_finite(const Duration& duration, std::false_type) {
  const auto count = static_cast<long double>(duration.count());
  return std::is_integral<Rep>::value || is_finite_at<long double>(&count);
}

/// For a `std::chrono::duration` of `Rep`.
template <class Rep, class Duration>
bool is_finite(const Duration& duration) {
  return detail::is_finite<Rep>(duration, std::is_floating_point<Rep>());
}

/// The error for a time that is not finite. `call` names what took it.
inline std::string not_finite(const std::string& call) {
  return call + " was given a time that is NaN or infinite. For no end, pass the duration's max().";
}

}  // namespace detail
}  // namespace ev

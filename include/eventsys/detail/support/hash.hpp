// Hashing of 64-bit numbers.
#pragma once

#include <cstdint>

#include "config.hpp"

namespace ev {
namespace detail {

constexpr std::uint64_t fold(std::uint64_t bits) { return bits ^ (bits >> 32); }

/// Combines two hashes into one whose every bit depends on both.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  return fold(fold(fold(a * 0x9E3779B97F4A7C15ULL + b) * 0xD6E8FEB86659FD93ULL) *
              0xD6E8FEB86659FD93ULL);
}

/// A quicker hash for tables. One multiplication would not do: it maps evenly spaced numbers, such
/// as the addresses in an array, to a few clusters for some spacings.
EVENTSYS_INLINE std::uint32_t scatter(std::uint64_t number) noexcept {
  number *= 0x9E3779B97F4A7C15ULL;
  return static_cast<std::uint32_t>(((number ^ (number >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32);
}

}  // namespace detail
}  // namespace ev

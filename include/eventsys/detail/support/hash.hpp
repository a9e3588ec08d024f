// Hashing of numbers and of bytes.
#pragma once

#include <cstddef>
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

constexpr std::uint64_t hash_of_nothing = 0xCBF29CE484222325ULL;

/// FNV-1a of `size` bytes that follow those whose hash is `state`.
EVENTSYS_INLINE std::uint64_t hash_bytes(const char* bytes, std::size_t size,
                                         std::uint64_t state = hash_of_nothing) noexcept {
  for (std::size_t at = 0; at < size; ++at) {
    state = (state ^ static_cast<unsigned char>(bytes[at])) * 0x100000001B3ULL;
  }
  return state;
}

/// A quicker hash for tables. One multiplication would not do: it maps evenly spaced numbers, such
/// as the addresses in an array, to a few clusters for some spacings.
EVENTSYS_INLINE std::uint32_t scatter(std::uint64_t number) noexcept {
  number *= 0x9E3779B97F4A7C15ULL;
  return static_cast<std::uint32_t>(((number ^ (number >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32);
}

}  // namespace detail
}  // namespace ev

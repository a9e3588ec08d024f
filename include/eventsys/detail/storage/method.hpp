// A member pointer with its type erased, in as few bytes as the platform allows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../support/config.hpp"

namespace ev {
namespace detail {

class UnknownClass;

// Where a member pointer is two 64-bit words, the second is an offset within the object. Its top
// half only repeats the sign, and is not kept.
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && !defined(_MSC_VER)
constexpr std::size_t method_bytes_dropped = sizeof(void*) == 8 ? 4 : 0;
#else
constexpr std::size_t method_bytes_dropped = 0;
#endif
constexpr std::size_t largest_method = sizeof(void(UnknownClass::*)());

struct MethodBytes {
  unsigned char bytes[largest_method - method_bytes_dropped];
};

template <class Method>
EVENTSYS_INLINE void store_method(unsigned char* bytes, const Method& method) noexcept {
  std::memcpy(bytes, static_cast<const void*>(&method),
              sizeof method < sizeof(MethodBytes) ? sizeof method : sizeof(MethodBytes));
}

template <class Method>
MethodBytes bytes_of(const Method& method) noexcept {
  MethodBytes kept = {};
  detail::store_method(kept.bytes, method);
  return kept;
}

/// `bytes` are those of a MethodBytes.
template <class Method>
EVENTSYS_INLINE void load_method(Method& method, const unsigned char* bytes) noexcept {
  constexpr bool was_cut = sizeof method > sizeof(MethodBytes);
  char* const to = reinterpret_cast<char*>(&method);
  std::memcpy(to, bytes, was_cut ? sizeof(void*) : sizeof method);
  if (!was_cut) return;
  std::int32_t low_half = 0;
  std::memcpy(&low_half, bytes + sizeof(void*), sizeof low_half);
  const std::intptr_t offset = low_half;
  std::memcpy(to + sizeof(void*), &offset, was_cut ? sizeof offset : 0);
}

}  // namespace detail
}  // namespace ev

// How a member pointer lies in a subscription's record, beside the name that tools show for it.
//
// The name is a 32-bit distance from the subscription's file name, in the last four bytes. Where a
// member pointer is two 64-bit words, the second is an offset within the object. Its top half says
// nothing, so the name takes that place and the record does not grow.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../support/config.hpp"

namespace ev {
namespace detail {

class UnknownClass;

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && !defined(_MSC_VER)
constexpr bool name_overlaps_method = sizeof(void*) == 8;
constexpr std::size_t method_room = 16;
#else
constexpr bool name_overlaps_method = false;
constexpr std::size_t method_room = sizeof(void(UnknownClass::*)()) + 8;
#endif

struct MethodBytes {
  std::uintptr_t words[method_room / sizeof(std::uintptr_t)];
};

template <class Method>
EVENTSYS_INLINE void load_method(Method& method, const void* bytes) noexcept {
  void* const to = static_cast<void*>(&method);
  std::memcpy(to, bytes, sizeof method);
  if (!name_overlaps_method || sizeof method != method_room) return;
  std::int32_t low_half = 0;
  std::memcpy(&low_half, static_cast<const char*>(bytes) + 8, sizeof low_half);
  const std::int64_t offset = low_half;
  std::memcpy(static_cast<char*>(to) + sizeof method / 2, &offset, sizeof method / 2);
}

/// A name that is too far from `file`, as in another module, is not kept.
EVENTSYS_INLINE void store_method(unsigned char* bytes, const MethodBytes& method, const char* name,
                                  const char* file) noexcept {
  const auto distance = static_cast<std::intptr_t>(reinterpret_cast<std::uintptr_t>(name) -
                                                   reinterpret_cast<std::uintptr_t>(file));
  const auto low_half = static_cast<std::int32_t>(distance);
  const std::int32_t kept = low_half == distance ? low_half : 0;
  // Its words were stored a moment ago, one by one. A load of both at once would wait for them.
  std::memcpy(bytes, method.words, method_room - sizeof kept);
  std::memcpy(bytes + method_room - sizeof kept, &kept, sizeof kept);
}

/// Null if it was not kept.
inline const char* load_method_name(const unsigned char* bytes, const char* file) noexcept {
  std::int32_t distance = 0;
  std::memcpy(&distance, bytes + method_room - sizeof distance, sizeof distance);
  const std::uintptr_t name =
      reinterpret_cast<std::uintptr_t>(file) + static_cast<std::uintptr_t>(distance);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not span two objects.
  return distance != 0 ? reinterpret_cast<const char*>(name) : nullptr;
}

}  // namespace detail
}  // namespace ev

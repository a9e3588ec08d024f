// Finding the event of a polymorphic object from a reference to its base.
#pragma once

#include <cstdint>
#include <cstring>

#include "../support/hash.hpp"

#if EVENTSYS_HAS_RTTI
#include <typeinfo>
#endif

namespace ev {
namespace detail {

using ClassIdGetter = std::uint64_t (*)();

/// Gives `EventType::class_id`.
template <bool IsKnownAtRunTime>
struct ClassId {
  template <class E>
  static constexpr ClassIdGetter of() {
    return nullptr;
  }
};

#if EVENTSYS_HAS_RTTI
/// A hash of a class's mangled name. Every module agrees on it, and it points into none.
inline std::uint64_t class_id_of(const std::type_info& type) noexcept {
  return hash_bytes(type.name(), std::strlen(type.name()));
}

template <class E>
EVENTSYS_PER_MODULE std::uint64_t class_id_of_event() {
  return class_id_of(typeid(E));
}

template <>
struct ClassId<true> {
  template <class E>
  static constexpr ClassIdGetter of() {
    return &class_id_of_event<E>;
  }
};
#endif

}  // namespace detail
}  // namespace ev

// What RTTI tells of an event: its class when it is raised as a base, and whether it is local.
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

/// The id of the class whose `std::type_info` has this name. Every module agrees on it, and it
/// points into none.
inline std::uint64_t class_id_of(const char* mangled_name) noexcept {
  return hash_bytes(mangled_name, std::strlen(mangled_name));
}

#if EVENTSYS_HAS_RTTI
template <class E>
EVENTSYS_PER_MODULE std::uint64_t class_id_of_event() {
  return class_id_of(typeid(E).name());
}

template <>
struct ClassId<true> {
  template <class E>
  static constexpr ClassIdGetter of() {
    return &class_id_of_event<E>;
  }
};
#endif

// clang spells a function's local `Hit` exactly like a global `Hit`. Its mangled name tells.
#if defined(__clang__) && EVENTSYS_HAS_RTTI
#define EVENTSYS_FUNCTION_LOCAL_TEST(Type) &::ev::detail::is_function_local<Type>
template <class T>
EVENTSYS_PER_MODULE bool is_function_local() noexcept {
#if defined(_MSC_VER)
  return std::strchr(typeid(T).name(), '`') != nullptr;  // As in "struct `main'::`2'::Hit".
#else
  return typeid(T).name()[0] == 'Z';
#endif
}
#else
#define EVENTSYS_FUNCTION_LOCAL_TEST(Type) nullptr
#endif

}  // namespace detail
}  // namespace ev

// The key that addresses an event to one entity, widget or key code.
//
//   bus.at(Entity::orc).raise(Damage{5});
//   Entity hit = bus.current_key().as<Entity>();  // in a handler
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstdint>
#include <type_traits>

#include "detail/identity/spelling.hpp"
#include "error.hpp"

namespace ev {

class EventKey;

namespace detail {

/// What type a key had, in 24 bits. The values from `first_enum` on are hashes of enums' names.
enum class KeyKind : std::uint32_t {
  no_key,
  unknown,  // It came as a bare number, from a link, a script or an older recording.
  integer,
  first_enum
};

template <class T, bool IsEnum = __is_enum(T)>
struct KindOfKey : std::integral_constant<KeyKind, KeyKind::integer> {};
template <class T>
struct KindOfKey<T, true>
    : std::integral_constant<KeyKind, static_cast<KeyKind>(3 + spelling_hash<T>() % 0xFFFFFD)> {};

/// 0 for no key.
EVENTSYS_INLINE constexpr std::uint64_t number_of(EventKey key);
EVENTSYS_INLINE constexpr KeyKind kind_of(EventKey key);
EVENTSYS_INLINE constexpr EventKey make_key(std::uint64_t number, KeyKind kind);

[[noreturn]] std::uint64_t fail_without_key();

/// Takes a class that converts to one integer type. Any other conversion is ambiguous.
void take_integer(int);
void take_integer(unsigned);
void take_integer(long);
void take_integer(unsigned long);
void take_integer(long long);
void take_integer(unsigned long long);

}  // namespace detail

/// The key of a raise or a subscription, or none. Raises and `==` compare keys as numbers. A key
/// also remembers its kind, which matters only to `clear`: each enum is a kind, and all integers
/// are one. A key from a link or a script has no kind, and matches every kind.
///
/// Enums are told apart by a 24-bit hash of their qualified names. So two of one name in different
/// files' anonymous namespaces are one kind.
class EventKey {
 public:
  constexpr EventKey() = default;

  /// From any integer or enum of up to 64 bits.
  template <class T, class = typename std::enable_if<(std::is_integral<T>::value ||
                                                      std::is_enum<T>::value) &&
                                                     sizeof(T) <= sizeof(std::uint64_t)>::type>
  constexpr EventKey(T key)
      : number_(static_cast<std::uint64_t>(key)), kind_(detail::KindOfKey<T>::value) {}

  /// From a class that converts to an integer, such as a hashed string. It counts as that integer.
  template <class T, class = typename std::enable_if<std::is_class<T>::value>::type,
            class = decltype(detail::take_integer(std::declval<const T&>()))>
  constexpr EventKey(const T& key)
      : number_(static_cast<std::uint64_t>(key)), kind_(detail::KeyKind::integer) {}

  EVENTSYS_INLINE constexpr bool has_value() const { return kind_ != detail::KeyKind::no_key; }

  /// The key as given, sign-extended. For no key it throws Error, without asking an error handler.
  constexpr std::uint64_t value() const {
    return has_value() ? number_ : detail::fail_without_key();
  }

  /// `value()` as an integer, an enum, or a class that can be made from an integer.
  template <class T>
  constexpr T as() const {
    return static_cast<T>(value());
  }

  friend constexpr bool operator==(EventKey a, EventKey b) {
    return a.has_value() == b.has_value() && a.number_ == b.number_;
  }
  friend constexpr bool operator!=(EventKey a, EventKey b) { return !(a == b); }

 private:
  friend constexpr std::uint64_t detail::number_of(EventKey key);
  friend constexpr detail::KeyKind detail::kind_of(EventKey key);
  friend constexpr EventKey detail::make_key(std::uint64_t number, detail::KeyKind kind);

  EVENTSYS_INLINE constexpr EventKey(std::uint64_t number, detail::KeyKind kind)
      : number_(number), kind_(kind) {}

  std::uint64_t number_ = 0;
  detail::KeyKind kind_ = detail::KeyKind::no_key;
};

namespace detail {

constexpr std::uint64_t number_of(EventKey key) { return key.number_; }
constexpr KeyKind kind_of(EventKey key) { return key.kind_; }
constexpr EventKey make_key(std::uint64_t number, KeyKind kind) { return EventKey(number, kind); }

/// For a number from outside the program, whose type is not known.
constexpr EventKey key_of_any_kind(std::uint64_t number) {
  return make_key(number, KeyKind::unknown);
}

/// The keys that a teardown covers: one key, which may be none, or else every key.
struct KeyFilter {
  bool is_every_key;
  EventKey key;

  constexpr bool covers(EventKey other) const {
    return is_every_key ||
           (other == key && (kind_of(other) == kind_of(key) || kind_of(other) == KeyKind::unknown ||
                             kind_of(key) == KeyKind::unknown));
  }
};

constexpr KeyFilter every_key() { return KeyFilter{true, EventKey()}; }
/// Leaves equal numbers of another kind.
constexpr KeyFilter only(EventKey key) { return KeyFilter{false, key}; }
/// Covers every kind.
constexpr KeyFilter equal_to(EventKey key) {
  return only(key.has_value() ? key_of_any_kind(number_of(key)) : key);
}

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/bus/event_key.ipp"
#endif

EVENTSYS_END_HEADER

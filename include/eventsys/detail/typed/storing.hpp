// Arguments that a raise can take but a stored event cannot: those that it would slice, and those
// that it would go on pointing into after they are gone.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "../support/config.hpp"
#include "../support/meta.hpp"

#if EVENTSYS_HAS_RTTI
#include <typeinfo>
#endif

EVENTSYS_BEGIN_CONVERSIONS

namespace ev {
namespace detail {

template <class Target, class Arg>
using Slices =
    Flag<!std::is_same<Bare<Target>, Bare<Arg>>::value && __is_base_of(Bare<Target>, Bare<Arg>)>;

template <class T>
bool is_of_derived_class(std::true_type /*may be*/, const T& object) noexcept {
#if EVENTSYS_HAS_RTTI
  return typeid(object) != typeid(T);
#else
  return static_cast<void>(object), false;
#endif
}
template <class T>
EVENTSYS_INLINE constexpr bool is_of_derived_class(std::false_type, const T&) {
  return false;
}

/// The slicing that shows only at run time.
template <class Target, class Arg>
EVENTSYS_INLINE bool slices_at_run_time(const Arg& arg) noexcept {
  return detail::is_of_derived_class(
      Flag<std::is_same<Bare<Target>, Bare<Arg>>::value&& __is_polymorphic(Arg)>(), arg);
}

/// Whether `T` is like std::string_view or std::span: it can narrow itself, and owns nothing.
template <class T>
struct IsView {
  template <class U>
  static auto test(int)
      -> decltype(void(std::declval<U&>().remove_prefix(sizeof(U))), Flag<true>());
  template <class U>
  static auto test(long) -> decltype(void(std::declval<U&>().subspan(sizeof(U))), Flag<true>());
  template <class U>
  static Flag<false> test(...);
  static constexpr bool value = decltype(test<T>(0))::value && __is_trivially_copyable(T);
};

/// Whether `T` is a container such as std::string or std::vector, which have a destructor, or
/// std::array, which has a `tuple_size`.
template <class T>
struct IsOwner {
  template <class U>
  static auto test(int) -> decltype(void(std::tuple_size<U>::value), Flag<true>());
  template <class U>
  static Flag<!std::is_trivially_destructible<U>::value> test(long);
  template <class U, class = typename U::value_type, class = typename U::iterator>
  static auto if_container(int) -> decltype(test<U>(0));
  template <class U>
  static Flag<false> if_container(long);
  static constexpr bool value = decltype(if_container<T>(0))::value;
};

/// An lvalue's type is not looked into, since it may be incomplete.
template <class Arg>
using IsTemporaryOwner =
    Select<std::is_lvalue_reference<Arg>::value, Flag<false>, IsOwner<Bare<Arg>>>;

template <class Target, class Arg>
using Dangles = Select<IsTemporaryOwner<Arg>::value, IsView<Bare<Target>>, Flag<false>>;

template <class E, class... Args>
auto takes_braces(int) -> decltype(void(E{std::declval<Args>()...}), std::true_type());
template <class E, class... Args>
std::false_type takes_braces(long);

/// Stands in for a temporary container, to ask whether it is meant for a field that is no view.
template <class Arg>
struct NeverToView {
  template <class To, class = typename std::enable_if<!Dangles<To, Arg>::value &&
                                                      std::is_convertible<Arg, To>::value>::type>
  operator To() const;
};
template <class Arg>
struct ToAnything {
  template <class To, class = typename std::enable_if<std::is_convertible<Arg, To>::value>::type>
  operator To() const;
};

/// An lvalue of a class stands for itself, since its type may be incomplete.
template <template <class> class Proxy, class Arg>
using StandIn = Select<std::is_lvalue_reference<Arg>::value && !std::is_scalar<Bare<Arg>>::value,
                       Arg, Proxy<Arg>>;

/// Whether one of `Args` would leave a field of the aggregate `E` dangling.
template <bool MayDangle, class E, class... Args>
struct FieldDangles : std::false_type {};
template <class E, class... Args>
struct FieldDangles<true, E, Args...>
    : Flag<decltype(takes_braces<E, StandIn<ToAnything, Args>...>(0))::value &&
           !decltype(takes_braces<E, StandIn<NeverToView, Args>...>(0))::value> {};

template <class E, class... Args>
using DanglesInField =
    FieldDangles<__is_aggregate(E) && !AllOf<!IsTemporaryOwner<Args>::value...>::value, E, Args...>;

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

// Arguments that a raise can take but a stored event cannot: those that it would slice, and those
// that it would go on pointing into after they are gone.
#pragma once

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
      Flag<std::is_same<Bare<Target>, Arg>::value&& __is_polymorphic(Arg)>(), arg);
}

/// Whether `T` is like std::string_view or std::span. Only views can narrow themselves so.
template <class T>
auto is_view(int) -> decltype(void(std::declval<T&>().remove_prefix(0)), std::true_type());
template <class T>
auto is_view(long) -> decltype(void(std::declval<T&>().subspan(0)), std::true_type());
template <class T>
std::false_type is_view(...);
template <class T>
using IsView = decltype(is_view<Bare<T>>(0));

/// Whether `Arg` is a temporary container, such as a std::string, std::vector or std::array.
template <class Arg>
auto is_temporary_owner(int)
    -> decltype(void(std::declval<Arg&>().data()), void(std::declval<Arg&>().size()),
                Flag<!std::is_lvalue_reference<Arg>::value &&
                     !std::is_trivially_destructible<Bare<Arg>>::value>());
template <class Arg>
auto is_temporary_owner(long) -> std::false_type;
template <class Arg>
auto is_temporary_array(int)
    -> decltype(void(std::declval<Bare<Arg>&>().fill(*std::declval<Arg&>().data())),
                Flag<!std::is_lvalue_reference<Arg>::value>());
template <class Arg>
auto is_temporary_array(long) -> std::false_type;
template <class Arg>
using IsTemporaryOwner = Flag<decltype(is_temporary_owner<Arg>(0))::value ||
                              decltype(is_temporary_array<Arg>(0))::value>;

template <class Target, class Arg>
using Dangles = Flag<IsTemporaryOwner<Arg>::value && !IsView<Arg>::value && IsView<Target>::value>;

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

/// Whether one of `Args` would leave a field of the aggregate `E` dangling.
template <bool MayDangle, class E, class... Args>
struct FieldDangles : std::false_type {};
template <class E, class... Args>
struct FieldDangles<true, E, Args...>
    : Flag<decltype(takes_braces<E, ToAnything<Args>...>(0))::value &&
           !decltype(takes_braces<E, NeverToView<Args>...>(0))::value> {};

template <class E, class... Args>
using DanglesInField =
    FieldDangles<__is_aggregate(E) && !AllOf<!IsTemporaryOwner<Args>::value...>::value, E, Args...>;

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

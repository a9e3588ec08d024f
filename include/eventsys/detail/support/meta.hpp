// Metaprogramming that C++11 lacks, or has only in forms that are slow to compile.
#pragma once

#include <cstddef>
#include <type_traits>

namespace ev {
namespace detail {

template <class T>
using Bare = typename std::remove_cv<typename std::remove_reference<T>::type>::type;

// Every event pays for each class template that it instantiates, so this one has only two
// instances, and the compilers' own type traits are used in place of the standard ones.
template <bool Condition>
struct Selector {
  template <class Then, class Else>
  using Type = Then;
};
template <>
struct Selector<false> {
  template <class Then, class Else>
  using Type = Else;
};
template <bool Condition, class Then, class Else>
using Select = typename Selector<Condition>::template Type<Then, Else>;

template <bool Value>
using Flag = std::integral_constant<bool, Value>;

/// For a `static_assert`. Unlike `!=`, a call gets no note on its operands.
template <class T>
constexpr bool differ(T a, T b) {
  return a != b;
}

template <class Base, class T>
using IfNotDerived = typename std::enable_if<!std::is_base_of<Base, T>::value>::type;

template <class...>
struct Types {};
template <bool...>
struct Flags {};
template <bool... Values>
using AllOf = std::is_same<Flags<true, Values...>, Flags<Values..., true>>;

template <std::size_t...>
struct Indices {};
template <std::size_t Count, std::size_t... Tail>
struct CountTo : CountTo<Count - 1, Count - 1, Tail...> {};
template <std::size_t... All>
struct CountTo<0, All...> {
  using Type = Indices<All...>;
};

}  // namespace detail
}  // namespace ev

// Telling a callback from an event. Posting one would compile, and nothing would ever call it.
#pragma once

#include <type_traits>
#include <utility>

#include "../identity/spelling.hpp"
#include "../support/meta.hpp"

namespace ev {
namespace detail {

template <class T>
auto can_be_called(int) -> decltype(void(&T::operator()), Flag<true>());
template <class T>
auto can_be_called(long) -> decltype(void(std::declval<T&>()()), Flag<true>());
template <class T>
Flag<false> can_be_called(...);

/// A function, a lambda, or one of the standard library's wrappers. A user's own class may be an
/// event although it can be called.
template <class T, bool MayBeCallableClass = __is_class(T) && !__is_aggregate(T)>
struct IsCallback
    : Flag<is_closure<T>() || (decltype(can_be_called<T>(0))::value && is_standard_class<T>())> {};
template <class T>
struct IsCallback<T, false> : Flag<false> {};
template <class Result, class... Params>
struct IsCallback<Result(Params...), false> : Flag<true> {};
template <class T>
struct IsCallback<T*, false> : std::is_function<T> {};

}  // namespace detail
}  // namespace ev

// The typed front of subscribing a method.
#pragma once

#include <cstring>
#include <type_traits>

#include "../../listener.hpp"
#include "../access.hpp"
#include "thunks.hpp"

EVENTSYS_BEGIN_CONVERSIONS

namespace ev {
namespace detail {

template <class T>
HandleSet* handles_of(std::true_type /*is a Listener*/, const T* object) noexcept {
  // Only this cast also reaches a private base.
  return object != nullptr ? &Access::handles(*(const Listener*)object) : nullptr;
}
inline HandleSet* handles_of(std::false_type, const void*) noexcept { return nullptr; }

template <class E, class T, class Method>
EVENTSYS_INLINE Request method_request(T* object, const Method& method, const Terms& terms) {
  using Binding = MethodBinding<T, Method>;
  static_assert(!Fits<E, Binding>::value || sizeof(Method) <= sizeof(Request::method),
                "eventsys: this member pointer is larger than the platform's largest");
  Request request(&call_one<Form<Bare<E>>, Binding>, &call_run<Form<Bare<E>>, Binding>,
                  SubscriptionKind::method, detail::is_null(method) ? nullptr : object,
                  detail::handles_of(Flag<__is_base_of(Listener, T)>(), object), terms);
  std::memset(request.method, 0, sizeof request.method);
  std::memcpy(request.method, static_cast<const void*>(&method), sizeof method);
  return request;
}

template <class E, class Method, Method Chosen, class T>
EVENTSYS_INLINE Request fixed_method_request(T* object, const Terms& terms) {
  using Binding = FixedMethodBinding<T, Method, Chosen>;
  return Request(&call_one<Form<Bare<E>>, Binding>, &call_run<Form<Bare<E>>, Binding>,
                 SubscriptionKind::fixed_method, Chosen == Method() ? nullptr : object,
                 detail::handles_of(Flag<__is_base_of(Listener, T)>(), object), terms);
}

/// Picks among overloads of a method's name. `T` may be anything.
template <class E, class T>
using ExactMethod =
    typename Form<Bare<E>>::template Method<Select<std::is_class<T>::value, Bare<T>, Access>>;

/// Tells `subscribe(object, method)` from `subscribe(function, options)`.
template <class Method>
using IfMethod = typename std::enable_if<!std::is_same<Method, Options>::value, Connection>::type;

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

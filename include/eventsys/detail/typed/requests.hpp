// The typed front of subscribe and unsubscribe: turns each form of handler into a Request.
#pragma once

#include <functional>
#include <type_traits>

#include "../../listener.hpp"
#include "thunks.hpp"

EVENTSYS_BEGIN_CONVERSIONS

namespace ev {
namespace detail {

template <class F>
bool is_null(const F&) noexcept {
  return false;
}
template <class Function>
bool is_null(Function* function) noexcept {
  return function == nullptr;
}
template <class Member, class Class>
bool is_null(Member Class::* member) noexcept {
  return member == nullptr;
}
template <class Signature>
bool is_null(const std::function<Signature>& function) noexcept {
  return !function;
}

/// Chooses among the overloads of `callable_request`.
template <class F>
using KindOf = typename std::decay<F>::type*;

template <class Function, class Result>
using IfFunction = typename std::enable_if<std::is_function<Function>::value, Result>::type;

template <class Shape, class F>
using ReturnsTask = Flag<ResultOf<Shape, F>::value == HandlerResult::task>;

template <class F>
void note_result(std::true_type /*is a task*/, Request& request, Types<F>*) noexcept {
  request.returns_task = true;
  request.add_task_runner = &TaskHandler<F>::add_runner;
}
EVENTSYS_INLINE void note_result(std::false_type, Request&, const void*) noexcept {}

template <class E>
using FormTag = Form<Bare<E>>*;

/// A request for a handler of type `F`, which is yet to be stored in it.
template <class Binding, class F, class Own>
EVENTSYS_INLINE Request start_request(Own* /*form*/, SubscriptionKind kind, bool is_missing,
                                      const SubscribeOptions& settings) {
  Request request(&call_one<Own, Binding, F>, &call_run<Own, Binding, F>, kind, is_missing,
                  settings);
  detail::note_result(ReturnsTask<Own, F>(), request, static_cast<Types<F>*>(nullptr));
  return request;
}

/// The result may refer to `callable`.
template <class E, class From>
EVENTSYS_INLINE Request callable_request(From&& callable, const void* /*kind*/,
                                         const SubscribeOptions& settings) {
  using F = Bare<From>;
  using Binding = BindingFor<Form<Bare<E>>, F, From>;
  Request request = start_request<Binding, F>(
      FormTag<E>(), Binding::kind, detail::is_null(static_cast<const F&>(callable)), settings);
  Binding::store(request, static_cast<From&&>(callable));
  return request;
}

template <class E, class From, class Function>
EVENTSYS_INLINE IfFunction<Function, Request> callable_request(From&& from, Function** /*kind*/,
                                                               const SubscribeOptions& settings) {
  using Binding = FunctionBinding<Function>;
  Function* const function = from;
  static_cast<void>(Fits<E, Function*>());  // One of several overloads is checked only here.
  Request request = start_request<Binding, Function*>(FormTag<E>(), SubscriptionKind::function,
                                                      function == nullptr, settings);
  request.slot.set_object(reinterpret_cast<void*>(function));
  return request;
}

template <class T>
HandleSet* handles_of(std::true_type /*is a Listener*/, const T* object) noexcept {
  if (object == nullptr) return nullptr;
  // Only this cast also reaches a private base.
  HandleSet& handles = Access::handles(*(const Listener*)object);
  handles.note_object(object, sizeof(T));
  return &handles;
}
inline HandleSet* handles_of(std::false_type, const void*) noexcept { return nullptr; }

/// The part that a method has in common with one that is bound at compile time.
template <class E, class Binding, class T, class Method>
EVENTSYS_INLINE Request bound_request(SubscriptionKind kind, const char* name, T* object,
                                      const Method& method, const SubscribeOptions& settings) {
  Request request = start_request<Binding, Binding>(
      FormTag<E>(), kind, object == nullptr || detail::is_null(method), settings);
  request.slot.set_object(const_cast<void*>(static_cast<const volatile void*>(object)));
  detail::store_method<OwnMethod<T, Method>>(request.slot.handler + sizeof(void*), method);
  request.extra.method_name = name;
  request.listener = detail::handles_of(Flag<__is_base_of(Listener, T)>(), object);
  request.needs_linking = __is_base_of(Listener, T);
  return request;
}

template <class E, class T, class Method>
EVENTSYS_INLINE Request method_request(T* object, const Method& method,
                                       const SubscribeOptions& settings) {
  using Binding = MethodBinding<T, Method>;
  static_assert(!Fits<E, Binding>::value || sizeof(OwnMethod<T, Method>) <= largest_method,
                "eventsys: this member pointer is larger than the platform's largest");
  return detail::bound_request<E, Binding>(SubscriptionKind::method, spell<Bare<T>>(), object,
                                           method, settings);
}

template <class E, class Method, Method Chosen, class T>
EVENTSYS_INLINE Request fixed_method_request(T* object, const SubscribeOptions& settings) {
  using Binding = FixedMethodBinding<T, Method, Chosen>;
  return detail::bound_request<E, Binding>(SubscriptionKind::fixed_method, spell<Binding>(), object,
                                           Chosen, settings);
}

template <class Method>
bool same_method(const unsigned char* one, const unsigned char* other) noexcept {
  Method methods[2] = {};
  detail::load_method(methods[0], one);
  detail::load_method(methods[1], other);
  return methods[0] == methods[1];
}

template <class T, class Method>
OneMethodOf one_method_of(T* object, const Method& method) noexcept {
  using Own = OwnMethod<T, Method>;
  return OneMethodOf{object, detail::bytes_of<Own>(method), &same_method<Own>};
}

template <class Function>
OneFunction one_function(Function* function) noexcept {
  return OneFunction{reinterpret_cast<void*>(function)};
}

/// Picks among overloads of a method's name. `T` may be anything.
template <class E, class T>
using ExactMethod = typename Form<Bare<E>>::template Method<
    Select<std::is_class<T>::value && !std::is_const<T>::value, Bare<T>, Access>>;

/// Tells `subscribe(object, method)` from `subscribe(function, options)`.
template <class Method>
using IfMethod = typename std::enable_if<!std::is_same<Method, Options>::value, Connection>::type;

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

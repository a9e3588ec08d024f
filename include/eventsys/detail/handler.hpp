// The typed front of subscribe: checks a callable, chooses where to keep it, and makes its thunk.
#pragma once

#include <cstring>
#include <functional>
#include <type_traits>
#include <utility>

#include "payload.hpp"
#include "subscriptions.hpp"

EVENTSYS_BEGIN_CONVERSIONS

namespace ev {
namespace detail {

/// `object` comes first and is untyped, because the core reads it and moves it.
template <class T, class Method>
struct BoundMethod {
  void* object;
  Method method;

  template <class... Args>
  EVENTSYS_INLINE auto operator()(Args&... args) const
      -> decltype((std::declval<T*>()->*std::declval<Method>())(args...)) {
    return (static_cast<T*>(object)->*method)(args...);
  }
};

template <class T, class Method, Method Chosen>
struct FixedMethod {
  void* object;

  template <class... Args>
  EVENTSYS_INLINE auto operator()(Args&... args) const
      -> decltype((std::declval<T*>()->*std::declval<Method>())(args...)) {
    return (static_cast<T*>(object)->*Chosen)(args...);
  }
};

template <class F>
struct IsMethod : std::false_type {};
template <class T, class Method>
struct IsMethod<BoundMethod<T, Method>> : std::true_type {};
template <class T, class Method, Method Chosen>
struct IsMethod<FixedMethod<T, Method, Chosen>> : std::true_type {};

template <class F>
bool is_null(const F&) noexcept {
  return false;
}
template <class Function>
bool is_null(Function* function) noexcept {
  return function == nullptr;
}
template <class Signature>
bool is_null(const std::function<Signature>& function) noexcept {
  return !function;
}
template <class T, class Method>
bool is_null(const BoundMethod<T, Method>& bound) noexcept {
  return bound.object == nullptr || bound.method == nullptr;
}
template <class T, class Method, Method Chosen>
bool is_null(const FixedMethod<T, Method, Chosen>& bound) noexcept {
  return bound.object == nullptr || Chosen == Method();
}

struct DoesNotFit;

template <class F, class... Seen>
auto result_of_call(Types<Seen...>*, int)
    -> Types<Bare<decltype(std::declval<F&>()(std::declval<Seen>()...))>>;
template <class F>
Types<DoesNotFit> result_of_call(void*, long);

template <class Shape, class F, class Result>
using Returns = std::is_same<decltype(result_of_call<F>(std::declval<typename Shape::Seen*>(), 0)),
                             Types<Result>>;

template <class Shape, class F>
struct Fits : Flag<!Returns<Shape, F, DoesNotFit>::value> {
  static_assert(!Returns<Shape, F, DoesNotFit>::value,
                "eventsys: the handler does not fit this event; it must take the event's "
                "parameters, by const reference or by value unless they are declared T&");
};

/// Slots are copied when a list grows, so only callables that cannot change may live in them:
/// pointers, methods, empty objects, and lambdas (which are not assignable) that are not `mutable`.
template <class Shape, class F>
constexpr Home home_of() {
  return !std::is_trivially_copyable<F>::value || !std::is_trivially_destructible<F>::value ||
                 sizeof(F) > sizeof(Closure) || alignof(F) > alignof(Closure)
             ? Home::box
         : sizeof(F) <= sizeof(void*) &&
                 (std::is_pointer<F>::value || std::is_empty<F>::value || IsMethod<F>::value ||
                  (!std::is_copy_assignable<F>::value &&
                   !Returns<Shape, const F, DoesNotFit>::value))
             ? Home::slot
             : Home::node;
}

template <class F>
struct BoxedCallable : Box {
  template <class From>
  BoxedCallable(int /*not a copy*/, From&& from) : callable(std::forward<From>(from)) {}
  F callable;
};

/// Reaches the callable behind a slot, for the length of one call.
template <class F, Home Where>
struct Reach {
  EVENTSYS_INLINE explicit Reach(Slot& slot) noexcept
      : callable(*static_cast<F*>(Where == Home::slot ? slot.bytes : slot.pointer)) {}

  template <class From>
  static void keep(Closure& closure, From&& from) {
    ::new (static_cast<void*>(closure.bytes)) F(std::forward<From>(from));
  }

  F& callable;
};

template <class F>
struct Reach<F, Home::box> {
  EVENTSYS_INLINE explicit Reach(Slot& slot) noexcept
      : hold(static_cast<Box*>(slot.pointer)),
        callable(static_cast<BoxedCallable<F>*>(static_cast<Box*>(slot.pointer))->callable) {}

  template <class From>
  static void keep(Closure& closure, From&& from) {
    closure.set_pointer(static_cast<Box*>(new_box<BoxedCallable<F>>(0, std::forward<From>(from))));
  }

  BoxHold hold;
  F& callable;
};

template <class Shape, class F>
EVENTSYS_INLINE bool stops(std::true_type /*returns Flow*/, F& f,
                           const typename Shape::View& view) {
  return Shape::call(f, view) == Flow::stop;
}
template <class Shape, class F>
EVENTSYS_INLINE bool stops(std::false_type, F& f, const typename Shape::View& view) {
  static_cast<void>(Shape::call(f, view));
  return false;
}

/// The Thunk.
template <class Shape, class F, Home Where>
Slot* call_run(Slot* slot, const void* payload, std::uintptr_t run) {
  typename Shape::Local view = *static_cast<const typename Shape::View*>(payload);
  do {
    const Reach<F, Where> reach(*slot);
    if (stops<Shape>(Returns<Shape, F, Flow>(), reach.callable, view)) return nullptr;
  } while (run_of((++slot)->thunk) == run);
  return slot;
}

/// A Handler for `callable`, without a thunk if that is null.
template <class Shape, class From>
Handler make_handler(std::true_type /*fits*/, From&& callable) {
  using F = typename std::decay<From>::type;
  constexpr Home home = home_of<Shape, F>();
  Handler handler = {nullptr, {}, Home::slot, IsMethod<F>::value};
  if (is_null(static_cast<const F&>(callable))) return handler;
  Reach<F, home>::keep(handler.closure, std::forward<From>(callable));
  handler.thunk = &call_run<Shape, F, home>;
  handler.home = home;
  return handler;
}
template <class Shape, class From>
Handler make_handler(std::false_type, From&&);

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

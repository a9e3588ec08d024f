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

/// `object` comes first and is untyped, because the core reads it and moves it. `Object` defers
/// the check of `->*`, so that a method of another class is a handler that does not fit.
template <class T, class Method>
struct BoundMethod {
  void* object;
  Method method;

  template <class Object = T, class... Args>
  EVENTSYS_INLINE auto operator()(Args&... args) const
      -> decltype((std::declval<Object*>()->*std::declval<Method>())(args...)) {
    return (static_cast<T*>(object)->*method)(args...);
  }
};

template <class T, class Method, Method Chosen>
struct FixedMethod {
  void* object;

  template <class Object = T, class... Args>
  EVENTSYS_INLINE auto operator()(Args&... args) const
      -> decltype((std::declval<Object*>()->*std::declval<Method>())(args...)) {
    Method method = Chosen;  // Used directly, an inherited one trips g++'s -Wstrict-aliasing.
    return (static_cast<T*>(object)->*method)(args...);
  }
};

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

/// What a call of a handler gives.
enum class Gives { error, flow, other };
template <Gives What>
using Giving = std::integral_constant<Gives, What>;

template <class F, class... Seen>
auto try_call(Types<Seen...>*, F* f)
    -> Giving<std::is_same<Bare<decltype((*f)(std::declval<Seen>()...))>, Flow>::value
                  ? Gives::flow
                  : Gives::other>;
Giving<Gives::error> try_call(void*, const void*);

template <class Shape, class F>
using ResultOf =
    decltype(try_call(static_cast<typename Shape::Seen*>(nullptr), static_cast<F*>(nullptr)));

template <class Shape, class F>
using Fits = HandlerFits<ResultOf<Shape, F>::value != Gives::error>;

/// Slots are copied when a list grows, so only callables that cannot change may live in them:
/// pointers, empty objects, and lambdas (which are not assignable) that are not `mutable`.
template <class Shape, class F>
constexpr Home home_of() {
  return !__is_trivially_copyable(F) || sizeof(F) > sizeof(Closure) || alignof(F) > alignof(Closure)
             ? Home::box
         : sizeof(F) <= sizeof(void*) && (std::is_pointer<F>::value || __is_empty(F) ||
                                          (!__is_trivially_assignable(F&, const F&) &&
                                           ResultOf<Shape, const F>::value != Gives::error))
             ? Home::slot
             : Home::node;
}

template <class F>
struct BoxedCallable : Box {
  template <class From>
  BoxedCallable(int /*not a copy*/, From&& from) : callable(std::forward<From>(from)) {}
  F callable;
};

template <Home Where>
struct Unboxed {
  EVENTSYS_INLINE explicit Unboxed(Slot& slot) noexcept
      : callable(Where == Home::slot ? slot.bytes : slot.pointer) {}

  template <class From>
  static void keep(Closure& closure, From&& from) {
    ::new (static_cast<void*>(closure.bytes))
        typename std::decay<From>::type(static_cast<From&&>(from));
  }

  void* callable;
};

template <class F>
struct Boxed {
  EVENTSYS_INLINE explicit Boxed(Slot& slot) noexcept
      : hold(static_cast<Box*>(slot.pointer)),
        callable(&reinterpret_cast<char&>(
            static_cast<BoxedCallable<F>*>(static_cast<Box*>(slot.pointer))->callable)) {}

  template <class From>
  static void keep(Closure& closure, From&& from) {
    closure.set_pointer(static_cast<Box*>(new_box<BoxedCallable<F>>(0, std::forward<From>(from))));
  }

  BoxHold hold;
  void* callable;
};

/// Keeps a callable, and reaches the one behind a slot for the length of one call.
template <class F, Home Where>
using Reach = Select<Where == Home::box, Boxed<F>, Unboxed<Where>>;

template <class Shape, class F>
EVENTSYS_INLINE bool stops(Giving<Gives::flow>, F& f, const typename Shape::View& view) {
  return Shape::call(f, view) == Flow::stop;
}
template <class Shape, class F>
EVENTSYS_INLINE bool stops(Giving<Gives::other>, F& f, const typename Shape::View& view) {
  static_cast<void>(Shape::call(f, view));
  return false;
}
/// Spares a handler that does not fit a second error.
template <class Shape, class F>
bool stops(Giving<Gives::error>, F&, const typename Shape::View&) {
  return false;
}

/// The Thunk.
template <class Shape, class F, Home Where>
Slot* call_run(Slot* slot, const void* payload, std::uintptr_t run) {
  typename Shape::Local view = *static_cast<const typename Shape::View*>(payload);
  do {
    const Reach<F, Where> reach(*slot);
    if (stops<Shape>(ResultOf<Shape, F>(), *static_cast<F*>(reach.callable), view)) return nullptr;
  } while (run_of((++slot)->thunk) == run);
  return slot;
}

/// A Handler for `callable`, without a thunk if that is null.
template <class Shape, class From>
Handler make_handler(From&& callable) {
  using F = typename std::decay<From>::type;
  constexpr Home home = home_of<Shape, F>();
  Handler handler = {nullptr, {}, Home::slot, false};
  if (is_null(static_cast<const F&>(callable))) return handler;
  Reach<F, home>::keep(handler.closure, static_cast<From&&>(callable));
  handler.thunk = &call_run<Shape, F, home>;
  handler.home = home;
  return handler;
}

constexpr Home home_of_method(std::size_t size) {
  return size <= sizeof(void*) ? Home::slot : Home::node;
}

/// The same for the BoundMethod or FixedMethod at `bound`.
inline Handler method_handler(Thunk thunk, const void* bound, std::size_t size,
                              bool has_method) noexcept {
  Handler handler = {nullptr, {}, home_of_method(size), true};
  std::memcpy(handler.closure.bytes, bound, size);
  if (has_method && handler.closure.pointer() != nullptr) handler.thunk = thunk;
  return handler;
}

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

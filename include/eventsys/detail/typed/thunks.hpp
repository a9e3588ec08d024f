// How a handler is kept and called: its binding, the check that it fits, and its thunks.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "../dispatch/subscribe.hpp"
#include "arguments.hpp"

EVENTSYS_BEGIN_CONVERSIONS

namespace ev {
namespace detail {

/// A base's method as a member of `T`, where C++ allows that. As they come, the virtual methods of
/// two bases may have the same bytes, and could not be told apart by `unsubscribe`.
template <class T, class Member, class Base,
          class = typename std::enable_if<!std::is_same<T, Base>::value>::type>
auto as_member_of(Member Base::* method)
    -> decltype(std::declval<void (&)(Member T::*)>()(method), static_cast<Member T::*>(method));
template <class T, class Method, class... None>
Method as_member_of(const Method& method, None...);

template <class T, class Method>
using OwnMethod = decltype(detail::as_member_of<Bare<T>>(std::declval<Method>()));

// A binding reaches a handler from its slot's context, and keeps it alive for the length of a call.

/// `Object` defers the check of `->*`, so that a method of another class is a handler that does not
/// fit. The object and the method are copied, so the handler may end its own subscription.
template <class T, class Method>
struct MethodBinding {
  EVENTSYS_INLINE explicit MethodBinding(void* context) noexcept
      : object(static_cast<HandlerStorage*>(context)->object) {
    detail::load_method(method, static_cast<HandlerStorage*>(context)->bytes);
  }
  EVENTSYS_INLINE MethodBinding& callable() noexcept { return *this; }

  template <class Object = T, class... Args>
  EVENTSYS_INLINE auto operator()(Args&... args) const
      -> decltype((std::declval<Object*>()->*std::declval<Method>())(args...)) {
    // Called as a member of `T`, a base's method trips g++'s sanitizer.
    return (static_cast<T*>(object)->*static_cast<Method>(method))(args...);
  }

  void* object;
  union {  // So that a lambda in a method's place gives one error, not two.
    OwnMethod<T, Method> method;
  };
};

/// A static method needs its object only to be found and ended by it.
template <class T, class Function>
struct MethodBinding<T, Function*> {
  EVENTSYS_INLINE explicit MethodBinding(void* context) noexcept {
    std::memcpy(static_cast<void*>(&function), static_cast<HandlerStorage*>(context)->bytes,
                sizeof function);
  }
  EVENTSYS_INLINE MethodBinding& callable() noexcept { return *this; }

  template <class Pointer = Function*, class... Args>
  EVENTSYS_INLINE auto operator()(Args&... args) const
      -> decltype(std::declval<Pointer>()(args...)) {
    return function(args...);
  }

  Function* function;
};

template <class Function>
struct FunctionBinding {
  EVENTSYS_INLINE explicit FunctionBinding(void* context) noexcept
      : function(reinterpret_cast<Function*>(context)) {}
  EVENTSYS_INLINE Function*& callable() noexcept { return function; }

  Function* function;
};

template <class T, class Method, Method Chosen>
struct FixedMethodBinding {
  EVENTSYS_INLINE explicit FixedMethodBinding(void* context) noexcept : object(context) {}
  EVENTSYS_INLINE FixedMethodBinding& callable() noexcept { return *this; }

  template <class Object = T, class... Args>
  EVENTSYS_INLINE auto operator()(Args&... args) const
      -> decltype((std::declval<Object*>()->*std::declval<Method>())(args...)) {
    Method method = Chosen;  // Used directly, an inherited one trips g++'s -Wstrict-aliasing.
    return (static_cast<T*>(object)->*method)(args...);
  }

  void* object;
};

/// For a callable that is built in its subscription's record. While it runs, that is not reused.
template <class F>
class InPlaceBinding {
 public:
  static constexpr SubscriptionKind kind = SubscriptionKind::callable;

  template <class From>
  static void construct(HandlerStorage& into, EventSource&, void* argument) {
    into.running = RunCount::idle;
    ::new (static_cast<void*>(into.bytes))
        F(static_cast<From&&>(*static_cast<typename std::remove_reference<From>::type*>(argument)));
  }

  EVENTSYS_INLINE explicit InPlaceBinding(void* context) noexcept
      : storage_(*static_cast<HandlerStorage*>(context)) {
    count(1);
  }
  EVENTSYS_INLINE ~InPlaceBinding() { count(~0U); }
  EVENTSYS_INLINE F& callable() noexcept { return *reinterpret_cast<F*>(+storage_.bytes); }

 private:
  // A call never reads an empty object.
  EVENTSYS_INLINE void count(std::uint32_t change) noexcept {
    if (std::is_empty<F>::value) return;
    RunCount& running = storage_.running;
    running = static_cast<RunCount>(static_cast<std::uint32_t>(running) + change);
  }

  HandlerStorage& storage_;
};

template <class F>
class BoxedBinding {
 public:
  static constexpr SubscriptionKind kind = SubscriptionKind::boxed;

  template <class From>
  static void construct(HandlerStorage& into, EventSource& source, void* argument) {
    into.box = new_box<BoxOf<F>>(
        source.pool.memory(), 0,
        static_cast<From&&>(*static_cast<typename std::remove_reference<From>::type*>(argument)));
  }

  EVENTSYS_INLINE explicit BoxedBinding(void* context) noexcept
      : box_(*static_cast<BoxOf<F>*>(static_cast<Box*>(context))), hold_(box_) {}
  EVENTSYS_INLINE F& callable() noexcept { return box_.value; }

 private:
  BoxOf<F>& box_;
  const BoxHold hold_;
};

/// A callable is built in place only if neither its birth nor its end runs any user's code.
template <class F, class From>
using BindingFor = Select<__is_trivially_copyable(F) && __is_trivially_constructible(F, From&&) &&
                              sizeof(F) <= sizeof(HandlerStorage::bytes) && alignof(F) <= 8,
                          InPlaceBinding<F>, BoxedBinding<F>>;

/// What a call of a handler returns.
enum class HandlerResult { does_not_compile, flow, other };
template <HandlerResult What>
using Returns = std::integral_constant<HandlerResult, What>;

template <class F, class... Seen>
auto try_call(Types<Seen...>*, F* f)
    -> Returns<std::is_same<Bare<decltype((*f)(std::declval<Seen>()...))>, Flow>::value
                   ? HandlerResult::flow
                   : HandlerResult::other>;
Returns<HandlerResult::does_not_compile> try_call(void*, const void*);

template <class Arguments, class F>
using ResultWith = decltype(try_call(static_cast<Arguments*>(nullptr), static_cast<F*>(nullptr)));

/// The same for a handler that takes no parameters.
template <HandlerResult What>
struct ReturnsUnasked {
  static constexpr HandlerResult value = What;
};

/// A call with no arguments is tried only if need be, since it may not compile inside a generic
/// lambda.
template <HandlerResult First>
struct Retry {
  template <class F>
  using Type = Returns<First>;
};
template <>
struct Retry<HandlerResult::does_not_compile> {
  template <class F>
  using Type = ReturnsUnasked<ResultWith<Types<>, F>::value>;
};

template <class Shape, class F>
using ResultOf = typename Retry<ResultWith<typename Shape::Seen, F>::value>::template Type<F>;

template <class E, class F>
using Fits = HandlerFits<ResultOf<Form<Bare<E>>, F>::value != HandlerResult::does_not_compile>;

template <class Shape, class F>
EVENTSYS_INLINE void invoke(Returns<HandlerResult::flow>, F& f, const void* payload,
                            Cursor& cursor) {
  if (Shape::call(f, *static_cast<const typename Shape::View*>(payload)) == Flow::stop) {
    cursor.stop();
  }
}
template <class Shape, class F>
EVENTSYS_INLINE void invoke(Returns<HandlerResult::other>, F& f, const void* payload, Cursor&) {
  static_cast<void>(Shape::call(f, *static_cast<const typename Shape::View*>(payload)));
}
/// Spares a handler that does not fit a second error.
template <class Shape, class F>
void invoke(Returns<HandlerResult::does_not_compile>, F&, const void*, Cursor&) {}

struct NoArguments {
  using View = char;
  template <class F>
  EVENTSYS_INLINE static auto call(F& f, const View&) -> decltype(f()) {
    return f();
  }
};
template <class Shape, HandlerResult What, class F>
EVENTSYS_INLINE void invoke(ReturnsUnasked<What>, F& f, const void* payload, Cursor& cursor) {
  detail::invoke<NoArguments>(Returns<What>(), f, payload, cursor);
}

/// The Thunk that calls one handler, of type `F`.
template <class Shape, class Binding, class F = Binding>
inline void call_one(const Slot& slot, const void* payload, Cursor& cursor) {
  Binding binding(slot.context);
  detail::invoke<Shape>(ResultOf<Shape, F>(), binding.callable(), payload, cursor);
}

/// The Thunk of a listener that follows many of its own type. It also calls those that come next,
/// in a loop into which their handler inlines.
template <class Shape, class Binding, class F = Binding>
void call_run(const Slot& first, const void* payload, Cursor& base) {
  BandCursor& cursor = static_cast<BandCursor&>(base);
  typename Shape::Local view = *static_cast<const typename Shape::View*>(payload);
  const typename Shape::View& seen = view;
  const Serial& clock = *cursor.clock;
  const Serial expected = cursor.expected;
  const std::uint32_t age_limit = cursor.age_limit;
  const Thunk self = first.thunk;
  const Slot* slot = &first;
  std::uint32_t age = slot->age;
  Cursor own = {expected};
  // With the first call outside, the loop need not watch the clock unless the handler can move it.
  call_one<Shape, Binding, F>(*slot++, &reinterpret_cast<const char&>(seen), own);
  if (own.expected == clock) {
    while (slot->thunk == self && slot->age < age_limit) {
      const std::uint32_t next_age = slot->age;
      call_one<Shape, Binding, F>(*slot++, &reinterpret_cast<const char&>(seen), own);
      if (EVENTSYS_UNLIKELY(own.expected != clock)) {
        age = next_age;
        break;
      }
    }
  }
  cursor.run = {expected, slot - 1, age};
  cursor.expected = own.is_stopped() ? Serial::none : BandCursor::ran();
}

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

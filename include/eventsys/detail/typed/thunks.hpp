// How a handler is kept and called: its binding, the check that it fits, and its thunks.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "../engine/subscribe.hpp"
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
template <class T, class Method, class... Nothing>
Method as_member_of(const Method& method, Nothing...);

template <class T, class Method>
using OwnMethod = decltype(detail::as_member_of<Bare<T>>(std::declval<Method>()));

// A binding reaches a handler from its slot, and keeps it alive for the length of a call.

/// `Object` defers the check of `->*`, so that a method of another class is a handler that does not
/// fit. The object and the method are copied, so the handler may end its own subscription.
template <class T, class Method>
struct MethodBinding {
  EVENTSYS_INLINE MethodBinding(const Slot& slot, EventSource&) noexcept : object(slot.object()) {
    detail::load_method(method, slot.method());
  }
  EVENTSYS_INLINE MethodBinding& callable() noexcept { return *this; }

  template <class Object = T, class... Args>
  EVENTSYS_INLINE auto operator()(Args&... args) const
      -> decltype((std::declval<Object*>()->*std::declval<Method>())(args...)) {
    // Called as a member of `T`, a base's method trips g++'s sanitizer.
    const Method own = static_cast<Method>(method);
    // The low bit marks a virtual method. Without this hint, g++ makes the others take a jump.
    const bool is_virtual = (reinterpret_cast<const unsigned char&>(own) & 1) != 0;
    if (EVENTSYS_UNLIKELY(is_virtual)) return (static_cast<T*>(object)->*own)(args...);
    return (static_cast<T*>(object)->*own)(args...);
  }

  void* object;
  union {  // So that a lambda in a method's place gives one error, not two.
    OwnMethod<T, Method> method;
  };
};

/// A static method needs its object only to be found and ended by it.
template <class T, class Function>
struct MethodBinding<T, Function*> {
  EVENTSYS_INLINE MethodBinding(const Slot& slot, EventSource&) noexcept {
    detail::load_method(function, slot.method());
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
  EVENTSYS_INLINE FunctionBinding(const Slot& slot, EventSource&) noexcept
      : function(reinterpret_cast<Function*>(slot.object())) {}
  EVENTSYS_INLINE Function*& callable() noexcept { return function; }

  Function* function;
};

template <class T, class Method, Method Chosen>
struct FixedMethodBinding {
  EVENTSYS_INLINE FixedMethodBinding(const Slot& slot, EventSource&) noexcept
      : object(slot.object()) {}
  EVENTSYS_INLINE FixedMethodBinding& callable() noexcept { return *this; }

  template <class Object = T, class... Args>
  EVENTSYS_INLINE auto operator()(Args&... args) const
      -> decltype((std::declval<Object*>()->*std::declval<Method>())(args...)) {
    Method method = Chosen;  // Used directly, an inherited one trips g++'s -Wstrict-aliasing.
    return (static_cast<T*>(object)->*method)(args...);
  }

  void* object;
};

struct CallableWords {
  std::uint64_t first;
  std::uint64_t second;
};

/// Keeps what a call has changed in its copy of a callable, if that is still subscribed.
void write_back(EventSource& source, PoolId id, Serial start, CallableWords changed) noexcept;

/// For a callable that lies in its slot. A copy is called, in which only a `mutable` member can
/// change. Where the compiler sees that none does, the comparison goes, and the call is a jump.
template <class F>
class CopiedBinding {
 public:
  static constexpr SubscriptionKind kind = SubscriptionKind::callable;

  template <class From>
  EVENTSYS_INLINE static void store(Request& request, From&& callable) noexcept {
    if (std::is_empty<F>::value) return;
    F copy(static_cast<From&&>(callable));
    EVENTSYS_CLEAR_PADDING(copy);  // Memory checkers would report comparing it.
    std::memcpy(request.slot.handler, &reinterpret_cast<const char&>(copy), sizeof(F));
  }

  EVENTSYS_INLINE CopiedBinding(const Slot& slot, EventSource& source) noexcept
      : before_(words_at(slot.handler)),
        source_(source),
        start_(source.pool.last_serial()),
        id_(slot.id()) {
    std::memcpy(copy_, &before_, sizeof copy_);
  }
  EVENTSYS_INLINE ~CopiedBinding() {
    const CallableWords after = words_at(copy_);
    if (EVENTSYS_UNLIKELY(after.first != before_.first || after.second != before_.second)) {
      write_back(source_, id_, start_, after);
    }
  }
  EVENTSYS_INLINE F& callable() noexcept { return *reinterpret_cast<F*>(+copy_); }

 private:
  EVENTSYS_INLINE static CallableWords words_at(const unsigned char* bytes) noexcept {
    CallableWords words = {0, 0};
    std::memcpy(&words.first, bytes, 8);
    if (sizeof(F) > 8) std::memcpy(&words.second, bytes + sizeof copy_ - 8, 8);
    return words;
  }

  alignas(F) alignas(8) unsigned char copy_[sizeof(F) > 8 ? 16 : 8];
  const CallableWords before_;
  EventSource& source_;
  const Serial start_;
  const PoolId id_;
};

template <class F>
class BoxedBinding {
 public:
  static constexpr SubscriptionKind kind = SubscriptionKind::boxed;

  /// The request refers to `callable`.
  template <class From>
  EVENTSYS_INLINE static void store(Request& request, From&& callable) noexcept {
    request.boxed_from = const_cast<char*>(&reinterpret_cast<const char&>(callable));
    request.make_box = &make_box<From>;
  }

  EVENTSYS_INLINE BoxedBinding(const Slot& slot, EventSource&) noexcept
      : box_(*static_cast<BoxOf<F>*>(slot.box())), hold_(box_) {}
  EVENTSYS_INLINE F& callable() noexcept { return box_.value; }

 private:
  template <class From>
  static Box* make_box(EventSource& source, void* from) {
    return new_box<BoxOf<F>>(
        source.pool.memory(), 0,
        static_cast<From&&>(*static_cast<typename std::remove_reference<From>::type*>(from)));
  }

  BoxOf<F>& box_;
  const BoxHold hold_;
};

/// What a call of a handler returns.
enum class HandlerResult { does_not_compile, flow, task, boolean, other };
template <HandlerResult What>
using Returns = std::integral_constant<HandlerResult, What>;

/// An opt-in part specialises this for a result that goes on after the call, which is a task.
template <class Result>
struct KindOfResult {
  using Type = Returns<std::is_same<Bare<Result>, Flow>::value   ? HandlerResult::flow
                       : std::is_same<Bare<Result>, bool>::value ? HandlerResult::boolean
                                                                 : HandlerResult::other>;
};

/// What a handler `F` needs if it returns a task. The part that has tasks defines it.
template <class F>
struct TaskHandler;

template <class F, class... Seen>
auto try_call(Types<Seen...>*, F* f) ->
    typename KindOfResult<decltype((*f)(std::declval<Seen>()...))>::Type;
Returns<HandlerResult::does_not_compile> try_call(void*, const void*);

template <class Arguments, class F>
using ResultWith = decltype(try_call(static_cast<Arguments*>(nullptr), static_cast<F*>(nullptr)));

/// What a call returns of a handler that takes no parameters.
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

template <class Result>
struct ErrorOfResult {
  template <class Seen, class F>
  using Type = std::integral_constant<
      HandlerError, Result::value == HandlerResult::does_not_compile ? HandlerError::parameters
                    : Result::value == HandlerResult::boolean        ? HandlerError::returns_bool
                                                                     : HandlerError::none>;
};
template <>
struct ErrorOfResult<Returns<HandlerResult::task>> {
  template <class Seen, class F>
  using Type = typename TaskHandler<F>::template Error<Seen>;
};

template <class Shape, class F>
using ErrorOf = typename ErrorOfResult<ResultOf<Shape, F>>::template Type<typename Shape::Seen, F>;

/// How `subscribe` and its like treat an event. The Form of an opt-in part may have another
/// `Listening`, with a `Target` of another type. The calls that take one find the part's overloads
/// by their arguments.
struct ToOneEvent {
  template <class E>
  using Target = TypeOf<E>;
  template <class Shape, class F>
  using Verdict = HandlerFits<ErrorOf<Shape, F>::value>;
};

template <class E>
using TargetOf = typename Form<Bare<E>>::Listening::template Target<Bare<E>>;
template <class E, class F>
using Fits = typename Form<Bare<E>>::Listening::template Verdict<Form<Bare<E>>, F>;

/// Whether a copy of `F` can be called in its place. A `mutable` lambda's changes must show in
/// nested calls too, and a result of class type may be a coroutine, which goes on using the
/// callable.
template <class F, class... Seen>
auto try_copy(Types<Seen...>*, const F* f)
    -> Flag<!std::is_class<decltype((*f)(std::declval<Seen>()...))>::value>;
std::false_type try_copy(void*, const void*);

template <class Seen, class F, bool IsSmallAndPlain>
struct LiesInSlot : std::false_type {};
template <class Seen, class F>
struct LiesInSlot<Seen, F, true> {
  using Given =
      Select<ResultWith<Seen, F>::value != HandlerResult::does_not_compile, Seen, Types<>>;
  static constexpr bool value =
      decltype(detail::try_copy(static_cast<Given*>(nullptr), static_cast<F*>(nullptr)))::value;
};

/// Neither the birth nor the end of a callable in a slot may run any user's code. It need not be
/// trivially copyable, which also asks how it is assigned: g++ denies that of a lambda once a
/// std::tuple or the like has looked at it.
template <class F>
using EndsTrivially =
    Select<__is_trivially_copyable(F), std::true_type, std::is_trivially_destructible<F>>;

template <class Shape, class F, class From>
using BindingFor =
    Select<LiesInSlot<typename Shape::Seen, F,
                      __is_trivially_constructible(F, From&&) && EndsTrivially<F>::value &&
                          sizeof(F) <= callable_room>::value,
           CopiedBinding<F>, BoxedBinding<F>>;

// `invoke` calls a handler. It returns whether that stopped the raise, or else the handler's task.

template <class Shape, class F>
EVENTSYS_INLINE bool invoke(Returns<HandlerResult::flow>, F& f, const void* payload) {
  return Shape::call(f, *static_cast<const typename Shape::View*>(payload)) == Flow::stop;
}
template <class Shape, class F>
EVENTSYS_INLINE bool invoke(Returns<HandlerResult::other>, F& f, const void* payload) {
  static_cast<void>(Shape::call(f, *static_cast<const typename Shape::View*>(payload)));
  return false;
}
template <class Shape, class F>
auto invoke(Returns<HandlerResult::task>, F& f, const void* payload)
    -> decltype(Shape::call(f, std::declval<const typename Shape::View&>())) {
  return Shape::call(f, *static_cast<const typename Shape::View*>(payload));
}
/// Spares a handler that does not fit a second error.
template <class Shape, HandlerResult Refused, class F>
bool invoke(Returns<Refused>, F&, const void*) {
  return false;
}

struct NoArguments {
  using View = char;
  template <class F>
  EVENTSYS_INLINE static auto call(F& f, const View&) -> decltype(f()) {
    return f();
  }
};
template <class Shape, HandlerResult What, class F>
EVENTSYS_INLINE auto invoke(ReturnsUnasked<What>, F& f, const void* payload)
    -> decltype(detail::invoke<NoArguments>(Returns<What>(), f, payload)) {
  return detail::invoke<NoArguments>(Returns<What>(), f, payload);
}

EVENTSYS_INLINE void end_call(bool stopped, Cursor& cursor) noexcept {
  if (stopped) cursor.stop();
}
template <class Started>
void end_call(Started task, Cursor& cursor) noexcept {
  TaskHandler<Started>::keep(std::move(task), *cursor.task_call);
}

/// The Thunk that calls one handler, of type `F`.
template <class Shape, class Binding, class F = Binding>
inline void call_one(const Slot& slot, const void* payload, Cursor& cursor) {
  Binding binding(slot, cursor.source);
  detail::end_call(detail::invoke<Shape>(ResultOf<Shape, F>(), binding.callable(), payload),
                   cursor);
}

/// The Thunk of a listener that follows many of its own type. It also calls those that come next,
/// in a loop into which their handler inlines.
template <class Shape, class Binding, class F = Binding>
void call_run(const Slot& first, const void* payload, Cursor& cursor) {
  typename Shape::Local view = *static_cast<const typename Shape::View*>(payload);
  const typename Shape::View& seen = view;
  const Thunk self = first.thunk;
  const Slot* slot = &first;
  Cursor own(cursor.source, cursor.end);
  do {
    call_one<Shape, Binding, F>(*slot++, &reinterpret_cast<const char&>(seen), own);
  } while (EVENTSYS_LIKELY(own.reaches(slot)) && EVENTSYS_LIKELY(slot->thunk == self) &&
           EVENTSYS_LIKELY(!slot->needs_lookup()));
  if (own.is_stopped()) return cursor.stop();
  cursor.skip(first, slot);
}

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

#if !defined(EVENTSYS_COMPILED)
#include "thunks.ipp"
#endif

// Picking the overload of a name that fits an event.
//
// A template deduces nothing from an overloaded name, so it takes its default argument, which is
// `OverloadThatFits`. The name then converts to that, by the constructor that matches one overload.
// Only calls with such a name instantiate any of this.
#pragma once

#include <cstddef>
#include <type_traits>

#include "requests.hpp"

namespace ev {
namespace detail {

/// Stands for the object of a free function.
struct NoObject {};

/// The chosen overload, with its type erased.
template <class E, class T>
class ChosenOverload {
 public:
  using Class = Select<std::is_class<T>::value, Bare<T>, NoObject>;

  Request request(T* object, const SubscribeOptions& settings) const {
    return make_(object, method_, settings);
  }
  OneMethodOf one_method_of(T* object) const { return OneMethodOf{object, method_, same_}; }
  OneFunction one_function() const {
    return OneFunction{request(nullptr, SubscribeOptions()).slot.object()};
  }

 protected:
  template <class Method>
  ChosenOverload(int /*not a conversion*/, Method method) noexcept
      : method_(detail::bytes_of<OwnMethod<T, Method>>(method)),
        same_(&same_method<OwnMethod<T, Method>>),
        make_(&make<Method>) {}

 private:
  template <class Method>
  static Request make(T* object, const MethodBytes& bytes, const SubscribeOptions& settings) {
    OwnMethod<T, Method> own;
    detail::load_method(own, bytes.bytes);
    const Method method = static_cast<Method>(own);
    return request_for(object, method, settings);
  }

  template <class Object, class Method>
  static Request request_for(Object* object, Method method, const SubscribeOptions& settings) {
    return detail::method_request<E>(object, method, settings);
  }
  template <class Function>
  static Request request_for(NoObject*, Function* function, const SubscribeOptions& settings) {
    return detail::callable_request<E>(function, &function, settings);
  }

  MethodBytes method_;
  SameMethod same_;
  Request (*make_)(T* object, const MethodBytes& method, const SubscribeOptions& settings);
};

template <class T>
using IfNotConst = typename std::enable_if<!std::is_const<T>::value>::type;

/// Has constructors for each list of parameters. Those of a list that is repeated hide the others.
template <class E, class T, class Spellings>
struct OverloadsTaking;

/// An overload with no parameters is the last choice, since a name binds better to `&&`.
template <class E, class T>
struct OverloadsTaking<E, T, Types<>> : ChosenOverload<E, T> {
  using Base = ChosenOverload<E, T>;
  using Own = typename Base::Class;

  template <class R = void, class C = Own, class U = T, class = IfNotConst<U>>
  OverloadsTaking(R (C::* const& method)()) noexcept : Base(0, method) {}
  template <class R = void, class C = Own>
  OverloadsTaking(R (C::* const& method)() const) noexcept : Base(0, method) {}
  template <class R = void>
  OverloadsTaking(R (*const& function)()) noexcept : Base(0, function) {}

 protected:
  template <class Method>
  OverloadsTaking(int, Method method) noexcept : Base(0, method) {}
};

template <class E, class T, class... Params, class... Others>
struct OverloadsTaking<E, T, Types<Types<Params...>, Others...>>
    : OverloadsTaking<E, T, Types<Others...>> {
  using Base = OverloadsTaking<E, T, Types<Others...>>;
  using Own = typename Base::Own;
  using Base::Base;

  template <class R = void, class C = Own, class U = T, class = IfNotConst<U>>
  OverloadsTaking(R (C::*&& method)(Params...)) noexcept : Base(0, method) {}
  template <class R = void, class C = Own>
  OverloadsTaking(R (C::*&& method)(Params...) const) noexcept : Base(0, method) {}
  template <class R = void>
  OverloadsTaking(R (*&&function)(Params...)) noexcept : Base(0, function) {}
};

template <class E, class T, class Signature = typename Form<Bare<E>>::template Method<NoObject>>
struct OverloadThatFits;

template <class E, class T, class... Params>
struct OverloadThatFits<E, T, void (NoObject::*)(Params...)>
    : OverloadsTaking<E, T, typename Form<Bare<E>>::Spellings> {
  using Base = OverloadsTaking<E, T, typename Form<Bare<E>>::Spellings>;
  using Writer = Select<std::is_const<T>::value, NoObject, typename Base::Own>;
  using Base::Base;

  // The next constructors are no templates, so a method wins over its const twin.
  OverloadThatFits(void (Writer::*&& method)(Params...)) noexcept : Base(0, method) {}
  OverloadThatFits(Flow (Writer::*&& method)(Params...)) noexcept : Base(0, method) {}

  OverloadThatFits(...) = delete;  // eventsys: no overload of this handler fits the event
};

template <class F>
struct IsOverloaded : std::false_type {};
template <class E, class T, class Signature>
struct IsOverloaded<OverloadThatFits<E, T, Signature>> : std::true_type {};

// The forms of requests.hpp, for a chosen overload, which is known to fit.

template <class... Seen, class E, class T, class Signature>
Returns<HandlerResult::other> try_call(Types<Seen...>*, OverloadThatFits<E, T, Signature>*);
template <class... Seen, class E, class T, class Signature>
Returns<HandlerResult::other> try_call(Types<Seen...>*,
                                       MethodBinding<T, OverloadThatFits<E, T, Signature>>*);

template <class E, class From, class Signature>
Request callable_request(From&& chosen, OverloadThatFits<E, NoObject, Signature>* /*kind*/,
                         const SubscribeOptions& settings) {
  return chosen.request(nullptr, settings);
}

template <class E, class T, class Signature>
Request method_request(T* object, const OverloadThatFits<E, T, Signature>& chosen,
                       const SubscribeOptions& settings) {
  return chosen.request(object, settings);
}

template <class E, class T, class Signature>
OneMethodOf one_method_of(T* object, const OverloadThatFits<E, T, Signature>& chosen) noexcept {
  return chosen.one_method_of(object);
}

template <class E, class Signature>
OneFunction one_function(const OverloadThatFits<E, NoObject, Signature>& chosen) noexcept {
  return chosen.one_function();
}

/// Tells `unsubscribe(function)` from `unsubscribe(object)`.
template <class F>
using IfFunctionName =
    typename std::enable_if<IsOverloaded<F>::value ||
                                std::is_function<typename std::remove_pointer<F>::type>::value,
                            std::size_t>::type;

}  // namespace detail
}  // namespace ev

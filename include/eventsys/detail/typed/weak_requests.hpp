// The typed front of weak listeners.
#pragma once

#include <type_traits>
#include <utility>

#include "../engine/weak.hpp"
#include "overloads.hpp"

// From C++17 on, a shared pointer names its weak one, which spares each user of the bus a header.
#if EVENTSYS_STANDARD < 201703L
#include <memory>
#endif

namespace ev {
namespace detail {

#if EVENTSYS_STANDARD < 201703L
template <class T>
std::weak_ptr<T> weak_form(const std::shared_ptr<T>&);
#else
template <class Shared>
typename Shared::weak_type weak_form(const Shared&);
#endif
template <class Weak, class = decltype(std::declval<const Weak&>().lock())>
auto weak_form(const Weak& weak) -> decltype(void(weak.owner_before(weak)), Weak());

/// The `std::weak_ptr` for a `std::shared_ptr` or `std::weak_ptr`.
template <class Pointer>
using WeakOf = decltype(detail::weak_form(std::declval<const Pointer&>()));

template <class T>
T* pointee_of(T* raw);
template <class Pointer>
typename WeakOf<Pointer>::element_type* pointee_of(const Pointer& shared_or_weak);

/// What a raw, shared or weak pointer points at.
template <class Pointer>
using Pointee =
    typename std::remove_pointer<decltype(detail::pointee_of(std::declval<Pointer>()))>::type;

/// For the form of `subscribe` that takes a shared or weak pointer. It also takes a raw one with an
/// overloaded name that has no ExactMethod.
template <class Pointer, class Method>
using IfOtherMethod = typename std::enable_if<
    !std::is_same<typename std::decay<Pointer>::type, Pointee<Pointer>*>::value ||
        IsOverloaded<Method>::value,
    IfMethod<Method>>::type;

template <class E, class Pointer, class Method>
WeakRequest<WeakOf<Pointer>> method_request(const Pointer& object, const Method& method,
                                            const SubscribeOptions& settings) {
  const WeakOf<Pointer>& owner = object;
  const auto alive = owner.lock();
  return {detail::method_request<E>(alive.get(), method, settings), owner, alive};
}

/// The result of `ev::while_alive`.
template <class Weak, class F>
struct WhileAlive {
  Weak owner;
  F callable;
};

template <class... Seen, class Weak, class F>
ResultWith<Types<Seen...>, F> try_call(Types<Seen...>*, WhileAlive<Weak, F>*);

template <class F>
struct RequestFor {
  using Type = Request;
};
template <class Weak, class F>
struct RequestFor<WhileAlive<Weak, F>> {
  using Type = WeakRequest<Weak, typename RequestFor<F>::Type>;
};

template <class E, class From, class Weak, class F>
typename RequestFor<WhileAlive<Weak, F>>::Type callable_request(From&& tied,
                                                                WhileAlive<Weak, F>* /*kind*/,
                                                                const SubscribeOptions& settings) {
  return {detail::callable_request<E>(static_cast<From&&>(tied).callable, KindOf<F>(), settings),
          tied.owner, tied.owner.lock()};
}

}  // namespace detail
}  // namespace ev

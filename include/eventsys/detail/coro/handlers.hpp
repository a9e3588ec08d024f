// The typed side of a handler that returns a Task.
#pragma once

#include <type_traits>
#include <utility>

#include "../typed/weak_requests.hpp"
#include "task_state.hpp"

namespace ev {
class Task;
}

namespace ev::detail {

template <>
struct KindOfResult<Task> {
  using Type = Returns<HandlerResult::task>;
};

/// Whether a coroutine's frame would hold all of a parameter.
template <class Param>
constexpr bool owns_its_value = !std::is_reference_v<Param> && !IsView<Bare<Param>>::value;

/// Whether the handler `F` copies what it is given, which is `Seen`. This is for a callable that is
/// generic or overloaded.
template <class F, class... Seen>
    struct TakesValues : Flag < requires {
  static_cast<Task (F::*)(Bare<Seen>...)>(&F::operator());
} || requires { static_cast<Task (F::*)(Bare<Seen>...) const>(&F::operator()); }>{};

template <class F, class... Seen>
  requires requires { &F::operator(); }
struct TakesValues<F, Seen...> : TakesValues<decltype(&F::operator()), Seen...> {};

template <class... Params, bool IsNoexcept, class... Seen>
struct TakesValues<Task (*)(Params...) noexcept(IsNoexcept), Seen...>
    : Flag<(owns_its_value<Params> && ...)> {};

template <class Class, class... Params>
auto as_function(Task (Class::*)(Params...)) -> Task (*)(Params...);
template <class Class, class... Params>
auto as_function(Task (Class::*)(Params...) const) -> Task (*)(Params...);
template <class Class, class... Params>
auto as_function(Task (Class::*)(Params...) &) -> Task (*)(Params...);
template <class Class, class... Params>
auto as_function(Task (Class::*)(Params...) const&) -> Task (*)(Params...);

template <class Method, class Class, class... Seen>
struct TakesValues<Method Class::*, Seen...>
    : TakesValues<decltype(detail::as_function(std::declval<Method Class::*>())), Seen...> {};

template <class T, class Method, class... Seen>
struct TakesValues<MethodBinding<T, Method>, Seen...> : TakesValues<Method, Seen...> {};
template <class T, class Method, Method Chosen, class... Seen>
struct TakesValues<FixedMethodBinding<T, Method, Chosen>, Seen...> : TakesValues<Method, Seen...> {
};
template <class Weak, class F, class... Seen>
struct TakesValues<WhileAlive<Weak, F>, Seen...> : TakesValues<F, Seen...> {};

template <class F, class... Seen>
TakesValues<F, Seen...> takes_values(Types<Seen...>*);

template <class F>
struct TaskHandler {
  template <class Seen>
  using Error = std::integral_constant<HandlerError,
                                       decltype(takes_values<F>(static_cast<Seen*>(nullptr)))::value
                                           ? HandlerError::none
                                           : HandlerError::coroutine_refers>;

  static void add_runner(Request& request, Request& inner) {
    CoroutineRunner::add_to(request, inner);
  }

  /// Lets the task that a call has started run on, until it or its subscription ends.
  static void keep(F task, const TaskCall& call) noexcept {
    TaskState* const state = call.runner.has_ended ? nullptr : task.let_go();
    if (state == nullptr) return;
    state->handler.begin(call);
    call.runner.tasks.add(state->in_owner);
  }
};

}  // namespace ev::detail

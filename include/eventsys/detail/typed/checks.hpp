// The compile errors for misuse. clang prints three lines for each template, and one for each
// include, between a user's call and an assertion. So bus.hpp and eventsys.h include this file
// directly, and public calls name these classes themselves.
#pragma once

#include <type_traits>

#include "../support/meta.hpp"

namespace ev {
namespace detail {

/// Why arguments do not make an event.
enum class ArgumentError {
  none,
  unnamed,
  callback,
  count,
  type,
  fields,
  temporary,
  constant,
  writable,
  slicing,
  dangling,
  not_copyable,
  not_repeatable
};

/// Says why a call is wrong. Callers then skip the real work, so that this is the only error.
template <ArgumentError Why>
struct Accepted : std::integral_constant<bool, Why == ArgumentError::none> {
  static_assert(differ(Why, ArgumentError::unnamed),
                "eventsys: name the event, as in raise<E>(arguments), or pass one event object");
  static_assert(
      differ(Why, ArgumentError::callback),
      "eventsys: this takes an event, not a callback; pass a struct, and subscribe to it");
  static_assert(differ(Why, ArgumentError::count),
                "eventsys: Incorrect arguments number for this event");
  static_assert(differ(Why, ArgumentError::type),
                "eventsys: the arguments do not convert to this event's parameters");
  static_assert(differ(Why, ArgumentError::fields),
                "eventsys: Incorrect arguments number or types for this event's fields");
  static_assert(differ(Why, ArgumentError::temporary),
                "eventsys: a T& parameter needs a writable variable, not a temporary or a const");
  static_assert(differ(Why, ArgumentError::constant),
                "eventsys: a const writable event is raised as a copy, which its type forbids");
  static_assert(differ(Why, ArgumentError::writable),
                "eventsys: an event with a writable T& parameter can only be raised, not stored");
  static_assert(differ(Why, ArgumentError::slicing),
                "eventsys: storing a derived object as its base would slice it");
  static_assert(differ(Why, ArgumentError::dangling),
                "eventsys: a stored view would outlive the temporary string or container it views");
  static_assert(differ(Why, ArgumentError::not_copyable),
                "eventsys: storing this event needs a copy that its type forbids; try std::move");
  static_assert(differ(Why, ArgumentError::not_repeatable),
                "eventsys: a repeating timer copies a writable event, which this type forbids");
};

/// Why a callable is no handler of an event.
enum class HandlerError { none, parameters, returns_bool, coroutine_refers };

/// `Clue` is for the compiler to print, where the user's call does not show the event.
template <HandlerError Why, class... Clue>
struct HandlerFits : std::integral_constant<bool, Why == HandlerError::none> {
  static_assert(
      differ(Why, HandlerError::parameters),
      "eventsys: the handler does not fit this event; it must take nothing, or the event's "
      "parameters by const reference or by value. To take T&, declare it so in the "
      "trait, or put EVENTSYS_WRITABLE in the struct");
  static_assert(differ(Why, HandlerError::returns_bool),
                "eventsys: a handler's bool would be ignored; return ev::Flow::stop to end the "
                "raise and ev::Flow::pass to go on, or return nothing");
  static_assert(differ(Why, HandlerError::coroutine_refers),
                "eventsys: a handler that returns ev::Task must take its event by value; a "
                "reference or a view would dangle after the first co_await");
};

}  // namespace detail
}  // namespace ev

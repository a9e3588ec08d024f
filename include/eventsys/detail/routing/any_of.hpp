// The typed front of an AnyOf: its events, whether a handler fits them, and its thunk.
#pragma once

#include <cstddef>
#include <type_traits>

#include "../typed/calls.hpp"
#include "../typed/overloads.hpp"
#include "event_set.hpp"
#include "shared_handler.hpp"

namespace ev {
namespace detail {

template <class... Events>
struct AnyOfForm;

/// The events that `E` stands for, as `Types`.
template <class E, class Shape = Form<E>>
struct EventsIn {
  using Type = Types<E>;
};
template <class E, class... Events>
struct EventsIn<E, AnyOfForm<Events...>> {
  using Type = Types<Events...>;
};

/// The form for the events of `Found` and then those of each list, each event once.
template <class Found, class... Lists>
struct Distinct;
template <class... Found>
struct Distinct<Types<Found...>> {
  using Type = AnyOfForm<Found...>;
};
template <class Found, class... Lists>
struct Distinct<Found, Types<>, Lists...> : Distinct<Found, Lists...> {};
template <class... Found, class Next, class... Rest, class... Lists>
struct Distinct<Types<Found...>, Types<Next, Rest...>, Lists...>
    : Distinct<Select<AllOf<!std::is_same<Next, Found>::value...>::value, Types<Found..., Next>,
                      Types<Found...>>,
               Types<Rest...>, Lists...> {};

template <class... Named>
using FormOfAll = typename Distinct<Types<>, typename EventsIn<Bare<Named>>::Type...>::Type;

template <class Sequence, class... Events>
struct EVENTSYS_PER_MODULE SetOf;
template <std::size_t... I, class... Events>
struct EVENTSYS_PER_MODULE SetOf<Indices<I...>, Events...> {
  static const EventSet::Member members[sizeof...(Events)];
  static const EventSet value;
};
template <std::size_t... I, class... Events>
const EventSet::Member SetOf<Indices<I...>, Events...>::members[sizeof...(Events)] = {
    {&TypeOf<Events>::value, &call_member<I>}...};
template <std::size_t... I, class... Events>
const EventSet SetOf<Indices<I...>, Events...>::value = {members, sizeof...(Events)};

/// Makes the compiler name the event in its error.
template <class E>
struct DoesNotFit;

/// The HandlerFits of the first event that `F` does not fit, if there is one.
template <class F, class... Events>
struct FirstMisfit {
  using Type = HandlerFits<HandlerError::none>;
};
template <class F, class Next, class... Rest>
struct FirstMisfit<F, Next, Rest...> {
  using Type = Select<ErrorOf<Form<Next>, F>::value == HandlerError::none,
                      typename FirstMisfit<F, Rest...>::Type,
                      HandlerFits<ErrorOf<Form<Next>, F>::value, DoesNotFit<Next>>>;
};

/// Stands in for the event, so that taking an AnyOf for one gives no error but that of `referents`.
struct EachEvent {
  template <class... Seen>
  explicit EachEvent(const Seen&...) {}
};

/// The events share one callable, so it never lies in their slots.
template <class F>
struct LiesInSlot<Types<const EachEvent&>, F, true> : std::false_type {};

/// A name stands for one function, so it cannot give each event its own overload. Taking just one
/// would leave the others out without a word.
struct NoOneOverload {};
template <class E, class T>
struct OverloadThatFits<E, T, NoOneOverload> : ChosenOverload<E, T> {
  OverloadThatFits(...) = delete;  // eventsys: for an AnyOf, call this name from a generic lambda
};

/// Stands in for a Maker, for the same reason as EachEvent.
struct AnyArguments : WithError<ArgumentError::none>, NoMaker {
  template <class... Args>
  static void store(Args&&...) {}
};

template <class>
struct IsOneEvent : std::false_type {};

template <class... Events>
struct AnyOfForm : StructForm<EachEvent, false> {
  struct Listening {
    template <class>
    using Target = SetOf<typename CountTo<sizeof...(Events)>::Type, Events...>;
    template <class Shape, class F>
    using Verdict = typename FirstMisfit<F, Events...>::Type;
  };

  template <class>
  using Method = NoOneOverload;
  template <class...>
  using Maker = AnyArguments;

  /// Only a TypeOf calls this, and an AnyOf has one only if it is used as an event.
  static constexpr const std::uint64_t* referents() {
    static_assert(
        IsOneEvent<AnyOfForm>::value,
        "eventsys: an AnyOf is no event, and this call needs one; name one of its events");
    return nullptr;
  }
};

/// The Thunk of a shared handler. Each event has its own rules for parameters and results.
template <class Binding, class F, class... Events>
EVENTSYS_PER_MODULE void call_for_member(const Slot& slot, const void* payload, Cursor& cursor) {
  static const Thunk thunks[] = {&call_one<Form<Events>, Binding, F>...};
  const MemberCall& call = *static_cast<const MemberCall*>(payload);
  thunks[call.index](slot, call.payload, cursor);
}

template <class Binding, class F, class... Events>
Request start_request(AnyOfForm<Events...>* /*form*/, SubscriptionKind kind, bool is_missing,
                      const SubscribeOptions& settings) {
  const Thunk call = &call_for_member<Binding, F, Events...>;
  Request request(call, call, kind, is_missing, settings);
  detail::note_result(Flag<!AllOf<!ReturnsTask<Form<Events>, F>::value...>::value>(), request,
                      static_cast<Types<F>*>(nullptr));
  return request;
}

}  // namespace detail
}  // namespace ev

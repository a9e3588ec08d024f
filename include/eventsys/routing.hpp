// Input layers, and events that climb a tree.
//
//   using Input = ev::AnyOf<KeyPressed, Clicked, Scrolled>;
//   bus.subscribe<Input>([] { return ev::Flow::stop; }, ev::priority(10));  // swallows all three
//
//   ev::bubble<Clicked>(bus, [&](ev::EventKey child) { return parent_of(child); });
//   bus.at(button).raise(Clicked{});  // the button, its panel, the window, then the unkeyed
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <type_traits>
#include <utility>

#include "bus.hpp"
#include "detail/routing/any_of.hpp"
#include "detail/routing/bubbling.hpp"

namespace ev {

/// Several events, to subscribe to at once. It may hold another AnyOf, and an event that is named
/// twice counts once.
///
/// The handler must fit each event: it takes their common base, is generic, or takes nothing. There
/// is one Connection and one copy of the callable, and `once` means once for all. If it does not
/// fit an event, the compiler's error names that one, as in `DoesNotFit<Clicked>`. With `catch_up`,
/// the retained values come in the order in which their events are named.
///
/// Each event gets a listener, which is what counts and tools show. So ending one event's listeners
/// leaves the others', and the Connection lasts until the last one ends. `unsubscribe`,
/// `clear_listeners`, `discard` and `listener_count` take an AnyOf too, and sum over its events.
template <class First, class... Others>
struct AnyOf {
  using EventsysForm = detail::FormOfAll<First, Others...>;
};

/// Makes each raise of `E` at a key go on to the listeners of that key's parent, and so on to the
/// root, before it reaches those that have no key. `Flow::stop` ends it, and `current_key` stays
/// the key that was hit. `E` may be an AnyOf. It lasts until the result is disconnected, and
/// outlasts `Bus::clear`.
///
/// `parent_of` takes an EventKey and returns one, which is empty for a root and for a key that it
/// does not know. It is asked for the whole path before any handler runs, so handlers may destroy
/// any node. If the path is a loop, or has over 1,000,000 parents, that is an error and nobody is
/// called. A post's path is found when it is delivered.
///
/// A path with more than 64 parents that have listeners takes memory, which is kept until
/// `shrink_to_fit`. If there is none, the raise throws, and a post is not delivered again.
///
/// An event may have several trees. A raise climbs the newest in which its key has a parent.
template <class E, class ParentOf>
Connection bubble(Bus& bus, ParentOf&& parent_of) {
  using Function = typename std::decay<ParentOf>::type;
  using GivesParents = decltype(detail::gives_parents<Function>(0));
  static_assert(
      GivesParents::value,
      "eventsys: bubble needs a function that takes an ev::EventKey and returns its parent as one");
  using Tree = detail::TreeOf<detail::Select<GivesParents::value, Function, detail::NoParents>>;
  const detail::EventSet& events = detail::TargetOf<AnyOf<E>>::value;
  detail::Core& core = detail::Access::core(bus);
  EVENTSYS_CHECK_THREAD(core, Connection());
  if (detail::is_null(static_cast<const Function&>(parent_of)))
    return detail::report_null_tree(core, events);
  const detail::Hold hold(core);
  return detail::start_bubbling(
      core, events,
      *detail::new_box<Tree>(core.pool.memory(), core, detail::this_module(),
                             std::forward<ParentOf>(parent_of)));
}

}  // namespace ev

EVENTSYS_END_HEADER

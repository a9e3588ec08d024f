// Turning bubbling on and off.
#pragma once

#include <type_traits>
#include <utility>

#include "../../connection.hpp"
#include "climb.hpp"
#include "event_set.hpp"

namespace ev {
namespace detail {

template <class F>
auto gives_parents(int) -> std::is_convertible<decltype(std::declval<F&>()(EventKey())), EventKey>;
template <class F>
std::false_type gives_parents(long);

/// Spares a function that does not fit a second error.
struct NoParents {
  template <class Refused>
  explicit NoParents(const Refused&) {}
  EventKey operator()(EventKey) const { return EventKey(); }
};

template <class F>
struct TreeOf : Tree {
  template <class From>
  TreeOf(Core& core, const void* module, From&& from)
      : Tree(core, module), function(static_cast<From&&>(from)) {
    callable = &reinterpret_cast<const char&>(function);
    callable_size = sizeof(F[1]);
    parent_of = [](Tree& self, EventKey child) -> EventKey {
      return static_cast<TreeOf&>(self).function(child);
    };
  }

  F function;
};

/// Makes `events` climb `tree`, and takes over the caller's hold on that. The caller holds the
/// core.
Connection start_bubbling(Core& core, const EventSet& events, Tree& tree);

Connection report_null_tree(Core& core, const EventSet& events);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "bubbling.ipp"
#endif

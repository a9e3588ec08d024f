// The calls of a bus that take an AnyOf, with their types erased.
#pragma once

#include <cstddef>

#include "../engine/teardown.hpp"
#include "../engine/unsubscribe.hpp"
#include "../extension/core_access.hpp"

namespace ev {
namespace detail {

/// Stands in for the EventType of an AnyOf. It has at least one member.
struct EventSet {
  struct Member {
    EventType* type;
    Thunk call;  // A `call_member`.
  };

  const Member* begin() const noexcept { return members; }
  const Member* end() const noexcept { return members + size; }

  const Member* members;
  std::size_t size;
};

/// Subscribes to each member, or to none. The request's thunk takes a MemberCall.
Handle connect(Core& core, const EventSet& events, const Request& request);

// These return the sum for all members. What they end has all ended before a destructor can reach
// it.

std::size_t unsubscribe_object(Core& core, const EventSet& events, EventKey key,
                               AnyMethodOf wanted);
std::size_t unsubscribe_method(Core& core, const EventSet& events, EventKey key,
                               const OneMethodOf& wanted);
std::size_t unsubscribe_function(Core& core, const EventSet& events, EventKey key,
                                 OneFunction wanted);
std::size_t count_listeners(Core& core, const EventSet& events, EventKey key);
std::size_t clear_listeners_of(Core& core, const EventSet& events, KeyFilter keys);
std::size_t discard_posts(Core& core, const EventSet* events, KeyFilter keys);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "event_set.ipp"
#endif

// Finding a bus's listeners by their event and handler, to end or to count them.
#pragma once

#include <cstddef>

#include "by_object.hpp"

namespace ev {
namespace detail {

/// Ends the subscriptions of an object's methods to one event at one key, and returns how many.
std::size_t unsubscribe_object(Core& core, EventType& type, EventKey key, AnyMethodOf wanted);

/// Ends the subscriptions of one method of an object to one event at one key, and returns how many.
std::size_t unsubscribe_method(Core& core, EventType& type, EventKey key,
                               const OneMethodOf& wanted);

/// Ends the subscriptions of a function to one event at one key, and returns how many.
std::size_t unsubscribe_function(Core& core, EventType& type, EventKey key, OneFunction wanted);

/// Ends the subscriptions of an object's methods to every event, and returns how many.
std::size_t unsubscribe_all(Core& core, const void* object);

/// How many listeners an event has at one key, or at none.
std::size_t count_listeners(Core& core, EventType& type, EventKey key);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "unsubscribe.ipp"
#endif

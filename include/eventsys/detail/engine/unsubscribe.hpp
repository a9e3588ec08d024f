// Finding a bus's listeners by their event and handler, to end or to count them.
#pragma once

#include <cstddef>

#include "by_object.hpp"

namespace ev {
namespace detail {

/// Looks in both lists that have no key. The count may be too high, which costs one more search.
template <class Wanted>
EVENTSYS_COLD Match find_unkeyed(Core& core, Channel& channel, const Wanted& wanted) noexcept {
  for (const ListenerList* list : {&channel.before_keys, &channel.unkeyed}) {
    const Match match = find_in_list(core, *list, ListAddress{channel.index, EventKey()}, wanted);
    if (match.count != 0) return Match{match.id, 2};
  }
  return Match();
}

/// The wanted subscriptions to one event at one key, or at none.
template <class Wanted>
EVENTSYS_INLINE Match find_at(Core& core, Channel& channel, EventKey key,
                              const Wanted& wanted) noexcept {
  const ListenerList* const list = channel.list_at(key);
  if (list == nullptr) return Match();
  if (EVENTSYS_LIKELY(key.has_value() || channel.before_keys.empty())) {
    return find_in_list(core, *list, ListAddress{channel.index, key}, wanted);
  }
  return find_unkeyed(core, channel, wanted);
}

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

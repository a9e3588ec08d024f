// The bodies for unsubscribe.hpp.
#pragma once

#include "channels.hpp"
#include "thread_check.hpp"
#include "unsubscribe.hpp"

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

template <class Wanted>
EVENTSYS_INLINE std::size_t unsubscribe_wanted(Core& core, EventType& type, EventKey key,
                                               Wanted wanted) {
  EVENTSYS_CHECK_THREAD(core, 0);
  Channel* const channel = existing_channel(core, type);
  if (channel == nullptr) return 0;
  const ListAddress address = {channel->index, key};
  return remove_each(core, [&]() -> Match {
    const ListenerList* list = channel->list_at(key);
    if (list == nullptr) return Match();
    if (EVENTSYS_LIKELY(key.has_value() || channel->before_keys.empty())) {
      return find_in_list(core, *list, address, wanted);
    }
    return find_unkeyed(core, *channel, wanted);
  });
}

EVENTSYS_NOINLINE EVENTSYS_IMPL std::size_t unsubscribe_object(Core& core, EventType& type,
                                                               EventKey key, AnyMethodOf wanted) {
  return unsubscribe_wanted(core, type, key, wanted);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL std::size_t unsubscribe_method(Core& core, EventType& type,
                                                               EventKey key,
                                                               const OneMethodOf& wanted) {
  return unsubscribe_wanted(core, type, key, wanted);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL std::size_t unsubscribe_function(Core& core, EventType& type,
                                                                 EventKey key, OneFunction wanted) {
  return unsubscribe_wanted(core, type, key, wanted);
}

EVENTSYS_IMPL std::size_t unsubscribe_all(Core& core, const void* object) {
  EVENTSYS_CHECK_THREAD(core, 0);
  return remove_each(core, [&] { return find_anywhere(core, {object}); });
}

EVENTSYS_IMPL std::size_t count_listeners(Core& core, EventType& type, EventKey key) {
  Channel* const channel = existing_channel(core, type);
  const ListenerList* const list = channel != nullptr ? channel->list_at(key) : nullptr;
  if (list == nullptr) return 0;
  return count_live(core, *list) + (key.has_value() ? 0 : count_live(core, channel->before_keys));
}

}  // namespace detail
}  // namespace ev

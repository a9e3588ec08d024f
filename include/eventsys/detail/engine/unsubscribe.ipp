// The bodies for unsubscribe.hpp.
#pragma once

#include "channels.hpp"
#include "thread_check.hpp"
#include "unsubscribe.hpp"

namespace ev {
namespace detail {

template <class Wanted>
EVENTSYS_INLINE std::size_t unsubscribe_wanted(Core& core, EventType& type, EventKey key,
                                               Wanted wanted) {
  EVENTSYS_CHECK_THREAD(core, 0);
  Channel* const channel = existing_channel(core, type);
  if (channel == nullptr) return 0;
  return remove_each(core, [&] { return find_at(core, *channel, key, wanted); });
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

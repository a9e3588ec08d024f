// The bodies for event_set.hpp.
#pragma once

#include "event_set.hpp"
#include "shared_handler.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Handle connect(Core& core, const EventSet& events, const Request& request) {
  EVENTSYS_CHECK_THREAD(core, Handle());
  if (request.is_null) return Handle(core, report_null(&core, *events.begin()->type));
  const Hold hold(core);
  SharedHandler* const handler = new_box<SharedHandler>(core.pool.memory(), request, core);
  // Whoever gets an exception gets no handle with which to end a part of it.
  auto undo = finally([handler] {
    handler->group().disconnect();
    release(handler);
  });
  if (!is_open(core)) return Handle();
  handler->open_group(core, events.size);
  for (const EventSet::Member& member : events) {
    if (!handler->add_member(core, *member.type, request, member.call)) return Handle();
  }
  if (request.traits.catches_up && !handler->catch_up(core)) return Handle();
  undo.dismiss();
  const Handle group = handler->group();
  release(handler);
  return group;
}

template <class Count>
std::size_t sum_over(Core& core, const EventSet& events, Count count) {
  const Hold hold(core);
  std::size_t sum = 0;
  for (const EventSet::Member& member : events) sum += count(*member.type);
  return sum;
}

EVENTSYS_IMPL std::size_t unsubscribe_object(Core& core, const EventSet& events, EventKey key,
                                             AnyMethodOf wanted) {
  return sum_over(core, events,
                  [&](EventType& type) { return unsubscribe_object(core, type, key, wanted); });
}

EVENTSYS_IMPL std::size_t unsubscribe_method(Core& core, const EventSet& events, EventKey key,
                                             const OneMethodOf& wanted) {
  return sum_over(core, events,
                  [&](EventType& type) { return unsubscribe_method(core, type, key, wanted); });
}

EVENTSYS_IMPL std::size_t unsubscribe_function(Core& core, const EventSet& events, EventKey key,
                                               OneFunction wanted) {
  return sum_over(core, events,
                  [&](EventType& type) { return unsubscribe_function(core, type, key, wanted); });
}

EVENTSYS_IMPL std::size_t count_listeners(Core& core, const EventSet& events, EventKey key) {
  return sum_over(core, events, [&](EventType& type) { return count_listeners(core, type, key); });
}

EVENTSYS_IMPL std::size_t clear_listeners_of(Core& core, const EventSet& events, KeyFilter keys) {
  return sum_over(core, events,
                  [&](EventType& type) { return clear_listeners_of(core, type, keys); });
}

EVENTSYS_IMPL std::size_t discard_posts(Core& core, const EventSet* events, KeyFilter keys) {
  return sum_over(core, *events, [&](EventType& type) { return discard_posts(core, &type, keys); });
}

}  // namespace detail
}  // namespace ev

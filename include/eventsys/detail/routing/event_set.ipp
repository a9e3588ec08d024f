// The bodies for event_set.hpp.
#pragma once

#include "../engine/channels.hpp"
#include "../engine/discard.hpp"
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

/// Calls `visit` with the channel of each event that has one. The caller holds the core.
template <class Visit>
void for_each_channel(Core& core, const EventSet& events, Visit visit) {
  for (const EventSet::Member& member : events) {
    if (Channel* const channel = existing_channel(core, *member.type)) visit(*channel);
  }
}

template <class Wanted>
std::size_t unsubscribe_from_each(Core& core, const EventSet& events, EventKey key,
                                  const Wanted& wanted) {
  EVENTSYS_CHECK_THREAD(core, 0);
  EndedListeners ended(core);
  for_each_channel(core, events, [&](Channel& channel) {
    for (;;) {
      const Match match = find_at(core, channel, key, wanted);
      if (match.count == 0) return;
      ended.end(match.id);
    }
  });
  return ended.count();
}

EVENTSYS_IMPL std::size_t unsubscribe_object(Core& core, const EventSet& events, EventKey key,
                                             AnyMethodOf wanted) {
  return unsubscribe_from_each(core, events, key, wanted);
}

EVENTSYS_IMPL std::size_t unsubscribe_method(Core& core, const EventSet& events, EventKey key,
                                             const OneMethodOf& wanted) {
  return unsubscribe_from_each(core, events, key, wanted);
}

EVENTSYS_IMPL std::size_t unsubscribe_function(Core& core, const EventSet& events, EventKey key,
                                               OneFunction wanted) {
  return unsubscribe_from_each(core, events, key, wanted);
}

EVENTSYS_IMPL std::size_t count_listeners(Core& core, const EventSet& events, EventKey key) {
  const Hold hold(core);
  std::size_t count = 0;
  for (const EventSet::Member& member : events) count += count_listeners(core, *member.type, key);
  return count;
}

EVENTSYS_IMPL std::size_t clear_listeners_of(Core& core, const EventSet& events, KeyFilter keys) {
  EVENTSYS_CHECK_THREAD(core, 0);
  EndedListeners ended(core);
  for_each_channel(core, events, [&](Channel& channel) {
    keys.is_every_key ? ended.end_at_every_key(channel) : ended.end_at(channel, keys.key);
  });
  return ended.count();
}

EVENTSYS_IMPL std::size_t discard_posts(Core& core, const EventSet* events, KeyFilter keys) {
  EVENTSYS_CHECK_THREAD(core, 0);
  if (!is_open(core)) return 0;
  Discarding posts(core);
  std::size_t count = 0;
  for_each_channel(core, *events, [&](const Channel& channel) {
    if (!is_open(core)) return;  // A payload's destructor has destroyed the bus.
    count = posts.where(keys, [&](const StoredEvent& stored) { return stored.event == &channel; });
  });
  return count;
}

}  // namespace detail
}  // namespace ev

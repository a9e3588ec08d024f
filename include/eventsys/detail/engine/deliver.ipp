// The bodies for deliver.hpp.
#pragma once

#include <string>

#include "channels.hpp"
#include "deliver.hpp"
#include "errors.hpp"
#include "loop_observers.hpp"
#include "observed.hpp"
#include "retention.hpp"

namespace ev {
namespace detail {

/// Calls the `before_keys` listeners, and returns true if one stopped the raise. Once they have
/// heard an event, retaining it must not fail for lack of memory. `watched` may be null.
EVENTSYS_NOINLINE inline bool is_vetoed(Core& core, Channel& channel, const void* payload,
                                        Serial start, ObservedRaise* watched) {
  const Retention::Reservation room(channel.retention, current_key(core));
  return watched != nullptr ? walk_observed(core, *watched, channel.before_keys)
                            : walk(core, channel.before_keys, payload, start);
}

/// Retains what the `before_keys` listeners have let through, if the event is retained.
EVENTSYS_INLINE void keep_value(Core& core, Channel& channel, const void* payload, EventKey key,
                                Serial start) {
  if (channel.retention == nullptr) return;
  channel.retention->store(payload, key, start);
  if (EVENTSYS_UNLIKELY(core.pool.last_serial() != start) && channel.retention != nullptr) {
    channel.retention->type().catch_up_latecomers(core, channel, key, start);
  }
}

// Events that have no Router take these same steps in line, below. Calling these would make a
// recorded raise a tenth slower.

EVENTSYS_IMPL bool RoutedRaise::walk_prelude() const {
  if (!channel.before_keys.empty() && is_vetoed(core, channel, payload, start, watched))
    return true;
  keep_value(core, channel, payload, key, start);
  return false;
}

EVENTSYS_IMPL bool RoutedRaise::walk_at(EventKey listeners_key) const {
  const ListenerList* const list = channel.list_at(listeners_key);
  if (list == nullptr || list->empty()) return false;
  return watched != nullptr ? walk_observed(core, *watched, *list)
                            : walk(core, *list, payload, start);
}

/// Step 2, of which the observers are told.
EVENTSYS_INLINE bool walk_announced(Core& core, Channel& channel, EventKey key, const void* payload,
                                    const Origin& origin) {
  const Serial start = core.pool.last_serial();
  const KeyScope scope(core, key);
  const RaiseInfo info = {channel.info(), key, origin.route, origin.post, origin.caller, payload};
  const bool watches_handlers = core.observers.interest() >= Interest::handlers;
  ObservedRaise raise(core, info, start);
  if (EVENTSYS_UNLIKELY(channel.router != nullptr)) {
    return raise.end(channel.router->walk(
        {core, channel, payload, key, start, watches_handlers ? &raise : nullptr}));
  }
  const auto walk_list = [&](const ListenerList* list) {
    if (list == nullptr || list->empty()) return false;
    return watches_handlers ? walk_observed(core, raise, *list) : walk(core, *list, payload, start);
  };
  if (!channel.before_keys.empty() &&
      is_vetoed(core, channel, payload, start, watches_handlers ? &raise : nullptr)) {
    return raise.end(true);
  }
  keep_value(core, channel, payload, key, start);
  return raise.end((key.has_value() && walk_list(channel.list_at(key))) ||
                   walk_list(&channel.unkeyed));
}

EVENTSYS_NOINLINE inline bool walk_announced_directly(Core& core, Channel& channel,
                                                      const void* payload, EventKey key) {
  return walk_announced(core, channel, key, payload, {Route::direct, 0, nullptr});
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool walk_with_prelude(Core& core, Channel& channel,
                                                       const void* payload, EventKey key) {
  if (EVENTSYS_UNLIKELY(channel.is_announced))
    return walk_announced_directly(core, channel, payload, key);
  const Serial start = core.pool.last_serial();
  const CurrentKeys::ShallowScope scope(core.keys, core.depth.count(), number_of(key),
                                        kind_of(key));
  if (channel.router != nullptr) {
    return channel.router->walk({core, channel, payload, key, start, nullptr});
  }
  if (!channel.before_keys.empty()) {
    if (is_vetoed(core, channel, payload, start, nullptr)) return true;
  } else if (EVENTSYS_UNLIKELY(channel.retention == nullptr)) {
    channel.has_prelude = false;
  }
  keep_value(core, channel, payload, key, start);
  const ListenerList* const keyed = key.has_value() ? channel.list_at(key) : nullptr;
  return (keyed != nullptr && walk(core, *keyed, payload, start)) ||
         walk(core, channel.unkeyed, payload, start);
}

EVENTSYS_COLD EVENTSYS_IMPL void report_nesting(Core& core, Channel* channel, const char* call) {
  Nesting& nesting = core.nesting;
  nesting.note(nesting.limit(), channel);
  const Nesting::Stretch trail = nesting.find_cycle();
  const bool is_news = nesting.overflow(trail);  // First, since the error handler may throw.
  core.update_slow_path();
  if (!is_news) return;
  std::string names;
  for (std::uint32_t step = trail.outer + 1; step-- != trail.inner;) {
    const Channel* const noted = nesting.noted(step);
    names.append(noted != nullptr ? noted->name : call).append(step != trail.inner ? " -> " : "");
  }
  names.append(". Post one of them instead of raising it.");
  if (trail.inner != 0) {
    names.append(" This one left no room for ")
        .append(channel != nullptr ? channel->name : call)
        .append(".");
  }
  report(&core, {"raises nested ", decimal(core.depth.count()).c_str(), " deep: ", names.c_str()});
}

EVENTSYS_IMPL bool admit(Core& core, Channel& channel) {
  if (!core.is_open() || core.nesting.refuses(channel)) return false;
  const bool too_deep = core.depth.count() >= core.nesting.limit();
  if (too_deep) {
    report_nesting(core, &channel, nullptr);
  } else {
    core.nesting.note(core.depth.count(), &channel);
  }
  return !too_deep;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool deliver_checked(Core& core, Channel& channel, EventKey key,
                                                     const void* payload, const Origin& origin) {
  if (has_gate(core)) {
    const RaiseInfo info = {channel.info(), key, origin.route, origin.post, origin.caller, payload};
    bool stopped = false;
    if (gates_take_raise(core, info, stopped)) return stopped;
  }
  const bool is_shallow = core.is_open() && core.depth.count() < core.nesting.watched_from();
  if (!is_shallow && !admit(core, channel)) return false;
  const RaiseScope raising(core);
  const Nesting::Watch watch(core.nesting, channel);
  return walk_announced(core, channel, key, payload, origin);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool deliver_by_type(Core& core, EventType& type, EventKey key,
                                                     const void* payload, const Origin& origin) {
  Channel* channel = nullptr;
  // An event that nobody hears needs a channel only to be named: to observers, or as too deep.
  if (core.observers.any() || core.depth.count() >= core.nesting.limit()) {
    channel = open_channel(core, type);
  } else if (core.is_open()) {
    channel = existing_channel(core, type);
  }
  return channel != nullptr && deliver_checked(core, *channel, key, payload, origin);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool raise_by_type(Core& core, EventType& type, const void* payload,
                                                   EventKey key) {
  return deliver_by_type(core, type, key, payload, {Route::direct, 0, EVENTSYS_RETURN_ADDRESS()});
}

}  // namespace detail
}  // namespace ev

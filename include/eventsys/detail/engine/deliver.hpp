// The one way to deliver an event, whether it was raised, queued, timed or sent by another thread:
//
//   1. Enter: count the depth. One comparison finds the raises that need the slow path.
//   2. Walk the key's listeners, then the unkeyed ones. A few events first have a prelude: their
//      `before_keys` listeners, and keeping their retained value.
//   3. Leave: uncount, and tidy up if that waits.
#pragma once

#include <cstdint>
#include <string>

#include "channels.hpp"
#include "observed.hpp"

namespace ev {
namespace detail {

/// Where a raise came from, as in RaiseInfo.
struct Origin {
  Route route;
  std::uint64_t post;
  const void* caller;
};

/// Makes `key` the current key, within a raise that has been entered.
struct KeyScope : CurrentKeys::Scope {
  KeyScope(Core& core, EventKey key) noexcept : Scope(core.keys, core.depth.count(), key) {}
};

inline EventKey current_key(const Core& core) noexcept { return core.keys.at(core.depth.count()); }

/// Whether a raise that begins now needs `deliver_checked`.
EVENTSYS_INLINE bool needs_slow_path(const Core& core) noexcept {
  return EVENTSYS_UNLIKELY(core.depth.reaches(core.slow_path_depth));
}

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
  channel.retention->store(payload, key);
  if (EVENTSYS_UNLIKELY(core.pool.last_serial() != start) && channel.retention != nullptr) {
    channel.retention->type().catch_up_latecomers(core, channel, key, start);
  }
}

/// Step 2 for an event that is retained, or has listeners that go before keys.
EVENTSYS_NOINLINE inline bool walk_with_prelude(Core& core, Channel& channel, const void* payload,
                                                EventKey key) {
  const Serial start = core.pool.last_serial();
  const CurrentKeys::ShallowScope scope(core.keys, core.depth.count(), number_of(key),
                                        kind_of(key));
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

/// A key that is known not to be none, so that the path for none need not be compiled. Taken apart,
/// it costs the quick path no stores.
struct PresentKey {
  std::uint64_t number;
  KeyKind kind;
};

/// Step 2 at no key, for an event that has no prelude. True if a listener stopped the raise.
EVENTSYS_INLINE bool walk_lists(Core& core, Channel& channel, const void* payload) {
  return walk(core, channel.unkeyed, payload);
}

/// Step 2 at a key, for an event that has no prelude.
EVENTSYS_INLINE bool walk_lists(Core& core, Channel& channel, const void* payload, PresentKey at) {
  const Serial start = core.pool.last_serial();
  const CurrentKeys::ShallowScope scope(core.keys, core.depth.count(), at.number, at.kind);
  const ListenerList* const keyed = channel.keyed.find(at.number);
  if (keyed != nullptr && EVENTSYS_UNLIKELY(walk(core, *keyed, payload))) return true;
  return EVENTSYS_UNLIKELY(!channel.unkeyed.empty()) && walk(core, channel.unkeyed, payload, start);
}

/// Step 2 for any event. `at` is nothing or a PresentKey.
template <class... Key>
EVENTSYS_INLINE bool walk_event(Core& core, Channel& channel, const void* payload, Key... at) {
  if (EVENTSYS_LIKELY(!channel.has_prelude)) return walk_lists(core, channel, payload, at...);
  return walk_with_prelude(core, channel, payload, EventKey{make_key(at.number, at.kind)...});
}

/// Reports that `call` is at the nesting limit. `channel` is its event, or null.
EVENTSYS_COLD inline void report_nesting(Core& core, Channel* channel, const char* call) {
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

/// Whether `call` may raise events from here. If not, that is reported before any event is spent.
inline bool may_deliver(Core& core, const char* call) {
  if (EVENTSYS_LIKELY(core.depth.count() < core.nesting.limit())) return true;
  report_nesting(core, nullptr, call);
  return false;
}

/// Checks the bus's stage, the nesting limit and refused cycles. False if the raise is not to
/// happen.
inline bool admit(Core& core, Channel& channel) {
  if (!core.is_open() || core.nesting.refuses(channel)) return false;
  const bool too_deep = core.depth.count() >= core.nesting.limit();
  if (too_deep) {
    report_nesting(core, &channel, nullptr);
  } else {
    core.nesting.note(core.depth.count(), &channel);
  }
  return !too_deep;
}

/// The slow path: the three steps with every check, for a bus that is observed, closed, deeply
/// nested or refusing a cycle.
EVENTSYS_NOINLINE inline bool deliver_checked(Core& core, Channel& channel, EventKey key,
                                              const void* payload, const Origin& origin) {
  if (!admit(core, channel)) return false;
  const RaiseScope raising(core);
  const Nesting::Watch watch(core.nesting, channel);
  const Serial start = core.pool.last_serial();
  const KeyScope scope(core, key);
  const RaiseInfo info = {channel.info(), key, origin.route, origin.post, origin.caller, payload};
  const bool watches_handlers = core.observers.interest() >= Interest::handlers;
  ObservedRaise raise(core, info, start);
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

/// The slow path for an event that a quick look did not find. True if a listener stopped the raise.
EVENTSYS_NOINLINE inline bool deliver_by_type(Core& core, EventType& type, EventKey key,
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

/// The slow path of `raise`. Its return address is in the user's code, because every caller up to
/// there inlines.
EVENTSYS_NOINLINE inline bool raise_by_type(Core& core, EventType& type, const void* payload,
                                            EventKey key) {
  return deliver_by_type(core, type, key, payload, {Route::direct, 0, EVENTSYS_RETURN_ADDRESS()});
}

enum class Attempt { passed, stopped, needs_checks };

/// The three steps, unless they are for `deliver_by_type` to take. `key` is nothing or a
/// PresentKey.
template <class... Key>
EVENTSYS_INLINE Attempt deliver(Core& core, EventType& type, const void* payload, Key... key) {
  const std::uint64_t fingerprint = type.fingerprint.load(std::memory_order_relaxed);
  const EventRegistry::Entry& entry = core.events.look_up(fingerprint);
  if (needs_slow_path(core)) return Attempt::needs_checks;
  if (EVENTSYS_UNLIKELY(entry.fingerprint != fingerprint)) {
    const bool is_unknown = entry.channel == nullptr && fingerprint != unidentified;
    return EVENTSYS_LIKELY(is_unknown) ? Attempt::passed : Attempt::needs_checks;
  }
  const RaiseScope raising(core);
  return walk_event(core, *entry.channel, payload, key...) ? Attempt::stopped : Attempt::passed;
}

}  // namespace detail
}  // namespace ev

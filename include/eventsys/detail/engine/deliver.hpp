// The one way to deliver an event, whether it was raised, queued, timed or sent by another thread:
//
//   1. Enter: count the depth. One comparison finds the raises that need the slow path.
//   2. Walk the key's listeners, then the unkeyed ones. A few events first have a prelude: their
//      `before_keys` listeners, and keeping their retained value. A Router may add more keys.
//   3. Leave: uncount, and tidy up if that waits.
#pragma once

#include <cstdint>

#include "lifetime.hpp"
#include "walk.hpp"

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

class ObservedRaise;

/// One raise, with the pieces of its step 2 for a Router to call. Each returns whether a listener
/// stopped the raise.
struct RoutedRaise {
  bool walk_prelude() const;
  /// Calls the listeners of any key, or of none, that had subscribed when the raise began.
  bool walk_at(EventKey listeners_key) const;

  Core& core;
  Channel& channel;
  const void* payload;
  EventKey key;
  Serial start;
  ObservedRaise* watched;  // Null unless an observer watches handlers.
};

/// Takes step 2 of one event's raises in place of the core, and so chooses the keys that they
/// reach.
struct Router {
  bool (*walk)(const RoutedRaise& raise);
  void (*shrink_to_fit)(const Channel& channel);
};

/// Step 2 for an event that is retained, routed or announced, or has listeners that go before keys.
bool walk_with_prelude(Core& core, Channel& channel, const void* payload, EventKey key);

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
void report_nesting(Core& core, Channel* channel, const char* call);

/// Whether `call` may raise events from here. If not, that is reported before any event is spent.
inline bool may_deliver(Core& core, const char* call) {
  if (EVENTSYS_LIKELY(core.depth.count() < core.nesting.limit())) return true;
  report_nesting(core, nullptr, call);
  return false;
}

/// Checks the bus's stage, the nesting limit and refused cycles. False if the raise is not to
/// happen.
bool admit(Core& core, Channel& channel);

/// The slow path: the three steps with every check, for a bus that is observed, closed, deeply
/// nested or refusing a cycle.
bool deliver_checked(Core& core, Channel& channel, EventKey key, const void* payload,
                     const Origin& origin);

/// The slow path for an event that a quick look did not find. True if a listener stopped the raise.
bool deliver_by_type(Core& core, EventType& type, EventKey key, const void* payload,
                     const Origin& origin);

/// The slow path of a `raise` that has inlined. Its return address is in the user's code, because
/// every caller up to there inlines.
bool raise_by_type(Core& core, EventType& type, const void* payload, EventKey key);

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

#if !defined(EVENTSYS_COMPILED)
#include "deliver.ipp"
#endif

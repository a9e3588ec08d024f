// The one way to deliver an event, whether it was raised, queued, timed or sent by another thread:
//
//   1. Enter: count the depth. One comparison diverts the raises that need more.
//   2. Walk the key's listeners, then the unkeyed ones. A few events have a prelude to that.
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

/// Makes `key` the current key, within a raise that has been entered. If fibers end raises out of
/// order, it may put back the key of one that is over, and `tidy` clears that.
class KeyScope : NonCopyable {
 public:
  EVENTSYS_INLINE KeyScope(Core& core, EventKey key) noexcept
      : current_(core.current_key), value_(current_.value), depth_(current_.depth) {
    current_ = CurrentKey{key.value(), key.has_value() ? core.depth.count() : 0};
  }
  EVENTSYS_INLINE ~KeyScope() { current_ = CurrentKey{value_, depth_}; }

 private:
  CurrentKey& current_;
  const std::uint64_t value_;
  const std::uint32_t depth_;
};

inline EventKey current_key(const Core& core) noexcept {
  const std::uint32_t depth = core.depth.count();
  return depth != 0 && depth == core.current_key.depth ? core.current_key.value : EventKey();
}

/// Whether a raise that begins now needs `deliver_diverted`.
EVENTSYS_INLINE bool is_diverted(const Core& core) noexcept {
  return EVENTSYS_UNLIKELY(core.depth.reaches(core.divert_from));
}

/// Step 2 for an event that is retained, or has listeners that go before keys.
EVENTSYS_NOINLINE inline bool walk_with_prelude(Core& core, Channel& channel, const void* payload,
                                                EventKey key) {
  const Serial start = core.pool.last_serial();
  const KeyScope scope(core, key);
  if (channel.retention != nullptr) {
    channel.retention->store(payload, key);
  } else if (channel.before_keys.empty()) {
    channel.has_prelude = false;
  }
  if (!channel.before_keys.empty() && walk(core, channel.before_keys, payload, start)) return true;
  const ListenerList* const keyed = key.has_value() ? channel.keyed.find(key.value()) : nullptr;
  return (keyed != nullptr && walk(core, *keyed, payload, start)) ||
         walk(core, channel.unkeyed, payload, start);
}

/// Step 2 at no key. True if a listener stopped the raise.
EVENTSYS_INLINE bool walk_event(Core& core, Channel& channel, const void* payload) {
  if (EVENTSYS_UNLIKELY(channel.has_prelude)) return walk_with_prelude(core, channel, payload, {});
  return walk(core, channel.unkeyed, payload);
}

/// Step 2 at a key.
EVENTSYS_INLINE bool walk_event(Core& core, Channel& channel, const void* payload,
                                std::uint64_t key) {
  if (EVENTSYS_UNLIKELY(channel.has_prelude)) return walk_with_prelude(core, channel, payload, key);
  const Serial start = core.pool.last_serial();
  const KeyScope scope(core, key);
  const ListenerList* const keyed = channel.keyed.find(key);
  if (keyed != nullptr && EVENTSYS_UNLIKELY(walk(core, *keyed, payload))) return true;
  return EVENTSYS_UNLIKELY(!channel.unkeyed.empty()) && walk(core, channel.unkeyed, payload, start);
}

EVENTSYS_INLINE bool walk_event(Core& core, Channel& channel, const void* payload, EventKey key) {
  return key.has_value() ? walk_event(core, channel, payload, key.value())
                         : walk_event(core, channel, payload);
}

/// Reports that `call` is at the nesting limit. `channel` is its event, or null.
EVENTSYS_COLD inline void report_nesting(Core& core, Channel* channel, const char* call) {
  Nesting& nesting = core.nesting;
  nesting.note(nesting.limit(), channel);
  const Nesting::Stretch trail = nesting.find_cycle();
  bool is_new = !trail.is_cycle;
  std::string names;
  for (std::uint32_t step = trail.outer + 1; step-- != trail.inner;) {
    const Channel* const noted = nesting.noted(step);
    is_new = is_new || !nesting.is_refused(*noted);
    names.append(noted != nullptr ? noted->name : call).append(step != trail.inner ? " -> " : "");
  }
  if (!is_new) return;
  const Hold hold(core);  // The error handler may resume fibers, and so end every raise.
  report(&core, {"raises nested ", decimal(core.depth.count()).c_str(), " deep: ", names.c_str(),
                 ". Post one of them instead of raising it."});
  // Without this, a cycle that branches would come back here once for each of its 2^limit paths.
  if (trail.is_cycle && core.depth.count() != 0) nesting.refuse(trail);
  core.update_diversion();
}

/// Whether `call` may raise events from here. If not, that is reported before any event is spent.
inline bool may_deliver(Core& core, const char* call) {
  if (EVENTSYS_LIKELY(core.depth.count() < core.nesting.limit())) return true;
  report_nesting(core, nullptr, call);
  return false;
}

/// The checks behind the one comparison. False if the raise is not to happen.
inline bool admit(Core& core, Channel& channel) {
  if (!core.is_open() || core.nesting.is_refused(channel)) return false;
  const bool too_deep = core.depth.count() >= core.nesting.limit();
  if (too_deep) {
    report_nesting(core, &channel, nullptr);
  } else {
    core.nesting.note(core.depth.count(), &channel);
  }
  return !too_deep;
}

/// The three steps with every check, as a bus needs them that is observed, closed, deeply nested or
/// refusing a cycle.
EVENTSYS_NOINLINE inline bool deliver_diverted(Core& core, Channel& channel, EventKey key,
                                               const void* payload, const Origin& origin) {
  if (!admit(core, channel)) return false;
  const Entered entered(core);
  const Serial start = core.pool.last_serial();
  const KeyScope scope(core, key);
  if (channel.retention != nullptr) channel.retention->store(payload, key);
  const RaiseInfo info = {channel.info(), key, origin.route, origin.post, origin.caller, payload};
  const bool watches_handlers = core.observers.interest() >= Interest::handlers;
  ObservedRaise raise(core, info, start);
  const auto walk_list = [&](const ListenerList* list) {
    if (list == nullptr || list->empty()) return false;
    return watches_handlers ? walk_observed(core, raise, *list) : walk(core, *list, payload, start);
  };
  return raise.end(walk_list(&channel.before_keys) ||
                   (key.has_value() && walk_list(channel.keyed.find(key.value()))) ||
                   walk_list(&channel.unkeyed));
}

/// The same for an event that a quick look did not find.
EVENTSYS_NOINLINE inline bool deliver_by_type(Core& core, EventType& type, EventKey key,
                                              const void* payload, const Origin& origin) {
  Channel* channel = nullptr;
  // An event that nobody hears needs a channel only to be named: to observers, or as too deep.
  if (core.observers.any() || core.depth.count() >= core.nesting.limit()) {
    channel = open_channel(core, type);
  } else if (core.is_open()) {
    channel = existing_channel(core, type);
  }
  return channel != nullptr && deliver_diverted(core, *channel, key, payload, origin);
}

/// Its return address is in the user's code, because every caller up to there inlines.
EVENTSYS_NOINLINE inline bool raise_by_type(Core& core, EventType& type, const void* payload,
                                            EventKey key) {
  return deliver_by_type(core, type, key, payload, {Route::direct, 0, EVENTSYS_RETURN_ADDRESS()});
}

enum class Attempt { passed, stopped, diverted };

/// The three steps, unless they are for `deliver_by_type` to take. `key` is nothing or a key.
template <class... Key>
EVENTSYS_INLINE Attempt deliver(Core& core, EventType& type, const void* payload, Key... key) {
  const std::uint64_t fingerprint = type.fingerprint.load(std::memory_order_relaxed);
  const EventRegistry::Entry& entry = core.events.look_up(fingerprint);
  if (is_diverted(core)) return Attempt::diverted;
  if (EVENTSYS_UNLIKELY(entry.fingerprint != fingerprint)) {
    const bool is_unknown = entry.channel == nullptr && fingerprint != unidentified;
    return EVENTSYS_LIKELY(is_unknown) ? Attempt::passed : Attempt::diverted;
  }
  const Entered entered(core);
  return walk_event(core, *entry.channel, payload, key...) ? Attempt::stopped : Attempt::passed;
}

}  // namespace detail
}  // namespace ev

// Raising. An outermost, unobserved raise takes the fast path, which keeps no record of itself but
// `Core::gate`. Every other raise, and a fast one that a handler disturbs, has a Frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "subscriptions.hpp"

namespace ev {
namespace detail {

/// Where a raise came from, as in RaiseInfo.
struct Origin {
  Route route;
  std::uint64_t post;
  const void* caller;
};

/// Calls a listener through its node, if it is still subscribed. True if it stopped the raise.
EVENTSYS_NOINLINE inline bool call_node(Core& core, NodeId id, const void* payload) {
  Node& node = core.nodes[id];
  if (node.generation == 0) return false;
  Slot alone[2] = {node.list->callable_slot(node), {}};
  const BoxHold captures(node.box());
  if (node.traits.is_once) remove(core, id);
  return alone->thunk(alone, payload, single_step) == nullptr;
}

/// Calls the listeners from `slot` to the end of `span`. True if one stopped the raise.
inline bool call_span(Core& core, const Span& span, Slot* slot, const void* payload) {
  while (slot != span.end) {
    if (const Thunk thunk = slot->thunk) {
      slot = thunk(slot, payload, run_of(thunk));
      if (slot == nullptr) return true;
    } else {
      const NodeId id = span.ids[slot++ - span.begin];
      if (id != no_node && call_node(core, id, payload)) return true;
    }
  }
  return false;
}

/// Calls the one listener at `position`, and tells the observers.
inline bool call_watched(Core& core, const Span& span, std::ptrdiff_t position,
                         const Span& watchers, const void* payload) {
  const NodeId id = span.ids[position];
  if (id == no_node || core.nodes[id].generation == 0) return false;
  const SubscriptionInfo info = describe(core.nodes[id], id);
  notify(core, watchers, [&info](Observer& observer) { observer.on_handler_begin(info); });
  Outcome outcome = Outcome::threw;
  const auto end = finally([&] {
    notify(core, watchers, [outcome](Observer& observer) { observer.on_handler_end(outcome); });
  });
  Slot* slot = span.begin + position;
  const bool stopped = slot->thunk != nullptr ? slot->thunk(slot, payload, single_step) == nullptr
                                              : call_node(core, id, payload);
  outcome = stopped ? Outcome::stopped : Outcome::passed;
  return stopped;
}

inline bool call_span_watched(Core& core, const Span& span, const Span& watchers,
                              const void* payload) {
  if (core.reorder != nullptr) {
    return core.reorder(core.reorder_context, core, span, watchers, payload);
  }
  for (std::ptrdiff_t at = 0; at < span.end - span.begin; ++at) {
    if (call_watched(core, span, at, watchers, payload)) return true;
  }
  return false;
}

/// Runs `call(watchers)` between the observers' `on_raise_begin` and `on_raise_end`.
template <class Call>
bool watch_raise(Core& core, const RaiseInfo& info, Call call) {
  const Walk watchers(core, &core.observers);
  notify(core, watchers.span(), [&info](Observer& observer) { observer.on_raise_begin(info); });
  Outcome outcome = Outcome::threw;
  const auto end = finally([&] {
    notify(core, watchers.span(),
           [&](Observer& observer) { observer.on_raise_end(info, outcome); });
  });
  const bool stopped = call(watchers.span());
  outcome = stopped ? Outcome::stopped : Outcome::passed;
  return stopped;
}

/// Names the innermost cycle among the raises under way and `next`, or else the last few of them.
EVENTSYS_COLD inline void report_nesting(const Core& core, const char* next) {
  const Frame attempt = {core.innermost, nullptr, EventKey(), core.depth() + 1};
  const auto name = [next](const Frame* frame) {
    return frame->channel != nullptr ? frame->channel->name.c_str() : next;
  };
  const Frame* last = &attempt;
  const Frame* first = nullptr;
  for (const Frame* end = &attempt; end != nullptr && first == nullptr; end = end->outer) {
    first = end->outer;
    while (first != nullptr && std::strcmp(name(first), name(end)) != 0) first = first->outer;
    if (first != nullptr) last = end;
  }
  std::string chain;
  for (const Frame* frame = last;; frame = frame->outer) {
    chain.insert(0, name(frame));
    const bool enough = first != nullptr ? frame == first : last->depth - frame->depth == 8;
    if (enough || frame->outer == nullptr) break;
    chain.insert(0, " -> ");
  }
  report_joined(&core, {"raises nested ", decimal(core.depth()).c_str(), " deep: ", chain.c_str(),
                        ". Post one of them instead of raising it."});
}

/// Whether `call` may raise events from here. If not, that is reported before any event is spent.
inline bool may_deliver(Core& core, const char* call) {
  core.leave_fast_path();
  if (core.depth() < core.nesting_limit) return true;
  report_nesting(core, call);
  return false;
}

class FrameScope : Pinned {
 public:
  FrameScope(Core& core, const Channel& channel, EventKey key) noexcept
      : core_(core), frame_{core.innermost, &channel, key, core.depth() + 1} {
    ++core.holders;
    core.innermost = &frame_;
    core.gate = &core.slow_lane;
  }
  ~FrameScope() {
    core_.innermost = frame_.outer;
    core_.update_gate();
    release(core_);
  }

 private:
  Core& core_;
  Frame frame_;
};

/// Calls the listeners of each span in turn.
EVENTSYS_FLATTEN inline bool raise_watched(Core& core, const RaiseInfo& info, const Span* span,
                                           const Span* end) {
  return watch_raise(core, info, [&](const Span& watchers) {
    while (span != end && !call_span_watched(core, *span, watchers, info.payload)) ++span;
    return span != end;
  });
}

/// The path that can serve any raise.
EVENTSYS_NOINLINE inline bool raise_framed(Core& core, Channel& channel, const void* payload,
                                           EventKey key, const Origin& origin) {
  if (core.closed || !may_deliver(core, channel.name.c_str())) return false;
  const FrameScope frame(core, channel, key);
  const Walk keyed(core, key.has_value() ? channel.keyed.find(key.value()) : nullptr);
  const Walk unkeyed(core, &channel.unkeyed);
  if (Retained* retained = channel.retained) {
    const BoxHold hold(retained);
    retained->store(*retained, payload);
    retained->key = key;
  }
  const Span spans[2] = {keyed.span(), unkeyed.span()};
  const Span* span = spans[0].begin != nullptr ? spans : spans + 1;
  if (EVENTSYS_UNLIKELY(core.is_observed())) {
    const RaiseInfo info = {channel.info(), key, origin.route, origin.post, origin.caller, payload};
    return raise_watched(core, info, span, spans + 2);
  }
  while (span != spans + 2 && !call_span(core, *span, span->begin, payload)) ++span;
  return span != spans + 2;
}

EVENTSYS_NOINLINE inline void end_fast_raise(Core& core) noexcept {
  if (core.gate != &core.slow_lane) {
    core.gate = nullptr;
    return;
  }
  core.fast_list->end_walk(core.nodes);
  drop_if_unused(*core.fast_list);
  core.innermost = nullptr;
  core.update_gate();
  release(core);
}

struct FastRaiseGuard {
  Core* core;
  EVENTSYS_INLINE ~FastRaiseGuard() {
    if (core != nullptr) end_fast_raise(*core);
  }
};

/// Calls the run of listeners at `slot`, and moves it on. False if there is no thunk to call.
EVENTSYS_INLINE bool call_next_run(Slot*& slot, const void* payload) {
  if (EVENTSYS_UNLIKELY(slot == nullptr) || EVENTSYS_UNLIKELY(slot->thunk == nullptr)) return false;
  slot = slot->thunk(slot, payload, run_of(slot->thunk));
  return true;
}

/// Takes over a fast raise whose first run of listeners was not all of it.
EVENTSYS_NOINLINE inline bool finish_fast_raise(Core& core, Slot* slot, const void* payload) {
  FastRaiseGuard unless_undisturbed = {&core};
  // With one call site in so tight a loop, processors mispredict even a fixed order of handlers.
  // NOLINTNEXTLINE(misc-redundant-expression): each call moves `slot` on.
  while (call_next_run(slot, payload) && call_next_run(slot, payload) &&
         call_next_run(slot, payload) && call_next_run(slot, payload)) {
  }
  if (EVENTSYS_LIKELY(slot == core.gate)) {
    unless_undisturbed.core = nullptr;
    core.gate = nullptr;
    return false;
  }
  if (slot == nullptr) return true;
  core.leave_fast_path();
  return call_span(core, core.fast_span, slot, payload);
}

/// Starts a fast raise. If the result equals the gate, that one comparison shows both that the list
/// is done and that nothing disturbed the raise. Otherwise `finish_fast_raise` must follow.
EVENTSYS_INLINE Slot* call_first_run(Core& core, Slot* begin, Slot* end, const void* payload) {
  const Thunk thunk = begin->thunk;
  core.gate = end;
  FastRaiseGuard on_throw = {&core};
  Slot* next = thunk(begin, payload, run_of(thunk));
  on_throw.core = nullptr;
  return next;
}

EVENTSYS_INLINE bool raise_fast(Core& core, Slot* begin, Slot* end, const void* payload) {
  Slot* next = call_first_run(core, begin, end, payload);
  if (EVENTSYS_UNLIKELY(next != core.gate)) return finish_fast_raise(core, next, payload);
  core.gate = nullptr;
  return false;
}

/// The same for a key's only listener, from a copy that stays put if the handler adds keys.
EVENTSYS_INLINE bool raise_only(Core& core, const KeyEntry& entry, const void* payload) {
  Slot alone[2] = {entry.only, {}};
  alone[1].pointer = entry.value;
  core.gate = alone + 1;
  FastRaiseGuard unless_undisturbed = {&core};
  const Slot* next = alone->thunk(alone, payload, single_step);
  if (EVENTSYS_UNLIKELY(next != core.gate)) return next == nullptr;
  unless_undisturbed.core = nullptr;
  core.gate = nullptr;
  return false;
}

EVENTSYS_INLINE bool can_take(const Core& core, const Shortcut& shortcut) noexcept {
  return EVENTSYS_LIKELY(shortcut.begin != nullptr) && EVENTSYS_LIKELY(core.gate == nullptr);
}

/// Raises by the fastest path that can serve, and leaves a shortcut for the next time.
EVENTSYS_NOINLINE inline bool raise_on(Core& core, Channel& channel, const void* payload,
                                       EventKey key, const Origin& origin) {
  ListenerList* list = &channel.unkeyed;
  const bool needs_two_lists = key.has_value() && list->live() != 0;
  if (core.gate != nullptr || channel.retained != nullptr || needs_two_lists) {
    return raise_framed(core, channel, payload, key, origin);
  }
  if (key.has_value()) {
    KeyEntry& entry = channel.keyed.entry(key.value());
    if (entry.only.thunk != nullptr) return raise_only(core, entry, payload);
    list = entry.value;
    if (list == nullptr) return false;
    list->has_shortcut = list->end() - list->begin() == 1;
    if (list->has_shortcut) entry.only = *list->begin();
  } else if (!list->has_shortcut && list->begin()->thunk != nullptr) {
    channel.shortcut = core.by_id.entry(channel.id).shortcut = Shortcut{list->begin(), list->end()};
    list->has_shortcut = true;
  }
  if (list->begin()->thunk != nullptr) return raise_fast(core, list->begin(), list->end(), payload);
  return list->live() != 0 && raise_framed(core, channel, payload, key, origin);
}

/// The same for an event that the bus may not have met.
EVENTSYS_INLINE bool raise_any(Core& core, EventType& type, const void* payload, EventKey key,
                               const Origin& origin) {
  Channel* channel = nullptr;
  if (core.closed || !find_channel(core, type, channel)) return false;
  if (channel == nullptr) {
    // Nobody listens, so it needs a channel only to be named: to observers, or as too deep.
    core.leave_fast_path();
    if (!core.is_observed() && core.depth() < core.nesting_limit) return false;
    channel = add_channel(core, type);
  }
  return raise_on(core, *channel, payload, key, origin);
}

// Their return address is in the user's code, because every caller up to there is inlined.

EVENTSYS_NOINLINE inline bool raise_from_caller(Core& core, EventType& type, const void* payload) {
  return raise_any(core, type, payload, EventKey(),
                   Origin{Route::direct, 0, EVENTSYS_RETURN_ADDRESS()});
}

EVENTSYS_NOINLINE inline bool raise_from_caller(Core& core, EventType& type, const void* payload,
                                                EventKey key) {
  return raise_any(core, type, payload, key, Origin{Route::direct, 0, EVENTSYS_RETURN_ADDRESS()});
}

enum class Attempt { passed, stopped, no_shortcut };

// These two are left for the optimiser to inline. Forced, they would be optimised again in each
// typed layer above them, for each event.

inline Attempt raise_by_shortcut(Core& core, EventType& type, const void* payload) {
  const Shortcut& shortcut = entry_of(core, type).shortcut;
  if (!can_take(core, shortcut)) return Attempt::no_shortcut;
  return raise_fast(core, shortcut.begin, shortcut.end, payload) ? Attempt::stopped
                                                                 : Attempt::passed;
}

inline Attempt raise_by_shortcut(Core& core, EventType& type, const void* payload, EventKey key) {
  const Channel* channel = entry_of(core, type).value;
  if (EVENTSYS_UNLIKELY(channel == nullptr || core.gate != nullptr || !key.has_value() ||
                        channel->unkeyed.live() != 0)) {
    return Attempt::no_shortcut;
  }
  const KeyEntry& entry = channel->keyed.entry(key.value());
  if (EVENTSYS_UNLIKELY(entry.only.thunk == nullptr)) return Attempt::no_shortcut;
  return raise_only(core, entry, payload) ? Attempt::stopped : Attempt::passed;
}

}  // namespace detail
}  // namespace ev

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
EVENTSYS_NOINLINE inline bool may_deliver(Core& core, const char* call) {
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

EVENTSYS_FLATTEN inline bool raise_watched(Core& core, const RaiseInfo& info, const Span& keyed,
                                           const Span& unkeyed) {
  return watch_raise(core, info, [&](const Span& watchers) {
    return (keyed.begin != keyed.end && call_span_watched(core, keyed, watchers, info.payload)) ||
           call_span_watched(core, unkeyed, watchers, info.payload);
  });
}

/// The path that can serve any raise.
EVENTSYS_NOINLINE inline bool raise_framed(Core& core, EventType& type, const void* payload,
                                           EventKey key, const Origin& origin) {
  core.leave_fast_path();
  if (core.closed) return false;
  if (core.depth() >= core.nesting_limit) {
    report_nesting(core, name_of(type).c_str());
    return false;
  }
  Channel* channel = nullptr;
  if (!find_channel(core, type, channel)) return false;
  if (channel == nullptr) {
    if (!core.is_observed()) return false;
    channel = add_channel(core, type);
  }

  const FrameScope frame(core, *channel, key);
  const Walk keyed(core, key.has_value() ? channel->keyed.find(key.value()) : nullptr);
  const Walk unkeyed(core, &channel->unkeyed);
  if (Retained* retained = channel->retained) {
    const BoxHold hold(retained);
    retained->store(*retained, payload);
    retained->key = key;
  }
  if (EVENTSYS_UNLIKELY(core.is_observed())) {
    const RaiseInfo info = {channel->info(), key,           origin.route,
                            origin.post,     origin.caller, payload};
    return raise_watched(core, info, keyed.span(), unkeyed.span());
  }
  return call_span(core, keyed.span(), keyed.span().begin, payload) ||
         call_span(core, unkeyed.span(), unkeyed.span().begin, payload);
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

EVENTSYS_INLINE EventEntry& entry_of(const Core& core, const EventType& type) noexcept {
  return core.direct.entry(type.id.load(std::memory_order_relaxed));
}

EVENTSYS_INLINE bool can_take_shortcut(const Core& core, const EventEntry& event) noexcept {
  return EVENTSYS_LIKELY(event.begin != nullptr) && EVENTSYS_LIKELY(core.gate == nullptr);
}

/// Raises by the fastest path that can serve, and leaves a shortcut for the next time.
EVENTSYS_NOINLINE inline bool raise_any(Core& core, EventType& type, const void* payload,
                                        EventKey key, const Origin& origin) {
  EventEntry& event = entry_of(core, type);
  if (event.value == nullptr || core.gate != nullptr) {
    return raise_framed(core, type, payload, key, origin);
  }
  ListenerList& unkeyed = event.value->unkeyed;
  if (!key.has_value() && unkeyed.begin()->thunk != nullptr) {
    unkeyed.has_shortcut = true;
    event.begin = unkeyed.begin();
    event.end = unkeyed.end();
    return raise_fast(core, event.begin, event.end, payload);
  }
  if (unkeyed.live() == 0) {
    if (!key.has_value()) return false;
    KeyEntry& entry = event.value->keyed.entry(key.value());
    if (entry.only.thunk != nullptr) return raise_only(core, entry, payload);
    if (entry.value == nullptr) return false;
    ListenerList& list = *entry.value;
    if (list.begin()->thunk != nullptr) {
      list.has_shortcut = list.end() - list.begin() == 1;
      if (list.has_shortcut) entry.only = *list.begin();
      return raise_fast(core, list.begin(), list.end(), payload);
    }
  }
  return raise_framed(core, type, payload, key, origin);
}

// Its return address is in the user's code, because every caller up to there is inlined.
EVENTSYS_NOINLINE inline bool raise_from_caller(Core& core, EventType& type, const void* payload,
                                                EventKey key) {
  return raise_any(core, type, payload, key, Origin{Route::direct, 0, EVENTSYS_RETURN_ADDRESS()});
}

/// A raise with no key.
EVENTSYS_INLINE bool raise_now(Core& core, EventType& type, const void* payload) {
  EVENTSYS_CHECK_THREAD(core, false);
  const EventEntry& event = entry_of(core, type);
  if (can_take_shortcut(core, event)) return raise_fast(core, event.begin, event.end, payload);
  return raise_from_caller(core, type, payload, EventKey());
}

EVENTSYS_INLINE bool raise_now(Core& core, EventType& type, const void* payload, EventKey key) {
  EVENTSYS_CHECK_THREAD(core, false);
  const Channel* channel = entry_of(core, type).value;
  if (EVENTSYS_LIKELY(channel != nullptr && core.gate == nullptr && key.has_value() &&
                      channel->unkeyed.live() == 0)) {
    const KeyEntry& entry = channel->keyed.entry(key.value());
    if (EVENTSYS_LIKELY(entry.only.thunk != nullptr)) return raise_only(core, entry, payload);
  }
  return raise_from_caller(core, type, payload, key);
}

/// Raises an event that was stored. The caller holds the core.
EVENTSYS_INLINE void deliver(Core& core, EventType& type, const void* payload, EventKey key,
                             Route route, std::uint64_t post) {
  const EventEntry& event = entry_of(core, type);
  if (!key.has_value() && can_take_shortcut(core, event)) {
    raise_fast(core, event.begin, event.end, payload);
  } else {
    raise_any(core, type, payload, key, Origin{route, post, nullptr});
  }
}

}  // namespace detail
}  // namespace ev

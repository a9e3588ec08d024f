// Raising. An outermost, unobserved raise takes the fast path, which keeps no record of itself but
// `Core::gate`. Every other raise, and a fast one that a handler disturbs, has a Frame.
#pragma once

#include <cstddef>
#include <cstdint>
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
  if (node.is_once) remove(core, id);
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
EVENTSYS_COLD inline void report_nesting(const Core& core, const std::string& next) {
  const Channel unlisted(0, next);
  const Frame attempt = {core.innermost, &unlisted, EventKey(), core.depth() + 1};
  const Frame* last = &attempt;
  const Frame* first = nullptr;
  for (const Frame* end = &attempt; end != nullptr && first == nullptr; end = end->outer) {
    first = end->outer;
    while (first != nullptr && first->channel->name != end->channel->name) first = first->outer;
    if (first != nullptr) last = end;
  }
  std::string chain = last->channel->name;
  for (const Frame* frame = last; frame != first && frame->outer != nullptr;) {
    if (first == nullptr && last->depth - frame->depth == 8) break;
    frame = frame->outer;
    chain.insert(0, frame->channel->name + " -> ");
  }
  report(&core, "raises nested " + decimal(core.depth()) + " deep: " + chain +
                    ". Post one of them instead of raising it.");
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
    report_nesting(core, name_of(type));
    return false;
  }
  Channel* channel = core.direct.find(type.id.load(std::memory_order_relaxed));
  if (channel == nullptr) {
    if (!find_channel(core, type, channel)) return false;
    if (channel == nullptr && !core.is_observed()) return false;
    if (channel == nullptr) channel = add_channel(core, type);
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

/// Takes over a fast raise that was stopped, was disturbed, or met a slot without a thunk.
EVENTSYS_NOINLINE inline bool finish_fast_raise(Core& core, Slot* slot, const void* payload) {
  const auto end = finally([&core] { end_fast_raise(core); });
  if (slot == nullptr) return true;
  core.leave_fast_path();
  return call_span(core, core.fast_span, slot, payload);
}

struct FastRaiseGuard {
  Core* core;
  EVENTSYS_INLINE ~FastRaiseGuard() {
    if (core != nullptr) end_fast_raise(*core);
  }
};

EVENTSYS_INLINE bool can_raise_fast(const Core& core, const ListenerList& list) noexcept {
  return core.gate == nullptr && list.begin()->thunk != nullptr;
}

EVENTSYS_INLINE bool raise_fast(Core& core, const ListenerList& list, const void* payload) {
  Slot* slot = list.begin();
  Thunk thunk = slot->thunk;
  core.gate = list.end();
  FastRaiseGuard on_throw = {&core};
  do {
    slot = thunk(slot, payload, run_of(thunk));
    // One comparison shows both that the list is done and that nothing disturbed the raise.
    if (EVENTSYS_LIKELY(slot == core.gate)) {
      on_throw.core = nullptr;
      core.gate = nullptr;
      return false;
    }
    thunk = EVENTSYS_LIKELY(slot != nullptr) ? slot->thunk : nullptr;
  } while (EVENTSYS_LIKELY(thunk != nullptr));
  on_throw.core = nullptr;
  return finish_fast_raise(core, slot, payload);
}

/// The list that the fast path can walk for this raise, if there is one.
EVENTSYS_INLINE const ListenerList* fast_list_for(const Core& core, const EventType& type,
                                                  EventKey key) noexcept {
  const Channel* channel = core.direct.find(type.id.load(std::memory_order_relaxed));
  if (EVENTSYS_UNLIKELY(channel == nullptr)) return nullptr;
  const ListenerList* list = &channel->unkeyed;
  if (key.has_value()) {
    list = list->live() == 0 ? channel->keyed.find(key.value()) : nullptr;
    if (list == nullptr) return nullptr;
  }
  return EVENTSYS_LIKELY(can_raise_fast(core, *list)) ? list : nullptr;
}

// Its return address is in the user's code, because every caller up to there is inlined.
EVENTSYS_NOINLINE inline bool raise_from_caller(Core& core, EventType& type, const void* payload,
                                                EventKey key) {
  return raise_framed(core, type, payload, key,
                      Origin{Route::direct, 0, EVENTSYS_RETURN_ADDRESS()});
}

EVENTSYS_INLINE bool raise_now(Core& core, EventType& type, const void* payload, EventKey key) {
  EVENTSYS_CHECK_THREAD(core, false);
  const ListenerList* list = fast_list_for(core, type, key);
  if (EVENTSYS_LIKELY(list != nullptr)) return raise_fast(core, *list, payload);
  return raise_from_caller(core, type, payload, key);
}

/// Raises an event that was stored. The caller holds the core.
EVENTSYS_INLINE void deliver(Core& core, EventType& type, const void* payload, EventKey key,
                             Route route, std::uint64_t post) {
  const ListenerList* list = fast_list_for(core, type, key);
  if (EVENTSYS_LIKELY(list != nullptr)) {
    raise_fast(core, *list, payload);
  } else {
    raise_framed(core, type, payload, key, Origin{route, post, nullptr});
  }
}

/// Gives a new listener the retained value, if the raise that left it would have reached it.
EVENTSYS_NOINLINE inline void deliver_retained(Core& core, Channel& channel, NodeId id) {
  Retained* retained = channel.retained;
  const EventKey key = core.nodes[id].list->key();
  if (retained == nullptr || !retained->has_value) return;
  if (key.has_value() && key != retained->key) return;

  const FrameScope frame(core, channel, retained->key);
  const Walk walk(core, core.nodes[id].list);
  const std::uint32_t position = core.nodes[id].position;
  const BoxHold hold(retained);
  auto call = [&](const void* payload) {
    const RaiseInfo info = {channel.info(), retained->key, Route::retained, 0, nullptr, payload};
    watch_raise(core, info, [&](const Span& watchers) {
      return call_watched(core, walk.span(), position, watchers, payload);
    });
  };
  retained->lend(
      *retained,
      [](void* context, const void* payload) { (*static_cast<decltype(call)*>(context))(payload); },
      &call);
}

}  // namespace detail
}  // namespace ev

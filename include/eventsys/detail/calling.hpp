// Calling the listeners of a list that a raise has pinned, with or without telling observers.
#pragma once

#include <cstddef>

#include "subscriptions.hpp"

namespace ev {
namespace detail {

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
EVENTSYS_NOINLINE inline bool call_span(Core& core, const Span& span, Slot* slot,
                                        const void* payload) {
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

/// The same from the start. Most spans are one run of listeners, which needs no loop.
EVENTSYS_INLINE bool call_all(Core& core, const Span& span, const void* payload) {
  Slot* slot = span.begin;
  if (slot == span.end) return false;
  if (const Thunk thunk = slot->thunk) slot = thunk(slot, payload, run_of(thunk));
  return slot != span.end && (slot == nullptr || call_span(core, span, slot, payload));
}

/// Calls the one listener at `position`, and tells the observers.
EVENTSYS_INLINE bool call_watched(Core& core, const Span& span, std::ptrdiff_t position,
                                  const Span& watchers, const void* payload) {
  Slot* slot = span.begin + position;
  if (EVENTSYS_UNLIKELY(slot->thunk == nullptr) && !is_live(core, span, slot)) return false;
  const NodeId id = span.ids[position];
  const SubscriptionInfo info = describe(core.nodes[id], id);
  notify(core, watchers, [&info](Observer& observer) { observer.on_handler_begin(info); });
  Outcome outcome = Outcome::threw;
  const auto end = finally([&] {
    notify(core, watchers, [outcome](Observer& observer) { observer.on_handler_end(outcome); });
  });
  const bool stopped = slot->thunk != nullptr ? slot->thunk(slot, payload, single_step) == nullptr
                                              : call_node(core, id, payload);
  outcome = stopped ? Outcome::stopped : Outcome::passed;
  return stopped;
}

EVENTSYS_INLINE bool call_span_watched(Core& core, const Span& span, const Span& watchers,
                                       const void* payload) {
  if (core.reorder != nullptr) {
    return core.reorder(core.reorder_context, core, span, watchers, payload);
  }
  if (!watches_handlers(core, watchers)) return call_all(core, span, payload);
  for (std::ptrdiff_t at = 0; at < span.end - span.begin; ++at) {
    if (call_watched(core, span, at, watchers, payload)) return true;
  }
  return false;
}

/// Tells the observers that a raise begins, and at its own end that the raise has.
class WatchedRaise : Pinned {
 public:
  EVENTSYS_INLINE WatchedRaise(Core& core, const RaiseInfo& info) noexcept
      : core_(core), info_(info), walk_(core, &core.observers) {
    notify(core, watchers(), [&info](Observer& observer) { observer.on_raise_begin(info); });
  }
  EVENTSYS_INLINE ~WatchedRaise() {
    notify(core_, watchers(),
           [this](Observer& observer) { observer.on_raise_end(info_, outcome_); });
  }

  const Span& watchers() const noexcept { return walk_.span(); }

  /// Notes that no handler threw, and returns `stopped`.
  bool end(bool stopped) noexcept {
    outcome_ = stopped ? Outcome::stopped : Outcome::passed;
    return stopped;
  }

 private:
  Core& core_;
  const RaiseInfo& info_;
  const Walk walk_;
  Outcome outcome_ = Outcome::threw;
};

}  // namespace detail
}  // namespace ev

// Chooses a raise's path. An outermost, unobserved raise takes the fast path, which keeps no record
// of itself but `Core::gate`. It gets a Frame only if a handler disturbs it.
#pragma once

#include "frames.hpp"

namespace ev {
namespace detail {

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
  if (core.gate != nullptr || !is_simple(channel, key)) {
    return raise_framed(core, channel, payload, key, origin);
  }
  ListenerList* list = &channel.unkeyed;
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
EVENTSYS_NOINLINE inline bool raise_any(Core& core, EventType& type, const void* payload,
                                        EventKey key, const Origin& origin) {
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

/// For a `raise` that found no shortcut.
EVENTSYS_INLINE bool raise_direct(Core& core, EventType& type, const void* payload, EventKey key,
                                  const void* caller) {
  Channel* channel = entry_of(core, type).value;
  const Origin origin = {Route::direct, 0, caller};
  if (channel == nullptr) {
    const bool is_unheard = core.gate == nullptr && find_by_name(core, type) == nullptr;
    return !is_unheard && raise_any(core, type, payload, key, origin);
  }
  if (is_simple(*channel, key)) {
    if (core.gate == nullptr) return raise_on(core, *channel, payload, key, origin);
    if (is_only_nested(core)) return raise_nested(core, *channel, payload, key);
  }
  return raise_framed(core, *channel, payload, key, origin);
}

// Their return address is in the user's code, because every caller up to there is inlined.

EVENTSYS_NOINLINE inline bool raise_from_caller(Core& core, EventType& type, const void* payload) {
  return raise_direct(core, type, payload, EventKey(), EVENTSYS_RETURN_ADDRESS());
}

EVENTSYS_NOINLINE inline bool raise_from_caller(Core& core, EventType& type, const void* payload,
                                                EventKey key) {
  return raise_direct(core, type, payload, key, EVENTSYS_RETURN_ADDRESS());
}

enum class Attempt { passed, stopped, no_shortcut };

EVENTSYS_INLINE_LATE Attempt raise_by_shortcut(Core& core, EventType& type, const void* payload) {
  const Shortcut& shortcut = entry_of(core, type).shortcut;
  if (!can_take(core, shortcut)) return Attempt::no_shortcut;
  return raise_fast(core, shortcut.begin, shortcut.end, payload) ? Attempt::stopped
                                                                 : Attempt::passed;
}

EVENTSYS_INLINE_LATE Attempt raise_by_shortcut(Core& core, EventType& type, const void* payload,
                                               EventKey key) {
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

// Raises that have a Frame from the start: nested, observed and retained ones, and those that reach
// both a key's listeners and the unkeyed. Frames give the nesting limit and the names in a cycle.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "calling.hpp"

namespace ev {
namespace detail {

/// Where a raise came from, as in RaiseInfo.
struct Origin {
  Route route;
  std::uint64_t post;
  const void* caller;
};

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

/// The innermost frame, for as long as it lives.
class FrameLink : Pinned {
 public:
  FrameLink(Core& core, const Channel& channel, EventKey key) noexcept
      : core_(core), frame_{core.innermost, &channel, key, core.depth() + 1} {
    EVENTSYS_POINT_AT_LOCAL(core.innermost = &frame_;)
  }
  ~FrameLink() { core_.innermost = frame_.outer; }

 private:
  Core& core_;
  Frame frame_;
};

/// Holds the core, and keeps raises off the fast path.
class ShutGate : Pinned {
 public:
  explicit ShutGate(Core& core) noexcept : hold_(core), core_(core) { core.gate = &core.slow_lane; }
  ~ShutGate() { core_.update_gate(); }

 private:
  Hold hold_;
  Core& core_;
};

/// The path that can serve any raise.
EVENTSYS_FLATTEN inline bool raise_framed(Core& core, Channel& channel, const void* payload,
                                          EventKey key, const Origin& origin) {
  if (core.closed || !may_deliver(core, channel.name.c_str())) return false;
  const ShutGate gate(core);
  const FrameLink frame(core, channel, key);
  const Walk keyed(core, key.has_value() ? channel.keyed.find(key.value()) : nullptr);
  const Walk unkeyed(core, &channel.unkeyed);
  if (Retained* retained = channel.retained) {
    const BoxHold hold(retained);
    retained->store(*retained, payload);
    retained->key = key;
  }
  if (!core.is_observed()) {
    return call_all(core, keyed.span(), payload) || call_all(core, unkeyed.span(), payload);
  }
  const RaiseInfo info = {channel.info(), key, origin.route, origin.post, origin.caller, payload};
  WatchedRaise raise(core, info);
  // A loop, so that the calls are compiled once.
  for (const Walk* walk = key.has_value() ? &keyed : &unkeyed;; walk = &unkeyed) {
    if (call_span_watched(core, walk->span(), raise.watchers(), payload)) return raise.end(true);
    if (walk == &unkeyed) return raise.end(false);
  }
}

/// Whether an event's raise at this key has at most one list to walk, and no value to keep.
EVENTSYS_INLINE bool is_simple(const Channel& channel, EventKey key) noexcept {
  return channel.retained == nullptr && (!key.has_value() || channel.unkeyed.live() == 0);
}

/// Whether nothing but an outer raise keeps a raise off the fast path.
EVENTSYS_INLINE bool is_only_nested(Core& core) noexcept {
  core.leave_fast_path();
  return core.innermost != nullptr && core.innermost->depth < core.nesting_limit &&
         !core.is_observed() && !core.closed;
}

/// For a simple raise that is only nested. The outer one holds the core and has shut the gate.
EVENTSYS_INLINE bool raise_nested(Core& core, Channel& channel, const void* payload, EventKey key) {
  const FrameLink frame(core, channel, key);
  const Walk walk(core, channel.list_at(key));
  return call_all(core, walk.span(), payload);
}

}  // namespace detail
}  // namespace ev

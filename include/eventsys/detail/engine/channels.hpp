// Finding an event's channel, and what happens when two modules declare one event differently.
#pragma once

#include <atomic>
#include <cstdint>

#include "errors.hpp"

namespace ev {
namespace detail {

/// The channel, if a quick look finds it. Null says nothing more.
EVENTSYS_INLINE Channel* channel_at_hand(const Core& core,
                                         const std::atomic<std::uint64_t>& of) noexcept {
  const std::uint64_t fingerprint = of.load(std::memory_order_relaxed);
  const EventRegistry::Entry& entry = core.events.look_up(fingerprint);
  return EVENTSYS_LIKELY(entry.fingerprint == fingerprint) ? entry.channel : nullptr;
}

/// Whether anything relies on the declaration that a channel was made from.
EVENTSYS_COLD inline bool is_in_use(const Core& core, const Channel& channel) noexcept {
  // The event of a post that is being built is not known yet.
  return channel.has_listeners() || channel.retention != nullptr || channel.pins != 0 ||
         core.queue.is_building() || core.queue.latest.contains(channel.index) ||
         core.queue.ordinary.contains(&channel);
}

/// Sets `channel`, to null if the bus has none for this declaration. False after reporting that
/// another declaration is in use.
EVENTSYS_NOINLINE inline bool find_channel(Core& core, EventType& type, Channel*& channel) {
  const EventRegistry::Entry& entry = core.events.find(type);
  channel = entry.channel;
  if (channel == nullptr || entry.fingerprint == type.fingerprint.load(std::memory_order_relaxed) ||
      EventRegistry::agrees(*channel, type)) {
    return true;
  }
  channel = nullptr;
  if (!is_in_use(core, *entry.channel)) return true;
  report(&core, {entry.channel->name,
                 " has another size or signature in another module. Build every module against "
                 "the same declaration."});
  return false;
}

EVENTSYS_NOINLINE inline Channel* find_or_add_channel(Core& core, EventType& type) {
  Channel* channel = nullptr;
  if (!find_channel(core, type, channel)) return nullptr;
  if (channel == nullptr) return &core.events.add(type);
  if (type.referents != nullptr) EventRegistry::learn(*channel, type);
  return channel;
}

/// The event's channel, made if need be. Null after reporting an error, and on a closed bus.
EVENTSYS_INLINE Channel* open_channel(Core& core, EventType& type) {
  if (EVENTSYS_UNLIKELY(!core.is_open())) return nullptr;
  Channel* const channel = channel_at_hand(core, type.fingerprint);
  return channel != nullptr ? channel : find_or_add_channel(core, type);
}

/// The channel if there is one. Also null after reporting an error.
inline Channel* existing_channel(Core& core, EventType& type) {
  Channel* channel = channel_at_hand(core, type.fingerprint);
  if (channel == nullptr) find_channel(core, type, channel);
  return channel;
}

}  // namespace detail
}  // namespace ev

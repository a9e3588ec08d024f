// Finding an event's channel, and what happens when two modules declare one event differently.
#pragma once

#include <atomic>
#include <cstdint>

#include "core.hpp"

namespace ev {
namespace detail {

/// The channel, if a quick look finds it. Null says nothing more.
EVENTSYS_INLINE Channel* channel_at_hand(const Core& core,
                                         const std::atomic<std::uint64_t>& of) noexcept {
  const std::uint64_t fingerprint = of.load(std::memory_order_relaxed);
  const EventRegistry::Entry& entry = core.events.look_up(fingerprint);
  if (EVENTSYS_UNLIKELY(entry.fingerprint != fingerprint)) return nullptr;
  EVENTSYS_ASSUME(entry.channel != nullptr);  // No fingerprint is that of a vacant entry.
  return entry.channel;
}

/// Sets `channel`, to null if the bus has none for this declaration. False after reporting that
/// another declaration is in use.
bool find_channel(Core& core, EventType& type, Channel*& channel);

Channel* find_or_add_channel(Core& core, EventType& type);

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

#if !defined(EVENTSYS_COMPILED)
#include "channels.ipp"
#endif

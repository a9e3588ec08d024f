// The bodies for channels.hpp.
#pragma once

#include "channels.hpp"
#include "errors.hpp"

namespace ev {
namespace detail {

/// Whether anything relies on the declaration that a channel was made from.
EVENTSYS_COLD inline bool is_in_use(const Core& core, const Channel& channel) noexcept {
  // The event of a post that is being built is not known yet.
  return channel.has_listeners() || channel.retention != nullptr || channel.pins != 0 ||
         core.queue.is_building() || core.queue.latest.contains(channel.index) ||
         core.queue.ordinary.contains(&channel);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL bool find_channel(Core& core, EventType& type, Channel*& channel) {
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

EVENTSYS_NOINLINE EVENTSYS_IMPL Channel* find_or_add_channel(Core& core, EventType& type) {
  Channel* channel = nullptr;
  if (!find_channel(core, type, channel)) return nullptr;
  if (channel == nullptr) return &core.events.add(type);
  if (type.referents != nullptr) EventRegistry::learn(*channel, type);
  return channel;
}

}  // namespace detail
}  // namespace ev

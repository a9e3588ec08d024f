// The bodies for registry.hpp.
#pragma once

#include <atomic>
#include <cstring>
#include <new>

#include "registry.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Channel::Channel(Memory* memory, std::uint32_t number) noexcept
    : index(number), keyed(memory), key_kinds(memory) {}

EVENTSYS_IMPL EventRegistry::EventRegistry(Memory* memory) noexcept
    : channels_(memory), memory_(memory) {}

EVENTSYS_NOINLINE EVENTSYS_IMPL EventRegistry::Entry& EventRegistry::find(
    EventType& type) const noexcept {
  identify(type);
  return probe(type.fingerprint.load(std::memory_order_relaxed), type.name_id);
}

EVENTSYS_COLD EVENTSYS_IMPL bool EventRegistry::agrees(const Channel& channel,
                                                       const EventType& type) noexcept {
  if (channel.id != type.id) return false;
  for (std::size_t at = 0; at < count_referents(type); ++at) {
    const std::uint64_t ours = channel.referents[at];
    const std::uint64_t theirs = type.referents[at];
    if (ours != theirs && ours != unknown_layout && theirs != unknown_layout) return false;
  }
  return true;
}

EVENTSYS_COLD EVENTSYS_IMPL void EventRegistry::learn(Channel& channel,
                                                      const EventType& type) noexcept {
  for (std::size_t at = 0; at < count_referents(type); ++at) {
    if (channel.referents[at] == unknown_layout) channel.referents[at] = type.referents[at];
  }
}

EVENTSYS_COLD EVENTSYS_IMPL Channel& EventRegistry::add(EventType& type) {
  if ((channels_.size() + 1) * 8 > capacity()) grow();
  channels_.reserve_one();
  Entry& entry = find(type);
  Channel* const replaced = entry.channel;
  Channel** link = &entry.channel;
  while (*link != nullptr && !agrees(**link, type)) link = &(*link)->older;
  Channel* channel = *link;
  if (channel != nullptr) {
    *link = channel->older;
    learn(*channel, type);
  } else {
    channel = make_channel(type, replaced != nullptr ? replaced->index : channels_.size());
  }
  channel->older = replaced;
  if (replaced == nullptr) channels_.push_back(channel);
  channels_[channel->index] = channel;
  entry = Entry{type.fingerprint.load(std::memory_order_relaxed), channel};
  return *channel;
}

EVENTSYS_COLD EVENTSYS_IMPL void EventRegistry::clear() noexcept {
  for (Channel* newest : channels_) {
    while (Channel* const channel = newest) {
      newest = channel->older;
      const std::size_t size = channel->block_size;
      channel->~Channel();
      deallocate(memory_, channel, size);
    }
  }
  channels_.clear();
  free_entries(entries_, capacity());
  entries_ = vacant_;
  mask_ = 0;
}

EVENTSYS_IMPL std::size_t EventRegistry::count_referents(const EventType& type) noexcept {
  std::size_t count = 0;
  while (type.referents != nullptr && type.referents[count] != 0) ++count;
  return count;
}

EVENTSYS_IMPL Channel* EventRegistry::make_channel(const EventType& type, std::size_t index) {
  const TypeName name = type_name_of(type);
  const std::size_t layouts = count_referents(type) * sizeof(std::uint64_t);
  const std::size_t size = sizeof(Channel) + layouts + name.longest() + 1;
  char* const block = static_cast<char*>(allocate(memory_, size));
  Channel* const channel = ::new (block) Channel(memory_, static_cast<std::uint32_t>(index));
  channel->name_id = type.name_id;
  channel->id = type.id;
  if (type.class_id != nullptr) channel->class_id = type.class_id();
  channel->referents = reinterpret_cast<std::uint64_t*>(channel + 1);
  if (layouts != 0) std::memcpy(channel->referents, type.referents, layouts);
  char* const text = block + sizeof(Channel) + layouts;
  text[name.copy_to(text)] = '\0';
  channel->name = text;
  channel->block_size = size;
  return channel;
}

EVENTSYS_IMPL EventRegistry::Entry& EventRegistry::probe(std::uint64_t from,
                                                         std::uint64_t name_id) const noexcept {
  while (home(from).channel != nullptr && home(from).channel->name_id != name_id) {
    from += sizeof(Entry);
  }
  return home(from);
}

EVENTSYS_IMPL void EventRegistry::grow() {
  Entry* const old = entries_;
  const std::size_t old_capacity = capacity();
  const std::size_t count = old_capacity < 32 ? 32 : 2 * old_capacity;
  entries_ = static_cast<Entry*>(allocate(memory_, (count + 1) * sizeof(Entry)));
  std::memset(entries_, 0, (count + 1) * sizeof(Entry));
  mask_ = (count - 1) * sizeof(Entry);
  for (const Entry* entry = old; entry != old + old_capacity; ++entry) {
    if (entry->channel != nullptr) probe(entry->fingerprint, entry->channel->name_id) = *entry;
  }
  free_entries(old, old_capacity);
}

}  // namespace detail
}  // namespace ev

// The bodies for teardown.hpp.
#pragma once

#include "channels.hpp"
#include "discard.hpp"
#include "retention.hpp"
#include "teardown.hpp"
#include "thread_check.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL EndedListeners::~EndedListeners() {
  while (const PoolId id = newest_) {
    Subscription& subscription = source_.pool[id];
    newest_ = subscription.position;
    recycle(source_, id, subscription);
  }
}

EVENTSYS_IMPL std::size_t EndedListeners::end_all() noexcept {
  return end_where([](const Subscription&) { return true; });
}

EVENTSYS_IMPL std::size_t EndedListeners::end_at(Channel& channel, EventKey key) noexcept {
  return end_at(channel, key, [](const Subscription&) { return true; });
}

EVENTSYS_IMPL std::size_t EndedListeners::end_at_every_key(Channel& channel) noexcept {
  while (channel.keyed.size() != 0) end(channel.keyed.end()[-1].value.any());
  return end_at(channel, EventKey());
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void EndedListeners::end(PoolId id) noexcept {
  Subscription& subscription = source_.pool[id];
  count_ += !subscription.is_expired();
  end_listener(source_, id, subscription);
  subscription.position = newest_;
  newest_ = id;
}

EVENTSYS_IMPL std::size_t clear_listeners_of(Core& core, EventType& type, KeyFilter keys) {
  EVENTSYS_CHECK_THREAD(core, 0);
  Channel* const channel = existing_channel(core, type);
  if (channel == nullptr) return 0;
  EndedListeners ended(core);
  return keys.is_every_key ? ended.end_at_every_key(*channel) : ended.end_at(*channel, keys.key);
}

/// `channel` is null for the posts of every event.
inline std::size_t discard_among(Discarding& posts, const Channel* channel,
                                 KeyFilter keys) noexcept {
  return posts.where(keys, [channel](const StoredEvent& stored) {
    return channel == nullptr || stored.event == channel;
  });
}

EVENTSYS_IMPL std::size_t discard_posts(Core& core, EventType* type, KeyFilter keys) {
  EVENTSYS_CHECK_THREAD(core, 0);
  const Channel* const channel = type != nullptr ? existing_channel(core, *type) : nullptr;
  if (!core.is_open() || (type != nullptr && channel == nullptr)) return 0;
  Discarding posts(core);
  return discard_among(posts, channel, keys);
}

EVENTSYS_IMPL std::size_t clear(Core& core, KeyFilter keys) {
  EVENTSYS_CHECK_THREAD(core, 0);
  if (!core.is_open()) return 0;
  EndedListeners ended(core);
  Discarding posts(core);
  const auto is_covered = [&](const Subscription& subscription) {
    return !subscription.traits.survives_clear &&
           keys.covers(channel_of(core, subscription).key_of(subscription));
  };
  // Users' code may add channels, so loops that run it go by index.
  const Array<Channel*>& channels = core.events.channels();
  std::size_t count = keys.is_every_key ? ended.end_where(is_covered) : 0;
  for (std::size_t at = 0; !keys.is_every_key && at < channels.size(); ++at) {
    count = ended.end_at(*channels[at], keys.key, is_covered);
  }
  count += core.parts.end_in_each([keys](PartHook& hook) { return hook.end_at(keys); });
  std::size_t values = 0;
  for (const Channel* channel : channels) {
    if (channel->retention != nullptr) values += channel->retention->drop(keys);
  }
  // All that is covered has ended or is held back, so users' code may run from here on.
  for (std::size_t at = 0; values != 0 && at < channels.size(); ++at) {
    if (Retention* const retention = channels[at]->retention) {
      const BoxHold hold(*retention);
      retention->release_dropped();
    }
  }
  count += values + discard_among(posts, nullptr, keys);
  core.parts.destroy_ended();
  return count;
}

}  // namespace detail
}  // namespace ev

// Ending many things at once: an event's listeners, a key's, or all that a bus holds.
#pragma once

#include <cstddef>

#include "discard.hpp"
#include "removal.hpp"

namespace ev {
namespace detail {

/// Ends listeners, and destroys their captures only when it ends itself. So no destructor can raise
/// an event to a listener whose turn has yet to come.
class EndedListeners : NonCopyable {
 public:
  explicit EndedListeners(EventSource& source) noexcept : hold_(source), source_(source) {}
  ~EndedListeners() {
    while (const PoolId id = newest_) {
      Subscription& subscription = source_.pool[id];
      newest_ = subscription.position;
      recycle(source_, id, subscription);
    }
  }

  // Each `end_` call returns how many listeners this object has ended so far.

  template <class Matches>
  std::size_t end_where(Matches matches) noexcept {
    source_.pool.for_each([&](PoolId id, const Subscription& subscription) {
      if (subscription.is_listener() && matches(subscription)) end(id);
    });
    return count_;
  }

  std::size_t end_all() noexcept {
    return end_where([](const Subscription&) { return true; });
  }

  /// Looks only at the lists of `key`.
  template <class Matches>
  std::size_t end_at(Channel& channel, EventKey key, Matches matches) noexcept {
    const auto end_if_matching = [&](PoolId id, const Subscription& subscription) {
      if (matches(subscription)) end(id);
      return false;
    };
    const Serial now = source_.pool.last_serial();
    if (!key.has_value())
      walk_subscriptions(source_.pool, channel.before_keys, now, end_if_matching);
    if (const ListenerList* const list = channel.list_at(key)) {
      walk_subscriptions(source_.pool, *list, now, end_if_matching);
    }
    return count_;
  }

  std::size_t end_at(Channel& channel, EventKey key) noexcept {
    return end_at(channel, key, [](const Subscription&) { return true; });
  }

  std::size_t end_at_every_key(Channel& channel) noexcept {
    while (channel.keyed.size() != 0) end(channel.keyed.end()[-1].value.any());
    return end_at(channel, EventKey());
  }

 private:
  EVENTSYS_NOINLINE void end(PoolId id) noexcept {
    Subscription& subscription = source_.pool[id];
    count_ += !subscription.is_expired();
    end_listener(source_, id, subscription);
    subscription.position = newest_;
    newest_ = id;
  }

  const Hold hold_;
  EventSource& source_;
  PoolId newest_ = 0;
  std::size_t count_ = 0;
};

inline std::size_t clear_listeners(Core& core, EventType& type, KeyFilter keys) {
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

/// `type` is null for the posts of every event.
inline std::size_t discard(Core& core, EventType* type, KeyFilter keys) {
  EVENTSYS_CHECK_THREAD(core, 0);
  const Channel* const channel = type != nullptr ? existing_channel(core, *type) : nullptr;
  if (!core.is_open() || (type != nullptr && channel == nullptr)) return 0;
  Discarding posts(core);
  return discard_among(posts, channel, keys);
}

/// Ends listeners, retained values, posts and what opt-in parts hold, of every event.
inline std::size_t clear(Core& core, KeyFilter keys) {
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

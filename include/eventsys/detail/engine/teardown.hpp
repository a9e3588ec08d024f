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
    while (const SubscriptionId id = newest_) {
      Subscription& record = source_.pool[id];
      newest_ = record.position;
      recycle(source_, id, record);
    }
  }

  // These return how many it has ended so far.

  template <class Matches>
  std::size_t end_where(Matches matches) noexcept {
    source_.pool.for_each([&](SubscriptionId id, const Subscription& record) {
      if (record.is_listener() && matches(record)) end(id);
    });
    return count_;
  }

  std::size_t end_all() noexcept {
    return end_where([](const Subscription&) { return true; });
  }

  /// Looks only at the lists of `key`.
  template <class Matches>
  std::size_t end_at(Channel& channel, EventKey key, Matches matches) noexcept {
    const auto end_if_matching = [&](SubscriptionId id, const Subscription& record) {
      if (matches(record)) end(id);
      return false;
    };
    const Serial now = source_.pool.last_serial();
    if (!key.has_value()) walk_records(source_.pool, channel.before_keys, now, end_if_matching);
    if (const ListenerList* const list = channel.list_at(key)) {
      walk_records(source_.pool, *list, now, end_if_matching);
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
  EVENTSYS_NOINLINE void end(SubscriptionId id) noexcept {
    Subscription& record = source_.pool[id];
    count_ += !record.is_expired();
    end_listener(source_, id, record);
    record.position = newest_;
    newest_ = id;
  }

  const Hold hold_;
  EventSource& source_;
  SubscriptionId newest_ = 0;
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
  return posts.where(keys, [channel](const Record& record) {
    return channel == nullptr || record.event == channel;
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

/// Ends listeners, retained values, posts and what waits in stores, of every event.
inline std::size_t clear(Core& core, KeyFilter keys) {
  EVENTSYS_CHECK_THREAD(core, 0);
  if (!core.is_open()) return 0;
  EndedListeners ended(core);
  Discarding posts(core);
  const auto is_covered = [&](const Subscription& record) {
    return !record.traits.survives_clear && keys.covers(channel_of(core, record).key_of(record));
  };
  // Users' code may add channels, so loops that run it go by index.
  const Array<Channel*>& channels = core.events.channels();
  std::size_t count = keys.is_every_key ? ended.end_where(is_covered) : 0;
  for (std::size_t at = 0; !keys.is_every_key && at < channels.size(); ++at) {
    count = ended.end_at(*channels[at], keys.key, is_covered);
  }
  count += core.stores.end_in_each([keys](Store& store) { return store.end_at(keys); });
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
  core.stores.destroy_ended();
  return count;
}

}  // namespace detail
}  // namespace ev

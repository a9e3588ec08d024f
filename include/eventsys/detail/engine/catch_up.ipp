// The bodies for catch_up.hpp.
#pragma once

#include <cstdint>

#include "catch_up.hpp"
#include "channels.hpp"
#include "deliver.hpp"
#include "observed.hpp"
#include "thread_check.hpp"

namespace ev {
namespace detail {

inline void deliver_retained(Core& core, Channel& channel, Retention::Value& value,
                             SubscriptionId listener) {
  const RaiseScope raising(core);
  Retention& retention = *channel.retention;
  const BoxHold hold(retention);
  ++value.holders;
  const auto let_go = finally([&] { retention.release_value(&value); });
  use_payload(retention.type().with_copy, value.payload, [&](const void* payload) {
    const KeyScope scope(core, value.key);
    const RaiseInfo info = {channel.info(), value.key, Route::retained, 0, nullptr, payload};
    ObservedRaise raise(core, info, core.pool.last_serial());
    raise.end(raise.call(listener));
  });
}

/// `value` may be null. The listener has heard one that was raised after it subscribed.
inline void deliver_if_missed(Core& core, Channel& channel, Retention::Value* value,
                              SubscriptionId listener) {
  if (value != nullptr && value->heard_by < listener.serial) {
    deliver_retained(core, channel, *value, listener);
  }
}

/// Gives a listener that has no key the value of each key, oldest first.
inline void deliver_each_retained(Core& core, Channel& channel, SubscriptionId listener) {
  Retention& retention = *channel.retention;
  const BoxHold hold(retention);
  Array<EventKey> keys(core.pool.memory());
  for (const Retention::Value* each = retention.oldest(); each != nullptr; each = each->newer) {
    keys.push_back(each->key);
  }
  for (const EventKey key : keys) {
    if (channel.retention != &retention || !core.pool.find(listener.id, listener.serial)) return;
    deliver_if_missed(core, channel, retention.find(key), listener);
  }
}

EVENTSYS_IMPL void catch_up_with(Core& core, Channel& channel, SubscriptionId listener) {
  const Subscription* const subscription = core.pool.find(listener.id, listener.serial);
  // A caller that gets an exception gets no handle with which to end the subscription.
  auto undo = finally([&] { disconnect(core, listener.id, listener.serial); });
  if (subscription != nullptr && admit(core, channel)) {
    const Retention& retention = *channel.retention;
    if (!subscription->traits.keyed && retention.is_per_key()) {
      deliver_each_retained(core, channel, listener);
    } else {
      Retention::Value* const value =
          subscription->traits.keyed ? retention.find(subscription->key) : retention.oldest();
      deliver_if_missed(core, channel, value, listener);
    }
  }
  undo.dismiss();
}

EVENTSYS_IMPL void catch_up_latecomers(Core& core, Channel& channel, EventKey key, Serial start) {
  Retention& retention = *channel.retention;
  const BoxHold hold(retention);
  const Retention::Value* const fresh = retention.find(key);
  if (fresh == nullptr) return;
  const std::uint64_t serial = fresh->serial;
  const Serial now = core.pool.last_serial();
  const auto serve = [&](PoolId id, const Subscription& subscription) {
    Retention::Value* const value = channel.retention == &retention ? retention.find(key) : nullptr;
    if (value == nullptr || value->serial != serial) return true;  // They have heard a newer one.
    if (subscription.serial > start && subscription.traits.catches_up && admit(core, channel)) {
      deliver_retained(core, channel, *value, {subscription.serial, id});
    }
    return false;
  };
  walk_subscriptions(core.pool, channel.before_keys, now, serve);
  if (const ListenerList* const keyed = key.has_value() ? channel.list_at(key) : nullptr) {
    walk_subscriptions(core.pool, *keyed, now, serve);
  }
  walk_subscriptions(core.pool, channel.unkeyed, now, serve);
}

EVENTSYS_IMPL Handle retain(Core& core, EventType& type, const Retention::Type& value_type,
                            bool is_per_key, const void* module) {
  EVENTSYS_CHECK_THREAD(core, Handle());
  Channel* const channel = open_channel(core, type);
  if (channel == nullptr) return Handle();
  if (channel->retention == nullptr) {
    core.pool.reserve();
    Retention* const retention =
        new_box<Retention>(core.pool.memory(), value_type, module, core.pool.memory());
    auto undo = finally([retention] { release(retention); });
    retention->add_spare();  // One for the value, and one for its successor.
    retention->add_spare();
    undo.dismiss();
    Subscription& subscription = core.pool.take(retention->pool_id);
    subscription.traits = traits_of(SubscriptionKind::retention);
    subscription.extra.box = retention;
    subscription.list = channel->list_id(0);
    channel->retention = retention;
    channel->has_prelude = true;
  }
  if (is_per_key) channel->retention->split_by_key();
  const PoolId id = channel->retention->pool_id;
  Handle handle(core, {core.pool[id].serial, id});
  handle.is_borrowed = channel->retention->module != module;
  return handle;
}

}  // namespace detail
}  // namespace ev

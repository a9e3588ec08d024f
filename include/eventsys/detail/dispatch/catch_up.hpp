// Retaining an event, and giving its value to a latecomer.
#pragma once

#include "deliver.hpp"
#include "handles.hpp"

namespace ev {
namespace detail {

/// Calls a new listener with the retained value, if the raise that left it would have reached it.
inline void deliver_retained(Core& core, Channel& channel, const Subscription& record,
                             Subscribed listener) {
  const Entered entered(core);
  Retention& retention = *channel.retention;
  const BoxHold hold(retention);
  Retention::Value* const value = retention.hold_value();
  const auto let_go = finally([&] { retention.release_value(value); });
  if (value == nullptr || (record.traits.keyed && record.address().key != value->key)) return;

  const KeyScope scope(core, value->key);
  const RaiseInfo info = {channel.info(), value->key, Route::retained, 0, nullptr, value->payload};
  ObservedRaise raise(core, info, core.pool.clock());
  raise.end(raise.call(listener.id, listener.serial));
}

/// The caller holds the core.
inline void catch_up_with(Core& core, Channel& channel, Subscribed listener) {
  const Subscription* const record = core.pool.find(listener.id, listener.serial);
  // A caller that gets an exception gets no handle with which to end the subscription.
  auto undo = finally([&] { disconnect(core, listener); });
  if (record != nullptr && admit(core, channel)) deliver_retained(core, channel, *record, listener);
  undo.dismiss();
}

inline Handle retain(Core& core, EventType& type, const Retention::Type& value_type) {
  EVENTSYS_CHECK_THREAD(core, Handle());
  Channel* const channel = open_channel(core, type);
  if (channel == nullptr) return Handle();
  if (channel->retention == nullptr) {
    core.pool.reserve();
    Retention* const retention = new_box<Retention>(core.pool.memory(), value_type);
    auto undo = finally([retention] { release(retention); });
    retention->add_spare();  // One for the value, and one for its successor.
    retention->add_spare();
    undo.dismiss();
    Subscription& record = core.pool.take(retention->subscription);
    record.serial = core.pool.tick();
    record.traits = traits_of(SubscriptionKind::retention);
    record.handler.box = retention;
    record.channel = channel->index;
    channel->retention = retention;
  }
  const SubscriptionId id = channel->retention->subscription;
  return Handle(core, {core.pool[id].serial, id});
}

}  // namespace detail
}  // namespace ev

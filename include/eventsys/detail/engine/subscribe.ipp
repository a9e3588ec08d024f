// The bodies for subscribe.hpp.
#pragma once

#include "channels.hpp"
#include "deliver.hpp"
#include "errors.hpp"
#include "retention.hpp"
#include "subscribe.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void Request::put_in(Wrapper& wrapper, EventSource& source) {
  wrapper.method_name = extra.method_name;
  if (has_box(kind())) build_box(source);
  wrapper.inner = slot;
  wrapper.kind = kind();
}

EVENTSYS_IMPL void Request::wrap(Thunk call, bool stays_indexed,
                                 Box* (*make_wrapper)(EventSource&, void*), void* from) noexcept {
  const SubscriptionKind wrapped =
      stays_indexed ? SubscriptionKind::wrapped_indexed : SubscriptionKind::wrapped_callable;
  traits.kind = static_cast<std::uint32_t>(wrapped) & 15;
  slot.thunk = run_thunk = call;
  make_box = make_wrapper;
  boxed_from = from;
}

/// Links a new listener to its box, to its object if that is a Listener, and to the indexes.
EVENTSYS_NOINLINE inline SubscriptionId link_listener(EventSource& source, PoolId id,
                                                      const Request& request) noexcept {
  const Subscription& subscription = source.pool[id];
  const SubscriptionId added = {subscription.serial, id};
  if (has_box(subscription.kind())) ++subscription.extra.box->holders;
  if (is_wrapped(subscription.kind()) && subscription.position != Subscription::lone) {
    ++list_of(source, subscription).array().wrapped;
  }
  if (request.listener != nullptr) request.listener->add_method(source, added, subscription);
  if (source.indexes != nullptr && subscription.is_indexed()) {
    add_to_indexes(source, id, subscription, request.slot.object());
  }
  return added;
}

EVENTSYS_INLINE Subscription& take_subscription(EventSource& source, const Request& request,
                                                ListId list_id, PoolId& id) noexcept {
  Subscription& subscription = source.pool.take(id);
  subscription.key = request.key;
  subscription.file = request.file;
  subscription.extra = request.extra;
  subscription.list = list_id;
  subscription.priority = request.priority;
  subscription.traits = request.traits;
  return subscription;
}

EVENTSYS_INLINE bool needs_linking(const EventSource& source, const Request& request) noexcept {
  return EVENTSYS_UNLIKELY(request.needs_linking || source.indexes != nullptr);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL SubscriptionId add_lone(EventSource& source, ListenerList& list,
                                                        const Request& request,
                                                        ListId list_id) noexcept {
  PoolId id = 0;
  Subscription& subscription = take_subscription(source, request, list_id, id);
  list.set_lone(id, subscription, request.slot);
  if (needs_linking(source, request)) return link_listener(source, id, request);
  return {subscription.serial, id};
}

EVENTSYS_NOINLINE EVENTSYS_IMPL SubscriptionId add_to_array(EventSource& source, ListenerList& list,
                                                            const Request& request,
                                                            ListId list_id) noexcept {
  PoolId id = 0;
  Subscription& subscription = take_subscription(source, request, list_id, id);
  list.append(id, subscription, request.slot, request.run_thunk);
  if (needs_linking(source, request)) return link_listener(source, id, request);
  return {subscription.serial, id};
}

EVENTSYS_COLD EVENTSYS_IMPL SubscriptionId report_null(Core* core, const EventType& type) {
  report(core,
         {"a null object, method or function cannot subscribe to ", name_of(type).c_str(), "."});
  return SubscriptionId();
}

EVENTSYS_COLD inline SubscriptionId report_key_kinds(Core& core, const Channel& channel) {
  report(&core, {channel.name,
                 " cannot have listeners at more than 256 kinds of key. Convert some "
                 "of those enums to integers."});
  return SubscriptionId();
}

/// The list for a listener that goes before keys. Null after reporting an error.
EVENTSYS_COLD inline ListenerList* open_before_keys(Core& core, Channel& channel, bool is_keyed) {
  if (is_keyed) {
    report(&core, {"a listener of ", channel.name, " cannot have both a key and ev::before_keys."});
    return nullptr;
  }
  channel.has_prelude = true;
  return &channel.before_keys;
}

/// Tells the observers of a new listener, and gives it the retained value if it wants that.
EVENTSYS_COLD inline SubscriptionId announce_listener(Core& core, Channel& channel,
                                                      SubscriptionId added, bool catches_up) {
  const Hold hold(core);
  const ListenerInfo info(core, added.id, core.pool[added.id]);
  core.observers.notify(core.pool.last_serial(),
                        [&info](Observer& each) { each.on_subscribe(info); });
  // An observer may have ended the retention.
  if (catches_up && channel.retention != nullptr) {
    channel.retention->type().catch_up(core, channel, added);
  }
  return core.is_open() ? added : SubscriptionId();
}

/// `subscribe`, with every check and allocation. If it throws, nothing has changed that shows.
EVENTSYS_NOINLINE inline SubscriptionId subscribe_checked(Core& core, EventType& type,
                                                          const Request& request) {
  if (request.is_null) return report_null(&core, type);
  Channel* const channel = open_channel(core, type);
  if (channel == nullptr) return SubscriptionId();
  const bool catching_up =
      EVENTSYS_UNLIKELY(request.traits.catches_up) && channel->retention != nullptr;
  if (catching_up && core.depth.count() >= core.nesting.limit()) {
    report_nesting(core, channel, nullptr);
    return SubscriptionId();
  }

  core.pool.reserve();
  if (EVENTSYS_UNLIKELY(core.has_resource()) && is_indexed(request.kind())) reserve_index(core);
  ListenerList* list = &channel->unkeyed;
  const std::uint32_t key_kind = channel->position_of(request.key_kind);
  if (EVENTSYS_UNLIKELY(request.traits.before_keys)) {
    list = open_before_keys(core, *channel, request.traits.keyed);
    if (list == nullptr) return SubscriptionId();
  } else if (request.traits.keyed) {
    if (key_kind > ListId::last_key_kind) return report_key_kinds(core, *channel);
    if (key_kind == channel->key_kinds.size()) channel->key_kinds.push_back(request.key_kind);
    channel->recent_key_kind = request.key_kind;
    channel->recent_keyed_list = channel->list_id(key_kind);
    list = &channel->keyed.insert(request.key);  // A new list has room, so it is never left empty.
  }
  list->reserve(core.pool, request.priority);
  const SubscriptionId added = add_listener(core, *list, request, channel->list_id(key_kind));
  const bool needs_announcing = catching_up || is_observed(core);
  return EVENTSYS_UNLIKELY(needs_announcing) ? announce_listener(core, *channel, added, catching_up)
                                             : added;
}

/// The event's channel if the request needs no check and the pool has room, or else null.
EVENTSYS_INLINE Channel* ready_channel(Core& core, EventType& type, const Request& request) {
  const bool is_ready = !request.needs_checks && !needs_slow_path(core) && !core.has_resource() &&
                        core.pool.has_room();
  return EVENTSYS_LIKELY(is_ready) ? channel_at_hand(core, type.fingerprint) : nullptr;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL SubscriptionId subscribe_unkeyed(Core& core, EventType& type,
                                                                 const Request& request) {
  Channel* const channel = ready_channel(core, type, request);
  if (EVENTSYS_LIKELY(channel != nullptr && channel->unkeyed.has_room(request.priority))) {
    return add_listener(core, channel->unkeyed, request, channel->list_id(0));
  }
  return subscribe_checked(core, type, request);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL SubscriptionId subscribe_at_key(Core& core, EventType& type,
                                                                const Request& request) {
  Channel* const channel = ready_channel(core, type, request);
  if (EVENTSYS_LIKELY(channel != nullptr && channel->recent_key_kind == request.key_kind)) {
    ListenerList* const list = channel->keyed.try_insert(request.key);
    if (EVENTSYS_LIKELY(list != nullptr && list->has_room(request.priority))) {
      return add_listener(core, *list, request, channel->recent_keyed_list);
    }
  }
  return subscribe_checked(core, type, request);
}

EVENTSYS_NOINLINE EVENTSYS_IMPL SubscriptionId subscribe_boxed(Core& core, EventType& type,
                                                               const Request& request) {
  if (request.is_null) return report_null(&core, type);
  return add_boxed(core, request,
                   [&](const Request& boxed) { return subscribe_checked(core, type, boxed); });
}

EVENTSYS_IMPL Handle attach(Core& core, Observer& observer, Interest interest) {
  EVENTSYS_CHECK_THREAD(core, Handle());
  if (!core.is_open()) return Handle();
  core.pool.reserve();
  core.observers.reserve();
  PoolId id = 0;
  Subscription& subscription = core.pool.take(id);
  core.observers.add(observer, subscription.serial, interest);
  core.note_observers();
  subscription.traits = traits_of(SubscriptionKind::observer);
  subscription.extra.observer = &observer;
  return Handle(core, {subscription.serial, id});
}

}  // namespace detail
}  // namespace ev

// Adding listeners and observers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "deliver.hpp"
#include "handle_set.hpp"

namespace ev {
namespace detail {

/// What a call of `subscribe` says besides its handler.
struct SubscribeOptions {
  EventKey key;
  Options options;
  SourceLocation where;
};

/// A call of `subscribe`, with its types erased.
struct Request {
  EVENTSYS_INLINE Request(Thunk call, Thunk call_run, SubscriptionKind kind, bool is_missing,
                          const SubscribeOptions& settings) noexcept
      : slot{call, {}, 0}, run_thunk(call_run), is_null(is_missing) {
    const OptionBits options = bits_of(settings.options);
    key = number_of(settings.key);
    key_kind = kind_of(settings.key);
    file = settings.where.file;
    priority = options.level;
    traits = traits_of(kind, options.flags, settings.key.has_value(), settings.where.line);
    needs_checks = is_null || traits.catches_up || traits.before_keys;
  }
  SubscriptionKind kind() const noexcept { return static_cast<SubscriptionKind>(traits.kind); }
  EVENTSYS_INLINE bool needs_box() const noexcept { return returns_task || has_box(kind()); }

  /// For a kind that has a box. The caller holds it.
  void build_box(EventSource& source) {
    extra.box = make_box(source, boxed_from);
    slot.set_box(extra.box);
    needs_linking = true;
  }

  /// Moves the handler into `wrapper`, and builds its box if it has one.
  void put_in(Wrapper& wrapper, EventSource& source) {
    wrapper.method_name = extra.method_name;
    if (has_box(kind())) build_box(source);
    wrapper.inner = slot;
    wrapper.kind = kind();
  }

  /// Makes it a request for a Wrapper, whose thunk is `call`. If it `stays_indexed`, it can still
  /// be found by its object or function.
  void wrap(Thunk call, bool stays_indexed, Box* (*make_wrapper)(EventSource&, void*),
            void* from) noexcept {
    const SubscriptionKind wrapped =
        stays_indexed ? SubscriptionKind::wrapped_indexed : SubscriptionKind::wrapped_callable;
    traits.kind = static_cast<std::uint32_t>(wrapped) & 15;
    slot.thunk = run_thunk = call;
    make_box = make_wrapper;
    boxed_from = from;
  }

  Slot slot;
  Thunk run_thunk;
  SubscriptionExtra extra = {};
  HandleSet* listener = nullptr;  // Null if the object is none.
  std::uint64_t key;
  const char* file;
  int priority;
  SubscriptionTraits traits;
  KeyKind key_kind;
  bool returns_task = false;
  bool is_null;  // The user's object, method or function is.
  bool needs_checks;
  bool needs_linking = false;                         // It has a box or a `listener`.
  Box* (*make_box)(EventSource& source, void* from);  // Set only for a kind that has a box.
  void* boxed_from;                                   // The argument of `make_box`.
  /// Set only with `returns_task`. It puts `request`, a copy of `inner`, around a TaskRunner.
  void (*add_task_runner)(Request& request, Request& inner);
};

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

/// The list, the pool and the request's Listener must have room.
EVENTSYS_NOINLINE inline SubscriptionId add_listener(EventSource& source, ListenerList& list,
                                                     const Request& request,
                                                     ListId list_id) noexcept {
  PoolId id = 0;
  Subscription& subscription = source.pool.take(id);
  subscription.key = request.key;
  subscription.file = request.file;
  subscription.extra = request.extra;
  subscription.list = list_id;
  subscription.priority = request.priority;
  subscription.traits = request.traits;
  list.insert(id, subscription, request.slot, request.run_thunk);
  if (request.needs_linking || source.indexes != nullptr) return link_listener(source, id, request);
  return {subscription.serial, id};
}

/// Calls `add` with a request whose callable is in its box already. A user's constructor may do
/// anything, so it runs before the source is touched; so may the destructor, if `add` fails.
template <class Add>
SubscriptionId add_boxed(EventSource& source, Request given, Add add) {
  const Hold hold(source);
  SubscriptionId added = {};
  Request request = given;
  if (request.returns_task) request.add_task_runner(request, given);
  request.build_box(source);
  {
    const auto let_go = finally([&request] { release(request.extra.box); });
    if (request.listener != nullptr && source.is_open()) request.listener->reserve(source);
    added = add(request);
  }
  return source.is_open() ? added : SubscriptionId();
}

EVENTSYS_COLD inline SubscriptionId report_null(Core* core, const EventType& type) {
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
    list = &channel->keyed.insert(request.key);  // A new list has room, so it is never left empty.
  }
  list->reserve(core.pool, request.priority);
  const SubscriptionId added = add_listener(core, *list, request, channel->list_id(key_kind));
  const bool needs_announcing = catching_up || is_observed(core);
  return EVENTSYS_UNLIKELY(needs_announcing) ? announce_listener(core, *channel, added, catching_up)
                                             : added;
}

/// The result is empty if the bus refused, or is gone.
EVENTSYS_NOINLINE inline SubscriptionId subscribe(Core& core, EventType& type,
                                                  const Request& request) {
  Channel* const channel = channel_at_hand(core, type.fingerprint);
  if (EVENTSYS_LIKELY(channel != nullptr && !request.needs_checks && !needs_slow_path(core) &&
                      !core.has_resource() && core.pool.has_room())) {
    ListenerList* list = &channel->unkeyed;
    std::uint32_t key_kind = 0;
    if (request.traits.keyed) {
      key_kind = channel->position_of(request.key_kind);
      list =
          key_kind != channel->key_kinds.size() ? channel->keyed.try_insert(request.key) : nullptr;
    }
    if (EVENTSYS_LIKELY(list != nullptr && list->has_room(request.priority))) {
      return add_listener(core, *list, request, channel->list_id(key_kind));
    }
  }
  return subscribe_checked(core, type, request);
}

EVENTSYS_NOINLINE inline SubscriptionId subscribe_boxed(Core& core, EventType& type,
                                                        const Request& request) {
  if (request.is_null) return report_null(&core, type);
  return add_boxed(core, request,
                   [&](const Request& boxed) { return subscribe_checked(core, type, boxed); });
}

EVENTSYS_INLINE Handle connect(Core& core, EventType& type, const Request& request) {
  EVENTSYS_CHECK_THREAD(core, Handle());
  if (request.needs_box()) return Handle(core, subscribe_boxed(core, type, request));
  if (request.listener != nullptr) request.listener->reserve(core);
  return Handle(core, subscribe(core, type, request));
}

inline Handle attach(Core& core, Observer& observer, Interest interest) {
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

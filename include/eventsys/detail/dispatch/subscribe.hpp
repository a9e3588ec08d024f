// Adding listeners and observers, and finding listeners by their event.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "deliver.hpp"
#include "handles.hpp"

namespace ev {
namespace detail {

/// What a call of `subscribe` says besides its handler.
struct Terms {
  EventKey key;
  Options options;
  SourceLocation where;
};

/// A call of `subscribe`, with its types erased.
struct Request {
  /// `target` is null if the user's object, method or function is.
  EVENTSYS_INLINE Request(Thunk call, Thunk call_run, SubscriptionKind kind,
                          const volatile void* target, HandleSet* handles,
                          const Terms& terms) noexcept
      : thunk(call), run_thunk(call_run), object(const_cast<void*>(target)), listener(handles) {
    const OptionBits options = bits_of(terms.options);
    key = terms.key.value();
    file = terms.where.file;
    priority = options.level;
    traits =
        traits_of(kind, (options.flags & is_once) != 0, terms.key.has_value(), terms.where.line);
    catches_up = (options.flags & OptionFlag::catches_up) != 0;
  }
  SubscriptionKind kind() const noexcept { return static_cast<SubscriptionKind>(traits.kind); }

  Thunk thunk;
  Thunk run_thunk;
  void* object;  // A method's object, or else the user's callable, for `construct` to copy or move.
  void (*construct)(HandlerStorage& into, Memory* memory,
                    void* callable) = nullptr;  // Null for a method.
  HandleSet* listener;                          // Null if it is none.
  std::uintptr_t method[sizeof(HandlerStorage::bytes) / sizeof(std::uintptr_t)];
  std::uint64_t key;
  const char* file;
  int priority;
  SubscriptionTraits traits;
  bool catches_up;
};

/// Adds a listener, or throws and changes nothing that shows. The pool and the request's Listener
/// must have been reserved.
EVENTSYS_INLINE Subscribed add_listener(EventSource& source, ListenerList& list,
                                        std::uint32_t channel, const Request& request) {
  SubscriptionPool& pool = source.pool;
  const Serial serial = pool.tick();
  Band* const band = list.reserve(pool, request.priority, serial);

  SubscriptionId id = 0;
  Subscription& record = pool.take(id);
  record.serial = serial;
  record.key = request.key;
  record.file = request.file;
  record.channel = channel;
  record.priority = request.priority;
  record.traits = request.traits;
  if (request.construct != nullptr) {
    request.construct(record.handler, nullptr, request.object);
  } else {
    record.handler.object = request.object;
    if (request.kind() == SubscriptionKind::method) {
      std::memcpy(record.handler.bytes, request.method, sizeof request.method);
    }
    if (source.indexes != nullptr) ObjectIndex::insert(source.indexes, pool.memory(), id, record);
    if (request.listener != nullptr) request.listener->add_follower(source, {serial, id});
  }
  list.insert(band, id, record, request.thunk, request.run_thunk);
  return {serial, id};
}

/// Calls `add` with a request whose callable is in its box already. A user's constructor may do
/// anything, so it runs before the source is touched; so may the destructor, if `add` fails.
template <class Add>
Subscribed add_boxed(EventSource& source, Request request, Add add) {
  const Hold hold(source);
  Subscribed added = {};
  HandlerStorage made;
  request.construct(made, source.pool.memory(), request.object);
  {
    const auto let_go = finally([&made] { release(made.box); });
    request.object = made.box;
    request.construct = [](HandlerStorage& into, Memory*, void* box) {
      into.box = static_cast<Box*>(box);
      ++into.box->holders;
    };
    added = add(request);
  }
  return source.is_open() ? added : Subscribed();
}

EVENTSYS_COLD inline Subscribed report_null(Core* core, const EventType& type) {
  report(core,
         {"a null object, method or function cannot subscribe to ", name_of(type).c_str(), "."});
  return Subscribed();
}

/// Tells the observers of a new listener, and gives it the retained value if it wants that.
EVENTSYS_COLD inline Subscribed welcome(Core& core, Channel& channel, Subscribed added,
                                        bool catches_up) {
  const Hold hold(core);
  const SubscriptionInfo info = describe(core, core.pool[added.id]);
  core.observers.notify(core.pool.clock(), [&info](Observer& each) { each.on_subscribe(info); });
  // An observer may have ended the retention.
  if (catches_up && channel.retention != nullptr) channel.retention->catch_up(core, channel, added);
  return core.is_open() ? added : Subscribed();
}

/// The result is empty if the bus refused, or is gone.
EVENTSYS_NOINLINE inline Subscribed subscribe(Core& core, EventType& type, const Request& request) {
  if (request.object == nullptr) return report_null(&core, type);
  Channel* const channel = open_channel(core, type);
  if (channel == nullptr) return Subscribed();
  const bool catching_up = EVENTSYS_UNLIKELY(request.catches_up) && channel->retention != nullptr;
  if (catching_up && core.depth.count() >= core.nesting.limit()) {
    report_nesting(core, channel, nullptr);
    return Subscribed();
  }

  core.pool.reserve();
  ListenerList* list = request.traits.keyed ? channel->keyed.find(request.key) : &channel->unkeyed;
  // Adding to an empty list cannot fail, so no empty entry is ever left behind.
  if (list == nullptr) list = &channel->keyed.insert(request.key);
  const Subscribed added = add_listener(core, *list, channel->index, request);
  const bool needs_welcome = catching_up || core.observers.interest() != Interest::none;
  return EVENTSYS_UNLIKELY(needs_welcome) ? welcome(core, *channel, added, catching_up) : added;
}

EVENTSYS_NOINLINE inline Subscribed subscribe_boxed(Core& core, EventType& type,
                                                    const Request& request) {
  if (request.object == nullptr) return report_null(&core, type);
  return add_boxed(core, request,
                   [&](const Request& boxed) { return subscribe(core, type, boxed); });
}

EVENTSYS_INLINE Handle connect(Core& core, EventType& type, const Request& request) {
  EVENTSYS_CHECK_THREAD(core, Handle());
  if (request.listener != nullptr) request.listener->reserve(core);
  return Handle(core, request.kind() == SubscriptionKind::boxed
                          ? subscribe_boxed(core, type, request)
                          : subscribe(core, type, request));
}

/// Ends `object`'s method subscriptions to one event at one key, and returns how many.
EVENTSYS_NOINLINE inline std::size_t unsubscribe(Core& core, EventType& type, EventKey key,
                                                 const void* object) {
  EVENTSYS_CHECK_THREAD(core, 0);
  Channel* const channel = existing_channel(core, type);
  if (channel == nullptr) return 0;
  return remove_each(core, [&]() {
    const ListenerList* const list = channel->list_at(key);
    return list != nullptr ? find_method(core, *list, ListAddress{channel->index, key}, object)
                           : Match();
  });
}

inline std::size_t count_listeners(Core& core, EventType& type, EventKey key) {
  Channel* const channel = existing_channel(core, type);
  const ListenerList* const list = channel != nullptr ? channel->list_at(key) : nullptr;
  return list != nullptr ? list->size() : 0;
}

inline Handle attach(Core& core, Observer& observer, Interest interest) {
  EVENTSYS_CHECK_THREAD(core, Handle());
  if (!core.is_open()) return Handle();
  core.pool.reserve();
  const Serial serial = core.pool.tick();
  core.observers.add(observer, serial, interest);
  core.update_diversion();
  SubscriptionId id = 0;
  Subscription& record = core.pool.take(id);
  record.serial = serial;
  record.traits = traits_of(SubscriptionKind::observer);
  return Handle(core, {serial, id});
}

}  // namespace detail
}  // namespace ev

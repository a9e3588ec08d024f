// Adding listeners and observers.
#pragma once

#include <cstdint>

#include "handle_set.hpp"
#include "thread_check.hpp"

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
    slot.tag = traits.once ? std::uint32_t{Slot::lookup_bit} : 0;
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
  void put_in(Wrapper& wrapper, EventSource& source);

  /// Makes it a request for a Wrapper, whose thunk is `call`. If it `stays_indexed`, it can still
  /// be found by its object or function.
  void wrap(Thunk call, bool stays_indexed, Box* (*make_wrapper)(EventSource&, void*),
            void* from) noexcept;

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

// Apart, neither of these needs so many registers that it must save some.
SubscriptionId add_lone(EventSource& source, ListenerList& list, const Request& request,
                        ListId list_id) noexcept;
SubscriptionId add_to_array(EventSource& source, ListenerList& list, const Request& request,
                            ListId list_id) noexcept;

/// The list, the pool and the request's Listener must have room.
EVENTSYS_INLINE SubscriptionId add_listener(EventSource& source, ListenerList& list,
                                            const Request& request, ListId list_id) noexcept {
  return list.has_array() ? add_to_array(source, list, request, list_id)
                          : add_lone(source, list, request, list_id);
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

SubscriptionId report_null(Core* core, const EventType& type);

// The result of each is empty if the bus refused, or is gone.
SubscriptionId subscribe_unkeyed(Core& core, EventType& type, const Request& request);
SubscriptionId subscribe_at_key(Core& core, EventType& type, const Request& request);
SubscriptionId subscribe_boxed(Core& core, EventType& type, const Request& request);

EVENTSYS_INLINE Handle connect(Core& core, EventType& type, const Request& request) {
  EVENTSYS_CHECK_THREAD(core, Handle());
  if (request.needs_box()) return Handle(core, subscribe_boxed(core, type, request));
  const auto subscribe = request.traits.keyed ? &subscribe_at_key : &subscribe_unkeyed;
  if (request.listener != nullptr) request.listener->reserve(core);
  return Handle(core, subscribe(core, type, request));
}

Handle attach(Core& core, Observer& observer, Interest interest);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "subscribe.ipp"
#endif

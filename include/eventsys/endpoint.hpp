// The calls that a bus and `bus.at(key)` have in common. Include bus.hpp to use them.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "detail/handler.hpp"
#include "detail/sending.hpp"
#include "listener.hpp"

namespace ev {
namespace detail {

/// The library's way into the private parts of public classes.
struct Access {
  template <class Owner>
  EVENTSYS_INLINE static Core& core(const Owner& owner) noexcept {
    return *owner.core_;
  }
  template <class Owner>
  EVENTSYS_INLINE static EventKey key(const Owner& owner) noexcept {
    return owner.key();
  }
  template <class T, class... Args>
  static T make(Args&&... args) {
    return T(std::forward<Args>(args)...);
  }
  template <class T, class... Args>
  static T* construct(void* where, Args&&... args) {
    return ::new (where) T(std::forward<Args>(args)...);
  }
  EVENTSYS_INLINE static Connection connection(Core& core, NodeId id) noexcept {
    return Connection(core, id);
  }
  /// An empty handle that `listener` holds, to be filled in before any other use of it.
  EVENTSYS_NOINLINE static Connection* new_follower(const Listener& listener) {
    listener.make_room();
    listener.held_.push_back(Listener::Held{Connection(), true});
    return &listener.held_.back().connection;
  }
};

EVENTSYS_COLD inline void report_null(const Core& core, const EventType& type) {
  report_joined(&core, {"a null object, method or function cannot subscribe to ",
                        name_of(type).c_str(), "."});
}

/// Gives a new listener the retained value, if the raise that left it would have reached it.
EVENTSYS_NOINLINE inline void catch_up_with(Core& core, Channel& channel, NodeId id) {
  Retained* retained = channel.retained;
  if (retained == nullptr || !retained->has_value) return;  // An observer may have ended it.
  const EventKey key = core.nodes[id].list->key();
  if (key.has_value() && key != retained->key) return;
  // A caller that gets an exception gets no handle with which to end the subscription.
  ScopedConnection unless_thrown = Access::connection(core, id);
  retained->deliver(*retained, core, channel, id);
  unless_thrown.release();
}

/// Subscribes `handler`, and consumes its hold on its box. `follower` may be null.
EVENTSYS_NOINLINE inline Connection connect(Core& core, EventType& type, EventKey key,
                                            const Handler& handler, Connection* follower,
                                            OptionBits options, SourceLocation where) {
  Box* const box = handler.box();
  const auto consume = finally([box] { release(box); });
  Connection connection;
  EVENTSYS_CHECK_THREAD(core, connection);
  if (handler.thunk == nullptr) {
    report_null(core, type);
    return connection;
  }
  Channel* channel = core.closed ? nullptr : open_channel(core, type);
  if (channel == nullptr) return connection;
  const bool catching_up = (options.flags & catches_up) != 0 && channel->retained != nullptr;
  if (catching_up && !may_deliver(core, channel->name.c_str())) return connection;

  ListenerList& list = key.has_value() ? open_list(*channel, key) : channel->unkeyed;
  auto undo = finally([&list] { drop_if_unused(list); });
  const NodeId id = add(core, list, handler, options, where);
  undo.dismiss();
  connection = Access::connection(core, id);
  if (follower != nullptr) *follower = connection;
  if (core.is_observed()) announce_listener(core, id, true);
  if (catching_up) catch_up_with(core, *channel, id);
  return connection;
}

inline ScopedConnection attach(Core& core, Observer& observer, Interest interest) {
  EVENTSYS_CHECK_THREAD(core, ScopedConnection());
  if (core.closed) return ScopedConnection();
  return Access::connection(core, add_observer(core, observer, interest));
}

EVENTSYS_BEGIN_CONVERSIONS
template <class T>
Connection* follower_in(std::true_type /*is a Listener*/, const T* object) {
  // Only this cast also reaches a private base.
  return object != nullptr ? Access::new_follower(*(const Listener*)object) : nullptr;
}
EVENTSYS_END_CONVERSIONS
inline Connection* follower_in(std::false_type, const void*) noexcept { return nullptr; }

/// Picks among overloads of a method's name. `T` may be anything.
template <class E, class T>
using ExactMethod =
    typename Form<Bare<E>>::template Method<Select<std::is_class<T>::value, Bare<T>, Access>>;

/// Tells `subscribe(object, method)` from `subscribe(function, options)`.
template <class Method>
using IfMethod = typename std::enable_if<!std::is_same<Method, Options>::value, Connection>::type;

/// On a Bus these calls have no key. On `bus.at(key)` they have that key.
template <class Self>
class Endpoint {
 public:
  /// Calls `handler` on each raise of `E`. It may be any callable, move-only too, that takes a
  /// struct event or a trait's parameters, and may return `Flow`. The subscription lasts until it
  /// is ended, whether or not the result is kept.
  template <class E, class F>
  Connection subscribe(F&& handler, Options options = Options(),
                       SourceLocation where = SourceLocation::current()) {
    using Shape = Form<Bare<E>>;
    static_cast<void>(Fits<Shape, typename std::decay<F>::type>());
    return connect(core(), TypeOf<Bare<E>>::value, endpoint_key(),
                   make_handler<Shape>(static_cast<F&&>(handler)), nullptr, bits_of(options),
                   where);
  }

  /// Calls `method` on `object`. Unless `T` derives from Listener, the subscription must be ended
  /// before the object is destroyed or moved.
  template <class E, class T, class Method = ExactMethod<E, T>>
  IfMethod<Method> subscribe(T* object, Method method, Options options = Options(),
                             SourceLocation where = SourceLocation::current()) {
    using Bound = BoundMethod<T, Method>;
    static_assert(!Fits<Form<Bare<E>>, Bound>::value || sizeof(Bound) <= sizeof(Closure),
                  "eventsys: this member pointer is larger than the platform's largest");
    const Bound bound = {const_cast<Bare<T>*>(object), method};
    return connect(core(), TypeOf<Bare<E>>::value, endpoint_key(),
                   method_handler(&call_run<Form<Bare<E>>, Bound, Home::node>, &bound, sizeof bound,
                                  !is_null(method)),
                   follower_in(Flag<__is_base_of(Listener, T)>(), object), bits_of(options), where);
  }

#if EVENTSYS_HAS_AUTO_PARAMETERS
  /// The same with the method bound at compile time, so that it inlines. Needs C++17.
  template <class E, auto Method, class T>
  Connection subscribe(T* object, Options options = Options(),
                       SourceLocation where = SourceLocation::current()) {
    using Bound = FixedMethod<T, decltype(Method), Method>;
    static_cast<void>(Fits<Form<Bare<E>>, Bound>());
    const Bound bound = {const_cast<Bare<T>*>(object)};
    return connect(core(), TypeOf<Bare<E>>::value, endpoint_key(),
                   method_handler(&call_run<Form<Bare<E>>, Bound, Home::slot>, &bound, sizeof bound,
                                  Method != decltype(Method)()),
                   follower_in(Flag<__is_base_of(Listener, T)>(), object), bits_of(options), where);
  }
#endif

  /// Ends `object`'s method subscriptions to `E` at this key, or at none, and returns how many.
  /// The pointer must be the one that `subscribe` got, not one to another of its bases.
  template <class E>
  std::size_t unsubscribe(const void* object) {
    return remove_methods(core(), &TypeOf<Bare<E>>::value, endpoint_key(), object);
  }

  /// How many listeners `E` has at this key, or at none.
  template <class E>
  std::size_t listener_count() const {
    Channel* channel = nullptr;
    if (!find_channel(core(), TypeOf<Bare<E>>::value, channel) || channel == nullptr) return 0;
    const ListenerList* list = channel->list_at(endpoint_key());
    return list != nullptr ? list->live() : 0;
  }

  /// Calls the listeners now: those of this key first, then those of no key. True if one stopped
  /// it. Write `raise(event)`, or `raise<E>(arguments...)` with a trait's parameters or a struct's
  /// fields.
  template <class E = Deduced, class... Args>
  EVENTSYS_INLINE bool raise(Args&&... args) {
    using Event = EventOf<E, Args...>;
    using Maker = Select<CanRaise<Event, Args...>::value, MakerOf<Event, Args...>, NoMaker>;
    return Maker::with_view(RaiseView<Self::has_key>{core(), TypeOf<Event>::value, endpoint_key()},
                            static_cast<Args&&>(args)...);
  }

  /// Queues the event for `Bus::drain`. Arguments are as for `raise`, and are copied or moved now.
  template <class E = Deduced, class... Args>
  EVENTSYS_INLINE void post(Args&&... args) {
    using Event = EventOf<E, Args...>;
    using Maker =
        Select<CanStore<Event, Args...>::value, PostMaker<Event, Self::has_key, Args...>, NoMaker>;
    Maker::with_view(PostToQueue{core(), TypeOf<Event>::value, endpoint_key()},
                     static_cast<Args&&>(args)...);
  }

  /// Like `post`, but first drops the pending `post_latest` of this event and key.
  template <class E = Deduced, class... Args>
  EVENTSYS_INLINE void post_latest(Args&&... args) {
    using Event = EventOf<E, Args...>;
    with_parcel<Event>(CanStore<Event, Args...>(), PostLatest{core(), endpoint_key()},
                       std::forward<Args>(args)...);
  }

 private:
  friend Self;
  Endpoint() = default;

  EVENTSYS_INLINE Core& core() const noexcept {
    return Access::core(static_cast<const Self&>(*this));
  }
  EVENTSYS_INLINE EventKey endpoint_key() const noexcept {
    return Access::key(static_cast<const Self&>(*this));
  }
};

}  // namespace detail
}  // namespace ev

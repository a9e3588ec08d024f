// The event bus. Whoever raises an event knows nothing of who listens.
//
//   struct Damage { int amount; };
//   ev::Bus bus;
//   bus.subscribe<Damage>([](const Damage& damage) { ... });
//   bus.raise(Damage{5});             // now
//   bus.at(entity).post(Damage{5});   // for one entity, at the next bus.drain()
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <atomic>
#include <chrono>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "detail/typed/checks.hpp"
// The checks come before the rest, for shorter errors.
#include "connection.hpp"
#include "detail/engine/default_bus.hpp"
#include "detail/engine/drain.hpp"
#include "detail/engine/teardown.hpp"
#include "detail/engine/unsubscribe.hpp"
#include "detail/engine/upkeep.hpp"
#include "detail/support/finite.hpp"
#include "detail/typed/calls.hpp"
#include "detail/typed/weak_requests.hpp"
#include "error.hpp"
#include "event.hpp"
#include "listener.hpp"
#include "memory_resource.hpp"
#include "observer.hpp"

namespace ev {

/// Ties a callable to a `std::shared_ptr` or `std::weak_ptr`, for `subscribe`. The object is held
/// weakly, and lives through each call. The subscription ends when it expires. It is freed by the
/// next raise that would call it, or as new weak ones are added.
template <class Pointer, class F>
detail::WhileAlive<detail::WeakOf<Pointer>, typename std::decay<F>::type> while_alive(
    const Pointer& object, F&& callable) {
  return {object, std::forward<F>(callable)};
}

/// A bus seen at one key, from `Bus::at`. It is cheap to copy, and must not outlive the bus. Its
/// calls are those of Bus, for the listeners of that key.
class KeyedBus {
 public:
  /// Calls `handler` on each raise of `E` at this key.
  template <class E, class F = detail::OverloadThatFits<E, detail::NoObject>>
  Connection subscribe(F&& handler, Options options = Options(),
                       SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, typename std::decay<F>::type>());
    return connect_erased(detail::TargetOf<E>::value,
                          detail::callable_request<E>(static_cast<F&&>(handler),
                                                      detail::KindOf<F>(), {key_, options, where}));
  }

  /// Calls `method` on `object` on each raise of `E` at this key.
  template <class E, class T, class Method = detail::ExactMethod<E, T>>
  detail::IfMethod<Method> subscribe(T* object, Method method, Options options = Options(),
                                     SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, detail::MethodBinding<T, Method>>());
    return connect_erased(detail::TargetOf<E>::value,
                          detail::method_request<E>(object, method, {key_, options, where}));
  }

  /// Calls `method` on an object in a `std::shared_ptr` or `std::weak_ptr`, which is held weakly.
  template <class E, class Pointer,
            class Method = detail::OverloadThatFits<E, detail::Pointee<Pointer>>>
  detail::IfOtherMethod<Pointer, Method> subscribe(
      const Pointer& object, Method method, Options options = Options(),
      SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, detail::MethodBinding<detail::Pointee<Pointer>, Method>>());
    return connect_erased(detail::TargetOf<E>::value,
                          detail::method_request<E>(object, method, {key_, options, where}));
  }

#if EVENTSYS_HAS_AUTO_PARAMETERS
  /// Binds the method at compile time. Needs C++17.
  template <class E, auto Method, class T>
  Connection subscribe(T* object, Options options = Options(),
                       SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, detail::FixedMethodBinding<T, decltype(Method), Method>>());
    return connect_erased(
        detail::TargetOf<E>::value,
        detail::fixed_method_request<E, decltype(Method), Method>(object, {key_, options, where}));
  }
#endif

  /// Ends `object`'s method subscriptions to `E` at this key, and returns how many.
  template <class E>
  std::size_t unsubscribe(const void* object) {
    return unsubscribe_object(*core_, detail::TargetOf<E>::value, key_,
                              detail::AnyMethodOf{object});
  }

  /// Ends the subscriptions of one of `object`'s methods to `E` at this key, and returns how many.
  template <class E, class T, class Method = detail::OverloadThatFits<E, T>>
  std::size_t unsubscribe(T* object, Method method) {
    static_cast<void>(detail::Fits<E, detail::MethodBinding<T, Method>>());
    return unsubscribe_method(*core_, detail::TargetOf<E>::value, key_,
                              detail::one_method_of(object, method));
  }

  /// Ends a function's subscriptions to `E` at this key, and returns how many.
  template <class E, class Function = detail::OverloadThatFits<E, detail::NoObject>>
  detail::IfFunctionName<Function> unsubscribe(Function function) {
    return unsubscribe_function(*core_, detail::TargetOf<E>::value, key_,
                                detail::one_function(function));
  }

  /// Ends `E`'s listeners at this key, and returns how many.
  template <class E>
  std::size_t clear_listeners() {
    return clear_listeners_of(*core_, detail::TargetOf<E>::value, detail::equal_to(key_));
  }

  /// Destroys the pending posts at this key, of `E` or of every event, and returns how many.
  template <class E>
  std::size_t discard() {
    return discard_posts(*core_, &detail::TargetOf<E>::value, detail::equal_to(key_));
  }
  std::size_t discard_all() {
    return detail::discard_posts(*core_, nullptr, detail::equal_to(key_));
  }

  /// Ends this key's listeners, pending posts, retained values, timers and mail, of every event,
  /// and returns how many. It leaves those at an equal number of another kind; see EventKey.
  ///
  /// Its time grows with the number of event types, clocks and senders, not of other keys. For that
  /// it indexes the pending posts, mail and timers, each once. Later timers are indexed as they
  /// start.
  std::size_t clear() { return detail::clear(*core_, detail::only(key_)); }

  /// How many listeners `E` has at this key.
  template <class E>
  std::size_t listener_count() const {
    return count_listeners(*core_, detail::TargetOf<E>::value, key_);
  }

  /// Calls this key's listeners now, then those of no key. True if one stopped the raise.
  template <class E = detail::Deduced, class... Args>
  EVENTSYS_RAISING bool raise(Args&&... args) {
    using Event = detail::EventOf<E, Args...>;
    using Maker = detail::RaiseMaker<detail::CanRaise<Event, Args...>::value, Event, Args...>;
    const detail::HoldFor<Maker> hold(*core_);
    return Maker::with_view(
        detail::RaiseAtKey{*core_, detail::TypeOf<Event>::value, key_, EVENTSYS_RAISER()},
        static_cast<Args&&>(args)...);
  }

  /// Queues the event, to be raised at this key by `Bus::drain`.
  template <class E = detail::Deduced, class... Args>
  EVENTSYS_INLINE void post(Args&&... args) {
    using Event = detail::EventOf<E, Args...>;
    using Maker = detail::PostMaker<detail::CanStore<Event, Args...>::value,
                                    detail::IsPlain<Event>::value, Event, Args...>;
    const detail::HoldFor<Maker> hold(*core_);
    Maker::with_view(detail::PostToQueue{*core_, detail::TypeOf<Event>::value, key_},
                     static_cast<Args&&>(args)...);
  }

  /// Like `post`, but first drops the pending `post_latest` of this event and key.
  template <class E = detail::Deduced, class... Args>
  EVENTSYS_INLINE void post_latest(Args&&... args) {
    using Event = detail::EventOf<E, Args...>;
    detail::with_builder<Event>(detail::CanStore<Event, Args...>(),
                                detail::PostLatest{*core_, key_}, static_cast<Args&&>(args)...);
  }

 private:
  friend class Bus;
  friend struct detail::Access;

  EVENTSYS_INLINE KeyedBus(detail::Core* bus_core, EventKey bus_key) noexcept
      : core_(bus_core), key_(bus_key) {}
  detail::Core& core() const noexcept { return *core_; }
  EventKey key() const noexcept { return key_; }

  template <class Target>
  EVENTSYS_INLINE Connection connect_erased(Target& target, const detail::Request& request) {
    using detail::connect;  // Not a user's name, which could hide the overloads of opt-in parts.
    return Connection(connect(*core_, target, request));
  }

  detail::Core* core_;
  EventKey key_;
};

/// One thread at a time may use a bus; others reach it through a Mailbox. Handlers may do anything
/// with it, including destroy it.
class Bus {
 public:
  /// Takes its memory from the global heap.
  Bus() : core_(detail::new_core(detail::Resource())) {}

  /// Takes its memory from `resource`, which must outlive the bus and its handles.
  explicit Bus(MemoryResource& resource)
      : core_(detail::new_core(detail::erase_resource(resource))) {}

  /// Takes its memory from a `std::pmr::memory_resource`, which must outlive the bus and its
  /// handles. It is a template so that this header need not include <memory_resource>.
  template <class Pmr, class = decltype(std::declval<Pmr&>().is_equal(std::declval<Pmr&>())),
            class = detail::IfNotDerived<MemoryResource, Pmr>>
  explicit Bus(Pmr& resource) : core_(detail::new_core(detail::erase_resource(resource))) {}

  Bus(const Bus&) = delete;
  Bus& operator=(const Bus&) = delete;

  /// Handles, timers, mailboxes, links and raises under way follow the bus. A pointer to it does
  /// not, nor does `set_default_bus`. `other` can then be assigned to or destroyed; any other use
  /// is an Error, which ends the program where the call is `noexcept`. With NDEBUG, `raise`,
  /// `post`, `unsubscribe` and `at` do not check for that.
  Bus(Bus&& other) noexcept : core_(other.core_) { other.core_ = nullptr; }

  /// Takes over `other` as the move constructor does, and ends what this bus held as its destructor
  /// would.
  Bus& operator=(Bus&& other) noexcept {
    Bus old(std::move(other));  // Ending it comes last: its captures may own either bus.
    std::swap(core_, old.core_);
    return *this;
  }

  /// Ends every subscription, timer and waiting task, destroys every pending post, and closes its
  /// mailboxes.
  ~Bus() {
    if (core_ != nullptr) detail::close(*core_);
  }

  /// The bus at a key, which is any integer or enum of up to 64 bits, or a class that converts to
  /// one.
  EVENTSYS_INLINE KeyedBus at(EventKey event_key) noexcept {
    return KeyedBus(&hot_core(), event_key);
  }

  /// Calls `handler` on each raise of `E`. It may be any callable, move-only too, that takes a
  /// struct event, a trait's parameters or nothing, and may return `Flow`. It may also be a
  /// coroutine that returns Task, and takes its event by value. The subscription lasts until it is
  /// ended, whether or not the result is kept. Of an overloaded function or method, the overload
  /// that fits is chosen.
  ///
  /// A callable of up to 16 bytes that is trivial to copy and destroy is called as a copy, unless
  /// it is a `mutable` lambda or its call operator is not `const`. What a call changes in a
  /// `mutable` member is kept when it returns. So a nested call does not see that change, and its
  /// own is overwritten.
  ///
  /// A subscription that outranks an older one makes the next raise sort the list, and copies the
  /// list if a raise is calling it.
  template <class E, class F = detail::OverloadThatFits<E, detail::NoObject>>
  Connection subscribe(F&& handler, Options options = Options(),
                       SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, typename std::decay<F>::type>());
    return connect_erased(
        detail::TargetOf<E>::value,
        detail::callable_request<E>(static_cast<F&&>(handler), detail::KindOf<F>(),
                                    {key(), options, where}));
  }

  /// Calls `method` on `object`. Unless `T` derives from Listener, the subscription must be ended
  /// before the object is destroyed or moved.
  template <class E, class T, class Method = detail::ExactMethod<E, T>>
  detail::IfMethod<Method> subscribe(T* object, Method method, Options options = Options(),
                                     SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, detail::MethodBinding<T, Method>>());
    return connect_erased(detail::TargetOf<E>::value,
                          detail::method_request<E>(object, method, {key(), options, where}));
  }

  /// Calls `method` on an object in a `std::shared_ptr` or `std::weak_ptr`. It is held weakly, and
  /// lives through each call. The subscription ends when it expires.
  template <class E, class Pointer,
            class Method = detail::OverloadThatFits<E, detail::Pointee<Pointer>>>
  detail::IfOtherMethod<Pointer, Method> subscribe(
      const Pointer& object, Method method, Options options = Options(),
      SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, detail::MethodBinding<detail::Pointee<Pointer>, Method>>());
    return connect_erased(detail::TargetOf<E>::value,
                          detail::method_request<E>(object, method, {key(), options, where}));
  }

#if EVENTSYS_HAS_AUTO_PARAMETERS
  /// Binds the method at compile time, so that it inlines. Needs C++17.
  template <class E, auto Method, class T>
  Connection subscribe(T* object, Options options = Options(),
                       SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, detail::FixedMethodBinding<T, decltype(Method), Method>>());
    return connect_erased(
        detail::TargetOf<E>::value,
        detail::fixed_method_request<E, decltype(Method), Method>(object, {key(), options, where}));
  }
#endif

  /// Ends `object`'s method subscriptions to `E` that have no key, and returns how many. The
  /// pointer must be the one that `subscribe` got, not one to another of its bases. An object and
  /// its first member have one address, and count as one.
  template <class E>
  std::size_t unsubscribe(const void* object) {
    return at(key()).unsubscribe<E>(object);
  }

  /// Ends the subscriptions of one of `object`'s methods to `E` that have no key, and returns how
  /// many. It searches the object's other subscriptions to that event and key.
  template <class E, class T, class Method = detail::OverloadThatFits<E, T>>
  std::size_t unsubscribe(T* object, Method method) {
    static_cast<void>(detail::Fits<E, detail::MethodBinding<T, Method>>());
    return at(key()).unsubscribe<E>(object, method);
  }

  /// Ends a function's subscriptions to `E` that have no key, and returns how many.
  template <class E, class Function = detail::OverloadThatFits<E, detail::NoObject>>
  detail::IfFunctionName<Function> unsubscribe(Function function) {
    return at(key()).unsubscribe<E>(function);
  }

  /// Ends `object`'s method subscriptions to every event at every key, and returns how many.
  ///
  /// This builds an index of objects, as does `unsubscribe` among more than 8 listeners. If the
  /// global heap has no memory for it, they search all subscriptions. A bus with its own resource
  /// sets that memory aside: 15 bytes a subscription.
  std::size_t unsubscribe_all(const void* object);

  /// Ends `E`'s listeners at every key and at none, and returns how many.
  template <class E>
  std::size_t clear_listeners() {
    return clear_listeners_of(core(), detail::TargetOf<E>::value, detail::every_key());
  }

  /// Destroys the pending posts of `E`, or of every event, at every key and at none. Returns how
  /// many.
  template <class E>
  std::size_t discard() {
    return discard_posts(core(), &detail::TargetOf<E>::value, detail::every_key());
  }
  std::size_t discard_all();

  /// Ends all listeners, pending posts, retained values and timers, and what mailboxes hold, and
  /// returns how many. A task that has nothing left to wait for is cancelled. Observers, settings
  /// and what links share stay, and retained events go on being retained. What destructors
  /// subscribe or post during this call stays too.
  std::size_t clear();

  /// How many listeners `E` has that have no key, paused ones included. It looks at each one if
  /// some are weak or are coroutines.
  template <class E>
  std::size_t listener_count() const {
    return count_listeners(core(), detail::TargetOf<E>::value, key());
  }

  /// Calls the listeners that have no key, now. True if one stopped the raise. Write
  /// `raise(event)`, or `raise<E>(arguments...)` with a trait's parameters or a struct's fields.
  /// As in braces, fields that are left out at the end get their default or zero. A writable
  /// event that is `const` is raised as a copy.
  ///
  /// With RTTI, raising an object as its polymorphic base is an error if the base has no listener
  /// and is not retained, while the raise would have reached a listener of the object's own type.
  /// If that type bubbles, a listener at any key counts.
  template <class E = detail::Deduced, class... Args>
  EVENTSYS_RAISING bool raise(Args&&... args) {
    using Event = detail::EventOf<E, Args...>;
    using Maker = detail::RaiseMaker<detail::CanRaise<Event, Args...>::value, Event, Args...>;
    const detail::HoldFor<Maker> hold(hot_core());
    return Maker::with_view(
        detail::RaiseOnBus{hot_core(), detail::TypeOf<Event>::value, EVENTSYS_RAISER()},
        static_cast<Args&&>(args)...);
  }

  /// Queues the event for `drain`. Arguments are as for `raise`, and are copied or moved now. The
  /// copy lives until its handlers return, and they may move from it if it is writable.
  ///
  /// Slicing does not compile. With RTTI, a polymorphic object behind a base reference is caught at
  /// run time. To post a callable as an event, name its type: `post<std::function<void()>>(f)`.
  template <class E = detail::Deduced, class... Args>
  EVENTSYS_INLINE void post(Args&&... args) {
    using Event = detail::EventOf<E, Args...>;
    using Maker = detail::PostMaker<detail::CanStore<Event, Args...>::value,
                                    detail::IsPlain<Event>::value, Event, Args...>;
    const detail::HoldFor<Maker> hold(hot_core());
    Maker::with_view(detail::PostToQueue{hot_core(), detail::TypeOf<Event>::value, key()},
                     static_cast<Args&&>(args)...);
  }

  /// Like `post`, but first drops the pending `post_latest` of this event that has no key. The
  /// oldest one keeps its place once a drain has begun, so it arrives however often it is renewed.
  /// At most two are pending for one event and key.
  template <class E = detail::Deduced, class... Args>
  EVENTSYS_INLINE void post_latest(Args&&... args) {
    using Event = detail::EventOf<E, Args...>;
    detail::with_builder<Event>(detail::CanStore<Event, Args...>(),
                                detail::PostLatest{core(), key()}, static_cast<Args&&>(args)...);
  }

  /// Raises, in order, the posts that are pending now, and returns how many. Inside another drain
  /// it does nothing.
  std::size_t drain() { return drain_up_to(static_cast<std::size_t>(-1)); }

  /// Raises at most `count` of the pending posts, and returns how many. The rest stay queued, in
  /// order.
  std::size_t drain_up_to(std::size_t count) { return detail::drain_up_to(core(), count); }

  /// Raises pending posts until `budget` has passed on `steady_clock`. The clock is read after each
  /// post, so the first is delivered however small the budget is. NaN and infinity are errors.
  template <class Rep, class Period>
  std::size_t drain_for(std::chrono::duration<Rep, Period> budget) {
    return detail::is_finite<Rep>(budget) ? detail::drain_for(core(), budget)
                                          : detail::refuse_budget(core());
  }

  /// How many posts wait for a drain.
  std::size_t pending() const noexcept;

  /// The key of the innermost raise under way, if it has one. It is unspecified while a handler is
  /// suspended in another fiber, and until all such handlers have ended.
  EventKey current_key() const noexcept;

  /// Keeps a copy of the last `E` that the `before_keys` listeners let through from now on, for
  /// `ev::catch_up` subscribers. There is one value per event: a subscriber at a key gets it only
  /// if it was raised at that key. Disconnecting the result drops the value and stops retaining.
  /// Repeated calls return the same, but only the module that called first can end it.
  ///
  /// Each subscriber gets a fresh copy of a writable event, as the `before_keys` listeners left it.
  /// One that subscribes while they are still running gets the value once they let it through. A
  /// raise allocates if it replaces a value that is in use.
  template <class E>
  EVENTSYS_INLINE Connection retain() {
    using Event = detail::Bare<E>;
    return Connection(detail::retain(core(), detail::TypeOf<Event>::value,
                                     detail::retention_type<Event>(detail::CanCopy<Event>()), false,
                                     detail::this_module()));
  }

  /// Retains a value of `E` for each key, and one for no key, also if `E` was retained already. A
  /// subscriber that has no key gets them all, oldest first. A key's first raise allocates, and its
  /// value stays until `at(key).clear()`.
  template <class E>
  EVENTSYS_INLINE Connection retain(PerKey) {
    using Event = detail::Bare<E>;
    return Connection(detail::retain(core(), detail::TypeOf<Event>::value,
                                     detail::retention_type<Event>(detail::CanCopy<Event>()), true,
                                     detail::this_module()));
  }

  /// Attaches an observer for as long as the result is kept. The observer must live that long.
  ScopedConnection observe(Observer& observer);

  /// The events that were registered, subscribed to, retained, posted, or raised while observed, in
  /// no particular order.
  std::vector<EventInfo> events() const;

  /// The live subscriptions. Those of one event and key are together, in calling order.
  std::vector<SubscriptionInfo> subscriptions() const;

  /// The bytes that the bus, its handles, its `Listener`s and its timers now hold, whether from a
  /// resource or from the global heap.
  std::size_t memory_used() const noexcept;

  /// Gives back the memory that the bus, its timers and its mailboxes keep for reuse. It changes
  /// nothing else, and a handler may call it, though the queue's memory stays during a drain.
  /// The queue grows in chunks of 32 KiB.
  void shrink_to_fit();

  /// Replaces the default, which throws the Error, or prints it and aborts in a build without
  /// exceptions. Null restores the default. The handler may use the bus, but a call of its own that
  /// fails does nothing, and is not reported.
  EVENTSYS_INLINE void set_error_handler(ErrorHandler handler) {
    detail::set_error_handler(core(), std::move(handler), detail::this_module());
  }

  /// How many raises may be under way at once: at least 1, and 256 by default. A handler that is
  /// suspended in a fiber counts as one.
  ///
  /// Going past it is an error that names the cycle. Raises of the cycle's events then do nothing
  /// until the outermost raise ends, whoever catches the error. Other events go on, and one that
  /// meets the limit gets an error of its own. If it does so 16 times with no cycle in sight, it
  /// counts as part of a long cycle.
  ///
  /// A cycle is named whole if it is at most three quarters of the limit long, and at most 128. Of
  /// a longer one, the error names the last nine events. With suspended fibers, the names are
  /// unspecified.
  void set_nesting_limit(std::size_t raises);

  /// How many bytes pending posts may take, 256 MiB by default. A post counts its own size and a
  /// header of 16 to 40 bytes, or up to 56 if a link's peer caused it, but no memory that it points
  /// to.
  void set_queue_limit(std::size_t bytes) noexcept;

 private:
  friend struct detail::Access;

  explicit Bus(detail::Core* static_core) noexcept : core_(static_core) {}
  EVENTSYS_INLINE detail::Core& core() const {
    if (EVENTSYS_UNLIKELY(core_ == nullptr)) detail::fail_moved_from();
    return *core_;
  }
  /// For calls that are so short that the check would show.
  EVENTSYS_INLINE detail::Core& hot_core() const {
#ifdef NDEBUG
    return *core_;
#else
    return core();
#endif
  }
  EVENTSYS_INLINE static constexpr EventKey key() noexcept { return EventKey(); }

  template <class Target>
  EVENTSYS_INLINE Connection connect_erased(Target& target, const detail::Request& request) {
    using detail::connect;  // Not a user's name, which could hide the overloads of opt-in parts.
    return Connection(connect(core(), target, request));
  }

  detail::Core* core_;
};

namespace detail {

Bus& start_default_bus(DefaultBus& state) noexcept;

}  // namespace detail

/// The bus of the classic API. A DLL, or a library built with hidden visibility, has its own until
/// it calls `set_default_bus`.
inline Bus& default_bus() noexcept {
  Bus* bus = detail::default_bus_state.current.load(std::memory_order_acquire);
  return EVENTSYS_LIKELY(bus != nullptr) ? *bus
                                         : detail::start_default_bus(detail::default_bus_state);
}

/// Makes `bus` the default, until null restores the original. Do that before `bus` is destroyed.
inline void set_default_bus(Bus* bus) noexcept {
  detail::default_bus_state.current.store(bus, std::memory_order_release);
}

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/bus/bus.ipp"
#endif

EVENTSYS_END_HEADER

// The classic API: four calls on the default bus.
//
//   DECLARE_EVENT_TRAIT(DoorUsed, int, float, unsigned&);
//
//   ev::register_event<DoorUsed>();
//   ev::subscribe_event<DoorUsed>(this, &Room::OnDoor);
//   ev::raise_event<DoorUsed>(id, angle, outCount);
//   ev::unsubscribe_event<DoorUsed>(this);
//
// Each call does what the Bus member of the like name does; see eventsys/bus.hpp.
#pragma once

#include "eventsys/detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstddef>
#include <memory>
#include <utility>

#include "eventsys/detail/typed/checks.hpp"
// The checks come before the rest, for shorter errors.
#include "eventsys/bus.hpp"
#include "eventsys/detail/engine/signal.hpp"

namespace ev {
namespace detail {

struct CallSignal {
  Signal& signal;
  const EventType& type;

  bool refuse_to_slice() const { return report_sliced_raise(nullptr, type); }
  EVENTSYS_INLINE bool operator()(AnyView view) const {
    return call_signal(signal, type, view.address);
  }
};

}  // namespace detail

/// Optional, and may be repeated. It lists `E` in `Bus::events`, and reports at once if another
/// module declares it differently. The types behind reference parameters are compared too, unless a
/// file of the module sees them only as incomplete.
template <class E>
void register_event() {
  detail::Core& core = detail::Access::core(default_bus());
  EVENTSYS_CHECK_THREAD(core, );
  detail::open_channel(core, detail::TypeOf<detail::Bare<E>>::value);
}

/// Subscribes any callable.
template <class E, class F = detail::OverloadThatFits<E, detail::NoObject>>
Connection subscribe_event(F&& handler, Options options = Options(),
                           SourceLocation where = SourceLocation::current()) {
  return default_bus().subscribe<E>(std::forward<F>(handler), options, where);
}

/// Subscribes a method of `object`.
template <class E, class T, class Method = detail::ExactMethod<E, T>>
detail::IfMethod<Method> subscribe_event(T* object, Method method, Options options = Options(),
                                         SourceLocation where = SourceLocation::current()) {
  return default_bus().subscribe<E>(object, method, options, where);
}

/// Subscribes a method of an object in a `std::shared_ptr` or `std::weak_ptr`, which is held
/// weakly.
template <class E, class Pointer,
          class Method = detail::OverloadThatFits<E, detail::Pointee<Pointer>>>
detail::IfOtherMethod<Pointer, Method> subscribe_event(
    const Pointer& object, Method method, Options options = Options(),
    SourceLocation where = SourceLocation::current()) {
  return default_bus().subscribe<E>(object, method, options, where);
}

#if EVENTSYS_HAS_AUTO_PARAMETERS
/// Subscribes a method that is bound at compile time. Needs C++17.
template <class E, auto Method, class T>
Connection subscribe_event(T* object, Options options = Options(),
                           SourceLocation where = SourceLocation::current()) {
  return default_bus().subscribe<E, Method>(object, options, where);
}
#endif

/// Ends `object`'s method subscriptions to `E`, and returns how many.
template <class E>
std::size_t unsubscribe_event(const void* object) {
  return default_bus().unsubscribe<E>(object);
}

/// Ends the subscriptions of one of `object`'s methods to `E`, and returns how many.
template <class E, class T, class Method = detail::OverloadThatFits<E, T>>
std::size_t unsubscribe_event(T* object, Method method) {
  return default_bus().unsubscribe<E>(object, method);
}

/// Ends a function's subscriptions to `E`, and returns how many.
template <class E, class Function = detail::OverloadThatFits<E, detail::NoObject>>
detail::IfFunctionName<Function> unsubscribe_event(Function function) {
  return default_bus().unsubscribe<E>(function);
}

/// Calls the listeners now. True if one stopped the raise.
template <class E = detail::Deduced, class... Args>
EVENTSYS_RAISING bool raise_event(Args&&... args) {
  using Event = detail::EventOf<E, Args...>;
  using Maker = detail::RaiseMaker<detail::CanRaise<Event, Args...>::value, Event, Args...>;
  detail::Core& core = detail::Access::hot_core(default_bus());
  const detail::HoldFor<Maker> hold(core);
  return Maker::with_view(detail::RaiseOnBus{core, detail::TypeOf<Event>::value, EVENTSYS_RAISER()},
                          static_cast<Args&&>(args)...);
}

/// Queues the event for `drain_events`.
template <class E = detail::Deduced, class... Args>
EVENTSYS_INLINE void post_event(Args&&... args) {
  default_bus().post<E>(std::forward<Args>(args)...);
}

/// Raises the pending posts, and returns how many.
inline std::size_t drain_events() { return default_bus().drain(); }

// NOLINTBEGIN(readability-identifier-naming): the classic API keeps its own names.

/// The four calls as members of a singleton, which has no state of its own.
class EventSystem {
 public:
  EventSystem(const EventSystem&) = delete;
  EventSystem& operator=(const EventSystem&) = delete;

  EVENTSYS_PER_MODULE static EventSystem& Instance() noexcept {
    static EventSystem instance;
    return instance;
  }

  template <class E>
  void RegisterEvent() {
    register_event<E>();
  }

  template <class E, class F = detail::OverloadThatFits<E, detail::NoObject>>
  Connection SubscribeToEvent(F&& handler, Options options = Options(),
                              SourceLocation where = SourceLocation::current()) {
    return default_bus().subscribe<E>(std::forward<F>(handler), options, where);
  }

  template <class E, class T, class Method = detail::ExactMethod<E, T>>
  detail::IfMethod<Method> SubscribeToEvent(T* object, Method method, Options options = Options(),
                                            SourceLocation where = SourceLocation::current()) {
    return default_bus().subscribe<E>(object, method, options, where);
  }

  template <class E, class Pointer,
            class Method = detail::OverloadThatFits<E, detail::Pointee<Pointer>>>
  detail::IfOtherMethod<Pointer, Method> SubscribeToEvent(
      const Pointer& object, Method method, Options options = Options(),
      SourceLocation where = SourceLocation::current()) {
    return default_bus().subscribe<E>(object, method, options, where);
  }

#if EVENTSYS_HAS_AUTO_PARAMETERS
  template <class E, auto Method, class T>
  Connection SubscribeToEvent(T* object, Options options = Options(),
                              SourceLocation where = SourceLocation::current()) {
    return default_bus().subscribe<E, Method>(object, options, where);
  }
#endif

  template <class E>
  std::size_t UnsubscribeFromEvent(const void* object) {
    return unsubscribe_event<E>(object);
  }

  template <class E, class T, class Method = detail::OverloadThatFits<E, T>>
  std::size_t UnsubscribeFromEvent(T* object, Method method) {
    return default_bus().unsubscribe<E>(object, method);
  }

  template <class E, class Function = detail::OverloadThatFits<E, detail::NoObject>>
  detail::IfFunctionName<Function> UnsubscribeFromEvent(Function function) {
    return default_bus().unsubscribe<E>(function);
  }

  template <class E = detail::Deduced, class... Args>
  EVENTSYS_INLINE bool RaiseEvent(Args&&... args) {
    return default_bus().raise<E>(std::forward<Args>(args)...);
  }

 private:
  EventSystem() = default;
};

/// The base of every SpecEvent, through which one can be owned and destroyed.
class BasicEvent {
 public:
  virtual ~BasicEvent() = default;

 protected:
  BasicEvent() = default;
  BasicEvent(BasicEvent&&) = default;
  BasicEvent& operator=(BasicEvent&&) = default;
};

/// One event's listeners, for use as a per-object signal. It keeps the promises of a bus, and its
/// errors are thrown. Moving it moves its subscriptions.
///
/// A cycle is an error after 255 nested calls, on one thread, of SpecEvents that are already in a
/// call, or after one lap of a longer ring.
template <class E>
class SpecEvent : public BasicEvent {
 public:
  /// Subscribes any callable.
  template <class F = detail::OverloadThatFits<E, detail::NoObject>>
  Connection Bind(F&& handler, Options options = Options(),
                  SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, typename std::decay<F>::type>());
    return bind_erased(detail::callable_request<E>(static_cast<F&&>(handler), detail::KindOf<F>(),
                                                   {EventKey(), options, where}));
  }

  /// Subscribes a method of `object`.
  template <class T, class Method = detail::ExactMethod<E, T>>
  detail::IfMethod<Method> Bind(T* object, Method method, Options options = Options(),
                                SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, detail::MethodBinding<T, Method>>());
    return bind_erased(detail::method_request<E>(object, method, {EventKey(), options, where}));
  }

  /// Subscribes a method of an object in a `std::shared_ptr` or `std::weak_ptr`, which is held
  /// weakly.
  template <class Pointer, class Method = detail::OverloadThatFits<E, detail::Pointee<Pointer>>>
  detail::IfOtherMethod<Pointer, Method> Bind(const Pointer& object, Method method,
                                              Options options = Options(),
                                              SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, detail::MethodBinding<detail::Pointee<Pointer>, Method>>());
    return bind_erased(detail::method_request<E>(object, method, {EventKey(), options, where}));
  }

#if EVENTSYS_HAS_AUTO_PARAMETERS
  /// Subscribes a method that is bound at compile time. Needs C++17.
  template <auto Method, class T>
  Connection Bind(T* object, Options options = Options(),
                  SourceLocation where = SourceLocation::current()) {
    static_cast<void>(detail::Fits<E, detail::FixedMethodBinding<T, decltype(Method), Method>>());
    return bind_erased(detail::fixed_method_request<E, decltype(Method), Method>(
        object, {EventKey(), options, where}));
  }
#endif

  /// Ends `object`'s method subscriptions, and returns how many.
  std::size_t Unbind(const void* object) {
    return bound_signal_.unbind(detail::AnyMethodOf{object});
  }

  /// Ends the subscriptions of one of `object`'s methods, and returns how many.
  template <class T, class Method = detail::OverloadThatFits<E, T>>
  std::size_t Unbind(T* object, Method method) {
    static_cast<void>(detail::Fits<E, detail::MethodBinding<T, Method>>());
    return bound_signal_.unbind(detail::one_method_of(object, method));
  }

  /// Ends a function's subscriptions, and returns how many.
  template <class Function = detail::OverloadThatFits<E, detail::NoObject>>
  detail::IfFunctionName<Function> Unbind(Function function) {
    return bound_signal_.unbind(detail::one_function(function));
  }

  /// Ends every subscription, and returns how many.
  std::size_t UnbindAll() { return bound_signal_.unbind_all(); }

  /// How many listeners it has, paused ones included.
  std::size_t ListenerCount() const noexcept { return bound_signal_.size(); }

  /// Calls the listeners. True if one stopped the call.
  template <class... Args>
  EVENTSYS_RAISING bool Call(Args&&... args) const {
    using Event = detail::Bare<E>;
    using Maker = detail::RaiseMaker<detail::CanRaise<Event, Args...>::value, Event, Args...>;
    detail::Signal* const signal = bound_signal_.get();
    if (signal == nullptr) return false;
    const detail::HoldFor<Maker> hold(*signal);
    return Maker::with_view(detail::CallSignal{*signal, detail::TypeOf<Event>::value},
                            static_cast<Args&&>(args)...);
  }

 private:
  EVENTSYS_INLINE Connection bind_erased(const detail::Request& request) {
    return detail::Access::make<Connection>(
        bound_signal_.bind(detail::TypeOf<detail::Bare<E>>::value, request));
  }

  detail::SignalOwner bound_signal_;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace ev

EVENTSYS_END_HEADER

// The library's way into the private parts of public classes.
#pragma once

#include <new>
#include <utility>

#include "handle_set.hpp"

namespace ev {
namespace detail {

struct Access {
  template <class AnyBus>
  EVENTSYS_INLINE static Core& core(const AnyBus& bus) {
    return bus.core();
  }
  template <class AnyBus>
  EVENTSYS_INLINE static Core& hot_core(const AnyBus& bus) {
    return bus.hot_core();
  }
  template <class AnyBus>
  EVENTSYS_INLINE static EventKey key(const AnyBus& bus) noexcept {
    return bus.key();
  }
  template <class AnyCatalog>
  static auto state(const AnyCatalog& catalog) noexcept -> typename AnyCatalog::State {
    return catalog.state_;
  }
  template <class AnyTimers>
  static auto schedule(const AnyTimers& timers) noexcept -> decltype(timers.schedule_) {
    return timers.schedule_;
  }
  template <class AnyListener>
  static HandleSet& handles(const AnyListener& listener) noexcept {
    return listener.held_;
  }
  template <class AnyConnection>
  static const Handle& handle(const AnyConnection& connection) noexcept {
    return connection.handle_;
  }
  /// For a Timer or a Task.
  template <class T>
  static void hand_over(T& thing, HandleSet& owner) {
    thing.hand_over_to(owner);
  }
  template <class T, class... Args>
  static T make(Args&&... args) {
    return T(std::forward<Args>(args)...);
  }
  template <class T, class... Args>
  static T* construct(void* where, Args&&... args) {
    return ::new (where) T(std::forward<Args>(args)...);
  }
};

}  // namespace detail
}  // namespace ev

// eventsys and EnTT behind one interface, so that each piece of everyday work is written once.
//
// Each row has event types of its own, because more uses of one type change what the compiler
// inlines for EnTT.
#pragma once

#include "workload.hpp"

namespace bench {

struct Ours {
  template <class E, auto Method, class T>
  void listen(T& object, int priority = 0) {
    bus.subscribe<E, Method>(&object, ev::priority(priority));
  }
  template <class E, auto Method, class T>
  void listen_at(std::uint32_t key, T& object) {
    bus.at(key).subscribe<E, Method>(&object);
  }
  template <class E, class F>
  void listen_with(F& callable) {
    bus.subscribe<E>(callable);
  }
  template <class E>
  EVENTSYS_INLINE void raise(const E& event) {
    bus.raise(event);
  }
  template <class E>
  EVENTSYS_INLINE void raise_at(std::uint32_t key, const E& event) {
    bus.at(key).raise(event);
  }
  /// For the key's listeners and the unkeyed ones.
  template <class E>
  EVENTSYS_INLINE void raise_at_and_for_all(std::uint32_t key, const E& event) {
    bus.at(key).raise(event);
  }
  template <class E>
  EVENTSYS_INLINE void post(E&& event) {
    bus.post(static_cast<E&&>(event));
  }
  template <class E>
  EVENTSYS_INLINE void post_at(std::uint32_t key, const E& event) {
    bus.at(key).post(event);
  }
  EVENTSYS_INLINE void drain() { bus.drain(); }

  ev::Bus bus;
};

#ifdef BENCH_ENTT
struct Entt {
  /// EnTT has no priorities: its users connect in the order that they need.
  template <class E, auto Method, class T>
  void listen(T& object, int /*priority*/ = 0) {
    dispatcher.sink<E>().template connect<Method>(object);
  }
  template <class E, auto Method, class T>
  void listen_at(std::uint32_t key, T& object) {
    dispatcher.sink<E>(key).template connect<Method>(object);
  }
  template <class E, class F>
  void listen_with(F& callable) {
    dispatcher.sink<E>().template connect<&F::operator()>(callable);
  }
  template <class E>
  EVENTSYS_INLINE void raise(const E& event) {
    dispatcher.trigger(event);
  }
  template <class E>
  EVENTSYS_INLINE void raise_at(std::uint32_t key, const E& event) {
    dispatcher.trigger(key, event);
  }
  template <class E>
  EVENTSYS_INLINE void raise_at_and_for_all(std::uint32_t key, const E& event) {
    dispatcher.trigger(key, event);
    dispatcher.trigger(event);
  }
  template <class E>
  EVENTSYS_INLINE void post(E&& event) {
    dispatcher.enqueue(static_cast<E&&>(event));
  }
  template <class E>
  EVENTSYS_INLINE void post_at(std::uint32_t key, const E& event) {
    dispatcher.enqueue_hint(key, event);
  }
  EVENTSYS_INLINE void drain() { dispatcher.update(); }

  entt::dispatcher dispatcher;
};
#endif

/// A listener whose method cannot be inlined. Each `Kind` is a type of its own.
template <class E, int Kind = 0>
struct System {
  EVENTSYS_NOINLINE void hear(const E& event) { total += static_cast<unsigned>(event.a + event.b); }

  unsigned total = 0;
};

template <class E>
EVENTSYS_INLINE E unknown_event() {
  E event;
  event.a = unknown(1);
  event.b = unknown(2);
  return event;
}

/// Adds a row that counts towards the geometric mean. Unoptimised rows have no target.
inline Work& everyday(const std::string& title, double operations = 1) {
  return work(optimised ? title : "-O0: " + title, operations)
      .in_mean(optimised ? "Everyday work, geometric mean" : "-O0: Everyday work, geometric mean",
               optimised ? 0.6 : 0);
}

constexpr double at_most = optimised ? 1 : 0;

}  // namespace bench

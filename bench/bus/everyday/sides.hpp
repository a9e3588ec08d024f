// eventsys and EnTT behind one interface, so that each piece of everyday work is written once.
//
// Each row has event types of its own, because more uses of one type change what the compiler
// inlines for EnTT.
#pragma once

#include "workload.hpp"

namespace bench {

/// The ways to subscribe a method. EnTT has only the last.
enum class Form { lambda, method, compile_time };

/// Calls `target.subscribe` in one of those ways.
template <Form How, class E, auto Method, class Target, class T, class... Options>
EVENTSYS_INLINE ev::Connection subscribe_as(Target&& target, T& object, Options... options) {
  if constexpr (How == Form::lambda) {
    return target.template subscribe<E>([&object](const E& event) { (object.*Method)(event); },
                                        options...);
  } else if constexpr (How == Form::method) {
    return target.template subscribe<E>(&object, Method, options...);
  } else {
    return target.template subscribe<E, Method>(&object, options...);
  }
}

/// Gives a SpecEvent the call that `subscribe_as` makes.
template <class Signal>
struct Binder {
  template <class E, auto... Method, class... Args>
  ev::Connection subscribe(Args... args) {
    return signal.template Bind<Method...>(args...);
  }
  Signal& signal;
};

template <Form How>
struct Ours {
  static constexpr Form form = How;
  using Connection = ev::ScopedConnection;

  template <class E, auto Method, class T, class... Options>
  ev::Connection listen(T& object, Options... options) {
    return subscribe_as<How, E, Method>(bus, object, options...);
  }
  template <class E, auto Method, class T>
  ev::Connection listen_at(std::uint32_t key, T& object) {
    return subscribe_as<How, E, Method>(bus.at(key), object);
  }
  static void end(Connection& connection) { connection.disconnect(); }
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
  using Connection = entt::scoped_connection;

  /// EnTT has no priorities: its users connect in the order that they need.
  template <class E, auto Method, class T, class... Priority>
  entt::connection listen(T& object, Priority...) {
    return dispatcher.sink<E>().template connect<Method>(object);
  }
  template <class E, auto Method, class T>
  entt::connection listen_at(std::uint32_t key, T& object) {
    return dispatcher.sink<E>(key).template connect<Method>(object);
  }
  static void end(Connection& connection) { connection.release(); }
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

/// Adds a row that counts towards the geometric mean.
inline Work& everyday(const std::string& title, double operations = 1) {
  const std::string level = optimised ? "" : "-O0: ";
  return work(level + title, operations)
      .each_at_most(optimised ? 1.6 : 0)
      .in_mean(level + "Everyday work, geometric mean", optimised ? 0.8 : 0.6);
}

/// Adds `body<Ours<form>, more...>` to a row, for each form.
#define BENCH_OURS(body, ...)                                              \
  ours(body<Ours<Form::lambda> __VA_OPT__(, ) __VA_ARGS__>, "lambda")      \
      .ours(body<Ours<Form::method> __VA_OPT__(, ) __VA_ARGS__>, "method") \
      .ours(body<Ours<Form::compile_time> __VA_OPT__(, ) __VA_ARGS__>, "compile time")

/// Adds each form, and the same body for EnTT.
#define BENCH_BOTH(body, ...) \
  BENCH_OURS(body, __VA_ARGS__).BENCH_ENTT_PEER((body<Entt __VA_OPT__(, ) __VA_ARGS__>))

}  // namespace bench

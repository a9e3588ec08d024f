// Everyday work: signals of single objects, and listeners that come and go.
#include "sides.hpp"

namespace bench {
namespace {

constexpr std::size_t objects = 5000;

template <class Side>
void own_signals(benchmark::State& state) {
  using E = Pair<30>;
  std::vector<System<E>> systems(objects);
  std::vector<ev::SpecEvent<E>> signals(objects);
  for (std::size_t at = 0; at < objects; ++at) {
    subscribe_as<Side::form, E, &System<E>::hear>(Binder<ev::SpecEvent<E>>{signals[at]},
                                                  systems[at]);
  }
  for ([[maybe_unused]] const auto round : state) {
    for (const auto& signal : *opaque(&signals)) signal.Call(unknown_event<E>());
  }
  expect_calls(state, total_of(systems), objects);
}

constexpr std::size_t keys = 1000;

/// EnTT keeps each key's queue for ever, so only its first round pays for making them.
template <class Side>
void brief_at_a_key(benchmark::State& state) {
  using E = Pair<31>;
  System<E> system;
  Side side;
  for ([[maybe_unused]] const auto round : state) {
    for (std::uint32_t key = 0; key < keys; ++key) {
      const typename Side::Connection held =
          opaque(&side)->template listen_at<E, &System<E>::hear>(key, system);
      opaque(&side)->raise_at(key, unknown_event<E>());
    }
  }
  expect_calls(state, system.total, keys);
}

constexpr std::size_t waiters = 8;

template <class Side>
void once(benchmark::State& state) {
  using E = Pair<32>;
  std::vector<System<E>> systems(waiters);
  Side side;
  for ([[maybe_unused]] const auto round : state) {
    for (System<E>& system : systems) {
      opaque(&side)->template listen<E, &System<E>::hear>(system, ev::once);
    }
    opaque(&side)->raise(unknown_event<E>());
  }
  expect_calls(state, total_of(systems), waiters);
}

constexpr std::size_t crowd = 200;

/// Each frame, a few of a crowd leave and come back, and all hear one event.
template <class Side, class Replace>
void come_and_go(benchmark::State& state, Replace replace) {
  using E = Pair<33>;
  const std::vector<std::uint32_t> order = shuffled(crowd);
  std::vector<System<E>> systems(crowd);
  Side side;
  for (std::size_t at = 0; at < crowd; ++at) replace(side, systems[at], at);
  std::size_t next = 0;
  for ([[maybe_unused]] const auto round : state) {
    for (int count = 0; count < 2; ++count) {
      const std::size_t at = order[next++ % crowd];
      replace(*opaque(&side), systems[at], at);
    }
    opaque(&side)->raise(unknown_event<E>());
  }
  expect_calls(state, total_of(systems), crowd);
}

/// Methods leave by their object, and lambdas by their handle.
template <class Side>
void changing_crowd(benchmark::State& state) {
  using E = Pair<33>;
  std::vector<ev::ScopedConnection> handles(crowd);
  come_and_go<Side>(state, [&](Side& side, System<E>& system, std::size_t at) {
    if constexpr (Side::form == Form::lambda) {
      handles[at] = side.template listen<E, &System<E>::hear>(system);
    } else {
      side.bus.template unsubscribe<E>(&system);
      side.template listen<E, &System<E>::hear>(system);
    }
  });
}

#ifdef BENCH_ENTT
void entt_own_signals(benchmark::State& state) {
  using E = Pair<30>;
  std::vector<System<E>> systems(objects);
  std::vector<entt::sigh<void(const E&)>> signals(objects);
  for (std::size_t at = 0; at < objects; ++at) {
    entt::sink(signals[at]).connect<&System<E>::hear>(systems[at]);
  }
  for ([[maybe_unused]] const auto round : state) {
    for (const auto& signal : *opaque(&signals)) signal.publish(unknown_event<E>());
  }
  expect_calls(state, total_of(systems), objects);
}

/// EnTT has no `once`, so each listener releases its own connection.
struct OneShot : System<Pair<32>> {
  void hear_once(const Pair<32>& event) {
    connection.release();
    hear(event);
  }
  entt::connection connection;
};

void entt_once(benchmark::State& state) {
  using E = Pair<32>;
  std::vector<OneShot> systems(waiters);
  entt::dispatcher dispatcher;
  for ([[maybe_unused]] const auto round : state) {
    for (OneShot& system : systems) {
      system.connection = opaque(&dispatcher)->sink<E>().connect<&OneShot::hear_once>(system);
    }
    opaque(&dispatcher)->trigger(unknown_event<E>());
  }
  expect_calls(state, total_of(systems), waiters);
}

void entt_changing_crowd(benchmark::State& state) {
  using E = Pair<33>;
  // `connect` first removes the same listener, so one call does both.
  come_and_go<Entt>(state, [](Entt& side, System<E>& system, std::size_t) {
    side.listen<E, &System<E>::hear>(system);
  });
}
#endif

const Section rows(3, [] {
  everyday("5,000 objects, each with its own SpecEvent", objects)
      .BENCH_OURS(own_signals)
      .BENCH_ENTT_PEER(entt_own_signals);
  everyday("Subscribe at a key, raise once, end", keys).BENCH_BOTH(brief_at_a_key);
  everyday("Subscribe eight with once, and raise", waiters)
      .BENCH_OURS(once)
      .BENCH_ENTT_PEER(entt_once);
  everyday("200 listeners, two replaced before each raise", crowd)
      .BENCH_OURS(changing_crowd)
      .BENCH_ENTT_PEER(entt_changing_crowd);
});

}  // namespace
}  // namespace bench

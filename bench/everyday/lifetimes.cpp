// Everyday work: signals of single objects, and listeners that come and go.
#include "sides.hpp"

namespace bench {
namespace {

constexpr std::size_t objects = 5000;

void own_signals(benchmark::State& state) {
  using E = Pair<30>;
  std::vector<System<E>> systems(objects);
  std::vector<ev::SpecEvent<E>> signals(objects);
  for (std::size_t at = 0; at < objects; ++at) signals[at].Bind<&System<E>::hear>(&systems[at]);
  for ([[maybe_unused]] const auto round : state) {
    for (const auto& signal : *opaque(&signals)) signal.Call(unknown_event<E>());
  }
  expect_calls(state, total_of(systems), objects);
}

constexpr std::size_t keys = 1000;

void brief_at_a_key(benchmark::State& state) {
  using E = Pair<31>;
  System<E> system;
  ev::Bus bus;
  for ([[maybe_unused]] const auto round : state) {
    for (std::uint32_t key = 0; key < keys; ++key) {
      const ev::ScopedConnection held =
          opaque(&bus)->at(key).subscribe<E, &System<E>::hear>(&system);
      opaque(&bus)->at(key).raise(unknown_event<E>());
    }
  }
  expect_calls(state, system.total, keys);
}

constexpr std::size_t waiters = 8;

void once(benchmark::State& state) {
  using E = Pair<32>;
  std::vector<System<E>> systems(waiters);
  ev::Bus bus;
  for ([[maybe_unused]] const auto round : state) {
    for (System<E>& system : systems) {
      opaque(&bus)->subscribe<E, &System<E>::hear>(&system, ev::once);
    }
    opaque(&bus)->raise(unknown_event<E>());
  }
  expect_calls(state, total_of(systems), waiters);
}

constexpr std::size_t crowd = 200;

/// Each frame, a few of a crowd leave and come back, and all hear one event.
template <class Side, class Leave>
void come_and_go(benchmark::State& state, Leave leave) {
  using E = Pair<33>;
  const std::vector<std::uint32_t> order = shuffled(crowd);
  std::vector<System<E>> systems(crowd);
  Side side;
  for (System<E>& system : systems) side.template listen<E, &System<E>::hear>(system);
  std::size_t next = 0;
  for ([[maybe_unused]] const auto round : state) {
    for (int count = 0; count < 2; ++count) {
      System<E>& system = systems[order[next++ % crowd]];
      leave(*opaque(&side), system);
      opaque(&side)->template listen<E, &System<E>::hear>(system);
    }
    opaque(&side)->raise(unknown_event<E>());
  }
  expect_calls(state, total_of(systems), crowd);
}

void changing_crowd(benchmark::State& state) {
  come_and_go<Ours>(state, [](Ours& side, auto& who) { side.bus.unsubscribe<Pair<33>>(&who); });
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

/// EnTT keeps each key's queue for ever, so only the first round pays for making them.
void entt_brief_at_a_key(benchmark::State& state) {
  using E = Pair<31>;
  System<E> system;
  entt::dispatcher dispatcher;
  for ([[maybe_unused]] const auto round : state) {
    for (std::uint32_t key = 0; key < keys; ++key) {
      const entt::scoped_connection held =
          opaque(&dispatcher)->sink<E>(key).connect<&System<E>::hear>(system);
      opaque(&dispatcher)->trigger(key, unknown_event<E>());
    }
  }
  expect_calls(state, system.total, keys);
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
  come_and_go<Entt>(
      state, [](Entt& side, auto& who) { side.dispatcher.sink<Pair<33>>().disconnect(&who); });
}
#endif

const Section rows(3, [] {
  everyday("5,000 objects, each with its own SpecEvent", objects)
      .ours(own_signals)
      .BENCH_ENTT_PEER(entt_own_signals, at_most);
  everyday("Subscribe at a key, raise once, end", keys)
      .ours(brief_at_a_key)
      .BENCH_ENTT_PEER(entt_brief_at_a_key, at_most);
  everyday("Subscribe eight with once, and raise", waiters)
      .ours(once)
      .BENCH_ENTT_PEER(entt_once, at_most);
  everyday("200 listeners, two replaced before each raise", crowd)
      .ours(changing_crowd)
      .BENCH_ENTT_PEER(entt_changing_crowd, at_most);
});

}  // namespace
}  // namespace bench

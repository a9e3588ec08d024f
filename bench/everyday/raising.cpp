// Everyday work: events that are delivered at once.
#include <array>
#include <optional>
#include <tuple>

#include "sides.hpp"

namespace bench {
namespace {

void classic(benchmark::State& state) {
  using E = Pair<0>;
  System<E> system;
  const ev::ScopedConnection held = ev::subscribe_event<E>(&system, &System<E>::hear);
  for ([[maybe_unused]] const auto round : state) ev::raise_event(unknown_event<E>());
  expect_calls(state, system.total, 1);
}

template <class Side>
void one_method(benchmark::State& state) {
  using E = Pair<1>;
  System<E> system;
  Side side;
  side.template listen<E, &System<E>::hear>(system);
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<E>());
  expect_calls(state, system.total, 1);
}

template <class Side>
void one_inline_lambda(benchmark::State& state) {
  using E = Pair<2>;
  Sum<> sum;
  auto lambda = [&sum](const E& event) { sum.take(event); };
  Side side;
  side.template listen_with<E>(lambda);
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<E>());
  expect_calls(state, sum.total, 1);
}

/// `Count` listeners of different types, spread over `Priorities` levels.
template <class Side, int Count, int Priorities>
void systems(benchmark::State& state) {
  using E = Pair<100 + Count>;
  auto all = []<int... Kind>(std::integer_sequence<int, Kind...>) {
    return std::tuple<System<E, Kind>...>();
  }(std::make_integer_sequence<int, Count>());
  Side side;
  for_kinds<Count>([&](auto kind) {
    side.template listen<E, &System<E, kind>::hear>(std::get<kind>(all), kind % Priorities);
  });
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<E>());
  expect_calls(state, std::apply([](auto&... each) { return (each.total + ...); }, all), Count);
}

template <class Side>
void four_lambdas(benchmark::State& state) {
  using E = Pair<3>;
  System<E> system;
  auto lambdas = std::tuple([&system](const E& event) { system.hear(event); },
                            [&system](const E& event) { system.hear(event); },
                            [&system](const E& event) { system.hear(event); },
                            [&system](const E& event) { system.hear(event); });
  Side side;
  std::apply([&](auto&... lambda) { (side.template listen_with<E>(lambda), ...); }, lambdas);
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<E>());
  expect_calls(state, system.total, 4);
}

template <class Side, class From, class To>
struct Relay {
  EVENTSYS_NOINLINE void hear(const From& event) { side->raise(To{event.a, event.b}); }
  Side* side;
};

template <class Side>
void chain_of_three(benchmark::State& state) {
  Side side;
  Relay<Side, Pair<4>, Pair<5>> first{&side};
  Relay<Side, Pair<5>, Pair<6>> second{&side};
  System<Pair<6>> last;
  side.template listen<Pair<4>, &decltype(first)::hear>(first);
  side.template listen<Pair<5>, &decltype(second)::hear>(second);
  side.template listen<Pair<6>, &decltype(last)::hear>(last);
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<Pair<4>>());
  expect_calls(state, last.total, 1);
}

template <class Side>
void nobody_listens(benchmark::State& state) {
  System<Pair<7>> of_another_event;
  Side side;
  side.template listen<Pair<7>, &System<Pair<7>>::hear>(of_another_event);
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<Pair<8>>());
  expect_calls(state, of_another_event.total, 0);
}

constexpr std::size_t entities = 1000;

template <class Side>
void entity_and_unkeyed(benchmark::State& state) {
  using E = Pair<9>;
  const std::vector<std::uint32_t> order = shuffled(entities);
  std::vector<System<E>> own(entities);
  System<E, 1> global;
  Side side;
  for (std::uint32_t key = 0; key < entities; ++key) {
    side.template listen_at<E, &System<E>::hear>(key, own[key]);
  }
  side.template listen<E, &System<E, 1>::hear>(global);
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t key : order) {
      opaque(&side)->raise_at_and_for_all(key, unknown_event<E>());
    }
  }
  expect_calls(state, total_of(own) + global.total, 2 * entities);
}

template <class Side>
void three_per_key(benchmark::State& state) {
  using E = Pair<10>;
  const std::vector<std::uint32_t> order = shuffled(entities);
  std::tuple<std::vector<System<E, 0>>, std::vector<System<E, 1>>, std::vector<System<E, 2>>> parts(
      entities, entities, entities);
  Side side;
  for (std::uint32_t key = 0; key < entities; ++key) {
    for_kinds<3>([&](auto kind) {
      side.template listen_at<E, &System<E, kind>::hear>(key, std::get<kind>(parts)[key]);
    });
  }
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t key : order) opaque(&side)->raise_at(key, unknown_event<E>());
  }
  expect_calls(state, std::apply([](auto&... part) { return (total_of(part) + ...); }, parts),
               3 * entities);
}

constexpr int many_types = 32;
constexpr std::size_t random_raises = 4096;

struct Everything {
  template <class E>
  EVENTSYS_NOINLINE void hear(const E& event) {
    sum.take(event);
  }
  Sum<> sum;
};

template <class Side>
void types_in_random_order(benchmark::State& state) {
  Everything everything;
  Side side;
  std::array<void (*)(Side&), many_types> raisers = {};
  for_kinds<many_types>([&](auto kind) {
    using E = Pair<200 + kind>;
    side.template listen<E, &Everything::hear<E>>(everything);
    raisers[kind] = [](Side& on) { on.raise(unknown_event<E>()); };
  });
  const std::vector<std::uint32_t> order = shuffled(random_raises);
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t at : order) raisers[at % many_types](*opaque(&side));
  }
  expect_calls(state, everything.sum.total, random_raises);
}

void retained(benchmark::State& state) {
  using E = Pair<11>;
  System<E> system;
  Ours side;
  side.bus.retain<E>();
  side.listen<E, &System<E>::hear>(system);
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<E>());
  expect_calls(state, system.total, 1);
}

#ifdef BENCH_ENTT
/// EnTT retains nothing, so a second listener keeps the value.
void entt_retained(benchmark::State& state) {
  using E = Pair<11>;
  System<E> system;
  std::optional<E> last;
  auto keep = [&last](const E& event) { last = event; };
  Entt side;
  side.listen<E, &System<E>::hear>(system);
  side.listen_with<E>(keep);
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<E>());
  expect_calls(state, system.total, 1);
}
#endif

const Section rows(1, [] {
  everyday("raise_event to one method").ours(classic).BENCH_ENTT_PEER(one_method<Entt>, at_most);
  everyday("One method").BENCH_BOTH(one_method, at_most);
  everyday("One lambda that inlines").BENCH_BOTH(one_inline_lambda, at_most);
  everyday("Four different systems hear it")
      .ours(systems<Ours, 4, 1>)
      .BENCH_ENTT_PEER((systems<Entt, 4, 1>), at_most);
  everyday("Four capturing lambdas hear it").BENCH_BOTH(four_lambdas, at_most);
  everyday("Six systems at three priorities")
      .ours(systems<Ours, 6, 3>)
      .BENCH_ENTT_PEER((systems<Entt, 6, 3>), at_most);
  everyday("A chain of three raises").BENCH_BOTH(chain_of_three, at_most);
  everyday("Nobody listens").BENCH_BOTH(nobody_listens, at_most);
  everyday("An entity's listener and an unkeyed one", entities)
      .BENCH_BOTH(entity_and_unkeyed, at_most);
  everyday("Three listeners at each of 1,000 keys", entities).BENCH_BOTH(three_per_key, at_most);
  everyday("32 event types in random order", random_raises)
      .BENCH_BOTH(types_in_random_order, at_most);
  everyday("A retained event").ours(retained).BENCH_ENTT_PEER(entt_retained, at_most);
});

}  // namespace
}  // namespace bench

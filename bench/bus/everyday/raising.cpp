// Everyday work: events that are delivered at once.
#include <array>
#include <optional>
#include <tuple>

#include "shared.hpp"

namespace bench {
namespace {

struct DefaultBus {
  template <class E, auto... Method, class... Args>
  static ev::Connection subscribe(Args... args) {
    return ev::subscribe_event<E, Method...>(args...);
  }
};

template <class Side>
void classic(benchmark::State& state) {
  using E = Pair<0>;
  System<E> system;
  const ev::ScopedConnection held =
      subscribe_as<Side::form, E, &System<E>::hear>(DefaultBus(), system);
  for ([[maybe_unused]] const auto round : state) ev::raise_event(unknown_event<E>());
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

template <class Side>
void retained(benchmark::State& state) {
  using E = Pair<11>;
  System<E> system;
  Side side;
  side.bus.template retain<E>();
  side.template listen<E, &System<E>::hear>(system);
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
  everyday("raise_event to one listener").BENCH_OURS(classic).BENCH_ENTT_PEER(one_method<Entt>);
  everyday("One listener").BENCH_BOTH(one_method);
  everyday("One lambda that inlines").BENCH_BOTH(one_inline_lambda);
  everyday("Four different systems hear it").BENCH_BOTH(systems, 4);
  everyday("Four capturing lambdas hear it").BENCH_BOTH(four_lambdas);
  everyday("Six systems at three priorities").BENCH_BOTH(systems, 6, 3);
  everyday("A chain of three raises").BENCH_BOTH(chain_of_three);
  everyday("Nobody listens").BENCH_BOTH(nobody_listens);
  everyday("An entity's listener and an unkeyed one", entities).BENCH_BOTH(entity_and_unkeyed);
  everyday("Three listeners at each of 1,000 keys", entities).BENCH_BOTH(three_per_key);
  everyday("32 event types in random order", random_raises).BENCH_BOTH(types_in_random_order);
  everyday("A retained event").BENCH_OURS(retained).BENCH_ENTT_PEER(entt_retained);
});

}  // namespace
}  // namespace bench

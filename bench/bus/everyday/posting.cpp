// Everyday work: events that wait for a drain.
#include <array>

#include "shared.hpp"

namespace bench {
namespace {

template <class Side>
Side global_side;

template <class Side>
void eight_types_in_turn(benchmark::State& state) {
  static Sum<> sum;
  [[maybe_unused]] static const bool subscribed = [] {
    for_kinds<8>([](auto kind) {
      using E = Pair<300 + kind>;
      static auto lambda = [to = &sum](const E& event) { to->take(event); };
      global_side<Side>.template listen_with<E>(lambda);
    });
    return true;
  }();
  sum.total = 0;
  for ([[maybe_unused]] const auto round : state) {
    for (std::size_t at = 0; at < per_frame; at += 8) {
      for_kinds<8>([](auto kind) { global_side<Side>.post(unknown_event<Pair<300 + kind>>()); });
    }
    global_side<Side>.drain();
  }
  expect_calls(state, sum.total, per_frame);
}

/// Posts `count` events that `make` returns, and drains them.
template <class Side, class Make>
void post_and_drain(benchmark::State& state, std::size_t count, Make make) {
  using E = std::decay_t<decltype(make())>;
  System<E> system;
  Side side;
  side.template listen<E, &System<E>::hear>(system);
  for ([[maybe_unused]] const auto round : state) {
    for (std::size_t at = 0; at < count; ++at) opaque(&side)->post(make());
    opaque(&side)->drain();
  }
  expect_calls(state, system.total, count);
}

struct Chat {
  int a;
  int b;
  std::string text;
};

template <class Side>
void short_strings(benchmark::State& state) {
  post_and_drain<Side>(state, per_frame, [] { return Chat{unknown(1), unknown(2), "well met"}; });
}

struct Snapshot {
  int a = 1;
  int b = 2;
  std::array<float, 126> pose = {};
};

template <class Side>
void large_payloads(benchmark::State& state) {
  const Snapshot snapshot;
  post_and_drain<Side>(state, per_frame, [&]() -> const Snapshot& { return *opaque(&snapshot); });
}

constexpr std::size_t burst = 10000;

template <class Side>
void one_burst(benchmark::State& state) {
  post_and_drain<Side>(state, burst, [] { return unknown_event<Pair<21>>(); });
}

constexpr std::size_t few = 3;

template <class Side>
void a_few_posts(benchmark::State& state) {
  post_and_drain<Side>(state, few, [] { return unknown_event<Pair<22>>(); });
}

template <class Side>
struct Poster {
  EVENTSYS_NOINLINE void hear(const Pair<23>& event) { side->post(Pair<24>{event.a, event.b}); }
  Side* side;
};

template <class Side>
void handlers_that_post(benchmark::State& state) {
  Side side;
  Poster<Side> poster{&side};
  System<Pair<24>> system;
  side.template listen<Pair<23>, &Poster<Side>::hear>(poster);
  side.template listen<Pair<24>, &System<Pair<24>>::hear>(system);
  for ([[maybe_unused]] const auto round : state) {
    for (std::size_t at = 0; at < per_frame; ++at) opaque(&side)->post(unknown_event<Pair<23>>());
    opaque(&side)->drain();
    opaque(&side)->drain();
  }
  expect_calls(state, system.total, per_frame);
}

const Section rows(2, [] {
  everyday("Eight types posted in turn, to lambdas that inline", per_frame)
      .BENCH_BOTH(eight_types_in_turn);
  everyday("Keyed posts, drained", per_frame).BENCH_BOTH(keyed_posts);
  everyday("Posts that hold a short std::string", per_frame).BENCH_BOTH(short_strings);
  everyday("Posts of 512 bytes", per_frame).BENCH_BOTH(large_payloads);
  everyday("A burst of 10,000 posts of one type", burst).BENCH_BOTH(one_burst);
  everyday("Three posts a drain", few).BENCH_BOTH(a_few_posts);
  everyday("Handlers that post", per_frame).BENCH_BOTH(handlers_that_post);
});

}  // namespace
}  // namespace bench

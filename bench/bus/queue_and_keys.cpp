// The queue and keys.
#include <eventsys/bus.hpp>

#include "workload.hpp"

namespace bench {
namespace {

constexpr int kinds = 8;

void post_and_drain(benchmark::State& state, std::size_t count) {
  Sum<> sum;
  ev::Bus bus;
  for_kinds<kinds>([&](auto kind) {
    using Event = Pair<kind>;
    bus.subscribe<Event>([&sum](const Event& event) { sum.take(event); });
  });
  for ([[maybe_unused]] const auto round : state) {
    for (std::size_t at = 0; at < count; at += kinds) {
      for_kinds<kinds>([&](auto kind) { opaque(&bus)->post(Pair<kind>{unknown(1), unknown(2)}); });
    }
    opaque(&bus)->drain();
  }
  expect_calls(state, sum.total, count);
}

void raise_at_keys(benchmark::State& state, std::size_t count) {
  const std::vector<std::uint32_t> order = shuffled(count);
  std::vector<Sum<>> sums(count);
  ev::Bus bus;
  for (std::uint32_t key = 0; key < count; ++key) {
    bus.at(key).subscribe<Added>([&sum = sums[key]](int a, int b) { sum.add(a, b); });
    bus.at(key).raise<Added>(0, 0);  // Neither side's first raise at a key is timed.
  }
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t key : order)
      opaque(&bus)->at(key).raise<Added>(unknown(1), unknown(2));
  }
  expect_calls(state, total_of(sums), count);
}

#ifdef BENCH_ENTT
void entt_post_and_drain(benchmark::State& state, std::size_t count) {
  Sum<> sum;
  entt::dispatcher dispatcher;
  for_kinds<kinds>([&](auto kind) {
    dispatcher.sink<Pair<kind>>().template connect<&Sum<>::take<Pair<kind>>>(sum);
  });
  for ([[maybe_unused]] const auto round : state) {
    for (std::size_t at = 0; at < count; at += kinds) {
      for_kinds<kinds>(
          [&](auto kind) { opaque(&dispatcher)->enqueue(Pair<kind>{unknown(1), unknown(2)}); });
    }
    opaque(&dispatcher)->update();
  }
  expect_calls(state, sum.total, count);
}

void entt_raise_at_keys(benchmark::State& state, std::size_t count) {
  const std::vector<std::uint32_t> order = shuffled(count);
  std::vector<Sum<>> sums(count);
  entt::dispatcher dispatcher;
  for (std::uint32_t key = 0; key < count; ++key) {
    dispatcher.sink<Pair<>>(key).connect<&Sum<>::take<Pair<>>>(sums[key]);
    dispatcher.trigger(key, Pair<>{0, 0});
  }
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t key : order) {
      opaque(&dispatcher)->trigger(key, Pair<>{unknown(1), unknown(2)});
    }
  }
  expect_calls(state, total_of(sums), count);
}
#endif

const Section rows(30, [] {
  for (const std::size_t count : {1024U, 10240U}) {
    work("Post " + grouped(count) + " of 8 types, drain (each)", double(count))
        .ours(sized(post_and_drain, count))
        .BENCH_ENTT_PEER(sized(entt_post_and_drain, count), count == 1024 ? 0.8 : 0);
  }
  for (const std::size_t count : {10000U, 100000U}) {
    work("Raise at one of " + grouped(count) + " keys", double(count))
        .ours(sized(raise_at_keys, count))
        .BENCH_ENTT_PEER(sized(entt_raise_at_keys, count), count == 10000 ? 0.8 : 0);
  }
});

}  // namespace
}  // namespace bench

// Input layers and bubbling, and what they cost an event that uses neither.
#include <eventsys/routing.hpp>

#include "workload.hpp"

namespace bench {
namespace {

using Click = Pair<1>;
using Input = ev::AnyOf<Click, Pair<2>, Pair<3>>;

constexpr std::uint32_t widgets = 1000;
constexpr std::size_t levels = 4;  // From one of these leaves to the root.
constexpr std::uint32_t first_leaf = 111;

/// Each widget has ten children, and 0 is the root.
ev::EventKey parent_of(ev::EventKey child) {
  return child.value() != 0 ? ev::EventKey((child.value() - 1) / 10) : ev::EventKey();
}

/// Raises an event of its own, with and without a key, on a bus where input may be routed.
void raise_other(benchmark::State& state, bool routes_input) {
  ev::Bus bus;
  Sum<> sum;
  bus.subscribe<Pair<>>([&sum](const Pair<>& event) { sum.take_far(event); });
  bus.at(1).subscribe<Pair<>>([&sum](const Pair<>& event) { sum.take_far(event); });
  if (routes_input) {
    bus.subscribe<Input>([] { return ev::Flow::stop; }, ev::before_keys);
    ev::bubble<Input>(bus, parent_of);
  }
  for ([[maybe_unused]] const auto round : state) {
    opaque(&bus)->raise(Pair<>{unknown(1), unknown(2)});
    opaque(&bus)->at(unknown(1)).raise(Pair<>{unknown(1), unknown(2)});
  }
  expect_calls(state, sum.total, 3);
}

void raise_to_layer(benchmark::State& state, bool is_one_subscription) {
  ev::Bus bus;
  Sum<> sum;
  const auto handler = [&sum](const auto& event) { sum.add_far(event.a, event.b); };
  if (is_one_subscription) {
    bus.subscribe<Input>(handler);
  } else {
    for_kinds<3>([&](auto kind) { bus.subscribe<Pair<kind() + 1>>(handler); });
  }
  for ([[maybe_unused]] const auto round : state) {
    for_kinds<3>([&](auto kind) { opaque(&bus)->raise(Pair<kind() + 1>{unknown(1), unknown(2)}); });
  }
  expect_calls(state, sum.total, 3);
}

void bubble(benchmark::State& state) {
  ev::Bus bus;
  std::vector<Sum<>> sums(widgets);
  for (std::uint32_t id = 0; id < widgets; ++id) {
    bus.at(id).subscribe<Click>(
        [&sum = sums[id]](const Click& click) { sum.add_far(click.a, click.b); });
  }
  ev::bubble<Click>(bus, parent_of);
  const std::vector<std::uint32_t> order = shuffled(widgets - first_leaf);
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t leaf : order) opaque(&bus)->at(first_leaf + leaf).raise(Click{1, 2});
  }
  expect_calls(state, total_of(sums), levels * order.size());
}

#ifdef BENCH_ENTT
/// EnTT has no bubbling, so the game climbs by itself, with a signal in each widget.
void climb_by_hand(benchmark::State& state) {
  std::vector<Sum<>> sums(widgets);
  std::vector<entt::sigh<void(int, int)>> clicked(widgets);
  for (std::uint32_t id = 0; id < widgets; ++id) {
    entt::sink(clicked[id]).connect<&Sum<>::add_far>(sums[id]);
  }
  const std::vector<std::uint32_t> order = shuffled(widgets - first_leaf);
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t leaf : order) {
      for (ev::EventKey at = first_leaf + leaf; at.has_value(); at = parent_of(at)) {
        (*opaque(&clicked))[at.value()].publish(1, 2);
      }
    }
  }
  expect_calls(state, total_of(sums), levels * order.size());
}
#endif

Body with(void (*body)(benchmark::State&, bool), bool choice) {
  return [body, choice](benchmark::State& state) { body(state, choice); };
}

const Section rows(39, [] {
  work("Raise another event while input is layered and bubbles", 2)
      .ours(with(raise_other, true))
      .peer("neither", with(raise_other, false), 1.05);
  work("Raise to an AnyOf of three events", 3)
      .ours(with(raise_to_layer, true))
      .peer("three subscriptions", with(raise_to_layer, false));
  work("Bubble through 4 of 1,000 widgets", widgets - first_leaf)
      .ours(bubble)
      .BENCH_ENTT_PEER(climb_by_hand);
});

}  // namespace
}  // namespace bench

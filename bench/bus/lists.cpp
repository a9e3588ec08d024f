// Work whose time goes to the lists of listeners, in each form of handler.
#include <array>

#include "bus/everyday/shared.hpp"

namespace bench {
namespace {

constexpr std::size_t objects = 500;

template <class Side>
void one_class(benchmark::State& state) {
  using E = Pair<40>;
  std::vector<System<E>> all(objects);
  Side side;
  for (System<E>& each : all) side.template listen<E, &System<E>::hear>(each);
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<E>());
  expect_calls(state, total_of(all), objects);
}

/// An entity's id as EnTT makes it: 20 bits of index, below 12 bits that count the index's uses.
constexpr std::uint32_t id_of(std::uint32_t index, std::uint32_t generation) {
  return index | generation << 20;
}

/// Entities have been reused from 0 to `Generations - 1` times, at random.
template <class Side, std::uint32_t Count, std::uint32_t Generations>
void one_of_many(benchmark::State& state) {
  using E = Pair<41>;
  std::vector<System<E>> own(Count);
  std::vector<std::uint32_t> ids(Count);
  std::mt19937 random(2);
  Side side;
  for (std::uint32_t index = 0; index < Count; ++index) {
    ids[index] = id_of(index, static_cast<std::uint32_t>(random() % Generations));
    side.template listen_at<E, &System<E>::hear>(ids[index], own[index]);
  }
  std::shuffle(ids.begin(), ids.end(), random);
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t id : ids) opaque(&side)->raise_at(id, unknown_event<E>());
  }
  expect_calls(state, total_of(own), Count);
}

template <class Side>
void four_types_in_turn(benchmark::State& state) {
  std::tuple<System<Pair<42>>, System<Pair<43>>, System<Pair<44>>, System<Pair<45>>> all;
  Side side;
  for_kinds<4>([&](auto kind) {
    using E = Pair<42 + kind>;
    side.template listen<E, &System<E>::hear>(std::get<kind>(all));
  });
  for ([[maybe_unused]] const auto round : state) {
    for (std::size_t at = 0; at < per_frame; at += 4) {
      for_kinds<4>([&](auto kind) { opaque(&side)->post(unknown_event<Pair<42 + kind>>()); });
    }
    opaque(&side)->drain();
  }
  expect_calls(state, std::apply([](auto&... each) { return (each.total + ...); }, all), per_frame);
}

/// In random order, each entity's life ends and another's begins under the same id.
template <class Side>
void reused_ids(benchmark::State& state) {
  using E = Pair<46>;
  const std::vector<std::uint32_t> order = shuffled(entities);
  std::vector<System<E>> own(entities);
  Side side;
  std::vector<typename Side::Connection> held(entities);
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t id : order) {
      Side::end(held[id]);
      held[id] = opaque(&side)->template listen_at<E, &System<E>::hear>(id, own[id]);
      opaque(&side)->raise_at(id, unknown_event<E>());
      opaque(&side)->raise_at(id, unknown_event<E>());
    }
  }
  expect_calls(state, total_of(own), 2 * entities);
}

template <class Side>
void short_lived_widgets(benchmark::State& state) {
  using E = Pair<47>;
  constexpr std::size_t count = 12;
  constexpr std::size_t events = 5;
  std::vector<System<E>> widgets(count);
  Side side;
  for ([[maybe_unused]] const auto round : state) {
    std::array<typename Side::Connection, count> held;
    for (std::size_t at = 0; at < count; ++at) {
      held[at] = opaque(&side)->template listen<E, &System<E>::hear>(widgets[at]);
    }
    for (std::size_t at = 0; at < events; ++at) opaque(&side)->raise(unknown_event<E>());
  }
  expect_calls(state, total_of(widgets), count * events);
}

Work& row(const std::string& title, double operations = 1) {
  return work("Lists: " + title, operations).in_mean("Lists, geometric mean", 1);
}

const Section rows(5, [] {
  row("one listener").BENCH_BOTH(one_method);
  row("two different systems").BENCH_BOTH(systems, 2);
  row("five different systems").BENCH_BOTH(systems, 5);
  row("500 objects of one class", objects).BENCH_BOTH(one_class);
  row("one of 2,000 entities", 2000).BENCH_BOTH(one_of_many, 2000, 1);
  row("one of 20,000 entities", 20000).BENCH_BOTH(one_of_many, 20000, 1);
  row("one of 2,000 ids with generations", 2000).BENCH_BOTH(one_of_many, 2000, 16);
  row("one of 20,000 ids with generations", 20000).BENCH_BOTH(one_of_many, 20000, 16);
  row("three components at each entity", entities).BENCH_BOTH(three_per_key);
  row("four types posted in turn", per_frame).BENCH_BOTH(four_types_in_turn);
  row("posts at entities", per_frame).BENCH_BOTH(keyed_posts);
  row("an entity subscribes, is hit twice, ends", entities).BENCH_BOTH(reused_ids);
  row("twelve widgets subscribe, hear five, end").BENCH_BOTH(short_lived_widgets);
});

}  // namespace
}  // namespace bench

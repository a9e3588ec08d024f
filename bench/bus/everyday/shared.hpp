// Work that is a row both of the everyday table and of the table of lists.
#pragma once

#include <tuple>

#include "sides.hpp"

namespace bench {

constexpr std::size_t entities = 1000;
constexpr std::size_t per_frame = 1024;

template <class Side>
void one_method(benchmark::State& state) {
  using E = Pair<1>;
  System<E> system;
  Side side;
  side.template listen<E, &System<E>::hear>(system);
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<E>());
  expect_calls(state, system.total, 1);
}

/// `Count` listeners of different types, spread over `Priorities` levels.
template <class Side, int Count, int Priorities = 1>
void systems(benchmark::State& state) {
  using E = Pair<100 + Count>;
  auto all = []<int... Kind>(std::integer_sequence<int, Kind...>) {
    return std::tuple<System<E, Kind>...>();
  }(std::make_integer_sequence<int, Count>());
  Side side;
  for_kinds<Count>([&](auto kind) {
    constexpr auto hear = &System<E, kind>::hear;
    if constexpr (Priorities == 1) {
      side.template listen<E, hear>(std::get<kind>(all));
    } else {
      side.template listen<E, hear>(std::get<kind>(all), ev::priority(kind % Priorities));
    }
  });
  for ([[maybe_unused]] const auto round : state) opaque(&side)->raise(unknown_event<E>());
  expect_calls(state, std::apply([](auto&... each) { return (each.total + ...); }, all), Count);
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

template <class Side>
void keyed_posts(benchmark::State& state) {
  using E = Pair<20>;
  const std::vector<std::uint32_t> order = shuffled(per_frame);
  std::vector<System<E>> own(per_frame);
  Side side;
  for (std::uint32_t key = 0; key < per_frame; ++key) {
    side.template listen_at<E, &System<E>::hear>(key, own[key]);
  }
  for ([[maybe_unused]] const auto round : state) {
    for (const std::uint32_t key : order) opaque(&side)->post_at(key, unknown_event<E>());
    opaque(&side)->drain();
  }
  expect_calls(state, total_of(own), per_frame);
}

}  // namespace bench

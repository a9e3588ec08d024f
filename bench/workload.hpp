// The events and handlers that every side uses.
#pragma once

#include <eventsys.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "table.hpp"

#ifdef BENCH_ENTT
#include <entt/signal/dispatcher.hpp>
#define BENCH_ENTT_PEER(...) peer("EnTT", __VA_ARGS__)
#else
#define BENCH_ENTT_PEER(...) skipped("EnTT")
#endif

namespace bench {

#ifdef __OPTIMIZE__
constexpr bool optimised = true;
#else
constexpr bool optimised = false;
#endif

DECLARE_EVENT_TRAIT(Added, int, int);

/// The same two numbers, for where a struct is needed.
template <int Kind = 0>
struct Pair {
  int a;
  int b;
};

/// Each `Kind` is a listener type of its own. The `far` methods cannot be inlined.
template <int Kind = 0>
struct Sum {
  void add(int a, int b) { total += static_cast<unsigned>(a + b); }
  EVENTSYS_NOINLINE void add_far(int a, int b) { add(a, b); }
  template <class Event>
  void take(const Event& event) {
    add(event.a, event.b);
  }
  EVENTSYS_NOINLINE void take_far(const Pair<>& event) { take(event); }

  unsigned total = 0;
};

/// Calls `visit` with `std::integral_constant`s from 0 to `Count - 1`.
template <int Count, class Visit>
EVENTSYS_INLINE void for_kinds(Visit visit) {
  [&]<int... Kind>(std::integer_sequence<int, Kind...>) {
    (visit(std::integral_constant<int, Kind>()), ...);
  }(std::make_integer_sequence<int, Count>());
}

/// The numbers from 0 to `count - 1`, in the same random order on every side.
inline std::vector<std::uint32_t> shuffled(std::size_t count) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0U);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  return order;
}

/// Random numbers that are the same on every side, and cheap enough to draw while it is timed.
class Dice {
 public:
  explicit Dice(std::uint64_t seed = 1) : seed_(seed) {}

  std::uint32_t below(std::uint32_t limit) {
    seed_ = seed_ * 6364136223846793005U + 1442695040888963407U;
    return std::uint32_t((seed_ >> 32) * limit >> 32);
  }

 private:
  std::uint64_t seed_;
};

inline Body sized(void (*body)(benchmark::State&, std::size_t), std::size_t count) {
  return [body, count](benchmark::State& state) { body(state, count); };
}

/// A number with thousands separators.
inline std::string grouped(std::size_t number) {
  std::string text = std::to_string(number);
  for (std::size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, 1, ',');
  return text;
}

template <class Listener>
unsigned total_of(const std::vector<Listener>& listeners) {
  unsigned total = 0;
  for (const Listener& listener : listeners) total += listener.total;
  return total;
}

/// Fails the benchmark unless its handlers ran as often as they should, each adding 3.
inline void expect_calls(benchmark::State& state, unsigned total, std::size_t per_iteration) {
  if (total != static_cast<unsigned>(3 * per_iteration * std::size_t(state.iterations()))) {
    state.SkipWithError("the handlers did not all run");
  }
}

/// A number that the compiler does not know.
EVENTSYS_INLINE int unknown(int number) {
  asm volatile("" : "+r"(number));
  return number;
}

}  // namespace bench

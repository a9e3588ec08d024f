// Starting timers, and firing them.
#include <eventsys/timers.hpp>

#include "workload.hpp"

namespace bench {
namespace {

void start_and_fire(benchmark::State& state, std::size_t count) {
  const std::vector<std::uint32_t> delays = shuffled(count);
  Sum<> sum;
  ev::Bus bus;
  bus.subscribe<Added, &Sum<>::add>(&sum);
  for ([[maybe_unused]] const auto round : state) {
    ev::Timers timers(bus);
    for (const std::uint32_t delay : delays)
      timers.after<Added>(std::chrono::milliseconds(delay), 1, 2);
    while (timers.pending() != 0) timers.advance(std::chrono::milliseconds(16));
  }
  expect_calls(state, sum.total, count);
}

const Section rows(31, [] {
  for (const std::size_t count : {1000U, 1000000U}) {
    work("Start and fire " + grouped(count) + " timers (each)", double(count))
        .ours(sized(start_and_fire, count));
  }
});

}  // namespace
}  // namespace bench

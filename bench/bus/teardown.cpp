// Clearing one key among many, beside the same among few.
#include <eventsys/timers.hpp>

#include "workload.hpp"

namespace bench {
namespace {

constexpr std::size_t batch = 200;

/// Keys are cleared a batch at a time, and filled again while the clock stands.
template <bool HasEverything, bool IsRandom>
void clear_keys(benchmark::State& state, std::size_t count) {
  ev::Bus bus;
  ev::Timers timers(bus);
  if (HasEverything) bus.retain<Pair<1>>(ev::per_key);
  std::vector<Sum<>> sums(count);
  const auto fill = [&](std::uint32_t key) {
    bus.at(key).subscribe<Added>(&sums[key], &Sum<>::add);
    bus.at(key).subscribe<Pair<>>(&sums[key], &Sum<>::take<Pair<>>);
    if (!HasEverything) return;
    bus.at(key).raise(Pair<1>{1, 2});
    bus.at(key).post<Added>(1, 2);
    timers.at(key).after<Added>(std::chrono::seconds(key), 1, 2);
  };
  const auto clear = [&](std::uint32_t key) { return opaque(&bus)->at(key).clear(); };
  for (std::uint32_t key = 0; key < count; ++key) fill(key);
  clear(0);  // The first builds the indexes of posts and timers.
  fill(0);

  std::vector<std::uint32_t> order = shuffled(count);
  if (!IsRandom) std::sort(order.begin(), order.end());
  std::size_t first = 0;
  for ([[maybe_unused]] const auto round : state) {
    std::size_t ended = 0;
    for (std::size_t at = first; at < first + batch; ++at) ended += clear(order[at]);
    state.PauseTiming();
    if (ended != batch * (HasEverything ? 5 : 2)) state.SkipWithError("not all was ended");
    for (std::size_t at = first; at < first + batch; ++at) fill(order[at]);
    first = (first + batch) % count;
    state.ResumeTiming();
  }
}

void add_row(const char* title, void (*body)(benchmark::State&, std::size_t)) {
  work(title, batch).ours(sized(body, 100000)).peer("among 1,000", sized(body, 1000), 3);
}

const Section rows(39, [] {
  add_row("Clear one of 100,000 keys, oldest first", clear_keys<false, false>);
  add_row("Clear one of 100,000 keys, at random", clear_keys<false, true>);
  add_row("Clear one of 100,000 busy keys, oldest first", clear_keys<true, false>);
  add_row("Clear one of 100,000 busy keys, at random", clear_keys<true, true>);
});

}  // namespace
}  // namespace bench

// What a Tracer adds to a handler call: the time of the same work with one, less that without.
#include <algorithm>
#include <chrono>
#include <eventsys/trace.hpp>
#include <optional>
#include <string>
#include <vector>

#include "table.hpp"

namespace {

struct Moved {
  int x;
  int y;
};

struct Mob {
  void on_moved(const Moved& moved) { sum += moved.x + moved.y; }
  long sum = 0;
};

enum class Way { raise, post };
constexpr int batch = 100;

bench::Body deliver(Way way, int listeners, bool traced) {
  return [=](benchmark::State& state) {
    ev::Bus bus;
    std::vector<Mob> mobs(static_cast<std::size_t>(listeners));
    for (Mob& mob : mobs) bus.subscribe<Moved>(&mob, &Mob::on_moved);
    std::optional<ev::Tracer> tracer;
    if (traced) tracer.emplace(bus);
    for (auto _ : state) {
      ev::Bus& hidden = *bench::opaque(&bus);
      if (way == Way::raise) {
        for (int at = 0; at < batch; ++at) hidden.raise(Moved{at, 1});
      } else {
        for (int at = 0; at < batch; ++at) hidden.post(Moved{at, 1});
        hidden.drain();
      }
    }
    benchmark::DoNotOptimize(mobs.back().sum);
  };
}

void read_clock(benchmark::State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(std::chrono::steady_clock::now());
}

/// Adds the rows of one way to deliver. The target, for handler calls, needs `clock`.
void add_rows(const std::string& title, Way way, int listeners, const bench::Work* clock) {
  const bench::Work& work = bench::work("Tracing: " + title, batch * listeners)
                                .ours(deliver(way, listeners, true))
                                .peer("untraced", deliver(way, listeners, false));
  bench::figure("Tracing: " + title + ", added", [clock, &work] {
    bench::Figure added;
    added.ours = work.best_ns() - work.best_ns("untraced");
    added.unit = "ns";
    if (clock != nullptr) added.at_most = std::max(100.0, 3 * clock->best_ns());
    return added;
  });
}

const bench::Section rows(50, [] {
  const bench::Work& clock = bench::work("Tracing: one read of steady_clock").ours(read_clock);
  add_rows("handler call, 1 per raise", Way::raise, 1, &clock);
  add_rows("handler call, 8 per raise", Way::raise, 8, &clock);
  add_rows("handler call, 1,000 per raise", Way::raise, 1000, &clock);
  add_rows("post, its delivery and 1 handler call", Way::post, 1, nullptr);
});

}  // namespace

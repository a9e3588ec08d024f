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

const bench::Section rows(50, [] {
  const bench::Work& clock = bench::work("Tracing: one read of steady_clock").ours(read_clock);
  const auto add_rows = [&clock](const std::string& title, Way way, int listeners) {
    const bench::Work& work = bench::work("Tracing: " + title + ", per call", batch * listeners)
                                  .ours(deliver(way, listeners, true))
                                  .peer("untraced", deliver(way, listeners, false));
    bench::figure("Tracing: " + title + ", added per call", [&clock, &work] {
      bench::Figure added;
      added.ours = work.best_ns() - work.best_ns("untraced");
      added.unit = "ns";
      added.at_most = std::max(100.0, 3 * clock.best_ns());
      return added;
    });
  };
  add_rows("raise to 1 listener", Way::raise, 1);
  add_rows("raise to 8 listeners", Way::raise, 8);
  add_rows("raise to 1,000 listeners", Way::raise, 1000);
  add_rows("post + drain to 1 listener", Way::post, 1);
});

}  // namespace

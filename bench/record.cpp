// Recording and replaying small events in memory.
#include "table.hpp"

#ifdef BENCH_WIRE
#include <eventsys/record.hpp>
#include <sstream>

namespace {

DECLARE_EVENT_TRAIT(KeyPressed, int, int);
constexpr int per_frame = 100;
constexpr int frames = 100;

enum class Kind { raises, posts };

void record_frames(ev::Bus& bus, std::ostream& out, Kind kind) {
  ev::Recorder recorder(bus, out);
  recorder.track<KeyPressed>();
  for (int frame = 0; frame < frames; ++frame) {
    for (int event = 0; event < per_frame; ++event) {
      if (kind == Kind::posts) {
        bus.post<KeyPressed>(frame * event, -event);
      } else {
        bus.raise<KeyPressed>(frame * event, -event);
      }
    }
    bus.drain();
    recorder.next_frame();
  }
}

template <Kind Of>
void record(benchmark::State& state) {
  ev::Bus bus;
  int sum = 0;
  bus.subscribe<KeyPressed>([&sum](int a, int b) { sum += a ^ b; });
  std::ostringstream out;
  for ([[maybe_unused]] auto iteration : state) {
    out.seekp(0);
    record_frames(bus, out, Of);
    benchmark::DoNotOptimize(sum);
    sum = 0;
  }
}

template <Kind Of>
void replay(benchmark::State& state) {
  ev::Bus bus;
  std::stringstream file;
  record_frames(bus, file, Of);
  int heard = 0;
  bus.subscribe<KeyPressed>([&heard](int, int) { ++heard; });
  for ([[maybe_unused]] auto iteration : state) {
    heard = 0;
    ev::Replayer replayer(bus, file.seekg(0));
    replayer.track<KeyPressed>();
    while (replayer.play_frame()) bus.drain();
    if (heard != frames * per_frame) return state.SkipWithError("events were lost");
  }
}

const bench::Section rows(60, [] {
  const auto row = [](const char* title) -> bench::Work& {
    return bench::work(title, frames * per_frame);
  };
  row("Raise and record a small event").ours(record<Kind::raises>).at_most_ns(100);
  row("Post, drain and record a small event").ours(record<Kind::posts>).at_most_ns(100);
  row("Replay a small event").ours(replay<Kind::raises>);
});

}  // namespace
#else
#include <cstdio>

const bench::Section recording_skipped(60, [] {
  std::puts("Recording is skipped: msgpack-cxx is not installed.");
});
#endif

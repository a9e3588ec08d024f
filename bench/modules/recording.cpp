// Recording and replaying small events in memory.
#include "table.hpp"

#ifdef BENCH_WIRE
#include <eventsys/record.hpp>
#include <sstream>

namespace {

DECLARE_EVENT_TRAIT(KeyPressed, int, int);
constexpr int per_frame = 100;
constexpr int frames = 100;

void raise_frames(ev::Bus& bus, ev::Recorder& recorder) {
  for (int frame = 0; frame < frames; ++frame) {
    for (int event = 0; event < per_frame; ++event) bus.raise<KeyPressed>(frame * event, -event);
    recorder.next_frame();
  }
}

void record(benchmark::State& state) {
  ev::Bus bus;
  int sum = 0;
  bus.subscribe<KeyPressed>([&sum](int a, int b) { sum += a ^ b; });
  std::ostringstream out;
  for ([[maybe_unused]] auto iteration : state) {
    out.seekp(0);
    ev::Recorder recorder(bus, out);
    recorder.track<KeyPressed>();
    raise_frames(bus, recorder);
    benchmark::DoNotOptimize(sum);
    sum = 0;
  }
}

void replay(benchmark::State& state) {
  ev::Bus bus;
  std::stringstream file;
  {
    ev::Recorder recorder(bus, file);
    recorder.track<KeyPressed>();
    raise_frames(bus, recorder);
  }
  int heard = 0;
  bus.subscribe<KeyPressed>([&heard](int, int) { ++heard; });
  for ([[maybe_unused]] auto iteration : state) {
    heard = 0;
    ev::Replayer replayer(bus, file.seekg(0));
    replayer.track<KeyPressed>();
    while (replayer.play_frame()) {
    }
    if (heard != frames * per_frame) return state.SkipWithError("events were lost");
  }
}

const bench::Section rows(60, [] {
  bench::work("Raise and record a small event, into memory", frames * per_frame)
      .ours(record)
      .at_most_ns(100);
  bench::work("Replay a small event, from memory", frames * per_frame).ours(replay);
});

}  // namespace
#else
#include <cstdio>

const bench::Section recording_skipped(60, [] {
  std::puts("Recording is skipped: msgpack-cxx is not installed.");
});
#endif

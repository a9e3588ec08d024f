// The whole life of a SpecEvent: making it, binding listeners, one call, and destroying all.
#include "workload.hpp"

namespace bench {
namespace {

struct Receiver {
  EVENTSYS_NOINLINE void hear(const Pair<>& event) { total += unsigned(event.a + event.b); }
  unsigned total = 0;
};

/// Keeps the vector's memory between rounds, so that only the library's own work is timed.
template <class Signal, class Bound, class Use>
void live_once(benchmark::State& state, std::size_t count, Use bind_and_call) {
  std::vector<Bound> listeners;
  unsigned total = 0;
  for ([[maybe_unused]] const auto round : state) {
    Signal signal;
    listeners.resize(count);
    bind_and_call(*opaque(&signal), listeners);
    total += total_of(listeners);
    listeners.clear();
  }
  expect_calls(state, total, count);
}

void life(benchmark::State& state, std::size_t count) {
  struct Bound : Receiver, ev::Listener {};
  live_once<ev::SpecEvent<Pair<>>, Bound>(state, count, [](auto& signal, auto& listeners) {
    for (Bound& listener : listeners) signal.Bind(&listener, &Bound::hear);
    signal.Call(Pair<>{unknown(1), unknown(2)});
  });
}

#ifdef BENCH_ENTT
void entt_life(benchmark::State& state, std::size_t count) {
  struct Bound : Receiver {
    entt::scoped_connection held;
  };
  using Signal = entt::sigh<void(const Pair<>&)>;
  live_once<Signal, Bound>(state, count, [](auto& signal, auto& listeners) {
    for (Bound& listener : listeners) {
      listener.held = entt::sink(signal).template connect<&Bound::hear>(listener);
    }
    signal.publish(Pair<>{unknown(1), unknown(2)});
  });
}
#endif

constexpr std::size_t sizes[] = {2, 4, 8, 16, 32, 64};

const Section rows(22, [] {
  std::vector<const Work*> works;
  for (const std::size_t count : sizes) {
    works.push_back(&work("A signal's life with " + grouped(count) + " Listeners")
                         .ours(sized(life, count))
                         .BENCH_ENTT_PEER(sized(entt_life, count), count <= 16 ? 1.5 : 0));
  }
  figure("A signal's life, once at each of those sizes", [works] {
    Figure all = {0, "ns", 1.25, "EnTT", 0};
    for (const Work* each : works) {
      all.ours += each->best_ns();
      all.peers += each->best_ns("EnTT");
    }
    return all;
  });
});

}  // namespace
}  // namespace bench

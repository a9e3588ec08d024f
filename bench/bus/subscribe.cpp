// The time that subscribing and removing take.
#include "workload.hpp"

namespace bench {
namespace {

template <std::size_t Count>
void churn(benchmark::State& state) {
  const std::vector<std::uint32_t> order = shuffled(Count);
  std::vector<Sum<>> sums(Count);
  for ([[maybe_unused]] const auto round : state) {
    ev::Bus bus;
    for (Sum<>& sum : sums) opaque(&bus)->subscribe<Added>(&sum, &Sum<>::add);
    for (const std::uint32_t at : order) opaque(&bus)->unsubscribe<Added>(&sums[at]);
    if (bus.listener_count<Added>() != 0) state.SkipWithError("listeners are left");
  }
}

void churn_by_handle(benchmark::State& state) {
  const std::vector<std::uint32_t> order = shuffled(10000);
  std::vector<Sum<>> sums(order.size());
  std::vector<ev::Connection> handles;
  for ([[maybe_unused]] const auto round : state) {
    ev::Bus bus;
    for (Sum<>& sum : sums) handles.push_back(opaque(&bus)->subscribe<Added>(&sum, &Sum<>::add));
    for (const std::uint32_t at : order) handles[at].disconnect();
    handles.clear();
    if (bus.listener_count<Added>() != 0) state.SkipWithError("listeners are left");
  }
}

#ifdef BENCH_ENTT
void entt_churn(benchmark::State& state) {
  constexpr auto method = &Sum<>::take<Pair<>>;
  const std::vector<std::uint32_t> order = shuffled(10000);
  std::vector<Sum<>> sums(order.size());
  for ([[maybe_unused]] const auto round : state) {
    entt::dispatcher dispatcher;
    auto sink = opaque(&dispatcher)->sink<Pair<>>();
    for (Sum<>& sum : sums) sink.connect<method>(sum);
    for (const std::uint32_t at : order) sink.disconnect(&sums[at]);
    if (!sink.empty()) state.SkipWithError("listeners are left");
  }
}
#endif

const Section rows(20, [] {
  work("Subscribe 10,000, remove in random order (each)", 10000)
      .ours(churn<10000>)
      .BENCH_ENTT_PEER(entt_churn, 0.01);
  work("Subscribe 10,000, remove by handle (each)", 10000).ours(churn_by_handle);
  work("Subscribe 100,000, remove in random order (each)", 100000).ours(churn<100000>);
});

}  // namespace
}  // namespace bench

// Raises that cannot take the fast path. They have events of their own, because more uses of one
// event change what the compiler inlines for EnTT in the other rows.
#include "workload.hpp"

namespace bench {
namespace {

struct Cause : Pair<> {};
struct Effect : Pair<> {};
struct Unheard : Pair<> {};

template <class Event>
Event unknown_event() {
  return Event{{unknown(1), unknown(2)}};
}

void relay(benchmark::State& state) {
  Sum<> sum;
  ev::Bus bus;
  bus.subscribe<Effect, &Sum<>::take<Effect>>(&sum);
  bus.subscribe<Cause>([&bus](const Cause& cause) { opaque(&bus)->raise(Effect{cause}); });
  for ([[maybe_unused]] const auto round : state) opaque(&bus)->raise(unknown_event<Cause>());
  expect_calls(state, sum.total, 1);
}

void unheard(benchmark::State& state) {
  ev::Bus bus;
  for ([[maybe_unused]] const auto round : state) opaque(&bus)->raise(unknown_event<Unheard>());
}

#ifdef BENCH_ENTT
void pass_on(entt::dispatcher& dispatcher, const Cause& cause) {
  opaque(&dispatcher)->trigger(Effect{cause});
}

void entt_relay(benchmark::State& state) {
  Sum<> sum;
  entt::dispatcher dispatcher;
  dispatcher.sink<Effect>().connect<&Sum<>::take<Effect>>(sum);
  dispatcher.sink<Cause>().connect<&pass_on>(dispatcher);
  for ([[maybe_unused]] const auto round : state) {
    opaque(&dispatcher)->trigger(unknown_event<Cause>());
  }
  expect_calls(state, sum.total, 1);
}

void entt_unheard(benchmark::State& state) {
  entt::dispatcher dispatcher;
  for ([[maybe_unused]] const auto round : state) {
    opaque(&dispatcher)->trigger(unknown_event<Unheard>());
  }
}
#endif

const Section rows(15, [] {
  work("Raise to a handler that raises another event").ours(relay).BENCH_ENTT_PEER(entt_relay);
  work("Raise an event that never had a listener").ours(unheard).BENCH_ENTT_PEER(entt_unheard);
});

}  // namespace
}  // namespace bench

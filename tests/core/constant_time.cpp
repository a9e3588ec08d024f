// Subscribing and removing take amortised constant time. A clock would make that a flaky test, so
// the compiler counts the basic blocks that run.
#include <algorithm>
#include <cstdio>
#include <eventsys/bus.hpp>
#include <random>
#include <vector>

namespace {

std::size_t steps = 0;

struct Ping {};
struct Ear {
  void hear(const Ping&) {}
};
struct Follower : ev::Listener, Ear {};

using Ears = std::vector<Ear*>;

void subscribe_all(ev::Bus& bus, const Ears& ears) {
  for (Ear* ear : ears) bus.subscribe<Ping>(ear, &Ear::hear);
}

Ears shuffled(Ears ears) {
  std::shuffle(ears.begin(), ears.end(), std::minstd_rand(1));
  return ears;
}

void by_object(ev::Bus& bus, const Ears& ears) {
  subscribe_all(bus, ears);
  for (Ear* ear : shuffled(ears)) bus.unsubscribe<Ping>(ear);
}

void from_every_event(ev::Bus& bus, const Ears& ears) {
  subscribe_all(bus, ears);
  for (Ear* ear : ears) bus.unsubscribe_all(ear);
}

void by_handle_at_a_priority(ev::Bus& bus, const Ears& ears) {
  std::vector<ev::ScopedConnection> handles;
  handles.reserve(ears.size());
  for (Ear* ear : ears) handles.emplace_back(bus.subscribe<Ping>(ear, &Ear::hear, ev::priority(5)));
}

void replaced_one_by_one(ev::Bus& bus, const Ears& ears) {
  subscribe_all(bus, ears);
  for (int round = 0; round < 3; ++round) {
    for (Ear* ear : shuffled(ears)) {
      bus.unsubscribe<Ping>(ear);
      bus.subscribe<Ping>(ear, &Ear::hear);
    }
  }
}

void inside_a_raise(ev::Bus& bus, const Ears& ears) {
  bus.subscribe<Ping>([&](const Ping&) { by_object(bus, ears); });
  bus.raise(Ping{});
}

void one_object_at_many_keys(ev::Bus& bus, const Ears& ears) {
  for (std::size_t key = 0; key < ears.size(); ++key) {
    bus.at(key).subscribe<Ping>(ears[0], &Ear::hear);
  }
  for (std::size_t key = 0; key < ears.size(); ++key) bus.at(key).unsubscribe<Ping>(ears[0]);
}

void one_listener_with_many(ev::Bus& bus, const Ears& ears) {
  Follower follower;
  for (std::size_t at = 0; at < ears.size(); ++at) bus.subscribe<Ping>(&follower, &Follower::hear);
}

using Scenario = void (*)(ev::Bus&, const Ears&);

std::size_t steps_each(Scenario scenario, std::size_t count) {
  std::vector<Ear> objects(count);
  Ears ears(count);
  for (std::size_t at = 0; at < count; ++at) ears[at] = &objects[at];
  ev::Bus bus;
  const std::size_t before = steps;
  scenario(bus, ears);
  return (steps - before) / count;
}

bool is_constant(const char* name, Scenario scenario) {
  const std::size_t few = steps_each(scenario, 512);
  const std::size_t many = steps_each(scenario, 16384);
  std::printf("%s: %zu steps each among few, %zu among many\n", name, few, many);
  return few != 0 && many <= few + few / 4;
}

}  // namespace

#if defined(__clang__)
#define NOT_COUNTED __attribute__((no_sanitize("coverage")))
#else
#define NOT_COUNTED __attribute__((no_sanitize_coverage))
#endif

// NOLINTNEXTLINE(readability-identifier-naming): -fsanitize-coverage=trace-pc calls this name.
extern "C" NOT_COUNTED void __sanitizer_cov_trace_pc() { ++steps; }

int main() {
  const bool results[] = {is_constant("by object", by_object),
                          is_constant("from every event", from_every_event),
                          is_constant("by handle at a priority", by_handle_at_a_priority),
                          is_constant("replaced one by one", replaced_one_by_one),
                          is_constant("inside a raise", inside_a_raise),
                          is_constant("one object at many keys", one_object_at_many_keys),
                          is_constant("one Listener with many", one_listener_with_many)};
  return std::count(std::begin(results), std::end(results), false) == 0 ? 0 : 1;
}

// Subscribing and removing take amortised constant time. A clock would make that a flaky test, so
// the compiler counts the basic blocks that run.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <eventsys/bus.hpp>
#include <eventsys/mailbox.hpp>
#include <eventsys/timers.hpp>
#include <memory>
#include <new>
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

void at_priorities_in_turn(ev::Bus& bus, const Ears& ears) {
  int turn = 0;
  for (Ear* ear : ears) bus.subscribe<Ping>(ear, &Ear::hear, ev::priority(turn++ % 3));
  bus.raise(Ping{});
  for (Ear* ear : shuffled(ears)) bus.unsubscribe<Ping>(ear);
}

void at_priorities_inside_a_raise(ev::Bus& bus, const Ears& ears) {
  bus.subscribe<Ping>([&](const Ping&) { at_priorities_in_turn(bus, ears); }, ev::once);
  bus.raise(Ping{});
}

void refilled_ahead_of_a_low_priority(ev::Bus& bus, const Ears& ears) {
  bus.subscribe<Ping>([](const Ping&) {}, ev::priority(-1));
  for (int round = 0; round < 3; ++round) by_object(bus, ears);
}

struct Returner {
  ev::Bus* bus;
  void hear(const Ping&) {
    bus->unsubscribe<Ping>(this);
    bus->subscribe<Ping>(this, &Returner::hear);
  }
};

void each_handler_leaves_and_returns(ev::Bus& bus, const Ears& ears) {
  std::vector<Returner> all(ears.size(), Returner{&bus});
  for (Returner& each : all) bus.subscribe<Ping>(&each, &Returner::hear);
  for (int round = 0; round < 4; ++round) bus.raise(Ping{});
}

void waiting_again_in_one_long_raise(ev::Bus& bus, const Ears& ears) {
  Returner returners[3] = {{&bus}, {&bus}, {&bus}};
  for (Returner& each : returners) bus.subscribe<Ping>(&each, &Returner::hear);
  bool is_outermost = true;
  bus.subscribe<Ping>(
      [&](const Ping&) {
        if (!is_outermost) return;
        is_outermost = false;
        for (std::size_t count = 0; count < ears.size(); ++count) bus.raise(Ping{});
      },
      ev::priority(-1));
  bus.raise(Ping{});
}

void waiters_served_one_by_one(ev::Bus& bus, const Ears& ears) {
  for (std::size_t count = 0; count < ears.size(); ++count) {
    bus.subscribe<Ping>([](const Ping&) { return ev::Flow::stop; }, ev::once);
  }
  while (bus.raise(Ping{})) {
  }
}

void many_objects_at_many_keys(ev::Bus& bus, const Ears& ears) {
  std::size_t side = 1;
  while (side * side < ears.size()) ++side;
  for (std::size_t at = 0; at < ears.size(); ++at) {
    bus.at(at / side).subscribe<Ping>(ears[at % side], &Ear::hear);
  }
  for (std::size_t at = 0; at < ears.size(); ++at) {
    bus.at(at / side).unsubscribe<Ping>(ears[at % side]);
  }
}

template <std::uint64_t Spacing>
void evenly_spaced_keys(ev::Bus& bus, const Ears& ears) {
  const auto key = [](std::uint64_t at) { return 0x7F0000001000ULL + at * Spacing; };
  for (std::size_t at = 0; at < ears.size(); ++at)
    bus.at(key(at)).template subscribe<Ping>(ears[at], &Ear::hear);
  for (std::size_t at = 0; at < ears.size(); ++at) bus.at(key(at)).raise(Ping{});
}

void keys_in_the_order_listed(ev::Bus& bus, const Ears& ears) {
  evenly_spaced_keys<1000003>(bus, ears);
  ev::Bus copy;
  for (const ev::SubscriptionInfo& each : bus.subscriptions()) {
    copy.at(each.key).subscribe<Ping>(ears[0], &Ear::hear);
    bus.at(each.key).unsubscribe<Ping>(each.object);
  }
}

void keys_cleared_while_others_come(ev::Bus& bus, const Ears& ears) {
  ev::Timers timers(bus);
  ev::Mailbox mailbox(bus);
  ev::Sender sender = mailbox.sender();
  bus.retain<Ping>(ev::per_key);
  for (std::size_t key = 0; key < 2 * ears.size(); ++key) {
    bus.at(key).subscribe<Ping>(ears[0], &Ear::hear);
    bus.at(key).raise(Ping{});
    bus.at(key).post(Ping{});
    bus.at(key).post_latest(Ping{});
    timers.at(key).after(std::chrono::seconds(key), Ping{});
    sender.at(key).post(Ping{});
    mailbox.at(key).post(Ping{});
    if (key % 2 != 0) bus.at(key).clear();
  }
}

void keys_cleared_inside_a_constructor(ev::Bus& bus, const Ears& ears) {
  struct Clearing {
    Clearing(ev::Bus& own, const Ears& all) { keys_cleared_while_others_come(own, all); }
    std::vector<int> needs_a_destructor;
  };
  bus.post<Clearing>(bus, ears);
}

void one_key_cleared_again_and_again(ev::Bus& bus, const Ears& ears) {
  enum class Other { zero };
  bus.at(Other::zero).post(Ping{});
  for (std::size_t round = 0; round < ears.size(); ++round) {
    bus.at(0).post(Ping{});
    bus.at(0).clear();
  }
}

void weak_listeners_of_which_half_expire(ev::Bus& bus, const Ears& ears) {
  std::vector<std::shared_ptr<Ear>> kept(ears.size());
  for (std::size_t at = 0; at < ears.size(); ++at) {
    kept[at / 2].reset(new Ear);
    bus.subscribe<Ping>(kept[at / 2], &Ear::hear);
  }
}

void observed_after_many_were_spent(ev::Bus& bus, const Ears& ears) {
  struct Idle : ev::Observer {
  } observer;
  const ev::ScopedConnection watching = bus.observe(observer);
  for (Ear* ear : ears) bus.subscribe<Ping>(ear, &Ear::hear, ev::once);
  bus.subscribe<Ping>([] {});
  for (std::size_t count = 0; count < ears.size(); ++count) bus.raise(Ping{});
}

void waiters_served_inside_a_raise(ev::Bus& bus, const Ears& ears) {
  const auto serve_all = [&bus] {
    while (bus.raise(Ping{})) {
    }
  };
  bus.subscribe<Ping>(serve_all, ev::once);
  waiters_served_one_by_one(bus, ears);
}

void cleared_inside_a_raise(ev::Bus& bus, const Ears& ears) {
  bus.subscribe<Ping>([&bus] { bus.clear_listeners<Ping>(); });
  subscribe_all(bus, ears);
  bus.raise(Ping{});
}

void counted_after_a_weak_listener(ev::Bus& bus, const Ears& ears) {
  const std::shared_ptr<Ear> shared(new Ear);
  bus.at(1).subscribe<Ping>(shared, &Ear::hear);
  const ev::Connection here = bus.subscribe<Ping>(shared, &Ear::hear);
  subscribe_all(bus, ears);
  here.disconnect();
  for (std::size_t count = 0; count < ears.size(); ++count) bus.listener_count<Ping>();
}

#if defined(__cpp_exceptions)
struct Exhaustible : ev::MemoryResource {
  void* allocate(std::size_t size, std::size_t) override {
    if (has_run_out) throw std::bad_alloc();
    return ::operator new(size);
  }
  void deallocate(void* block, std::size_t, std::size_t) noexcept override {
    ::operator delete(block);
  }
  bool has_run_out = false;
};

/// Each ear listens with no key, at a key of its own, and at one that all share.
template <void (*Remove)(ev::Bus&, const Ears&)>
void with_no_memory_left(ev::Bus&, const Ears& ears) {
  Exhaustible resource;
  ev::Bus bus(resource);
  for (Ear* ear : ears) {
    bus.subscribe<Ping>(ear, &Ear::hear);
    bus.at(0).subscribe<Ping>(ear, &Ear::hear);
    bus.at(reinterpret_cast<std::uintptr_t>(ear)).subscribe<Ping>(ear, &Ear::hear);
  }
  resource.has_run_out = true;
  Remove(bus, shuffled(ears));
  if (!bus.subscriptions().empty()) std::abort();
}

void clear_all(ev::Bus& bus, const Ears&) { bus.clear(); }

void unsubscribe_both_ways(ev::Bus& bus, const Ears& ears) {
  for (Ear* ear : ears) {
    bus.unsubscribe<Ping>(ear);
    bus.unsubscribe_all(ear);
  }
}
#endif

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

bool pausing_costs_other_raises_nothing() {
  ev::Bus bus;
  Follower follower;
  for (int count = 0; count < 100; ++count) bus.subscribe<Ping>(&follower, &Follower::hear);
  const ev::Connection elsewhere = bus.at(1).subscribe<Ping>([] {});
  const auto steps_of_raise = [&bus] {
    const std::size_t before = steps;
    bus.raise(Ping{});
    return steps - before;
  };
  const std::size_t usual = steps_of_raise();
  follower.pause_all();
  follower.resume_all();
  elsewhere.pause();
  const std::size_t afterwards = steps_of_raise();
  std::printf("a raise: %zu steps, and %zu after pausing\n", usual, afterwards);
  return usual != 0 && afterwards <= usual + usual / 20;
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
  const bool results[] = {
      is_constant("by object", by_object),
      is_constant("from every event", from_every_event),
      is_constant("by handle at a priority", by_handle_at_a_priority),
      is_constant("replaced one by one", replaced_one_by_one),
      is_constant("inside a raise", inside_a_raise),
      is_constant("one object at many keys", one_object_at_many_keys),
      is_constant("one Listener with many", one_listener_with_many),
      is_constant("at priorities in turn", at_priorities_in_turn),
      is_constant("at priorities inside a raise", at_priorities_inside_a_raise),
      is_constant("refilled ahead of a low priority", refilled_ahead_of_a_low_priority),
      is_constant("each handler leaves and returns", each_handler_leaves_and_returns),
      is_constant("waiting again in one long raise", waiting_again_in_one_long_raise),
      is_constant("waiters served one by one", waiters_served_one_by_one),
      is_constant("many objects at many keys", many_objects_at_many_keys),
      is_constant("keys 144 apart", evenly_spaced_keys<144>),
      is_constant("keys 1008 apart", evenly_spaced_keys<1008>),
      is_constant("keys 3864 apart", evenly_spaced_keys<3864>),
      is_constant("keys 2^32 apart", evenly_spaced_keys<1ULL << 32>),
      is_constant("keys cleared while others come", keys_cleared_while_others_come),
      is_constant("keys cleared inside a constructor", keys_cleared_inside_a_constructor),
      is_constant("one key cleared again and again", one_key_cleared_again_and_again),
      is_constant("weak listeners of which half expire", weak_listeners_of_which_half_expire),
      is_constant("keys in the order listed", keys_in_the_order_listed),
      is_constant("observed after many were spent", observed_after_many_were_spent),
      is_constant("waiters served inside a raise", waiters_served_inside_a_raise),
      is_constant("cleared inside a raise", cleared_inside_a_raise),
      is_constant("counted after a weak listener", counted_after_a_weak_listener),
#if defined(__cpp_exceptions)
      is_constant("cleared with no memory left", with_no_memory_left<clear_all>),
      is_constant("by object with no memory left", with_no_memory_left<unsubscribe_both_ways>),
#endif
      pausing_costs_other_raises_nothing()};
  return std::count(std::begin(results), std::end(results), false) == 0 ? 0 : 1;
}

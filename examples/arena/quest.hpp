// A quest, written in the order in which it is played.
#pragma once

#include <eventsys/coro.hpp>

#include "events.hpp"

inline ev::Task kill_mobs(ev::Bus& bus, int count) {
  bus.post<Objective>("kill " + std::to_string(count) + " mobs");
  while (count-- > 0) co_await ev::next<Died>(bus);
}

inline ev::Task quest(ev::Bus& bus, ev::Timers& timers) {
  const auto is_elite = [](const Died& died) { return died.elite; };
  for (int level = 1;; ++level) {
    co_await kill_mobs(bus, 300 * level);

    bus.post<Objective>("kill a gold mob in 10 seconds");
    const auto elite =
        co_await ev::with_timeout(ev::next<Died>(bus, is_elite), timers, std::chrono::seconds(10));
    if (!elite) break;

    bus.post<Reward>(1000 * level);
    bus.post<Objective>("level " + std::to_string(level) + " done");
    co_await ev::delay(timers, std::chrono::seconds(2));
  }
  bus.post(Defeat{});
}

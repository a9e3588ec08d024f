// The bodies for bus.hpp.
#pragma once

#include <new>

#include "../../bus.hpp"

namespace ev {

EVENTSYS_IMPL std::size_t Bus::unsubscribe_all(const void* object) {
  return detail::unsubscribe_all(core(), object);
}

EVENTSYS_IMPL std::size_t Bus::discard_all() {
  return detail::discard_posts(core(), nullptr, detail::every_key());
}

EVENTSYS_IMPL std::size_t Bus::clear() { return detail::clear(core(), detail::every_key()); }

EVENTSYS_IMPL std::size_t Bus::pending() const noexcept { return core().queue.pending(); }

EVENTSYS_IMPL EventKey Bus::current_key() const noexcept { return detail::current_key(core()); }

EVENTSYS_IMPL ScopedConnection Bus::observe(Observer& observer) {
  return Connection(detail::attach(core(), observer, detail::Interest::handlers));
}

EVENTSYS_IMPL std::vector<EventInfo> Bus::events() const {
  std::vector<EventInfo> all;
  for (const detail::Channel* channel : core().events.channels()) all.push_back(channel->info());
  return all;
}

EVENTSYS_IMPL std::vector<SubscriptionInfo> Bus::subscriptions() const {
  std::vector<SubscriptionInfo> all;
  for (const detail::Channel* channel : core().events.channels()) {
    detail::for_each_listener(core(), *channel, [&all](const detail::ListenerInfo& each) {
      if (!each.subscription->is_expired()) all.push_back(each);
    });
  }
  return all;
}

EVENTSYS_IMPL std::size_t Bus::memory_used() const noexcept { return core().memory.used; }

EVENTSYS_IMPL void Bus::shrink_to_fit() {
  EVENTSYS_CHECK_THREAD(core(), );
  detail::shrink_to_fit(core());
}

EVENTSYS_IMPL void Bus::set_nesting_limit(std::size_t raises) {
  if (raises == 0) return detail::report(&core(), {"the nesting limit must be at least 1."});
  core().nesting.set_limit(raises);
  core().update_slow_path();
}

EVENTSYS_IMPL void Bus::set_queue_limit(std::size_t bytes) noexcept {
  core().queue.set_limit(bytes);
}

namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL Bus& start_default_bus(DefaultBus& state) noexcept {
  static_assert(sizeof(Bus) <= sizeof state.bus_memory, "eventsys: the default bus must fit");
  state.lock.lock();
  const auto unlock = finally([&state] { state.lock.unlock(); });
  if (state.own == nullptr) {
    state.own_core = ::new (state.core_memory) Core(Resource());
    state.own_core->is_static = true;
    state.own = Access::construct<Bus>(state.bus_memory, state.own_core);
  }
  state.current.store(state.own, std::memory_order_release);
  return *state.own;
}

}  // namespace detail
}  // namespace ev

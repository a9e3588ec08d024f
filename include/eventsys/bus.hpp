// The event bus. Whoever raises an event knows nothing of who listens.
//
//   struct Damage { int amount; };
//   ev::Bus bus;
//   bus.subscribe<Damage>([](const Damage& damage) { ... });
//   bus.raise(Damage{5});             // now
//   bus.at(entity).post(Damage{5});   // for one entity, at the next bus.drain()
//
// subscribe, unsubscribe, listener_count, raise, post and post_latest are in endpoint.hpp.
#pragma once

#include <atomic>
#include <cstddef>
#include <utility>
#include <vector>

#include "connection.hpp"
#include "detail/checks.hpp"
#include "detail/retained.hpp"
#include "endpoint.hpp"
#include "error.hpp"
#include "event.hpp"
#include "listener.hpp"
#include "observer.hpp"

namespace ev {

/// A bus seen at one key, from `Bus::at`. It is cheap to copy, and must not outlive the bus.
class KeyedBus : public detail::Endpoint<KeyedBus> {
 private:
  friend class Bus;
  friend class detail::Endpoint<KeyedBus>;
  friend struct detail::Access;
  static constexpr bool has_key = true;

  KeyedBus(detail::Core* bus_core, EventKey bus_key) noexcept : core_(bus_core), key_(bus_key) {}
  EventKey key() const noexcept { return key_; }

  detail::Core* core_;
  EventKey key_;
};

/// One thread at a time may use a bus; others reach it through a Mailbox. Handlers may do anything
/// with it, including destroy it.
class Bus : public detail::Endpoint<Bus> {
 public:
  Bus() : core_(new detail::Core) {}
  Bus(const Bus&) = delete;
  Bus& operator=(const Bus&) = delete;

  /// Ends every subscription and destroys every pending post.
  ~Bus() { close(*core_); }

  /// The bus at a key, which is any integer or enum of up to 64 bits.
  KeyedBus at(EventKey event_key) noexcept { return KeyedBus(core_, event_key); }

  /// The key of the innermost raise under way, if it has one.
  EventKey current_key() const noexcept {
    core_->leave_fast_path();
    return core_->innermost != nullptr ? core_->innermost->key : EventKey();
  }

  /// Ends `object`'s method subscriptions to every event at every key, and returns how many.
  std::size_t unsubscribe_all(const void* object) {
    return detail::remove_methods(*core_, nullptr, EventKey(), object);
  }

  /// Raises, in order, the posts that are pending now, and returns how many. Inside another drain
  /// it does nothing.
  std::size_t drain() { return detail::drain_queue(*core_); }

  /// How many posts wait for a drain.
  std::size_t pending() const noexcept { return detail::pending_count(*core_); }

  /// Keeps a copy of the last `E` delivered from now on, for `ev::catch_up` subscribers. There is
  /// one value per event: a subscriber at a key gets it only if it was raised at that key.
  /// Disconnecting the result drops the value and stops retaining. Repeated calls return the same.
  template <class E>
  Connection retain() {
    using Event = detail::Bare<E>;
    using Value = detail::Select<detail::CanCopy<Event>::value, detail::RetainedValue<Event>,
                                 detail::Retained>;
    return retain(detail::TypeOf<Event>::value, &detail::new_retained<Value>);
  }

  /// Attaches an observer for as long as the result is kept. The observer must live that long.
  ScopedConnection observe(Observer& observer) {
    return detail::attach(*core_, observer, detail::Interest::handlers_too);
  }

  /// The events that were registered, subscribed to, retained, posted, or raised while observed, in
  /// no particular order.
  std::vector<EventInfo> events() const {
    std::vector<EventInfo> all;
    core_->by_name.for_each([&all](detail::Channel& channel) { all.push_back(channel.info()); });
    return all;
  }

  /// The live subscriptions. Those of one event and key are together, in calling order.
  std::vector<SubscriptionInfo> subscriptions() const {
    std::vector<SubscriptionInfo> all;
    const auto list_each = [&](const detail::ListenerList& list) {
      const detail::Span span = list.span();
      for (const detail::NodeId* id = span.ids; id != span.ids + (span.end - span.begin); ++id) {
        if (*id != detail::no_node) all.push_back(detail::describe(core_->nodes[*id], *id));
      }
    };
    core_->by_name.for_each([&](detail::Channel& channel) {
      channel.keyed.for_each(list_each);
      list_each(channel.unkeyed);
    });
    return all;
  }

  /// Replaces the default, which throws the Error, or prints it and aborts in a build without
  /// exceptions. Null restores the default.
  void set_error_handler(ErrorHandler handler) { core_->error_handler.swap(handler); }

  /// How many raises may be under way at once: at least 1, and 256 by default.
  void set_nesting_limit(std::size_t raises) {
    if (raises == 0) return detail::report(core_, "the nesting limit must be at least 1.");
    core_->nesting_limit = raises;
  }

  /// How many bytes pending posts may take, 256 MiB by default. A post counts its own size and a
  /// header of 16 to 48 bytes, but no memory that it points to.
  void set_queue_limit(std::size_t bytes) noexcept {
    core_->queue_limit = bytes;
    core_->queue.allow(0);
  }

 private:
  friend class detail::Endpoint<Bus>;
  friend struct detail::Access;
  static constexpr bool has_key = false;

  explicit Bus(detail::Core* static_core) noexcept : core_(static_core) {}
  static constexpr EventKey key() noexcept { return EventKey(); }

  Connection retain(detail::EventType& type, detail::Retained* (*make)()) {
    EVENTSYS_CHECK_THREAD(*core_, Connection());
    detail::Channel* channel = core_->closed ? nullptr : detail::open_channel(*core_, type);
    if (channel == nullptr) return Connection();
    if (channel->retained == nullptr) {
      detail::Retained* retained = make();
      const auto let_go = detail::finally([retained] { detail::release(retained); });
      detail::add_retention(*core_, *channel, *retained);
    }
    return detail::Access::connection(*core_, channel->retention.span().ids[0]);
  }

  // Destructors that run here may use the bus, which ignores whatever they raise, post or add.
  EVENTSYS_NOINLINE static void close(detail::Core& closing) noexcept {
    closing.leave_fast_path();
    closing.closed = true;
    closing.update_gate();
    closing.queue.allow(0);
    detail::remove_all(closing,
                       [](const detail::Node& node) { return node.list->channel() != nullptr; });
    detail::discard_posts(closing);
    detail::remove_all(closing, [](const detail::Node&) { return true; });
    closing.error_handler = nullptr;
    if (detail::Anchor* anchor = closing.self.anchor()) anchor->core = nullptr;
    detail::release(closing);
  }

  detail::Core* core_;
};

namespace detail {

/// Zero before any code runs and never destroyed, so static objects may use it in any order.
struct DefaultBus {
  std::atomic<Bus*> current;
  std::atomic<bool> locked;
  std::atomic<std::size_t> source_files;
  Bus* own;
  alignas(Core) unsigned char core_memory[sizeof(Core)];
  alignas(Bus) unsigned char bus_memory[sizeof(Bus)];
};

// NOLINTNEXTLINE(misc-definitions-in-headers): the linker keeps one.
EVENTSYS_MERGED DefaultBus default_bus_state = {};

EVENTSYS_COLD inline Bus& start_default_bus() noexcept {
  DefaultBus& state = default_bus_state;
  const SpinLock lock(state.locked);
  if (state.own == nullptr) {
    state.own = Access::construct<Bus>(state.bus_memory, ::new (state.core_memory) Core);
  }
  state.current.store(state.own, std::memory_order_release);
  return *state.own;
}

/// Returns the default bus's memory after the last static object of a program or plugin is gone, if
/// nothing is left on it. The bus stays usable.
struct DefaultBusUser : Pinned {
  DefaultBusUser() noexcept { ++default_bus_state.source_files; }
  ~DefaultBusUser() {
    if (--default_bus_state.source_files != 0 || default_bus_state.own == nullptr) return;
    Core& core = Access::core(*default_bus_state.own);
    bool in_use = core.holders != 1 || core.gate != nullptr || pending_count(core) != 0 ||
                  core.error_handler || (core.self.anchor() && core.self.anchor()->holders != 1);
    core.nodes.for_each([&in_use](NodeId, Node&) { in_use = true; });
    if (in_use) return;
    core.~Core();
    ::new (&core) Core;
  }
};

static const DefaultBusUser default_bus_user;

}  // namespace detail

/// The bus of the classic API. A DLL, or a library built with hidden visibility, has its own until
/// it calls `set_default_bus`.
inline Bus& default_bus() noexcept {
  Bus* bus = detail::default_bus_state.current.load(std::memory_order_acquire);
  return EVENTSYS_LIKELY(bus != nullptr) ? *bus : detail::start_default_bus();
}

/// Makes `bus` the default, until null restores the original. Do that before `bus` is destroyed.
inline void set_default_bus(Bus* bus) noexcept {
  detail::default_bus_state.current.store(bus, std::memory_order_release);
}

}  // namespace ev

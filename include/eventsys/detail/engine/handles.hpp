// What lies behind a Connection.
#pragma once

#include "lifetime.hpp"

namespace ev {
namespace detail {

struct Core;

void disconnect(EventSource& source, PoolId id, Serial serial) noexcept;

/// `subscription` itself, or for a group the first of its listeners. Null if it has expired, or all
/// of those have ended or expired.
Subscription* first_live(EventSource& source, Subscription& subscription) noexcept;

struct Handle {
  Handle() = default;
  EVENTSYS_INLINE Handle(EventSource& of, SubscriptionId which) noexcept
      : source(which.id != 0 ? SourceRef(of) : SourceRef()), serial(which.serial), id(which.id) {}

  /// Null once there is nothing left to end. An expired subscription still has its captures.
  Subscription* remains() const noexcept {
    return source.get() != nullptr ? source.block()->pool.find(id, serial) : nullptr;
  }

  /// Null once the subscription has ended or expired. For a group, it is one of its listeners.
  Subscription* subscription() const noexcept {
    Subscription* const found = remains();
    return found == nullptr || found->lies_in_slot() ? found : first_live(*source.get(), *found);
  }
  bool is_live() const noexcept { return subscription() != nullptr; }

  /// False if it is live but no listener, and so cannot be paused.
  bool set_paused(bool paused) const noexcept;

  /// The bus of a live handle that is to no listener.
  Core* bus() const noexcept;

  void disconnect() const noexcept {
    if (source.get() != nullptr && !is_borrowed) detail::disconnect(*source.get(), id, serial);
  }

  /// Leaves this empty before any user's code runs.
  void disconnect_and_release() noexcept {
    EventSource* const from = source.release_on_own_thread();
    if (from != nullptr && !is_borrowed) detail::disconnect(*from, id, serial);
  }

  SourceRef source;
  Serial serial = Serial::none;
  PoolId id = 0;
  bool is_borrowed = false;  // It is to another module's retention, which it must not end.
  bool follows = false;      // Its object moves with the HandleSet that holds it.
  bool may_dangle = false;   // It has tasks or captures, which a move may leave behind.
};

/// Stands for a subscription on a bus, and ends it. It is attached to a Signal.
struct Relay : Attachment {
  explicit Relay(const Handle& to) noexcept : target(to) {}
  ~Relay() { target.disconnect(); }

  const Handle target;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "handles.ipp"
#endif

// What lies behind a Connection.
#pragma once

#include "by_object.hpp"

namespace ev {
namespace detail {

inline void disconnect(EventSource& source, Subscribed which) noexcept {
  EVENTSYS_CHECK_THREAD(source, );
  if (Subscription* record = source.pool.find(which.id, which.serial)) {
    remove(source, which.id, *record);
  }
}

struct Handle {
  Handle() = default;
  EVENTSYS_INLINE Handle(EventSource& of, Subscribed which) noexcept
      : source(which.id != 0 ? SourceRef(of) : SourceRef()), serial(which.serial), id(which.id) {}

  /// Null once there is nothing left to end. An expired subscription still has its captures.
  Subscription* remains() const noexcept {
    return source.get() != nullptr ? source.block()->pool.find(id, serial) : nullptr;
  }

  /// Null once the subscription has ended or expired.
  Subscription* record() const noexcept {
    Subscription* const found = remains();
    return found != nullptr && !found->is_expired() ? found : nullptr;
  }
  bool is_live() const noexcept { return record() != nullptr; }

  /// False if it is live but no listener, and so cannot be paused.
  bool set_paused(bool paused) const noexcept {
    Subscription* const live = record();
    if (live == nullptr || !live->is_listener()) return live == nullptr;
    EVENTSYS_CHECK_THREAD(*source.get(), true);
    live->traits.paused = paused;
    slot_of(*source.get(), *live).tag = paused || live->traits.once ? id | Slot::withheld : id;
    return true;
  }

  void disconnect() const noexcept {
    if (source.get() != nullptr && !is_borrowed) detail::disconnect(*source.get(), {serial, id});
  }

  /// Leaves this empty before any user's code runs.
  void disconnect_and_release() noexcept {
    EventSource* const from = source.release_on_own_thread();
    if (from != nullptr && !is_borrowed) detail::disconnect(*from, {serial, id});
  }

  SourceRef source;
  Serial serial = Serial::none;
  SubscriptionId id = 0;
  bool is_borrowed = false;  // It is to another module's retention, which it must not end.
  // These two are for a HandleSet.
  bool follows = false;     // Its object moves with the set.
  bool may_strand = false;  // It has tasks or captures, which a move may leave behind.
};

}  // namespace detail
}  // namespace ev

// A base class that ties subscriptions to an object's life and address.
//
//   struct Mob : ev::Listener {
//     explicit Mob(ev::Bus& bus) { bus.subscribe<Damage>(this, &Mob::hit); }
//     void hit(const Damage&);
//   };
//   std::vector<Mob> mobs;  // may grow, erase and sort
#pragma once

#include <utility>

#include "connection.hpp"

namespace ev {

/// Subscriptions of a derived object's methods, on any bus, end when it is destroyed and follow it
/// when it is moved. A lambda that captured `this` cannot follow: it keeps the old address.
///
/// They end in this destructor, after the derived members are gone. If those members' destructors
/// raise events that the object hears, call `disconnect_all` first.
///
/// A derived class that declares a destructor must declare its moves too, or it cannot be moved.
/// Moving an object into one of its bases takes the derived class's methods along, and they then
/// run on an object that is not of their class.
class Listener {
 public:
  Listener() = default;
  Listener(Listener&& other) noexcept { held_.take(other.held_); }

  /// Ends this object's subscriptions, and takes over those of `other`. Repeating that at once
  /// changes nothing, since a shared virtual base is assigned once for each path to it.
  Listener& operator=(Listener&& other) noexcept {
    held_.take(other.held_);
    return *this;
  }

  /// Makes any other connection end with this object. If that throws, the connection is ended.
  void own(ScopedConnection connection) {
    detail::Handle& handle = connection.connection_.handle_;
    if (!handle.is_live()) return;
    held_.reserve(*handle.source.get());
    held_.add(std::move(handle));
  }

  /// Ends every subscription that this object holds.
  void disconnect_all() noexcept { held_.disconnect_all(); }

  /// Pauses or resumes each listener that this object holds now. See `Connection::pause`.
  void pause_all() noexcept { held_.set_paused(true); }
  void resume_all() noexcept { held_.set_paused(false); }

 private:
  friend struct detail::Access;

  mutable detail::HandleSet held_;  // A const object may subscribe its const methods.
};

}  // namespace ev

// A base class that ties subscriptions to an object's life and address.
//
//   struct Mob : ev::Listener {
//     explicit Mob(ev::Bus& bus) { bus.subscribe<Damage>(this, &Mob::hit); }
//     void hit(const Damage&);
//   };
//   std::vector<Mob> mobs;  // may grow, erase and sort
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "connection.hpp"

namespace ev {

/// Subscriptions of a derived object's methods, on any bus, end when it is destroyed and follow it
/// when it is moved. A lambda that captured `this` cannot follow: it keeps the old address.
///
/// They end in this destructor, after the derived members are gone. If those members' destructors
/// raise events that the object hears, call `disconnect_all` first.
class Listener {
 public:
  Listener() = default;
  Listener(Listener&& other) noexcept { take(other); }

  /// Ends this object's subscriptions, and takes over those of `other`.
  Listener& operator=(Listener&& other) noexcept {
    if (this != &other) {
      std::vector<Held> old;
      old.swap(held_);
      take(other);
      disconnect_each(old);
    }
    return *this;
  }

  ~Listener() { disconnect_all(); }

  /// Makes any other connection end with this object. If that throws, the connection is ended.
  void own(ScopedConnection connection) {
    make_room();
    held_.push_back(Held{connection.release(), false});
  }

  /// Ends every subscription that this object holds.
  void disconnect_all() noexcept {
    // A capture's destructor may subscribe this object again.
    while (!held_.empty()) {
      std::vector<Held> old;
      old.swap(held_);
      disconnect_each(old);
    }
  }

 private:
  friend struct detail::Access;

  struct Held {
    Connection connection;
    bool follows;
  };

  static void disconnect_each(const std::vector<Held>& all) noexcept {
    for (const Held& held : all) held.connection.disconnect();
  }

  void take(Listener& other) noexcept {
    held_.swap(other.held_);
    const std::uintptr_t distance =
        reinterpret_cast<std::uintptr_t>(this) - reinterpret_cast<std::uintptr_t>(&other);
    for (const Held& held : held_) {
      if (held.follows && held.connection.connected()) {
        detail::move_object(*held.connection.core_.get(), held.connection.id_, distance);
      }
    }
  }

  // Forgets ended subscriptions before growing, so that a long-lived object stays small.
  void make_room() const {
    if (held_.size() < held_.capacity()) return;
    std::size_t kept = 0;
    for (Held& held : held_) {
      if (held.connection.connected()) std::swap(held_[kept++], held);
    }
    while (held_.size() > kept) held_.pop_back();
    held_.reserve(kept == 0 ? 1 : kept * 2);
  }

  mutable std::vector<Held> held_;  // A const object may subscribe its const methods.
};

}  // namespace ev

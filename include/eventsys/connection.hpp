// Handles to subscriptions.
//
//   ev::Connection c = bus.subscribe<Damage>(fn);           // stays until c.disconnect()
//   ev::ScopedConnection held = bus.subscribe<Damage>(fn);  // stays until `held` ends
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <utility>

#include "detail/engine/errors.hpp"
#include "detail/engine/handles.hpp"

namespace ev {

namespace detail {
struct Access;
}

/// A copyable handle that owns nothing. It may outlive its subscription and its bus. Like the bus,
/// its calls are for one thread at a time.
class Connection {
 public:
  /// Connected to nothing.
  Connection() = default;

  bool connected() const noexcept { return handle_.is_live(); }

  /// Ends the subscription, if it has not ended.
  void disconnect() const noexcept { handle_.disconnect(); }

  /// From now until `resume`, the listener misses what is raised. It keeps its place in the
  /// order, and a `once` listener still has its one call. One `resume` undoes any number of pauses.
  /// It is an error for a connection from `observe`, `retain`, `bubble`, or a Catalog's `expose` or
  /// `declare`. Only raises that meet a paused listener pay for it.
  void pause() const {
    if (handle_.set_paused(true)) return;
    detail::report(handle_.bus(), {"only a listener can be paused, not a connection from observe, "
                                   "retain, bubble, expose or declare."});
  }

  /// Lets a paused listener hear raises again. What it missed is not delivered.
  void resume() const noexcept { handle_.set_paused(false); }

  /// Whether the listener is paused. False once the subscription has ended.
  bool paused() const noexcept {
    const detail::Subscription* const subscription = handle_.subscription();
    return subscription != nullptr && subscription->traits.paused;
  }

 private:
  friend class Bus;
  friend class KeyedBus;
  friend class Listener;
  friend class ScopedConnection;
  friend struct detail::Access;

  EVENTSYS_INLINE explicit Connection(detail::Handle&& handle) noexcept
      : handle_(std::move(handle)) {}

  detail::Handle handle_;
};

/// A move-only handle that disconnects when it is destroyed or assigned to.
class ScopedConnection {
 public:
  ScopedConnection() = default;
  ScopedConnection(Connection connection) noexcept : connection_(std::move(connection)) {}
  ScopedConnection(ScopedConnection&& other) noexcept : connection_(other.release()) {}
  ScopedConnection& operator=(ScopedConnection&& other) noexcept {
    // Ending the old one comes last: its captures may own either handle.
    Connection old = other.release();
    std::swap(old, connection_);
    old.handle_.disconnect_and_release();
    return *this;
  }
  ~ScopedConnection() { disconnect(); }

  bool connected() const noexcept { return connection_.connected(); }
  void disconnect() noexcept { connection_.handle_.disconnect_and_release(); }

  /// Makes the listener miss what is raised until `resume`. See `Connection::pause`.
  void pause() const { connection_.pause(); }
  void resume() const noexcept { connection_.resume(); }
  bool paused() const noexcept { return connection_.paused(); }

  /// Gives up ownership, and leaves the subscription as it is.
  Connection release() noexcept { return std::move(connection_); }

 private:
  friend class Listener;

  Connection connection_;
};

}  // namespace ev

EVENTSYS_END_HEADER

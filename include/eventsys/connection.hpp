// Handles to subscriptions.
//
//   ev::Connection c = bus.subscribe<Damage>(fn);           // stays until c.disconnect()
//   ev::ScopedConnection held = bus.subscribe<Damage>(fn);  // stays until `held` ends
#pragma once

#include <cstdint>
#include <utility>

#include "detail/subscriptions.hpp"

namespace ev {

namespace detail {
struct Access;
}

/// A copyable handle that owns nothing. It may outlive its subscription and its bus. Like the bus,
/// `connected` and `disconnect` are for one thread at a time.
class Connection {
 public:
  /// Connected to nothing.
  Connection() = default;

  bool connected() const noexcept {
    const detail::Core* core = core_.get();
    return core != nullptr && core->nodes.holds(id_, generation_);
  }

  /// Ends the subscription, if it has not ended.
  void disconnect() const noexcept {
    detail::Core* core = core_.get();
    if (core == nullptr) return;
    EVENTSYS_CHECK_THREAD(*core, );
    if (connected()) detail::remove(*core, id_);
  }

 private:
  friend class Listener;
  friend struct detail::Access;

  Connection(detail::Core& core, detail::NodeId id) noexcept
      : core_(core.self), id_(id), generation_(core.nodes[id].generation) {}

  detail::WeakCore core_;
  detail::NodeId id_ = 0;
  std::uint32_t generation_ = 0;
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
    old.disconnect();
    return *this;
  }
  ~ScopedConnection() { connection_.disconnect(); }

  bool connected() const noexcept { return connection_.connected(); }
  void disconnect() noexcept { release().disconnect(); }

  /// Gives up ownership, and leaves the subscription as it is.
  Connection release() noexcept { return std::move(connection_); }

 private:
  Connection connection_;
};

}  // namespace ev

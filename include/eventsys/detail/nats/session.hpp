// One connection of nats.c, from dialling to closing.
//
// nats.c holds a connection's lock while it dials, and its TLS handshake has no deadline. So calls
// that must not wait for ever run on other threads.
#pragma once

#include <nats/nats.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "callbacks.hpp"

// nats.c has no public call that applies a connection's inbox prefix. This one is not in its
// header, and is null where the library does not export it.
#if defined(__GNUC__) && !defined(_WIN32)
#define EVENTSYS_HAS_NATS_INBOXES 1
// NOLINTNEXTLINE(readability-identifier-naming): as in nats.c.
extern "C" natsStatus natsConn_newInbox(natsConnection*, natsInbox**) __attribute__((weak));
#else
#define EVENTSYS_HAS_NATS_INBOXES 0
#endif

namespace ev {
namespace detail {

/// Runs `work` on a thread of its own. False if that is still at it after `limit`, and is left to
/// finish alone.
bool finishes_within(std::chrono::milliseconds limit, std::function<void()> work);

/// Knows a connection's state without its lock. It asks again and again, because the callbacks that
/// tell of changes are for users to set.
class NatsWatcher : NonCopyable {
 public:
  ~NatsWatcher();
  void start(natsConnection* connection, bool is_connected);
  void stop() noexcept;
  bool is_connected() const noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  void note(bool is_connected) noexcept {
    connected_until_ = is_connected ? (Clock::duration::max)().count() : 0;
  }

  void watch(natsConnection* connection);

  std::atomic<Clock::rep> connected_until_{0};
  std::promise<void> stopping_;
  std::future<void> stopped_ = stopping_.get_future();
  std::thread thread_;
};

/// Its calls throw std::runtime_error.
class NatsSession : NonCopyable {
 public:
  explicit NatsSession(NatsShare shared) noexcept;
  ~NatsSession();

  natsConnection* connection() const noexcept { return connection_; }
  bool is_connected() const noexcept { return watcher_.is_connected(); }

  void connect(natsOptions* options);

  /// A subject that no other connection has.
  std::string new_inbox() const;

  /// `group` may be null.
  void subscribe(const std::string& subject, const char* group, natsMsgHandler handler);

  /// Waits until the server has all that was sent. If it does not answer, reconnecting follows.
  void confirm(std::int64_t milliseconds) const noexcept;

  /// How many messages nats.c has had no room for.
  std::int64_t overflow() const noexcept;

  void close() noexcept;

 private:
  NatsShare shared_;
  natsConnection* connection_ = nullptr;
  std::vector<natsSubscription*> subscriptions_;
  NatsWatcher watcher_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "session.ipp"
#endif

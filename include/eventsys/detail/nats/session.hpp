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
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "../support/scope.hpp"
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
inline bool finishes_within(std::chrono::milliseconds limit, std::function<void()> work) {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> end = task.get_future();
  std::thread thread(std::move(task));
  if (end.wait_for(limit) != std::future_status::ready) {
    thread.detach();
    return false;
  }
  thread.join();
  end.get();
  return true;
}

/// Knows a connection's state without its lock. It asks again and again, because the callbacks that
/// tell of changes are for users to set.
class NatsWatcher : NonCopyable {
 public:
  ~NatsWatcher() { stop(); }

  void start(natsConnection* connection, bool is_connected) {
    note(is_connected);
    thread_ = std::thread([this, connection] { watch(connection); });
  }

  void stop() noexcept {
    if (!thread_.joinable()) return;
    stopping_.set_value();
    thread_.join();
  }

  bool is_connected() const noexcept {
    return Clock::now().time_since_epoch().count() < connected_until_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void note(bool is_connected) noexcept {
    connected_until_ = is_connected ? (Clock::duration::max)().count() : 0;
  }

  void watch(natsConnection* connection) {
    while (stopped_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
      // A connection that takes longer to answer is dialling, or cannot write.
      const Clock::time_point patience = Clock::now() + std::chrono::milliseconds(250);
      if (is_connected()) connected_until_ = patience.time_since_epoch().count();
      note(natsConnection_Status(connection) == NATS_CONN_STATUS_CONNECTED);
    }
  }

  std::atomic<Clock::rep> connected_until_{0};
  std::promise<void> stopping_;
  std::future<void> stopped_ = stopping_.get_future();
  std::thread thread_;
};

/// Its calls throw std::runtime_error.
class NatsSession : NonCopyable {
 public:
  explicit NatsSession(NatsShare shared) noexcept : shared_(std::move(shared)) {}
  ~NatsSession() { close(); }

  natsConnection* connection() const noexcept { return connection_; }
  bool is_connected() const noexcept { return watcher_.is_connected(); }

  void connect(natsOptions* options) {
    std::unique_ptr<NatsShare> share(new NatsShare(shared_));
    require_ok(natsOptions_SetErrorHandler(options, &on_nats_error, share.get()));
    require_ok(natsOptions_SetClosedCB(options, &on_nats_closed, share.get()));
    const natsStatus status = natsConnection_Connect(&connection_, options);
    // NOLINTNEXTLINE(bugprone-unused-return-value): on_nats_closed owns it now.
    if (connection_ != nullptr) static_cast<void>(share.release());
    if (status != NATS_NOT_YET_CONNECTED) require_ok(status);
    watcher_.start(connection_, status == NATS_OK);
  }

  /// A subject that no other connection has.
  std::string new_inbox() const {
    natsInbox* inbox = nullptr;
#if EVENTSYS_HAS_NATS_INBOXES
    if (&natsConn_newInbox != nullptr) require_ok(natsConn_newInbox(connection_, &inbox));
#endif
    if (inbox == nullptr) require_ok(natsInbox_Create(&inbox));
    const auto destroy = finally([inbox] { natsInbox_Destroy(inbox); });
    return inbox;
  }

  /// `group` may be null.
  void subscribe(const std::string& subject, const char* group, natsMsgHandler handler) {
    subscriptions_.reserve(subscriptions_.size() + 1);
    std::unique_ptr<NatsShare> share(new NatsShare(shared_));
    natsSubscription* subscription = nullptr;
    require_ok(group != nullptr
                   ? natsConnection_QueueSubscribe(&subscription, connection_, subject.c_str(),
                                                   group, handler, share.get())
                   : natsConnection_Subscribe(&subscription, connection_, subject.c_str(), handler,
                                              share.get()));
    subscriptions_.push_back(subscription);
    require_ok(natsSubscription_SetOnCompleteCB(subscription, &on_nats_complete, share.release()));
  }

  /// Waits until the server has all that was sent. If it does not answer, reconnecting follows.
  void confirm(std::int64_t milliseconds) const noexcept {
    if (is_connected() && natsConnection_Status(connection_) == NATS_CONN_STATUS_CONNECTED) {
      static_cast<void>(natsConnection_FlushTimeout(connection_, milliseconds));
    }
  }

  /// How many messages nats.c has had no room for.
  std::int64_t overflow() const noexcept {
    std::int64_t total = 0;
    for (natsSubscription* subscription : subscriptions_) {
      std::int64_t dropped = 0;
      if (natsSubscription_GetDropped(subscription, &dropped) == NATS_OK) total += dropped;
    }
    return total;
  }

  void close() noexcept {
    if (connection_ == nullptr) return;
    shared_->leaving = true;
    confirm(1000);
    watcher_.stop();
    for (natsSubscription* subscription : subscriptions_) natsSubscription_Destroy(subscription);
    natsConnection_Destroy(connection_);
    connection_ = nullptr;
  }

 private:
  NatsShare shared_;
  natsConnection* connection_ = nullptr;
  std::vector<natsSubscription*> subscriptions_;
  NatsWatcher watcher_;
};

}  // namespace detail
}  // namespace ev

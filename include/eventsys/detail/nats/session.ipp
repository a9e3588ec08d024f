// The bodies for session.hpp.
#pragma once

#include <memory>
#include <new>
#include <utility>

#include "session.hpp"
#include "setup.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL bool finishes_within(std::chrono::milliseconds limit, std::function<void()> work) {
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

EVENTSYS_IMPL NatsWatcher::~NatsWatcher() { stop(); }

EVENTSYS_IMPL void NatsWatcher::start(natsConnection* connection, bool is_connected) {
  note(is_connected);
  thread_ = std::thread([this, connection] { watch(connection); });
}

EVENTSYS_IMPL void NatsWatcher::stop() noexcept {
  if (!thread_.joinable()) return;
  stopping_.set_value();
  thread_.join();
}

EVENTSYS_IMPL bool NatsWatcher::is_connected() const noexcept {
  return Clock::now().time_since_epoch().count() < connected_until_;
}

EVENTSYS_IMPL void NatsWatcher::watch(natsConnection* connection) {
  while (stopped_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    // A connection that takes longer to answer is dialling, or cannot write.
    const Clock::time_point patience = Clock::now() + std::chrono::milliseconds(250);
    if (is_connected()) connected_until_ = patience.time_since_epoch().count();
    note(natsConnection_Status(connection) == NATS_CONN_STATUS_CONNECTED);
  }
}

EVENTSYS_IMPL NatsSession::NatsSession(NatsShare shared) noexcept : shared_(std::move(shared)) {}

EVENTSYS_IMPL NatsSession::~NatsSession() { close(); }

EVENTSYS_IMPL void NatsSession::connect(natsOptions* options) {
  std::unique_ptr<NatsShare> share(new NatsShare(shared_));
  require_ok(natsOptions_SetErrorHandler(options, &on_nats_error, share.get()));
  require_ok(natsOptions_SetClosedCB(options, &on_nats_closed, share.get()));
  const natsStatus status = natsConnection_Connect(&connection_, options);
  // NOLINTNEXTLINE(bugprone-unused-return-value): on_nats_closed owns it now.
  if (connection_ != nullptr) static_cast<void>(share.release());
  if (status != NATS_NOT_YET_CONNECTED) require_ok(status);
  watcher_.start(connection_, status == NATS_OK);
}

EVENTSYS_IMPL std::string NatsSession::new_inbox() const {
  natsInbox* inbox = nullptr;
#if EVENTSYS_HAS_NATS_INBOXES
  if (&natsConn_newInbox != nullptr) require_ok(natsConn_newInbox(connection_, &inbox));
#endif
  if (inbox == nullptr) require_ok(natsInbox_Create(&inbox));
  const auto destroy = finally([inbox] { natsInbox_Destroy(inbox); });
  return inbox;
}

EVENTSYS_IMPL void NatsSession::subscribe(const std::string& subject, const char* group,
                                          natsMsgHandler handler) {
  subscriptions_.reserve(subscriptions_.size() + 1);
  std::unique_ptr<NatsShare> share(new NatsShare(shared_));
  natsSubscription* subscription = nullptr;
  require_ok(group != nullptr
                 ? natsConnection_QueueSubscribe(&subscription, connection_, subject.c_str(), group,
                                                 handler, share.get())
                 : natsConnection_Subscribe(&subscription, connection_, subject.c_str(), handler,
                                            share.get()));
  subscriptions_.push_back(subscription);
  require_ok(natsSubscription_SetOnCompleteCB(subscription, &on_nats_complete, share.release()));
}

EVENTSYS_IMPL void NatsSession::confirm(std::int64_t milliseconds) const noexcept {
  if (is_connected() && natsConnection_Status(connection_) == NATS_CONN_STATUS_CONNECTED) {
    static_cast<void>(natsConnection_FlushTimeout(connection_, milliseconds));
  }
}

EVENTSYS_IMPL std::int64_t NatsSession::overflow() const noexcept {
  std::int64_t total = 0;
  for (natsSubscription* subscription : subscriptions_) {
    std::int64_t dropped = 0;
    if (natsSubscription_GetDropped(subscription, &dropped) == NATS_OK) total += dropped;
  }
  return total;
}

EVENTSYS_IMPL void NatsSession::close() noexcept {
  if (connection_ == nullptr) return;
  shared_->leaving = true;
  confirm(1000);
  watcher_.stop();
  for (natsSubscription* subscription : subscriptions_) natsSubscription_Destroy(subscription);
  natsConnection_Destroy(connection_);
  connection_ = nullptr;
}

}  // namespace detail
}  // namespace ev

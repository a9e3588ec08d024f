// A Transport over a NATS server, for many processes and machines. Needs nats.c.
//
//   ev::NatsOptions options;
//   options.url = url;  // "nats://HOST:PORT"
//   ev::NatsTransport nats(options);
//   ev::Link link(bus, nats);
//
// Delivery is at most once: what is under way when a connection breaks is lost without notice.
#pragma once

#include <nats/nats.h>

#include <chrono>
#include <climits>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "detail/nats/callbacks.hpp"
#include "link.hpp"

namespace ev {

struct NatsOptions {
  /// Required: `nats://HOST:PORT`, or several with commas between, which are tried in order.
  std::string url;
  /// Starts every subject. Only links with the same prefix hear each other.
  std::string prefix = "eventsys";
  /// One of the links in a group serves each call. Shared events go to all that accept them.
  std::string queue_group = "eventsys";

  /// Writes each message to the socket at once, which suits a link that mostly calls or serves.
  /// Otherwise messages gather for about a millisecond, which suits many events.
  bool send_at_once = false;

  std::string token;
  std::string user;
  std::string password;

  bool tls = false;  ///< Requires TLS. Any of the three files implies it.
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;

  /// Sets any other option of nats.c, after those above. It cannot replace the servers, or the
  /// closed and error callbacks. A result other than NATS_OK is an error.
  std::function<natsStatus(natsOptions*)> configure;
};

/// Reconnects for as long as it lives. It has no bus, so its constructor throws its errors.
class NatsTransport final : public Transport {
 public:
  /// Connects, or throws Error.
  explicit NatsTransport(const NatsOptions& options)
      : shared_(new detail::NatsShared(inbox(), options.prefix.size() + 1)),
        prefix_(options.prefix + '.'),
        queue_group_(options.queue_group),
        gathers_(!options.send_at_once) {
    const std::vector<std::string> urls = detail::split_nats_urls(options.url);
    require_name("prefix", options.prefix);
    require_name("queue_group", options.queue_group);
    auto undo = detail::finally([this] { close(); });
    try {
      connect(options, urls);
      subscribe_to_replies();
    } catch (const std::runtime_error& error) {
      throw Error("connecting to NATS at " +
                  detail::quote(detail::text_of(detail::host_and_port(urls.back()))) +
                  " failed: " + error.what() + ". Check the server, the URL and the credentials.");
    }
    undo.dismiss();
  }

  ~NatsTransport() override { close(); }

  /// False while it reconnects, and once it is closed.
  bool connected() const noexcept {
    return connection_ != nullptr &&
           natsConnection_Status(connection_) == NATS_CONN_STATUS_CONNECTED;
  }

 private:
  using Share = detail::NatsShare;

  static void check(natsStatus status) {
    if (status != NATS_OK) throw std::runtime_error(detail::nats_failure(status));
  }

  static void require_name(const char* option, const std::string& value) {
    if (detail::is_wire_name(detail::text_of(value))) return;
    throw Error(std::string("NatsOptions::") + option + " cannot be " +
                detail::quote(detail::text_of(value)) + ". Use " + detail::wire_name_rule() + ".");
  }

  static void set_credentials(natsOptions* set, const NatsOptions& options) {
    if (!options.token.empty()) check(natsOptions_SetToken(set, options.token.c_str()));
    if (!options.user.empty() || !options.password.empty()) {
      check(natsOptions_SetUserInfo(set, options.user.c_str(), options.password.c_str()));
    }
    const bool has_identity = !options.certificate_file.empty() || !options.key_file.empty();
    if (options.tls || has_identity || !options.ca_file.empty()) {
      check(natsOptions_SetSecure(set, true));
    }
    if (!options.ca_file.empty()) {
      check(natsOptions_LoadCATrustedCertificates(set, options.ca_file.c_str()));
    }
    if (has_identity) {
      check(natsOptions_LoadCertificatesChain(set, options.certificate_file.c_str(),
                                              options.key_file.c_str()));
    }
  }

  void connect(const NatsOptions& options, const std::vector<std::string>& urls) {
    // Once, because two threads swapping the state of rand() would tangle it.
    static std::once_flag opened;
    std::call_once(opened, detail::open_nats);
    natsOptions* set = nullptr;
    check(natsOptions_Create(&set));
    const auto destroy = detail::finally([set] { natsOptions_Destroy(set); });
    check(natsOptions_SetNoEcho(set, true));
    check(natsOptions_SetSendAsap(set, options.send_at_once));
    // A thread for each subscription would lose the order between events.
    check(natsOptions_UseGlobalMessageDelivery(set, true));
    check(natsOptions_SetMaxReconnect(set, -1));
    check(natsOptions_SetReconnectWait(set, 250));
    check(natsOptions_SetWriteDeadline(set, 2000));
    // Shuffling and jitter would draw on the program's rand().
    check(natsOptions_SetNoRandomize(set, true));
    check(natsOptions_SetReconnectJitter(set, 0, 0));
    set_credentials(set, options);
    if (options.configure) check(options.configure(set));

    std::vector<const char*> servers;
    servers.reserve(urls.size());
    for (const std::string& url : urls) servers.push_back(url.c_str());
    check(natsOptions_SetURL(set, nullptr));
    check(natsOptions_SetServers(set, servers.data(), static_cast<int>(servers.size())));
    std::unique_ptr<Share> share(new Share(shared_));
    check(natsOptions_SetErrorHandler(set, &detail::on_nats_error, share.get()));
    check(natsOptions_SetClosedCB(set, &detail::on_nats_closed, share.get()));
    const natsStatus status = natsConnection_Connect(&connection_, set);
    // NOLINTNEXTLINE(bugprone-unused-return-value): on_nats_closed owns it now.
    if (connection_ != nullptr) static_cast<void>(share.release());
    if (status != NATS_NOT_YET_CONNECTED) check(status);
  }

  void subscribe_to_replies() {
    natsInbox* unique = nullptr;
    check(natsInbox_Create(&unique));
    const auto destroy = detail::finally([unique] { natsInbox_Destroy(unique); });
    reply_prefix_ = std::string(unique) + '.';
    subscribe(reply_prefix_ + '*', false, &detail::on_nats_reply);
  }

  void subscribe(const std::string& subject, bool in_group, natsMsgHandler handler) {
    subscriptions_.reserve(subscriptions_.size() + 1);
    std::unique_ptr<Share> share(new Share(shared_));
    natsSubscription* subscription = nullptr;
    check(in_group ? natsConnection_QueueSubscribe(&subscription, connection_, subject.c_str(),
                                                   queue_group_.c_str(), handler, share.get())
                   : natsConnection_Subscribe(&subscription, connection_, subject.c_str(), handler,
                                              share.get()));
    subscriptions_.push_back(subscription);
    check(
        natsSubscription_SetOnCompleteCB(subscription, &detail::on_nats_complete, share.release()));
  }

  /// Waits until the server has all that was sent. If it does not answer, reconnecting follows.
  void confirm(std::int64_t milliseconds) noexcept {
    if (connected()) static_cast<void>(natsConnection_FlushTimeout(connection_, milliseconds));
  }

  void listen(MessageKind kind, const char* address) override {
    const bool calls = kind == MessageKind::call;
    subscribe(prefix_ + address, calls, calls ? &detail::on_nats_call : &detail::on_nats_event);
    confirm(2000);
  }

  void send(const Outgoing& message) override {
    if (message.size > INT_MAX) check(NATS_MAX_PAYLOAD);
    const int size = static_cast<int>(message.size);
    subject_.clear();
    if (message.kind != MessageKind::reply) subject_ += prefix_;
    subject_ += message.address;
    const natsStatus status =
        message.kind == MessageKind::call
            ? natsConnection_PublishRequest(connection_, subject_.c_str(),
                                            (reply_prefix_ + detail::decimal(message.call)).c_str(),
                                            message.data, size)
            : natsConnection_Publish(connection_, subject_.c_str(), message.data, size);
    if (status == NATS_INSUFFICIENT_BUFFER) {
      throw std::runtime_error("the NATS server is away, and the reconnect buffer is full");
    }
    check(status);
    if (message.kind != MessageKind::event) urgent_ = gathers_;
  }

  void pump(std::chrono::nanoseconds wait) override {
    if (shared_->overflowed.load(std::memory_order_relaxed)) count_overflow();
    // A thread that is about to sleep can spare a call or reply its millisecond in the buffer.
    if (urgent_ && wait.count() > 0) {
      urgent_ = false;
      confirm(1);
      return;
    }
    Transport::pump(wait);
  }

  // nats.c tells only of the first loss in a run, so from then on each poll asks.
  void count_overflow() {
    std::int64_t total = 0;
    for (natsSubscription* subscription : subscriptions_) {
      std::int64_t dropped = 0;
      if (natsSubscription_GetDropped(subscription, &dropped) == NATS_OK) total += dropped;
    }
    if (total <= overflow_) return;
    inbox()->drop(static_cast<std::uint64_t>(total - overflow_),
                  "the backlog of nats.c was full (a slow consumer)");
    overflow_ = total;
  }

  void close() noexcept override {
    confirm(1000);
    for (natsSubscription* subscription : subscriptions_) natsSubscription_Destroy(subscription);
    subscriptions_.clear();
    natsConnection_Destroy(connection_);
    connection_ = nullptr;
  }

  Share shared_;
  std::string prefix_;
  std::string queue_group_;
  bool gathers_;
  std::string reply_prefix_;
  std::string subject_;
  natsConnection* connection_ = nullptr;
  std::vector<natsSubscription*> subscriptions_;
  std::int64_t overflow_ = 0;
  bool urgent_ = false;
};

}  // namespace ev

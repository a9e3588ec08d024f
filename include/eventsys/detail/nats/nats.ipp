// The bodies for nats.hpp.
#pragma once

#include <atomic>
#include <climits>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "../../nats.hpp"
#include "session.hpp"
#include "setup.hpp"

namespace ev {

EVENTSYS_IMPL NatsTransport::NatsTransport(const NatsOptions& options)
    : shared_(new detail::NatsShared(inbox(), options.prefix.size() + 1)),
      session_(new detail::NatsSession(shared_)),
      prefix_(options.prefix + '.'),
      queue_group_(options.queue_group),
      gathers_(!options.send_at_once),
      may_leave_behind_(!options.configure) {
  const std::vector<std::string> urls = detail::split_nats_urls(options.url);
  require_name("prefix", options.prefix);
  require_name("queue_group", options.queue_group);
  try {
    connect(options, urls);
    reply_prefix_ = session_->new_inbox() + '.';
    session_->subscribe(reply_prefix_ + '*', nullptr, &detail::on_nats_reply);
  } catch (const std::runtime_error& error) {
    throw Error("connecting to NATS at " +
                detail::quote(detail::text_of(detail::host_and_port(urls.back()))) +
                " failed: " + error.what() + ". Check the server, the URL and the credentials.");
  }
}

EVENTSYS_IMPL NatsTransport::~NatsTransport() { close(); }

EVENTSYS_IMPL bool NatsTransport::connected() const noexcept {
  return session_ != nullptr && session_->is_connected();
}

EVENTSYS_IMPL void NatsTransport::require_name(const char* option, const std::string& value) {
  if (detail::is_wire_name(detail::text_of(value))) return;
  throw Error(std::string("NatsOptions::") + option + " cannot be " +
              detail::quote(detail::text_of(value)) + ". Use " + detail::wire_name_rule() + ".");
}

EVENTSYS_IMPL void NatsTransport::set_behaviour(natsOptions* set, const NatsOptions& options) {
  using detail::require_ok;
  require_ok(natsOptions_SetNoEcho(set, true));
  require_ok(natsOptions_SetSendAsap(set, options.send_at_once));
  // A thread for each subscription would lose the order between events.
  require_ok(natsOptions_UseGlobalMessageDelivery(set, true));
  require_ok(natsOptions_SetMaxReconnect(set, -1));
  require_ok(natsOptions_SetReconnectWait(set, 250));
  require_ok(natsOptions_SetWriteDeadline(set, 2000));
  // A silent server is left when a third ping is due.
  require_ok(natsOptions_SetPingInterval(set, 2000));
  require_ok(natsOptions_SetMaxPingsOut(set, 2));
  // Shuffling and jitter would draw on the program's rand().
  require_ok(natsOptions_SetNoRandomize(set, true));
  require_ok(natsOptions_SetReconnectJitter(set, 0, 0));
}

EVENTSYS_IMPL void NatsTransport::set_credentials(natsOptions* set, const NatsOptions& options) {
  using detail::as_json_text;
  using detail::require_ok;
  if (!options.token.empty())
    require_ok(natsOptions_SetToken(set, as_json_text(options.token).c_str()));
  if (!options.user.empty() || !options.password.empty()) {
    require_ok(natsOptions_SetUserInfo(set, as_json_text(options.user).c_str(),
                                       as_json_text(options.password).c_str()));
  }
  const bool has_identity = !options.certificate_file.empty() || !options.key_file.empty();
  if (options.tls || has_identity || !options.ca_file.empty()) {
    require_ok(natsOptions_SetSecure(set, true));
  }
  if (!options.ca_file.empty()) {
    require_ok(natsOptions_LoadCATrustedCertificates(set, options.ca_file.c_str()));
  }
  if (has_identity) {
    require_ok(natsOptions_LoadCertificatesChain(set, options.certificate_file.c_str(),
                                                 options.key_file.c_str()));
  }
}

EVENTSYS_IMPL void NatsTransport::set_servers(natsOptions* set,
                                              const std::vector<std::string>& urls) {
  std::vector<const char*> servers;
  servers.reserve(urls.size());
  for (const std::string& url : urls) {
    servers.push_back(url.c_str());
    if (detail::asks_for_tls(url)) detail::require_ok(natsOptions_SetSecure(set, true));
  }
  detail::require_ok(natsOptions_SetURL(set, nullptr));
  detail::require_ok(natsOptions_SetServers(set, servers.data(), static_cast<int>(servers.size())));
}

EVENTSYS_IMPL void NatsTransport::connect(const NatsOptions& options,
                                          const std::vector<std::string>& urls) {
  // Once, because two threads swapping the state of rand() would tangle it.
  static std::once_flag opened;
  std::call_once(opened, detail::open_nats);
  natsOptions* created = nullptr;
  detail::require_ok(natsOptions_Create(&created));
  const std::shared_ptr<natsOptions> set(created, &natsOptions_Destroy);
  set_behaviour(set.get(), options);
  set_credentials(set.get(), options);
  if (options.configure) detail::require_ok(options.configure(set.get()));
  set_servers(set.get(), urls);

  const std::shared_ptr<detail::NatsSession> session = session_;
  if (!may_leave_behind_) return session->connect(set.get());
  const std::chrono::seconds limit(5 * static_cast<std::int64_t>(urls.size()));
  if (!detail::finishes_within(limit, [session, set] { session->connect(set.get()); })) {
    throw std::runtime_error("the handshake did not end in " +
                             detail::signed_decimal(limit.count()) + " s");
  }
}

EVENTSYS_IMPL void NatsTransport::listen(MessageKind kind, const char* address) {
  const bool calls = kind == MessageKind::call;
  session_->subscribe(prefix_ + address, calls ? queue_group_.c_str() : nullptr,
                      calls ? &detail::on_nats_call : &detail::on_nats_event);
  session_->confirm(2000);
}

EVENTSYS_IMPL void NatsTransport::send(const Outgoing& message) {
  if (message.size > INT_MAX) detail::require_ok(NATS_MAX_PAYLOAD);
  const int size = static_cast<int>(message.size);
  subject_.clear();
  if (message.kind != MessageKind::reply) subject_ += prefix_;
  subject_ += message.address;
  natsConnection* const connection = session_->connection();
  const natsStatus status =
      message.kind == MessageKind::call
          ? natsConnection_PublishRequest(connection, subject_.c_str(),
                                          (reply_prefix_ + detail::decimal(message.call)).c_str(),
                                          message.data, size)
          : natsConnection_Publish(connection, subject_.c_str(), message.data, size);
  if (status == NATS_INSUFFICIENT_BUFFER) {
    throw std::runtime_error("the NATS server is away, and the reconnect buffer is full");
  }
  detail::require_ok(status);
  if (message.kind != MessageKind::event) urgent_ = gathers_;
}

EVENTSYS_IMPL void NatsTransport::pump(std::chrono::nanoseconds wait) {
  if (shared_->overflowed.load(std::memory_order_relaxed)) count_overflow();
  // A thread that is about to sleep can spare a call or reply its millisecond in the buffer.
  if (urgent_ && wait.count() > 0) {
    urgent_ = false;
    session_->confirm(1);
    return;
  }
  Transport::pump(wait);
}

// nats.c tells only of the first loss in a run, so from then on each poll asks.
EVENTSYS_IMPL void NatsTransport::count_overflow() {
  const std::int64_t total = session_->overflow();
  if (total <= overflow_) return;
  inbox()->drop(static_cast<std::uint64_t>(total - overflow_),
                "the backlog of nats.c was full (a slow consumer)");
  overflow_ = total;
}

EVENTSYS_IMPL void NatsTransport::close() noexcept {
  const std::shared_ptr<detail::NatsSession> session = std::move(session_);
  if (session == nullptr || !may_leave_behind_) return;
  try {
    detail::finishes_within(std::chrono::seconds(1), [session] { session->close(); });
  } catch (const std::exception&) {
    session->close();  // There was no thread to be had.
  }
}

}  // namespace ev

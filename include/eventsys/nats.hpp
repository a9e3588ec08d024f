// A Transport over a NATS server, for many processes and machines. Needs nats.c.
//
//   ev::NatsOptions options;
//   options.url = url;  // "nats://HOST:PORT"
//   ev::NatsTransport nats(options);
//   ev::Link link(bus, nats);
//
// Delivery is at most once: what is under way when a connection breaks is lost without notice.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <nats/nats.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// First, since an error about an event lists each include that led to its check.
#include "detail/fields/describe.hpp"
#include "detail/typed/checks.hpp"
// The rest.
#include "fields.hpp"
#include "link.hpp"

namespace ev {

namespace detail {
class NatsSession;
struct NatsShared;
}  // namespace detail

struct NatsOptions {
  /// Required: `nats://HOST:PORT`, or several with commas between, which are tried in order. If one
  /// begins with `tls://`, all require TLS.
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
  /// closed and error callbacks. A result other than NATS_OK is an error. If this is set,
  /// connecting and closing have no time limit of ours: they wait for nats.c, which may still be
  /// using what this gave it. In nats.c 3.4 a stalled TLS handshake never ends.
  ///
  /// Shuffling of servers and reconnect jitter are off unless this turns them on, since they draw
  /// on `rand()`. A custom inbox prefix is used for replies, except on Windows. A delivery pool of
  /// more than one thread loses the order between events.
  std::function<natsStatus(natsOptions*)> configure;
};

/// Reconnects for as long as it lives, unless the server refuses it for good. That closes the link,
/// whose poll reports why. It has no bus, so its constructor throws its errors.
///
/// It redials every 250 ms, and pings every 2 s, so it notices a frozen server within 6 s. A send
/// may block until a dial times out. If the server takes no data for 2 s, the send is a drop, and
/// the transport reconnects. What the server's permissions refuse is a drop too. A call that waits
/// in the reconnect buffer may run after it has timed out.
///
/// nats.c starts threads, and the transport one more; none of them runs handlers. If connecting or
/// closing runs out of time, nats.c is left to finish on its own thread. Starting nats.c reseeds
/// `rand()`. With glibc the sequence is kept, provided that no other thread calls `rand()` while
/// the first transport is made. Elsewhere, call `srand` after that.
class NatsTransport final : public Transport {
 public:
  /// Connects within 5 s for each URL, or throws Error.
  explicit NatsTransport(const NatsOptions& options);

  /// Waits up to 1 s for the server to take what was sent.
  ~NatsTransport() override;

  /// False while it reconnects, and once it is closed. It never blocks, and may lag by 0.3 s.
  bool connected() const noexcept;

 private:
  static void require_name(const char* option, const std::string& value);
  static void set_behaviour(natsOptions* set, const NatsOptions& options);
  static void set_credentials(natsOptions* set, const NatsOptions& options);
  static void set_servers(natsOptions* set, const std::vector<std::string>& urls);
  void connect(const NatsOptions& options, const std::vector<std::string>& urls);
  void listen(MessageKind kind, const char* address) override;
  void send(const Outgoing& message) override;
  void pump(std::chrono::nanoseconds wait) override;
  void count_overflow();
  void close() noexcept override;

  std::shared_ptr<detail::NatsShared> shared_;
  std::shared_ptr<detail::NatsSession> session_;  // Null once it is closed.
  std::string prefix_;
  std::string queue_group_;
  bool gathers_;
  bool may_leave_behind_;  // Whether nats.c may go on with a call after this has given up on it.
  std::string reply_prefix_;
  std::string subject_;
  std::int64_t overflow_ = 0;
  bool urgent_ = false;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/nats/nats.ipp"
#endif

EVENTSYS_END_HEADER

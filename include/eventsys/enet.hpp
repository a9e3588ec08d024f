// A game server and its clients over UDP, with no broker between them. Needs ENet and OpenSSL.
//
//   ev::EnetServerOptions options;
//   options.address = "127.0.0.1";
//   ev::EnetServer server(options);
//   ev::Link link(bus, server);
//   link.accept<Move>([](ev::PeerId peer, ev::EventKey key, const Move& move) {
//     return key == peer && move.speed < 9;
//   });
//   while (running) { link.poll(); update(); link.flush(); }
//
// Every connection is encrypted. Neither transport has a thread, so poll every frame. The wall
// clock plays no part in timeouts. After each call, the thread's OpenSSL error queue has the same
// entries as before, though not a mark that was set on them.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

// First, since an error about an event lists each include that led to its check.
#include "detail/fields/describe.hpp"
#include "detail/typed/checks.hpp"
// The rest.
#include "detail/enet/transport.hpp"
#include "fields.hpp"
#include "link.hpp"

namespace ev {

/// Where an EnetServer listens, who it is, and how long it waits. `LinkOptions::peer_limits` has
/// the limits.
struct EnetServerOptions {
  /// Required: the IPv4 address to listen on. "127.0.0.1" is for this machine alone, and "0.0.0.0"
  /// for all who can reach it.
  std::string address{};
  std::uint16_t port = 0;  ///< 0 picks a free one, which `EnetServer::port` tells.
  /// How many connections one IP address may have at once. More get no answer. 0 is no limit.
  /// While it has its default of 16, loopback has no limit.
  std::size_t connections_per_address = detail::EnetHost::usual_per_address;
  /// Any shorter silence is survived. After this long, a peer has up to 2 s more to answer. It must
  /// be more than zero, and at most an hour.
  std::chrono::milliseconds timeout{detail::default_timeout_ms};
  /// After a drop or a close: how long a peer has to confirm what was sent to it. Closing blocks
  /// for up to this long.
  std::chrono::milliseconds linger{1000};
  /// The paths of PEM files: the server's certificate, followed by any intermediate ones, and its
  /// private key, with no passphrase. With neither, the server makes a new key each time it starts.
  /// The certificates may take 64 KiB in all. One file may hold the key too.
  std::string certificate_file{};
  std::string key_file{};
};

/// Which server an EnetClient connects to, and how long it waits. Unless that server is on
/// loopback, set `fingerprint` or `ca_file`. It must pass each of them that is set.
struct EnetClientOptions {
  std::string address{};   ///< Required: the server's IPv4 address or name.
  std::uint16_t port = 0;  ///< Required.
  /// Any bytes, for the server's admission hook. A server that fails the check never gets them.
  std::string offer{};
  /// As for a server. It also limits connecting.
  std::chrono::milliseconds timeout{detail::default_timeout_ms};
  std::chrono::milliseconds linger{1000};  ///< As for a server.
  /// The server's `EnetServer::fingerprint`, in either case, with or without colons.
  std::string fingerprint{};
  /// The path of a PEM file of certificates. One of them must vouch that the server is `address`:
  /// by an `IP:` name for a number, and a `DNS:` name for a name. Without any `DNS:` name, the
  /// common name counts as one.
  std::string ca_file{};
  /// Connects beyond loopback with neither check. Anyone on the path can then pose as the server.
  bool trust_any_server = false;
};

/// The transport of a server's Link. Clients connect and are admitted while that link is polled.
///
/// It has twice `PeerLimits::peers` connections and 16 more, for clients on their way in or out.
/// Once all have been taken for a second, it ends the handshakes that have owed an answer for a
/// second. A handshake has one `timeout` in all, and holds a few packets: of 16 KiB from a client,
/// and 64 KiB from a server. A poll gives handshakes a tenth of the time since the last one, from
/// 1 to 5 ms, and the rest wait.
///
/// A client with over 1,024 packets waiting for an earlier one is `flooding`. One whose message
/// exceeds both 1 MiB and `message_bytes` gets no answer, and times out. The socket asks for
/// buffers of 64 KiB for each of `peers`, and at least 4 MiB. If it gets only 208 KiB, about 500
/// small datagrams can wait for a poll.
class EnetServer final : public detail::EnetTransport {
 public:
  /// Starts to listen. Throws Error for bad options or files, or an address or port it cannot have.
  explicit EnetServer(const EnetServerOptions& options);
  ~EnetServer() override { close(); }

  /// The port that it listens on.
  std::uint16_t port() const noexcept { return port_; }

  /// For `EnetClientOptions::fingerprint`: the SHA-256 of its certificate, as "5E:0B:...". It is no
  /// secret, but must reach the clients in a way that nobody can change.
  std::string fingerprint() const { return tls_.fingerprint(); }

 private:
  enum : std::size_t { most_connections = ENET_PROTOCOL_MAXIMUM_PEER_ID };

  void start(const PeerLimits& limits) override;
  void pump(std::chrono::nanoseconds wait) override;
  void evict_if_mute(ENetPeer& peer, Clock::time_point now);

  /// Goes on with the handshakes that wait, for a small share of the frame.
  void give_turns();
  void give_turn(detail::EnetConnection& connection);

  static std::size_t clamped(std::size_t bytes, std::size_t least) noexcept {
    const std::size_t most = detail::EnetHost::largest_packet;
    return bytes < least ? least : bytes > most ? most : bytes;
  }

  void greet(detail::EnetConnection& connection, std::uint32_t data) override;
  void take_flight(detail::EnetConnection& connection, detail::Text flight) override;
  bool take_early(detail::EnetConnection& connection, detail::PacketKind kind,
                  detail::Text body) override;
  void admit(PeerId peer) override;
  void report_end(const detail::EnetConnection& connection, LeaveReason reason,
                  const std::string& why, bool is_claimed) override;

  const detail::TlsServerContext tls_;
  bool may_hold_flights_ = false;
  std::uint16_t port_ = 0;
  std::uint64_t last_id_ = 0;
  Clock::time_point last_had_room_ = Clock::now();
  Clock::time_point last_turns_ = Clock::now();
};

/// The transport of a client's Link. It connects while that link is polled, and the link then
/// raises PeerJoined, or PeerLeft if it failed. Reliable events and calls that are sent earlier
/// wait until then. If it ends as `insecure`, the error handler is told too. It does not reconnect:
/// make a new client and a new link.
class EnetClient final : public detail::EnetTransport {
 public:
  /// Looks up the address, which blocks if it is a name. Throws Error for bad options or files.
  explicit EnetClient(const EnetClientOptions& options);
  ~EnetClient() override;

 private:
  void pump(std::chrono::nanoseconds wait) override;
  void greet(detail::EnetConnection& connection, std::uint32_t /*data*/) override;
  void take_flight(detail::EnetConnection& connection, detail::Text flight) override;
  bool take_early(detail::EnetConnection& connection, detail::PacketKind kind,
                  detail::Text /*body*/) override;
  void report_end(const detail::EnetConnection& /*connection*/, LeaveReason reason,
                  const std::string& why, bool /*is_claimed*/) override;

  const std::string offer_;
  detail::TlsClientContext tls_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/enet/client.ipp"
#include "detail/enet/server.ipp"
#endif

EVENTSYS_END_HEADER

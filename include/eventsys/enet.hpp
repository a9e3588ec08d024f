// A game server and its clients over UDP, with no broker between them. Needs ENet.
//
//   ev::EnetServerOptions options;
//   options.address = "127.0.0.1";
//   ev::EnetServer server(options);
//   ev::Link link(bus, server);
//   link.accept<Move>([](ev::PeerId peer, ev::EventKey key, const Move&) { return key == peer; });
//   while (running) { link.poll(); update(); link.flush(); }
//
// ENet neither encrypts nor authenticates. Neither transport has a thread, so poll every frame.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

// First, since an error about an event's fields lists each include that led to them.
#include "fields.hpp"
// The rest.
#include "detail/enet/transport.hpp"
#include "link.hpp"

namespace ev {

/// Where an EnetServer listens, and how long it waits. `LinkOptions::peer_limits` has the limits.
struct EnetServerOptions {
  /// Required: the IPv4 address to listen on. "127.0.0.1" is for this machine alone, and "0.0.0.0"
  /// for all who can reach it.
  std::string address{};
  std::uint16_t port = 0;  ///< 0 picks a free one, which `EnetServer::port` tells.
  /// How many connections one IP address may have at once. More get no answer. 0 is no limit.
  std::size_t connections_per_address = 0;
  /// A peer that does not answer for this long is lost. Noticing may take twice as long. It must be
  /// more than zero, and at most an hour.
  std::chrono::milliseconds timeout{10000};
  /// After a drop or a close: how long a peer has to confirm what was sent to it. Closing blocks
  /// for up to this long.
  std::chrono::milliseconds linger{1000};
};

/// Which server an EnetClient connects to, and how long it waits.
struct EnetClientOptions {
  std::string address{};   ///< Required: the server's IPv4 address or name.
  std::uint16_t port = 0;  ///< Required.
  std::string offer{};  ///< Any bytes, for the server's admission hook. They travel in the clear.
  std::chrono::milliseconds timeout{10000};  ///< As for a server. It also limits connecting.
  std::chrono::milliseconds linger{1000};    ///< As for a server.
};

/// The transport of a server's Link. Clients connect and are admitted while that link is polled.
class EnetServer final : public detail::EnetTransport {
 public:
  /// Starts to listen. Throws Error for bad options, or if the address or port cannot be had.
  explicit EnetServer(const EnetServerOptions& options)
      : EnetTransport(Role::server, options.timeout, options.linger) {
    if (options.address.empty()) {
      throw Error(
          "EnetServerOptions::address is required: \"127.0.0.1\" for this machine alone, or "
          "\"0.0.0.0\" for all who can reach it.");
    }
    const ENetAddress address =
        detail::EnetHost::resolve("EnetServerOptions::address", options.address, options.port);
    if (!host().open(&address, most_connections)) {
      throw Error("an EnetServer cannot listen on " + options.address + ':' +
                  detail::decimal(options.port) +
                  ". Check that the address is this machine's, and that the port is free.");
    }
    port_ = host().get()->address.port;
    if (options.connections_per_address != 0)
      host().get()->duplicatePeers = options.connections_per_address;
  }
  ~EnetServer() override { close(); }

  /// The port that it listens on.
  std::uint16_t port() const noexcept { return port_; }

 private:
  enum : std::size_t { most_connections = ENET_PROTOCOL_MAXIMUM_PEER_ID };

  void start(const PeerLimits& limits) override {
    // ENet visits every connection in each service, and has used none yet. The spare ones are for
    // clients on their way in or out, and for telling those that come too late.
    if (limits.peers < most_connections / 2 - 16) host().get()->peerCount = 2 * limits.peers + 16;
    // A message that is too large is still taken up to 1 MiB, so that its sender learns why.
    const std::size_t mebibyte = std::size_t{1} << 20;
    const std::size_t message =
        clamped(limits.message_bytes, mebibyte) + 1 + detail::longest_size_prefix;
    host().limit_incoming(message, message + clamped(limits.receive_backlog_bytes, mebibyte));
  }

  void pump(std::chrono::nanoseconds wait) override {
    EnetTransport::pump(wait);
    if (!host().is_open()) return;
    ENetPeer* const first = host().get()->peers;
    ENetPeer* const end = first + host().get()->peerCount;
    const auto is_free = [](const ENetPeer& peer) {
      return peer.state == ENET_PEER_STATE_DISCONNECTED;
    };
    const Clock::time_point now = Clock::now();
    if (std::any_of(first, end, is_free)) last_had_room_ = now;
    // Clients that never greet must not keep the rest out, who try again for as long as their
    // timeout.
    if (now - last_had_room_ >= std::chrono::seconds(1))
      std::for_each(first, end, [this](ENetPeer& peer) { evict_if_mute(peer); });
  }

  void evict_if_mute(ENetPeer& peer) {
    auto* const connection = static_cast<detail::EnetConnection*>(peer.data);
    if (peer.state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
      enet_peer_reset(&peer);
    } else if (connection != nullptr && connection->stage == Stage::greeting) {
      cut_off(*connection, LeaveReason::timed_out, "it sent no hello, and its place was needed");
    }
  }

  static std::size_t clamped(std::size_t bytes, std::size_t least) noexcept {
    const std::size_t most = detail::EnetHost::largest_packet;
    return bytes < least ? least : bytes > most ? most : bytes;
  }

  void greet(detail::EnetConnection& connection, std::uint32_t data) override {
    if (data == detail::enet_protocol &&
        connection.peer->channelCount == detail::EnetHost::channels)
      return;
    reject(connection, "it does not speak version 1 of the eventsys protocol");
  }

  bool take_early(detail::EnetConnection& connection, detail::PacketKind kind, detail::Text body,
                  bool /*is_reliable*/) override {
    if (connection.stage != Stage::greeting || kind != detail::PacketKind::hello) return false;
    const std::string address = connection.address();
    const std::string offer = body.copy();
    name(connection, static_cast<PeerId>(++last_id_));
    connection.stage = Stage::offered;
    inbox()->join(connection.id, address, offer);
    return true;
  }

  void admit(PeerId peer) override {
    detail::EnetConnection* const connection = find(peer);
    if (connection == nullptr) return;
    send_now(*connection, detail::packet_of(detail::PacketKind::welcome, ""));
    connection->stage = Stage::open;
  }

  void report_end(const detail::EnetConnection& connection, LeaveReason reason,
                  const std::string& why, bool is_claimed) override {
    // A client does not get to say that it timed out, or was dropped.
    if (is_claimed) reason = LeaveReason::closed;
    if (connection.id != PeerId::none) return inbox()->leave(connection.id, reason, why);
    inbox()->refuse(connection.address(), reason, why);
  }

  std::uint16_t port_ = 0;
  std::uint64_t last_id_ = 0;
  Clock::time_point last_had_room_ = Clock::now();
};

/// The transport of a client's Link. It connects while that link is polled, and the link then
/// raises PeerJoined, or PeerLeft if it failed. Reliable events and calls that are sent earlier
/// wait until then. It does not reconnect: make a new client and a new link.
class EnetClient final : public detail::EnetTransport {
 public:
  /// Looks up the address, which blocks if it is a name. Throws Error for bad options.
  explicit EnetClient(const EnetClientOptions& options)
      : EnetTransport(Role::client, options.timeout, options.linger), offer_(options.offer) {
    if (options.address.empty() || options.port == 0) {
      throw Error("an EnetClient needs the server's address and port in its options.");
    }
    if (offer_.size() >= detail::EnetHost::largest_packet) {
      throw Error("EnetClientOptions::offer must be under 32 MiB.");
    }
    const ENetAddress address =
        detail::EnetHost::resolve("EnetClientOptions::address", options.address, options.port);
    ENetPeer* const server = host().open(nullptr, 1) ? enet_host_connect(host().get(), &address,
                                                                         detail::EnetHost::channels,
                                                                         detail::enet_protocol)
                                                     : nullptr;
    if (server == nullptr) throw Error("an EnetClient cannot open a socket.");
    name(begin(*server), PeerId::server);
  }
  ~EnetClient() override { close(); }

 private:
  void greet(detail::EnetConnection& connection, std::uint32_t /*data*/) override {
    if (connection.stage != Stage::greeting) return;
    if (connection.peer->channelCount != detail::EnetHost::channels)
      return reject(connection, "it is no eventsys server");
    send_now(connection, detail::packet_of(detail::PacketKind::hello, offer_));
  }

  bool take_early(detail::EnetConnection& connection, detail::PacketKind kind,
                  detail::Text /*body*/, bool is_reliable) override {
    // An unreliable packet may overtake the welcome, and then counts as lost.
    if (kind != detail::PacketKind::welcome) return !is_reliable;
    inbox()->join(PeerId::server, connection.address());
    connection.stage = Stage::open;
    return true;
  }

  void report_end(const detail::EnetConnection& /*connection*/, LeaveReason reason,
                  const std::string& why, bool /*is_claimed*/) override {
    inbox()->leave(PeerId::server, reason, why);
  }

  const std::string offer_;
};

}  // namespace ev

EVENTSYS_END_HEADER

// Servers and clients on loopback, and a client that speaks bare ENet.
#pragma once

#include <algorithm>
#include <chrono>
#include <eventsys/enet.hpp>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "support/wire_fixtures.hpp"

namespace over_enet {

using namespace std::chrono_literals;
using ev::LeaveReason;

/// So that `heap::live_bytes` counts what ENet holds.
inline const bool enet_uses_new = [] {
  const ENetCallbacks callbacks = {[](std::size_t size) { return ::operator new(size); },
                                   [](void* block) { ::operator delete(block); }, nullptr};
  return enet_initialize_with_callbacks(ENET_VERSION, &callbacks) == 0;
}();

/// Any error fails the test, unless that sets a handler of its own.
template <class Transport>
struct End {
  End(const auto& options, const ev::LinkOptions& link_options)
      : transport(options), link(bus, transport, link_options) {
    bus.set_error_handler([](const ev::Error& error) { ADD_FAILURE() << error.what(); });
    bus.subscribe<ev::PeerJoined>([this](const ev::PeerJoined& event) { joined.push_back(event); });
    bus.subscribe<ev::PeerLeft>([this](const ev::PeerLeft& event) { left.push_back(event); });
    bus.subscribe<ev::PeerRefused>(
        [this](const ev::PeerRefused& event) { refused.push_back(event); });
    bus.subscribe<Divide>(divide);
    link.accept<Ping>();
    link.accept<Pong>();
    link.serve<Divide>();
  }

  void poll() { link.poll(); }

  testing::AssertionResult one_left(LeaveReason reason, const std::string& detail) const {
    if (left.size() != 1) return testing::AssertionFailure() << left.size() << " left";
    if (left[0].reason != reason) return testing::AssertionFailure() << left[0].detail;
    return holds(left[0].detail, detail);
  }

  ev::Bus bus;
  Values<Ping> pings{bus};
  Values<Pong> pongs{bus};
  std::vector<ev::PeerJoined> joined;
  std::vector<ev::PeerLeft> left;
  std::vector<ev::PeerRefused> refused;
  Replies replies;
  Transport transport;
  ev::Link link;
};

// Ends on one thread cannot confirm each other's goodbyes while they close, so they hardly linger.

struct Server : End<ev::EnetServer> {
  explicit Server(const ev::PeerLimits& limits = {}, std::chrono::milliseconds timeout = 60s,
                  std::chrono::milliseconds linger = 50ms)
      : End(ev::EnetServerOptions{.address = "127.0.0.1", .timeout = timeout, .linger = linger},
            {.limits = {}, .call_timeout = 60s, .peer_limits = limits}) {}
  std::uint16_t port() const { return transport.port(); }
};

struct Client : End<ev::EnetClient> {
  explicit Client(std::uint16_t port, const std::string& offer = "",
                  std::chrono::milliseconds timeout = 60s, std::chrono::milliseconds linger = 50ms)
      : End(ev::EnetClientOptions{"127.0.0.1", port, offer, timeout, linger},
            {.limits = {}, .call_timeout = 60s}) {}
};

class BareClient {
 public:
  explicit BareClient(std::uint16_t port, enet_uint32 protocol = 0x45560001,
                      std::size_t channels = 2, enet_uint32 mtu = ENET_HOST_DEFAULT_MTU)
      : host_(enet_host_create(nullptr, 1, channels, 0, 0), &enet_host_destroy) {
    ENetAddress address = {0, port};
    enet_address_set_host(&address, "127.0.0.1");
    host_->mtu = host_->peers[0].mtu = mtu;
    peer_ = enet_host_connect(host_.get(), &address, channels, protocol);
  }

  void never_time_out() { enet_peer_timeout(peer_, 0, UINT32_MAX, UINT32_MAX); }

  bool is_connected() const { return peer_->state == ENET_PEER_STATE_CONNECTED; }

  void send(const std::string& packet) {
    ASSERT_EQ(
        enet_peer_send(peer_, 0,
                       enet_packet_create(packet.data(), packet.size(), ENET_PACKET_FLAG_RELIABLE)),
        0);
  }

  /// Sends bytes that are no ENet datagram.
  void send_datagram(std::string bytes) {
    const ENetBuffer buffer = {bytes.data(), bytes.size()};
    enet_socket_send(host_->socket, &peer_->address, &buffer, 1);
  }

  /// Sends ENet commands as they are, in a datagram of this connection.
  void send_commands(const std::string& commands) {
    const unsigned id = peer_->outgoingPeerID | unsigned{peer_->outgoingSessionID} << 12;
    send_datagram(std::string{static_cast<char>(id >> 8), static_cast<char>(id)} + commands);
  }

  void poll() {
    for (ENetEvent event; enet_host_service(host_.get(), &event, 0) > 0;) {
      if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
      packets.emplace_back(reinterpret_cast<const char*>(event.packet->data),
                           event.packet->dataLength);
      reliable_packets += (event.packet->flags & ENET_PACKET_FLAG_RELIABLE) != 0 ? 1 : 0;
      enet_packet_destroy(event.packet);
    }
  }

  std::vector<std::string> packets;
  int reliable_packets = 0;

 private:
  std::unique_ptr<ENetHost, void (*)(ENetHost*)> host_;
  ENetPeer* peer_;
};

/// Polls all `ends` until `is_done`. False after a minute.
bool until(auto is_done, auto&... ends) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!is_done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    (ends.poll(), ...);
    std::this_thread::sleep_for(200us);
  }
  return true;
}

/// Polls all `ends` for a while.
void play(std::chrono::milliseconds length, auto&... ends) {
  const auto end = std::chrono::steady_clock::now() + length;
  until([end] { return std::chrono::steady_clock::now() >= end; }, ends...);
}

inline bool is_rising(const Ints& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

/// A packet of messages.
inline std::string packet_with(const std::vector<std::string>& messages) {
  std::string packet(1, '\0');
  for (const std::string& message : messages) packet += static_cast<char>(message.size()) + message;
  return packet;
}

inline bool admit(BareClient& bare, Server& server) {
  if (!until([&] { return bare.is_connected(); }, server, bare)) return false;
  bare.send("\x01");
  return until([&] { return !bare.packets.empty(); }, server, bare);
}

inline Ints up_to(int count) {
  Ints all;
  for (int value = 0; value < count; ++value) all.push_back(value);
  return all;
}

}  // namespace over_enet

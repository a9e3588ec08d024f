// A client that speaks ENet and TLS itself, and so can break any rule.
#pragma once

#include <enet/enet.h>

#include <vector>

#include "bare_tls.hpp"

namespace over_enet {

class BareClient {
 public:
  explicit BareClient(std::uint16_t port, enet_uint32 protocol = 0x45560002,
                      std::size_t channels = 2, enet_uint32 mtu = ENET_HOST_DEFAULT_MTU)
      : host_(enet_host_create(nullptr, 1, channels, 0, 0), &enet_host_destroy) {
    ENetAddress address = {0, port};
    enet_address_set_host(&address, "127.0.0.1");
    host_->mtu = host_->peers[0].mtu = mtu;
    peer_ = enet_host_connect(host_.get(), &address, channels, protocol);
  }

  void never_time_out() { enet_peer_timeout(peer_, 0, UINT32_MAX, UINT32_MAX); }

  bool is_connected() const { return peer_->state == ENET_PEER_STATE_CONNECTED; }

  /// Sends the first flight. `poll` does the rest.
  void begin_handshake(const std::string& protocol = "eventsys/2") {
    tls = std::make_unique<BareTls>(protocol);
    send_raw(tls->answer(""));
  }

  void send(const std::string& packet) { send_raw(tls->records_of(sized(packet))); }

  /// Channel 1 is the unreliable one.
  void send_raw(const std::string& bytes, enet_uint8 channel = 0) {
    const enet_uint32 flags =
        channel == 0 ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT;
    ASSERT_EQ(enet_peer_send(peer_, channel, enet_packet_create(bytes.data(), bytes.size(), flags)),
              0);
  }

  void flush() { enet_host_flush(host_.get()); }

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
      take(std::string(reinterpret_cast<const char*>(event.packet->data), event.packet->dataLength),
           event.channelID);
      reliable_packets += (event.packet->flags & ENET_PACKET_FLAG_RELIABLE) != 0 ? 1 : 0;
      enet_packet_destroy(event.packet);
    }
  }

  std::unique_ptr<BareTls> tls;
  std::vector<std::string> packets;  // Opened, once the handshake is done.
  std::string stream;                // All that TLS has opened.
  int reliable_packets = 0;

 private:
  void take(const std::string& bytes, enet_uint8 channel) {
    if (!tls) return packets.push_back(bytes);
    if (channel == 1) return packets.push_back(tls->open_unreliable(bytes));
    if (!tls->is_done()) return send_raw(tls->answer(bytes));
    const std::string content = tls->content_of(bytes);
    if (content.empty()) return;  // An alert.
    stream += content;
    std::size_t start = 1;
    while ((content.at(start - 1) & 0x80) != 0) ++start;
    EXPECT_EQ(sized(packets.emplace_back(content.substr(start))), content);
  }

  std::unique_ptr<ENetHost, void (*)(ENetHost*)> host_;
  ENetPeer* peer_;
};

}  // namespace over_enet

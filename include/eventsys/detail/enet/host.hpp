// An ENet host: its socket, and turning its datagrams into events.
#pragma once

#include <enet/enet.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "../support/scope.hpp"
#include "connection.hpp"

namespace ev {
namespace detail {

class EnetHost : NonCopyable {
 public:
  enum : std::size_t {
    channels = 2,
    most_out_of_order = 1024,
    usual_per_address = 16,
    largest_packet = ENET_HOST_DEFAULT_MAXIMUM_PACKET_SIZE
  };

  EnetHost();
  ~EnetHost();

  /// `option` names the field that `host` is from.
  static ENetAddress resolve(const char* option, const std::string& host, std::uint16_t port);

  static bool is_loopback(const ENetAddress& address) noexcept {
    return ENET_NET_TO_HOST_32(address.host) >> 24 == 127;
  }

  /// A client has no address. False if there is no socket to be had.
  bool open(const ENetAddress* address, std::size_t connections) noexcept;

  void close() noexcept;

  bool is_open() const noexcept { return host_ != nullptr; }
  ENetHost* get() const noexcept { return host_; }

  /// Holds each IP address to so many connections, or to any number if that is 0. At
  /// `usual_per_address`, which a server starts with, loopback may have any number.
  void limit_per_address(std::size_t connections) noexcept;

  /// Bounds what ENet holds for each peer while it puts packets together and in order. Until its
  /// handshake is done, a peer has room only for flights.
  void limit_incoming(std::size_t packet, std::size_t waiting) noexcept;

  /// While this is on, ENet confirms no packet, so that reliable ones are sent again.
  void refuse_packets(bool refuses) noexcept {
    most_waiting_ = refuses ? 0 : std::size_t{ENET_HOST_DEFAULT_MAXIMUM_WAITING_DATA};
  }

  /// Makes room for what so many peers may send between two services.
  void expect(std::size_t peers) noexcept;

  /// Whether too many of a peer's packets wait for an earlier one. ENet bounds only their bytes, so
  /// it would keep empty ones without end.
  static bool is_overfull(ENetPeer& peer) noexcept;

  /// Returns once a datagram has come, or after `most_ms`. ENet's own wait reads the wall clock.
  void wait(enet_uint32 most_ms) const noexcept;

  /// Sends, and calls `handle` with each event that has come. It reads only so much, so that it
  /// ends in a flood. False if there was no event.
  template <class Handle>
  bool service(Handle handle) {
    bool has_handled = false;
    const enet_uint32 first = host_->totalReceivedPackets;
    for (int round = 0; round < 256 && host_->totalReceivedPackets - first < most_datagrams_;
         ++round) {
      const enet_uint32 before = host_->totalReceivedPackets;
      ENetEvent event;
      const int result = enet_host_service(host_, &event, 0);
      // ENet has one limit for both directions, which `screen` has set for what came.
      host_->maximumPacketSize = sealed_size(largest_packet);
      // An error is no reason to stop: any stranger can cause one, with an oversized datagram.
      if (result == 0 && host_->totalReceivedPackets - before < datagrams_per_service) break;
      if (result <= 0) continue;
      // A disconnect discards the packets that wait, so all are taken before ENet reads on.
      do {
        const auto free_packet = finally([&event] { enet_packet_destroy(event.packet); });
        handle(event);
      } while (enet_host_check_events(host_, &event) > 0);
      has_handled = true;
    }
    return has_handled;
  }

 private:
  enum : enet_uint32 { datagrams_per_service = 256 };

  static int ENET_CALLBACK intercept(ENetHost* host, ENetEvent* /*event*/) {
    return static_cast<const EnetHost*>(host->compressor.context)->screen() ? 0 : 1;
  }

  /// Sets ENet's limits for the sender of the datagram that it has just read. False if ENet
  /// is to ignore that.
  bool screen() const noexcept;

  ENetHost* host_ = nullptr;
  bool is_server_ = false;
  bool spares_loopback_ = true;
  std::size_t largest_incoming_ = sealed_size(largest_packet);
  std::size_t most_waiting_ = ENET_HOST_DEFAULT_MAXIMUM_WAITING_DATA;
  std::size_t most_datagrams_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "host.ipp"
#endif

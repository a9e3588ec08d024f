// An ENet host: its socket, and turning its datagrams into events.
#pragma once

#include <enet/enet.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "../support/scope.hpp"

namespace ev {
namespace detail {

class EnetHost : NonCopyable {
 public:
  enum : std::size_t {
    channels = 2,
    most_out_of_order = 1024,
    largest_packet = ENET_HOST_DEFAULT_MAXIMUM_PACKET_SIZE
  };

  EnetHost();
  ~EnetHost();

  /// `option` names the field that `host` is from.
  static ENetAddress resolve(const char* option, const std::string& host, std::uint16_t port);

  /// A client has no address. False if there is no socket to be had.
  bool open(const ENetAddress* address, std::size_t connections) noexcept;

  void close() noexcept;

  bool limits_incoming() const noexcept { return host_->intercept != nullptr; }
  bool is_open() const noexcept { return host_ != nullptr; }
  ENetHost* get() const noexcept { return host_; }

  /// Bounds what ENet holds for each peer while it puts packets together and in order.
  void limit_incoming(std::size_t packet, std::size_t waiting) noexcept;

  /// Whether too many of a peer's packets wait for an earlier one. ENet bounds only their bytes, so
  /// it would keep empty ones without end.
  static bool is_overfull(ENetPeer& peer) noexcept;

  /// Sends, waits up to `wait_ms` for an event, and calls `handle` with each that has come. It
  /// reads only so much, so that it ends in a flood.
  template <class Handle>
  void service(enet_uint32 wait_ms, Handle handle) {
    const enet_uint32 first = host_->totalReceivedPackets;
    for (int round = 0; round < 256 && host_->totalReceivedPackets - first < 1024; ++round) {
      const enet_uint32 before = host_->totalReceivedPackets;
      ENetEvent event;
      // ENet has one limit for both directions, but only reads its socket here.
      host_->maximumPacketSize = largest_incoming_;
      const int result = enet_host_service(host_, &event, round == 0 ? wait_ms : 0);
      host_->maximumPacketSize = largest_packet;
      // An error is no reason to stop: any stranger can cause one, with an oversized datagram.
      if (result == 0 && host_->totalReceivedPackets - before < datagrams_per_service) return;
      if (result <= 0) continue;
      // A disconnect discards the packets that wait, so all are taken before ENet reads on.
      do {
        const auto free_packet = finally([&event] { enet_packet_destroy(event.packet); });
        handle(event);
      } while (enet_host_check_events(host_, &event) > 0);
    }
  }

 private:
  enum : enet_uint32 { datagrams_per_service = 256 };

  static std::size_t length_of(ENetList& list) noexcept;
  static int ENET_CALLBACK ignore_if_overfull(ENetHost* host, ENetEvent* /*event*/);

  ENetHost* host_ = nullptr;
  std::size_t largest_incoming_ = largest_packet;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "host.ipp"
#endif

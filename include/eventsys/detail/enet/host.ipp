// The bodies for host.hpp.
#pragma once

#include <initializer_list>

#include "../../error.hpp"
#include "../extension/text.hpp"
#include "host.hpp"
#include "upkeep.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL EnetHost::EnetHost() {
  if (enet_initialize() != 0) throw Error("ENet cannot start.");
}

EVENTSYS_IMPL EnetHost::~EnetHost() {
  close();
  enet_deinitialize();
}

EVENTSYS_IMPL ENetAddress EnetHost::resolve(const char* option, const std::string& host,
                                            std::uint16_t port) {
  ENetAddress address = {ENET_HOST_ANY, port};
  if (host.find('\0') != std::string::npos || enet_address_set_host(&address, host.c_str()) != 0) {
    throw Error(std::string(option) + " is " + quote(text_of(host)) +
                ", which is no IPv4 address or name of one.");
  }
  return address;
}

EVENTSYS_IMPL bool EnetHost::open(const ENetAddress* address, std::size_t connections) noexcept {
  host_ = enet_host_create(address, connections, channels, 0, 0);
  if (!is_open()) return false;
  if (address != nullptr) host_->intercept = &spare_loopback;
  expect(1);
  return true;
}

EVENTSYS_IMPL void EnetHost::close() noexcept {
  if (is_open()) enet_host_destroy(host_);
  host_ = nullptr;
}

EVENTSYS_IMPL void EnetHost::limit_incoming(std::size_t packet, std::size_t waiting) noexcept {
  largest_incoming_ = packet;
  host_->maximumWaitingData = waiting;
}

EVENTSYS_IMPL void EnetHost::limit_per_address(std::size_t connections) noexcept {
  host_->duplicatePeers = connections != 0 ? connections : SIZE_MAX;
  host_->intercept = &ignore_if_overfull;
}

EVENTSYS_IMPL void EnetHost::expect(std::size_t peers) noexcept {
  most_datagrams_ = 2048 + 16 * peers;
  // It is only a limit. Linux lowers one that is too high, and other systems refuse it.
  const std::size_t wanted = (peers < 64 ? 64 : peers) * ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE;
  for (const ENetSocketOption buffer : {ENET_SOCKOPT_RCVBUF, ENET_SOCKOPT_SNDBUF}) {
    int size = static_cast<int>(wanted);
    while (size > ENET_HOST_RECEIVE_BUFFER_SIZE &&
           enet_socket_set_option(host_->socket, buffer, size) != 0)
      size /= 2;
  }
}

EVENTSYS_IMPL void EnetHost::wait(enet_uint32 most_ms) const noexcept {
  enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE | ENET_SOCKET_WAIT_INTERRUPT;
  enet_socket_wait(host_->socket, &condition, most_ms);
}

EVENTSYS_IMPL bool EnetHost::is_overfull(ENetPeer& peer) noexcept {
  std::size_t waiting = 0;
  for_each_incomplete(peer, [&waiting](const ENetIncomingCommand&) { ++waiting; });
  return waiting > most_out_of_order;
}

// ENet has one limit for all addresses, and looks at it just after this.
EVENTSYS_IMPL int ENET_CALLBACK EnetHost::spare_loopback(ENetHost* host, ENetEvent* event) {
  const bool is_loopback = ENET_NET_TO_HOST_32(host->receivedAddress.host) >> 24 == 127;
  host->duplicatePeers = is_loopback ? SIZE_MAX : std::size_t{usual_per_address};
  return ignore_if_overfull(host, event);
}

EVENTSYS_IMPL int ENET_CALLBACK EnetHost::ignore_if_overfull(ENetHost* host, ENetEvent* /*event*/) {
  if (host->receivedDataLength < 2) return 0;
  const std::size_t id =
      (host->receivedData[0] * 256U + host->receivedData[1]) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
  return id < host->peerCount && is_overfull(host->peers[id]) ? 1 : 0;
}

}  // namespace detail
}  // namespace ev

// The bodies for host.hpp.
#pragma once

#include <initializer_list>

#include "../../error.hpp"
#include "../extension/text.hpp"
#include "datagram.hpp"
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
  host_->maximumPacketSize = sealed_size(largest_packet);
  expect(1);
  is_server_ = address != nullptr;
  // The one pointer that a host has for its user. Without functions beside it, ENet ignores it.
  host_->compressor.context = this;
  host_->intercept = &intercept;
  return true;
}

EVENTSYS_IMPL void EnetHost::close() noexcept {
  if (is_open()) enet_host_destroy(host_);
  host_ = nullptr;
}

EVENTSYS_IMPL void EnetHost::limit_incoming(std::size_t packet, std::size_t waiting) noexcept {
  largest_incoming_ = packet;
  most_waiting_ = waiting;
}

EVENTSYS_IMPL void EnetHost::limit_per_address(std::size_t connections) noexcept {
  host_->duplicatePeers = connections != 0 ? connections : SIZE_MAX;
  spares_loopback_ = connections == usual_per_address;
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

// ENet has one set of limits for all peers, and looks at it just after this.
EVENTSYS_IMPL bool EnetHost::screen() const noexcept {
  if (spares_loopback_) {
    host_->duplicatePeers =
        is_loopback(host_->receivedAddress) ? SIZE_MAX : std::size_t{usual_per_address};
  }
  const Text datagram = {reinterpret_cast<const char*>(host_->receivedData),
                         host_->receivedDataLength};
  const std::size_t index = peer_index_of(datagram);
  ENetPeer* const peer = index < host_->peerCount ? &host_->peers[index] : nullptr;
  const EnetConnection* const connection = peer != nullptr ? connection_of(*peer) : nullptr;
  const bool is_known = connection != nullptr && connection->is_sealed();
  const std::size_t flight = is_server_ ? largest_client_flight : largest_server_flight;
  host_->maximumPacketSize = is_known ? largest_incoming_ : flight;
  // A hello that has overtaken the last flight must leave room for that.
  host_->maximumWaitingData = is_known ? most_waiting_ : 2 * flight;
  const bool is_trusted = is_known && !is_server_;
  return (peer == nullptr || is_trusted || !is_overfull(*peer)) && !has_false_fragment(datagram);
}

}  // namespace detail
}  // namespace ev

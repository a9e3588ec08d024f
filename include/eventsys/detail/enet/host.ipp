// The bodies for host.hpp.
#pragma once

#include "../../error.hpp"
#include "../extension/text.hpp"
#include "host.hpp"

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
  return is_open();
}

EVENTSYS_IMPL void EnetHost::close() noexcept {
  if (is_open()) enet_host_destroy(host_);
  host_ = nullptr;
}

EVENTSYS_IMPL void EnetHost::limit_incoming(std::size_t packet, std::size_t waiting) noexcept {
  largest_incoming_ = packet;
  host_->maximumWaitingData = waiting;
  host_->intercept = &ignore_if_overfull;
}

EVENTSYS_IMPL bool EnetHost::is_overfull(ENetPeer& peer) noexcept {
  std::size_t waiting = 0;
  for (std::size_t channel = 0; channel < peer.channelCount; ++channel) {
    waiting += length_of(peer.channels[channel].incomingReliableCommands) +
               length_of(peer.channels[channel].incomingUnreliableCommands);
  }
  return waiting > most_out_of_order;
}

// ENet's own function for this is not part of its API.
EVENTSYS_IMPL std::size_t EnetHost::length_of(ENetList& list) noexcept {
  std::size_t length = 0;
  for (auto* at = enet_list_begin(&list); at != enet_list_end(&list); at = enet_list_next(at))
    ++length;
  return length;
}

EVENTSYS_IMPL int ENET_CALLBACK EnetHost::ignore_if_overfull(ENetHost* host, ENetEvent* /*event*/) {
  if (host->receivedDataLength < 2) return 0;
  const std::size_t id =
      (host->receivedData[0] * 256U + host->receivedData[1]) & ENET_PROTOCOL_MAXIMUM_PEER_ID;
  return id < host->peerCount && is_overfull(host->peers[id]) ? 1 : 0;
}

}  // namespace detail
}  // namespace ev

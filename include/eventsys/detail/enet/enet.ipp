// The bodies for enet.hpp.
#pragma once

#include <algorithm>

#include "../../enet.hpp"

namespace ev {

EVENTSYS_IMPL EnetServer::EnetServer(const EnetServerOptions& options)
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
  if (options.connections_per_address.was_set_)
    host().limit_per_address(options.connections_per_address);
}

EVENTSYS_IMPL void EnetServer::start(const PeerLimits& limits) {
  // ENet visits every connection in each service, and has used none yet. The spare ones are for
  // clients on their way in or out, and for telling those that come too late.
  if (limits.peers < most_connections / 2 - 16) host().get()->peerCount = 2 * limits.peers + 16;
  host().expect(limits.peers < most_connections ? limits.peers : std::size_t{most_connections});
  // A message that is too large is still taken up to 1 MiB, so that its sender learns why.
  const std::size_t mebibyte = std::size_t{1} << 20;
  const std::size_t message =
      clamped(limits.message_bytes, mebibyte) + 1 + detail::longest_size_prefix;
  // An honest client's window ends with one message, and ENet keeps two unreliable ones in part.
  host().limit_incoming(message, detail::SendWindow::most_bytes + 4 * message);
}

EVENTSYS_IMPL void EnetServer::pump(std::chrono::nanoseconds wait) {
  EnetTransport::pump(wait);
  if (!host().is_open()) return;
  ENetPeer* const first = host().get()->peers;
  ENetPeer* const end = first + host().get()->peerCount;
  const Clock::time_point now = Clock::now();
  for (ENetPeer* peer = first; peer != end; ++peer) {
    if (peer->state == ENET_PEER_STATE_DISCONNECTED) last_had_room_ = now;
    // ENet has no event for this, and would time it out by the wall clock.
    if (peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT && connection_of(*peer) == nullptr) {
      begin(*peer, Stage::connecting);
    }
  }
  // Clients that never greet must not keep the rest out, who try again for as long as their
  // timeout.
  if (now - last_had_room_ >= std::chrono::seconds(1))
    std::for_each(first, end, [this](ENetPeer& peer) { evict_if_mute(peer); });
}

EVENTSYS_IMPL void EnetServer::evict_if_mute(ENetPeer& peer) {
  detail::EnetConnection* const connection = connection_of(peer);
  if (peer.state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
    enet_peer_reset(&peer);
    if (connection != nullptr) connection->stage = Stage::unused;
  } else if (connection != nullptr && connection->stage == Stage::greeting) {
    cut_off(*connection, LeaveReason::timed_out, "it sent no hello, and its place was needed");
  }
}

EVENTSYS_IMPL void EnetServer::greet(detail::EnetConnection& connection, std::uint32_t data) {
  if (data == detail::enet_protocol && connection.peer->channelCount == detail::EnetHost::channels)
    return;
  reject(connection, "it does not speak version 1 of the eventsys protocol");
}

EVENTSYS_IMPL bool EnetServer::take_early(detail::EnetConnection& connection,
                                          detail::PacketKind kind, detail::Text body,
                                          bool /*is_reliable*/) {
  if (connection.stage != Stage::greeting || kind != detail::PacketKind::hello) return false;
  const std::string address = connection.address();
  const std::string offer = body.copy();
  name(connection, static_cast<PeerId>(++last_id_));
  connection.stage = Stage::offered;
  inbox()->join(connection.id, address, offer);
  return true;
}

EVENTSYS_IMPL void EnetServer::admit(PeerId peer) {
  detail::EnetConnection* const connection = find(peer);
  if (connection == nullptr) return;
  send_now(*connection, detail::packet_of(detail::PacketKind::welcome, ""));
  connection->stage = Stage::open;
}

EVENTSYS_IMPL void EnetServer::report_end(const detail::EnetConnection& connection,
                                          LeaveReason reason, const std::string& why,
                                          bool is_claimed) {
  // A client does not get to say that it timed out, or was dropped.
  if (is_claimed) reason = LeaveReason::closed;
  if (connection.id != PeerId::none) return inbox()->leave(connection.id, reason, why);
  inbox()->refuse(connection.address(), reason, why);
}

EVENTSYS_IMPL EnetClient::EnetClient(const EnetClientOptions& options)
    : EnetTransport(Role::client, options.timeout, options.linger), offer_(options.offer) {
  if (options.address.empty() || options.port == 0) {
    throw Error("an EnetClient needs the server's address and port in its options.");
  }
  if (offer_.size() >= detail::EnetHost::largest_packet) {
    throw Error("EnetClientOptions::offer must be under 32 MiB.");
  }
  const ENetAddress address =
      detail::EnetHost::resolve("EnetClientOptions::address", options.address, options.port);
  ENetPeer* const server =
      host().open(nullptr, 1) ? enet_host_connect(host().get(), &address,
                                                  detail::EnetHost::channels, detail::enet_protocol)
                              : nullptr;
  if (server == nullptr) throw Error("an EnetClient cannot open a socket.");
  name(begin(*server, Stage::greeting), PeerId::server);
}

EVENTSYS_IMPL EnetClient::~EnetClient() { close(); }

EVENTSYS_IMPL void EnetClient::pump(std::chrono::nanoseconds wait) {
  // A program that only waits must not lose reliable events to a full inbox.
  if (host().is_open()) host().refuse_packets(is_inbox_crowded());
  EnetTransport::pump(wait);
}

EVENTSYS_IMPL void EnetClient::greet(detail::EnetConnection& connection, std::uint32_t /*data*/) {
  if (connection.stage != Stage::greeting) return;
  if (connection.peer->channelCount != detail::EnetHost::channels)
    return reject(connection, "it is no eventsys server");
  send_now(connection, detail::packet_of(detail::PacketKind::hello, offer_));
}

EVENTSYS_IMPL bool EnetClient::take_early(detail::EnetConnection& connection,
                                          detail::PacketKind kind, detail::Text /*body*/,
                                          bool is_reliable) {
  // An unreliable packet may overtake the welcome, and then counts as lost.
  if (kind != detail::PacketKind::welcome) return !is_reliable;
  inbox()->join(PeerId::server, connection.address());
  connection.stage = Stage::open;
  return true;
}

EVENTSYS_IMPL void EnetClient::report_end(const detail::EnetConnection& /*connection*/,
                                          LeaveReason reason, const std::string& why,
                                          bool /*is_claimed*/) {
  inbox()->leave(PeerId::server, reason, why);
}

}  // namespace ev

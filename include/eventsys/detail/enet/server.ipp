// The bodies of EnetServer.
#pragma once

#include <algorithm>
#include <utility>

#include "../../enet.hpp"

namespace ev {

EVENTSYS_IMPL EnetServer::EnetServer(const EnetServerOptions& options)
    : EnetTransport(Role::server, options.timeout, options.linger),
      tls_(options.certificate_file, options.key_file) {
  if (options.address.empty()) {
    throw Error(
        "EnetServerOptions::address is required: \"127.0.0.1\" for this machine alone, or "
        "\"0.0.0.0\" for all who can reach it.");
  }
  if (!options.certificate_file.empty()) detail::rehearse_handshake(tls_);
  const ENetAddress address =
      detail::EnetHost::resolve("EnetServerOptions::address", options.address, options.port);
  if (!host().open(&address, most_connections)) {
    throw Error("an EnetServer cannot listen on " + options.address + ':' +
                detail::decimal(options.port) +
                ". Check that the address is this machine's, and that the port is free.");
  }
  port_ = host().get()->address.port;
  host().limit_per_address(options.connections_per_address);
}

EVENTSYS_IMPL void EnetServer::start(const PeerLimits& limits) {
  // ENet visits every connection in each service, and has used none yet. The spare ones are for
  // clients on their way in or out, and for telling those that come too late.
  if (limits.peers < most_connections / 2 - 16) host().get()->peerCount = 2 * limits.peers + 16;
  host().expect(limits.peers < most_connections ? limits.peers : std::size_t{most_connections});
  // A message that is too large is still taken up to 1 MiB, so that its sender learns why.
  const std::size_t mebibyte = std::size_t{1} << 20;
  const std::size_t message = detail::sealed_size(clamped(limits.message_bytes, mebibyte) + 1 +
                                                  detail::longest_size_prefix);
  // An honest client's window ends with one message, and ENet keeps two unreliable ones in part.
  host().limit_incoming(message, detail::SendWindow::most_bytes + 4 * message);
}

EVENTSYS_IMPL void EnetServer::pump(std::chrono::nanoseconds wait) {
  EnetTransport::pump(may_hold_flights_ ? std::chrono::nanoseconds(0) : wait);
  if (!host().is_open()) return;
  give_turns();
  ENetPeer* const first = host().get()->peers;
  ENetPeer* const end = first + host().get()->peerCount;
  const Clock::time_point now = Clock::now();
  for (ENetPeer* peer = first; peer != end; ++peer) {
    if (peer->state == ENET_PEER_STATE_DISCONNECTED) last_had_room_ = now;
    // ENet has no event for this, and would time it out by the wall clock.
    if (peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT &&
        detail::connection_of(*peer) == nullptr) {
      begin(*peer, Stage::connecting);
    }
  }
  // Clients that never greet must not keep the rest out, who try again for as long as their
  // timeout.
  if (now - last_had_room_ < std::chrono::seconds(1)) return;
  for (ENetPeer* peer = first; peer != end; ++peer) evict_if_mute(*peer, now);
}

EVENTSYS_IMPL void EnetServer::evict_if_mute(ENetPeer& peer, Clock::time_point now) {
  detail::EnetConnection* const connection = detail::connection_of(peer);
  if (peer.state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
    enet_peer_reset(&peer);
    if (connection != nullptr) connection->stage = Stage::unused;
  } else if (connection != nullptr && connection->is_arriving() && connection->held.empty() &&
             now - connection->last_turn >= std::chrono::seconds(1)) {
    cut_off(*connection, LeaveReason::timed_out, "it sent no hello, and its place was needed");
  }
}

EVENTSYS_IMPL void EnetServer::give_turns() {
  using std::chrono::milliseconds;
  const Clock::time_point start = Clock::now();
  const Clock::duration tenth_of_frame = (start - last_turns_) / 10;
  last_turns_ = start;
  if (!may_hold_flights_) return;
  const Clock::time_point deadline =
      start +
      (std::min<Clock::duration>)((std::max<Clock::duration>)(tenth_of_frame, milliseconds(1)),
                                  milliseconds(5));
  // Those that have begun go first, or nobody in a crowd would get in before all have begun.
  const auto rank = [](const detail::EnetConnection& each) {
    return std::make_pair(each.tls == nullptr, each.last_turn);
  };
  do {
    detail::EnetConnection* next = nullptr;
    for (std::size_t index = 0; index < host().get()->peerCount; ++index) {
      detail::EnetConnection* const each = detail::connection_of(host().get()->peers[index]);
      if (each == nullptr || each->held.empty()) continue;
      if (next == nullptr || rank(*each) < rank(*next)) next = each;
    }
    may_hold_flights_ = next != nullptr;
    if (next != nullptr) give_turn(*next);
  } while (may_hold_flights_ && Clock::now() < deadline);
}

EVENTSYS_IMPL void EnetServer::give_turn(detail::EnetConnection& connection) {
  if (connection.tls == nullptr) connection.tls.reset(new detail::TlsSession(tls_));
  std::vector<std::string> packets;
  packets.swap(connection.held);
  connection.last_turn = Clock::now();
  for (const std::string& packet : packets) {
    if (connection.stage == Stage::handshake) {
      shake_hands(connection, detail::text_of(packet));
    } else {
      receive_reliable(connection, detail::text_of(packet));
    }
  }
}

EVENTSYS_IMPL void EnetServer::greet(detail::EnetConnection& connection, std::uint32_t data) {
  if (data == detail::enet_protocol && connection.peer->channelCount == detail::EnetHost::channels)
    return;
  const bool is_other_version =
      data != detail::enet_protocol && data >> 16 == detail::enet_protocol >> 16;
  const std::string why =
      "the server speaks version 2 of the eventsys protocol, which is encrypted, and the client " +
      (is_other_version ? "version " + detail::decimal(data & 0xFFFF) : "does not");
  end_unsealed(connection, LeaveReason::bad_message, why,
               detail::goodbye_packet(LeaveReason::bad_message, why));
}

EVENTSYS_IMPL void EnetServer::take_flight(detail::EnetConnection& connection,
                                           detail::Text flight) {
  // The last flight, the hello and a goodbye are the most that need no answer in between.
  if (connection.held.size() == 3)
    return cut_off(connection, LeaveReason::flooding,
                   "it sent packets out of turn, in the handshake");
  connection.held.push_back(flight.copy());
  may_hold_flights_ = true;
}

EVENTSYS_IMPL bool EnetServer::take_early(detail::EnetConnection& connection,
                                          detail::PacketKind kind, detail::Text body) {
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
  // A client does not get to say that it was dropped. Nor has one closed that gave up on the line.
  if (is_claimed && reason != LeaveReason::insecure) {
    const bool gave_up = reason == LeaveReason::timed_out || reason == LeaveReason::stalled;
    reason = gave_up ? LeaveReason::timed_out : LeaveReason::closed;
  }
  if (connection.id != PeerId::none) return inbox()->leave(connection.id, reason, why);
  inbox()->refuse(connection.address(), reason, why);
}

}  // namespace ev

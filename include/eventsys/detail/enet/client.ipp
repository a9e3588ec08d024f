// The bodies of EnetClient.
#pragma once

#include "../../enet.hpp"

namespace ev {

EVENTSYS_IMPL EnetClient::EnetClient(const EnetClientOptions& options)
    : EnetTransport(Role::client, options.timeout, options.linger),
      offer_(options.offer),
      tls_(options.address, options.fingerprint, options.ca_file) {
  if (options.address.empty() || options.port == 0) {
    throw Error("an EnetClient needs the server's address and port in its options.");
  }
  if (offer_.size() >= detail::EnetHost::largest_packet) {
    throw Error("EnetClientOptions::offer must be under 32 MiB.");
  }
  const ENetAddress address =
      detail::EnetHost::resolve("EnetClientOptions::address", options.address, options.port);
  if (options.fingerprint.empty() && options.ca_file.empty() && !options.trust_any_server &&
      !detail::EnetHost::is_loopback(address)) {
    throw Error("an EnetClient cannot tell whether " +
                detail::quote(detail::text_of(options.address)) +
                " is the right server. Set EnetClientOptions::fingerprint to that server's "
                "fingerprint(), or ca_file to its authority's certificate. To connect unchecked, "
                "set trust_any_server.");
  }
  ENetPeer* const server =
      host().open(nullptr, 1) ? enet_host_connect(host().get(), &address,
                                                  detail::EnetHost::channels, detail::enet_protocol)
                              : nullptr;
  if (server == nullptr) throw Error("an EnetClient cannot open a socket.");
  name(begin(*server, Stage::handshake), PeerId::server);
}

EVENTSYS_IMPL EnetClient::~EnetClient() { close(); }

EVENTSYS_IMPL void EnetClient::pump(std::chrono::nanoseconds wait) {
  // A program that only waits must not lose reliable events to a full inbox.
  if (host().is_open()) host().refuse_packets(is_inbox_crowded());
  EnetTransport::pump(wait);
}

EVENTSYS_IMPL void EnetClient::greet(detail::EnetConnection& connection, std::uint32_t /*data*/) {
  if (connection.stage != Stage::handshake) return;
  if (connection.peer->channelCount != detail::EnetHost::channels)
    return reject(connection, "it is no eventsys server");
  connection.tls.reset(new detail::TlsSession(tls_));
  shake_hands(connection, detail::text_of(""));
}

EVENTSYS_IMPL void EnetClient::take_flight(detail::EnetConnection& connection,
                                           detail::Text flight) {
  // Nothing vouches for this goodbye, so its reason and text go unread.
  if (flight.size != 0 && flight.data[0] == static_cast<char>(detail::PacketKind::goodbye)) {
    return cut_off(connection, LeaveReason::bad_message,
                   "the client speaks version 2 of the eventsys protocol, which is encrypted, and "
                   "the server does not");
  }
  if (shake_hands(connection, flight))
    send_now(connection, detail::packet_of(detail::PacketKind::hello, offer_));
}

EVENTSYS_IMPL bool EnetClient::take_early(detail::EnetConnection& connection,
                                          detail::PacketKind kind, detail::Text /*body*/) {
  if (kind != detail::PacketKind::welcome) return false;
  inbox()->join(PeerId::server, connection.address());
  connection.stage = Stage::open;
  return true;
}

EVENTSYS_IMPL void EnetClient::report_end(const detail::EnetConnection& /*connection*/,
                                          LeaveReason reason, const std::string& why,
                                          bool /*is_claimed*/) {
  const std::string objection = tls_.objection();
  const std::string& cause = objection.empty() ? why : objection;
  inbox()->leave(PeerId::server, reason, cause);
  // A game that does not listen for PeerLeft must still learn of this.
  if (reason == LeaveReason::insecure) detail::close_in_failure(*inbox(), cause);
}

}  // namespace ev

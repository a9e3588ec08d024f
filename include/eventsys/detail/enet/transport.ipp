// The bodies for transport.hpp.
#pragma once

#include <mutex>
#include <stdexcept>

#include "../extension/ticks.hpp"
#include "../link/format.hpp"
#include "transport.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL EnetTransport::EnetTransport(Role role, std::chrono::milliseconds timeout,
                                           std::chrono::milliseconds linger)
    : PeerTransport(role), timeout_(timeout), linger_(linger) {
  if (timeout.count() <= 0 || timeout > std::chrono::hours(1)) {
    throw Error("an ENet transport needs a timeout of more than zero and at most an hour.");
  }
  inbox()->quotas_.set_timeout(timeout);
  // A client refuses packets while its inbox is crowded. Those that it has confirmed already may
  // still be let through all at once, by one that was lost.
  inbox()->is_paced_ = role == Role::client;
}

EVENTSYS_IMPL EnetConnection& EnetTransport::begin(ENetPeer& peer, Stage stage) {
  if (peer.data == nullptr) {
    connections_.push_back(std::unique_ptr<EnetConnection>(new EnetConnection));
    peer.data = connections_.back().get();
  }
  EnetConnection& connection = *static_cast<EnetConnection*>(peer.data);
  connection.peer = &peer;
  connection.stage = stage;
  connection.last_turn = Clock::now();
  connection.pulse.start(peer, timeout_);
  connection.loss = LossMeter();
  return connection;
}

EVENTSYS_IMPL bool EnetTransport::is_inbox_crowded() const {
  const std::lock_guard<std::mutex> lock(inbox()->mutex_);
  return inbox()->waiting_.bytes() > inbox()->room_ / 2;
}

EVENTSYS_IMPL void EnetTransport::close() noexcept {
  if (!host_.is_open()) return;
  const Clock::time_point deadline = deadline_after(ticks_of(linger_));
  if_memory_allows([&] {
    while (say_goodbye_to_all() && Clock::now() < deadline) pump(std::chrono::milliseconds(1));
  });
  host_.close();
  by_id_.clear();
  connections_.clear();
}

EVENTSYS_IMPL void EnetTransport::pump(std::chrono::nanoseconds wait) {
  if (!host_.is_open()) return;
  hand_over();
  const enet_uint32 enet_now = enet_time_get();
  for (const std::unique_ptr<EnetConnection>& each : connections_) {
    if (each->stage != Stage::unused) each->pulse.probe(*each->peer, enet_now);
  }
  const auto take = [this](const ENetEvent& event) { handle(event); };
  if (!host_.service(take) && wait.count() > 0) {
    // Nothing is sent again meanwhile.
    host_.wait(static_cast<enet_uint32>(
        wait < std::chrono::milliseconds(10) ? (wait.count() + 999999) / 1000000 : 10));
    host_.service(take);
  }
  const Clock::time_point now = Clock::now();
  for (const std::unique_ptr<EnetConnection>& each : connections_) look_after(*each, now);
}

EVENTSYS_IMPL void EnetTransport::send_to(const Outgoing& message, const std::vector<PeerId>& peers,
                                          Delivery delivery) {
  if (message.size > EnetHost::largest_packet - 1 - longest_size_prefix) {
    throw std::length_error("ENet carries no packet of more than 32 MiB");
  }
  if (delivery != run_.delivery || peers != run_.peers ||
      run_.messages.size() + longest_size_prefix + message.size > room_for_messages) {
    spread_run();
    run_.peers = peers;
    run_.delivery = delivery;
  }
  append_message(run_.messages, Text{message.data, message.size});
  has_unflushed_ = true;
}

EVENTSYS_IMPL void EnetTransport::spread_run() {
  for (; !run_.messages.empty() && !run_.peers.empty(); run_.peers.pop_back()) {
    EnetConnection* const connection = find(run_.peers.back());
    if (connection != nullptr) connection->add(text_of(run_.messages), run_.delivery);
  }
  run_.messages.clear();
}

EVENTSYS_IMPL void EnetTransport::flush() {
  if (host_.is_open() && hand_over()) enet_host_flush(host_.get());
}

EVENTSYS_IMPL void EnetTransport::disconnect(PeerId peer, LeaveReason reason,
                                             const std::string& why) noexcept {
  EnetConnection* const connection = find(peer);
  if (connection == nullptr) return;
  // A goodbye would wait behind all that a stalled peer has yet to take.
  if (reason != LeaveReason::stalled)
    if_memory_allows([&] { say_goodbye(*connection, reason, why); });
  if (connection->stage != Stage::leaving) hang_up(*connection, reason);
}

EVENTSYS_IMPL PeerStatus EnetTransport::status(PeerId peer) const noexcept {
  PeerStatus known;
  const EnetConnection* const connection = find(peer);
  if (connection == nullptr || connection->peer->lastReceiveTime == 0) return known;
  known.round_trip = std::chrono::milliseconds(connection->peer->roundTripTime);
  known.loss = connection->loss.share();
  return known;
}

EVENTSYS_IMPL bool EnetTransport::hand_over() {
  if (!has_unflushed_) return false;
  spread_run();
  for (const std::unique_ptr<EnetConnection>& each : connections_) each->flush();
  has_unflushed_ = false;
  return true;
}

EVENTSYS_IMPL void EnetTransport::handle(const ENetEvent& event) {
  EnetConnection* connection = connection_of(*event.peer);
  if (event.type == ENET_EVENT_TYPE_CONNECT) {
    // ENet takes a rising round trip for congestion, and would discard unreliable packets. This
    // tells the other end too.
    enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_SCALE, 0);
    if (is_server()) connection = &begin(*event.peer, Stage::handshake);
    if (connection != nullptr) greet(*connection, event.data);
    return;
  }
  if (connection == nullptr) return;
  if (event.type != ENET_EVENT_TYPE_RECEIVE) return handle_disconnect(*connection, event.data);
  const Text bytes = {reinterpret_cast<const char*>(event.packet->data), event.packet->dataLength};
  event.channelID == reliable_channel ? receive_reliable(*connection, bytes)
                                      : receive_unreliable(*connection, bytes);
}

EVENTSYS_IMPL void EnetTransport::handle_disconnect(EnetConnection& connection,
                                                    std::uint32_t code) {
  if (connection.stage != Stage::leaving && connection.stage != Stage::connecting) {
    // Anyone on the path can disconnect. That must say no more than cutting the line would.
    LeaveReason reason = LeaveReason::timed_out;
    const bool is_claimed = connection.tls != nullptr && connection.tls->read_code(code, reason);
    report_end(connection, reason, "the connection was cut off", is_claimed);
  }
  retire(connection, Stage::unused);
}

EVENTSYS_IMPL void EnetTransport::receive_reliable(EnetConnection& connection, Text bytes) {
  if (connection.stage == Stage::handshake) return take_flight(connection, bytes);
  if (!connection.is_sealed()) return;
  std::string packet;
  if (connection.tls->open_reliable(bytes, packet)) return receive(connection, text_of(packet));
  connection.stage == Stage::leaving ? hang_up(connection, LeaveReason::insecure)
                                     : end_for_tls(connection);
}

EVENTSYS_IMPL void EnetTransport::receive_unreliable(EnetConnection& connection, Text bytes) {
  // One that overtakes the welcome counts as lost, as does one that was changed.
  if (connection.stage != Stage::open || !connection.tls->is_newer(bytes)) return;
  std::string packet;
  if (connection.tls->open_unreliable(bytes, packet)) return receive(connection, text_of(packet));
  if (!is_server()) return;
  // Trying it took time, which a peer must not get for free.
  std::unique_lock<std::mutex> lock(inbox()->mutex_);
  if (inbox()->quotas_.charge_bytes(connection.id, bytes.size)) return;
  const std::string why = inbox()->quotas_.describe(Excess::bytes_per_second, bytes.size);
  lock.unlock();
  cut_off(connection, LeaveReason::flooding, why);
}

EVENTSYS_IMPL bool EnetTransport::shake_hands(EnetConnection& connection, Text flight) {
  if (!connection.tls->shake_hands(flight)) {
    end_for_tls(connection);
    return false;
  }
  const std::string answer = connection.tls->take_output();
  if (!answer.empty()) connection.send_unsealed(text_of(answer));
  has_unflushed_ = true;
  if (connection.is_sealed()) connection.stage = Stage::greeting;
  return connection.is_sealed();
}

EVENTSYS_IMPL void EnetTransport::end_for_tls(EnetConnection& connection) {
  const std::string why = connection.tls->failure();
  end_unsealed(connection, LeaveReason::insecure, why, connection.tls->take_output());
}

EVENTSYS_IMPL void EnetTransport::end_unsealed(EnetConnection& connection, LeaveReason reason,
                                               const std::string& why,
                                               const std::string& last_words) {
  report_end(connection, reason, why, false);
  if (last_words.empty()) return hang_up(connection, reason);
  connection.discard_unsent();
  connection.tls.reset();
  connection.send_unsealed(text_of(last_words));
  linger(connection);
}

EVENTSYS_IMPL void EnetTransport::receive(EnetConnection& connection, Text packet) {
  const bool is_leaving = connection.stage == Stage::leaving;
  if (packet.size == 0) return is_leaving ? void() : reject(connection, "it sent an empty packet");
  const auto kind = static_cast<PacketKind>(packet.data[0]);
  const Text body = {packet.data + 1, packet.size - 1};
  if (kind == PacketKind::goodbye && body.size != 0) {
    const LeaveReason reason = reason_of(static_cast<unsigned char>(body.data[0]));
    if (!is_leaving)
      report_end(connection, reason, failure_text(Text{body.data + 1, body.size - 1}).copy(), true);
    return hang_up(connection, LeaveReason::closed);
  }
  if (is_leaving) return;
  if (connection.stage != Stage::open) {
    if (!take_early(connection, kind, body))
      reject(connection, "it sent a packet out of turn, before admission");
    has_unflushed_ = true;
    return;
  }
  Inbox& arrivals = *inbox();
  const auto take = [&](Text message) {
    arrivals.receive_from(connection.id, message.data, message.size);
  };
  if (kind != PacketKind::messages || !split_messages(body, take)) {
    reject(connection, "it sent a packet that holds no whole messages");
  }
}

// A client that does not poll may stop confirming, but still pings. A server that does not confirm
// a packet, since that is too large, never will.
EVENTSYS_IMPL bool EnetTransport::has_shown_life(EnetConnection& connection) const noexcept {
  ENetPeer& peer = *connection.peer;
  const bool has_confirmed = peer.lastReceiveTime != connection.last_confirmation;
  const bool has_sent = peer.incomingDataTotal != 0;
  connection.last_confirmation = peer.lastReceiveTime;
  peer.incomingDataTotal = 0;  // ENet needs it only for limits on bandwidth.
  return has_confirmed || (has_sent && is_server());
}

EVENTSYS_IMPL void EnetTransport::look_after(EnetConnection& connection, Clock::time_point now) {
  if (connection.stage == Stage::unused) return;
  ENetPeer& peer = *connection.peer;
  recount_waiting_data(peer);
  if (connection.has_unsent()) has_unflushed_ = true;  // Confirmations may have made room.
  if (connection.stage == Stage::leaving || connection.stage == Stage::connecting) {
    const bool goes_on =
        connection.stage == Stage::leaving
            ? connection.backlog() != 0 && now < connection.linger_until
            : peer.state != ENET_PEER_STATE_DISCONNECTED && !connection.pulse.is_lost(now);
    if (goes_on) return;
    // Not with a disconnect, which would make the peer discard what it has yet to read.
    enet_peer_reset(&peer);
    return retire(connection, Stage::unused);
  }
  if (is_server() && EnetHost::is_overfull(peer)) {
    return cut_off(
        connection, LeaveReason::flooding,
        "more than " + decimal(EnetHost::most_out_of_order) + " of its packets came out of order");
  }
  // ENet never times out a peer whose disconnect it could not confirm.
  if (peer.state == ENET_PEER_STATE_ACKNOWLEDGING_DISCONNECT) {
    return cut_off(connection, LeaveReason::timed_out, "the connection was cut off");
  }
  connection.loss.update(peer, now);
  // Arriving has one timeout in all. It begins here, since a client may be made long before.
  if (!connection.is_arriving() && has_shown_life(connection)) connection.pulse.note_life();
  if (connection.pulse.is_lost(now)) cut_off(connection, LeaveReason::timed_out, silence());
}

EVENTSYS_IMPL std::string EnetTransport::silence() const {
  return "no answer came in " + signed_decimal(timeout_.count()) + " ms";
}

EVENTSYS_IMPL void EnetTransport::say_goodbye(EnetConnection& connection, LeaveReason reason,
                                              const std::string& why) {
  if (!connection.is_sealed()) return hang_up(connection, reason);
  spread_run();
  connection.send_last(text_of(goodbye_packet(reason, why)));
  linger(connection);
}

EVENTSYS_IMPL bool EnetTransport::say_goodbye_to_all() {
  spread_run();
  bool any = false;
  for (const std::unique_ptr<EnetConnection>& each : connections_) {
    if (each->stage == Stage::unused || each->stage == Stage::connecting) continue;
    any = true;
    if (each->stage == Stage::leaving || (each->is_arriving() && each->has_unsent())) continue;
    say_goodbye(*each, LeaveReason::closed, "the other end closed its link");
  }
  flush();
  return any;
}

EVENTSYS_IMPL void EnetTransport::linger(EnetConnection& connection) noexcept {
  has_unflushed_ = true;
  connection.linger_until = deadline_after(ticks_of(linger_));
  retire(connection, Stage::leaving);
}

EVENTSYS_IMPL void EnetTransport::hang_up(EnetConnection& connection, LeaveReason reason) noexcept {
  enet_peer_disconnect_now(connection.peer,
                           connection.is_sealed() ? connection.tls->code_for(reason) : 0);
  retire(connection, Stage::unused);
}

EVENTSYS_IMPL void EnetTransport::retire(EnetConnection& connection, Stage stage) noexcept {
  if (find(connection.id) != nullptr) by_id_.erase(static_cast<std::uint64_t>(connection.id));
  connection.id = PeerId::none;
  connection.held.clear();
  connection.stage = stage;
  if (stage != Stage::unused) return;
  connection.discard_unsent();
  connection.tls.reset();
}

}  // namespace detail
}  // namespace ev

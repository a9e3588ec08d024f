// The bodies for transport.hpp.
#pragma once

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
}

EVENTSYS_IMPL EnetConnection& EnetTransport::begin(ENetPeer& peer) {
  if (peer.data == nullptr) {
    connections_.push_back(std::unique_ptr<EnetConnection>(new EnetConnection));
    peer.data = connections_.back().get();
  }
  EnetConnection& connection = *static_cast<EnetConnection*>(peer.data);
  connection.peer = &peer;
  connection.stage = Stage::greeting;
  connection.deadline = Clock::time_point();
  const auto wait = static_cast<enet_uint32>(timeout_.count());
  enet_peer_timeout(&peer, 0, wait, wait);
  return connection;
}

EVENTSYS_IMPL void EnetTransport::close() noexcept {
  if (!host_.is_open()) return;
  const Clock::time_point deadline = deadline_after(ticks_of(linger_));
  if_memory_allows([&] {
    while (say_goodbye_to_all() && Clock::now() < deadline) pump(std::chrono::milliseconds(1));
  });
  host_.close();
  by_id_.clear();
}

EVENTSYS_IMPL void EnetTransport::pump(std::chrono::nanoseconds wait) {
  if (!host_.is_open()) return;
  hand_over();
  // ENet resends nothing while it waits.
  const std::int64_t wait_ms =
      wait < std::chrono::milliseconds(10) ? (wait.count() + 999999) / 1000000 : 10;
  host_.service(static_cast<enet_uint32>(wait_ms),
                [this](const ENetEvent& event) { handle(event); });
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

EVENTSYS_IMPL bool EnetTransport::hand_over() {
  if (!has_unflushed_) return false;
  spread_run();
  for (const std::unique_ptr<EnetConnection>& each : connections_) each->flush();
  has_unflushed_ = false;
  return true;
}

EVENTSYS_IMPL void EnetTransport::handle(const ENetEvent& event) {
  auto* connection = static_cast<EnetConnection*>(event.peer->data);
  const bool is_known = connection != nullptr && connection->stage != Stage::unused;
  if (event.type == ENET_EVENT_TYPE_CONNECT)
    return greet(is_known ? *connection : begin(*event.peer), event.data);
  if (!is_known) return;
  if (event.type == ENET_EVENT_TYPE_RECEIVE) {
    const Text packet = {reinterpret_cast<const char*>(event.packet->data),
                         event.packet->dataLength};
    return receive(*connection, packet, event.channelID == 0);
  }
  if (connection->stage != Stage::leaving) {
    event.data == 0
        ? report_end(*connection, LeaveReason::timed_out, silence(), false)
        : report_end(*connection, reason_of(event.data - 1), "the connection was cut off", true);
  }
  retire(*connection, Stage::unused);
}

EVENTSYS_IMPL void EnetTransport::receive(EnetConnection& connection, Text packet,
                                          bool is_reliable) {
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
    if (!take_early(connection, kind, body, is_reliable))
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

EVENTSYS_IMPL void EnetTransport::look_after(EnetConnection& connection, Clock::time_point now) {
  if (connection.stage == Stage::unused) return;
  if (connection.stage == Stage::leaving) {
    if (connection.backlog() != 0 && now < connection.deadline) return;
    // Not with a disconnect, which would make the peer discard what it has yet to read.
    enet_peer_reset(connection.peer);
    return retire(connection, Stage::unused);
  }
  if (host_.limits_incoming() && EnetHost::is_overfull(*connection.peer)) {
    return cut_off(
        connection, LeaveReason::flooding,
        "more than " + decimal(EnetHost::most_out_of_order) + " of its packets came out of order");
  }
  // ENet never times out a peer whose disconnect it could not confirm.
  if (connection.peer->state == ENET_PEER_STATE_ACKNOWLEDGING_DISCONNECT) {
    return cut_off(connection, LeaveReason::closed, "the connection was cut off");
  }
  if (connection.stage != Stage::greeting) return;
  // From the first pump, since a client may be made long before it.
  if (connection.deadline == Clock::time_point()) connection.deadline = now + timeout_;
  if (connection.deadline <= now) cut_off(connection, LeaveReason::timed_out, silence());
}

EVENTSYS_IMPL std::string EnetTransport::silence() const {
  return "no answer came in " + signed_decimal(timeout_.count()) + " ms";
}

EVENTSYS_IMPL void EnetTransport::say_goodbye(EnetConnection& connection, LeaveReason reason,
                                              const std::string& why) {
  spread_run();
  connection.flush();
  send_now(connection, goodbye_packet(reason, why));
  connection.deadline = deadline_after(ticks_of(linger_));
  retire(connection, Stage::leaving);
}

EVENTSYS_IMPL bool EnetTransport::say_goodbye_to_all() {
  spread_run();
  bool any = false;
  for (const std::unique_ptr<EnetConnection>& each : connections_) {
    if (each->stage == Stage::unused) continue;
    any = true;
    if (each->stage == Stage::leaving || (each->stage == Stage::greeting && each->has_unsent()))
      continue;
    say_goodbye(*each, LeaveReason::closed, "the other end closed its link");
  }
  flush();
  return any;
}

EVENTSYS_IMPL void EnetTransport::hang_up(EnetConnection& connection, LeaveReason reason) noexcept {
  enet_peer_disconnect_now(connection.peer, static_cast<enet_uint32>(reason) + 1);
  retire(connection, Stage::unused);
}

EVENTSYS_IMPL void EnetTransport::retire(EnetConnection& connection, Stage stage) noexcept {
  if (find(connection.id) != nullptr) by_id_.erase(static_cast<std::uint64_t>(connection.id));
  connection.id = PeerId::none;
  connection.discard_unsent();
  connection.stage = stage;
}

}  // namespace detail
}  // namespace ev

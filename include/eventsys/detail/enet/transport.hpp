// What EnetServer and EnetClient share: their connections, from the hello to the goodbye.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "../../peer_transport.hpp"
#include "../extension/ticks.hpp"
#include "../link/format.hpp"
#include "../support/table.hpp"
#include "connection.hpp"
#include "host.hpp"

namespace ev {
namespace detail {

class EnetTransport : public PeerTransport {
 protected:
  using Stage = EnetConnection::Stage;
  using Clock = std::chrono::steady_clock;

  EnetTransport(Role role, std::chrono::milliseconds timeout, std::chrono::milliseconds linger)
      : PeerTransport(role), timeout_(timeout), linger_(linger) {
    if (timeout.count() <= 0 || timeout > std::chrono::hours(1)) {
      throw Error("an ENet transport needs a timeout of more than zero and at most an hour.");
    }
  }

  /// ENet has connected. `data` is that of its connect.
  virtual void greet(EnetConnection& connection, std::uint32_t data) = 0;
  /// A packet has come before the connection is open. False if it has no place there.
  virtual bool take_early(EnetConnection& connection, PacketKind kind, Text body,
                          bool is_reliable) = 0;
  /// Tells the inbox that the connection has ended. `is_claimed` if that is the peer's word.
  virtual void report_end(const EnetConnection& connection, LeaveReason reason,
                          const std::string& why, bool is_claimed) = 0;

  EnetHost& host() noexcept { return host_; }

  /// Begins the greeting with one of the host's peers.
  EnetConnection& begin(ENetPeer& peer) {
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

  void name(EnetConnection& connection, PeerId id) {
    by_id_.insert(static_cast<std::uint64_t>(id)) = &connection;
    connection.id = id;
  }

  /// Null if it has left.
  EnetConnection* find(PeerId id) const noexcept {
    return by_id_.get(static_cast<std::uint64_t>(id));
  }

  void send_now(EnetConnection& connection, const std::string& packet) {
    connection.send(text_of(packet));
    has_unflushed_ = true;
  }

  void reject(EnetConnection& connection, const std::string& why) {
    report_end(connection, LeaveReason::bad_message, why, false);
    say_goodbye(connection, LeaveReason::bad_message, why);
  }

  void cut_off(EnetConnection& connection, LeaveReason reason, const std::string& why) {
    report_end(connection, reason, why, false);
    hang_up(connection, reason);
  }

  /// Says goodbye to all, and waits for their confirmation. The most derived destructor calls it.
  void close() noexcept override {
    if (!host_.is_open()) return;
    const Clock::time_point deadline = deadline_after(ticks_of(linger_));
    if_memory_allows([&] {
      while (say_goodbye_to_all() && Clock::now() < deadline) pump(std::chrono::milliseconds(1));
    });
    host_.close();
    by_id_.clear();
  }

  void pump(std::chrono::nanoseconds wait) override {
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

 private:
  /// The latest messages, while they are for the same peers. They are copied to each as one.
  struct Run {
    std::vector<PeerId> peers;
    Delivery delivery = Delivery::reliable;
    std::string messages;
  };

  void send_to(const Outgoing& message, const std::vector<PeerId>& peers,
               Delivery delivery) override {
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

  void spread_run() {
    for (; !run_.messages.empty() && !run_.peers.empty(); run_.peers.pop_back()) {
      EnetConnection* const connection = find(run_.peers.back());
      if (connection != nullptr) connection->add(text_of(run_.messages), run_.delivery);
    }
    run_.messages.clear();
  }

  void flush() override {
    if (host_.is_open() && hand_over()) enet_host_flush(host_.get());
  }

  void disconnect(PeerId peer, LeaveReason reason, const std::string& why) noexcept override {
    EnetConnection* const connection = find(peer);
    if (connection == nullptr) return;
    // A goodbye would wait behind all that a stalled peer has yet to take.
    if (reason != LeaveReason::stalled)
      if_memory_allows([&] { say_goodbye(*connection, reason, why); });
    if (connection->stage != Stage::leaving) hang_up(*connection, reason);
  }

  std::size_t send_backlog(PeerId peer) const noexcept override {
    const EnetConnection* const connection = find(peer);
    return connection != nullptr ? connection->backlog() : 0;
  }

  /// Gives ENet what waits to share a datagram. False if it has nothing new.
  bool hand_over() {
    if (!has_unflushed_) return false;
    spread_run();
    for (const std::unique_ptr<EnetConnection>& each : connections_) each->flush();
    has_unflushed_ = false;
    return true;
  }

  void handle(const ENetEvent& event) {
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

  void receive(EnetConnection& connection, Text packet, bool is_reliable) {
    const bool is_leaving = connection.stage == Stage::leaving;
    if (packet.size == 0)
      return is_leaving ? void() : reject(connection, "it sent an empty packet");
    const auto kind = static_cast<PacketKind>(packet.data[0]);
    const Text body = {packet.data + 1, packet.size - 1};
    if (kind == PacketKind::goodbye && body.size != 0) {
      const LeaveReason reason = reason_of(static_cast<unsigned char>(body.data[0]));
      if (!is_leaving)
        report_end(connection, reason, failure_text(Text{body.data + 1, body.size - 1}).copy(),
                   true);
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

  void look_after(EnetConnection& connection, Clock::time_point now) {
    if (connection.stage == Stage::unused) return;
    if (connection.stage == Stage::leaving) {
      if (connection.backlog() != 0 && now < connection.deadline) return;
      // Not with a disconnect, which would make the peer discard what it has yet to read.
      enet_peer_reset(connection.peer);
      return retire(connection, Stage::unused);
    }
    if (host_.limits_incoming() && EnetHost::is_overfull(*connection.peer)) {
      return cut_off(connection, LeaveReason::flooding,
                     "more than " + decimal(EnetHost::most_out_of_order) +
                         " of its packets came out of order");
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

  std::string silence() const {
    return "no answer came in " + signed_decimal(timeout_.count()) + " ms";
  }

  void say_goodbye(EnetConnection& connection, LeaveReason reason, const std::string& why) {
    spread_run();
    connection.flush();
    send_now(connection, goodbye_packet(reason, why));
    connection.deadline = deadline_after(ticks_of(linger_));
    retire(connection, Stage::leaving);
  }

  /// True if any connection has yet to end. A client first waits to be admitted, if it has
  /// something to send.
  bool say_goodbye_to_all() {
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

  void hang_up(EnetConnection& connection, LeaveReason reason) noexcept {
    enet_peer_disconnect_now(connection.peer, static_cast<enet_uint32>(reason) + 1);
    retire(connection, Stage::unused);
  }

  void retire(EnetConnection& connection, Stage stage) noexcept {
    if (find(connection.id) != nullptr) by_id_.erase(static_cast<std::uint64_t>(connection.id));
    connection.id = PeerId::none;
    connection.discard_unsent();
    connection.stage = stage;
  }

  const std::chrono::milliseconds timeout_;
  const std::chrono::milliseconds linger_;
  std::vector<std::unique_ptr<EnetConnection>> connections_;  // One for each ENetPeer ever used.
  Table<EnetConnection*> by_id_;
  Run run_;
  bool has_unflushed_ = false;
  EnetHost host_;  // Last, since its packets point to the connections.
};

}  // namespace detail
}  // namespace ev

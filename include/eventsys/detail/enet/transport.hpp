// What EnetServer and EnetClient share: their connections, from the handshake to the goodbye.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "../../peer_transport.hpp"
#include "connection.hpp"
#include "host.hpp"

namespace ev {
namespace detail {

class EnetTransport : public PeerTransport {
 protected:
  using Stage = EnetConnection::Stage;
  using Clock = std::chrono::steady_clock;

  EnetTransport(Role role, std::chrono::milliseconds timeout, std::chrono::milliseconds linger);

  /// ENet has connected. `data` is that of its connect.
  virtual void greet(EnetConnection& connection, std::uint32_t data) = 0;
  /// A reliable packet has come during the handshake.
  virtual void take_flight(EnetConnection& connection, Text flight) = 0;
  /// One has come after it, before the connection is open. False if it has no place there.
  virtual bool take_early(EnetConnection& connection, PacketKind kind, Text body) = 0;
  /// Tells the inbox that the connection has ended. `is_claimed` if that is the peer's word.
  virtual void report_end(const EnetConnection& connection, LeaveReason reason,
                          const std::string& why, bool is_claimed) = 0;

  EnetHost& host() noexcept { return host_; }

  /// Begins to look after one of the host's peers.
  EnetConnection& begin(ENetPeer& peer, Stage stage);

  /// Whether more than half of the inbox is taken.
  bool is_inbox_crowded() const;

  void name(EnetConnection& connection, PeerId id) {
    by_id_.insert(static_cast<std::uint64_t>(id)) = &connection;
    connection.id = id;
  }

  /// Null if it has left.
  EnetConnection* find(PeerId id) const noexcept {
    return by_id_.get(static_cast<std::uint64_t>(id));
  }

  void send_now(EnetConnection& connection, const std::string& packet) {
    connection.send_now(text_of(packet));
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
  void close() noexcept override;

  void pump(std::chrono::nanoseconds wait) override;

  /// Passes on a reliable packet, to the handshake or through its seal.
  void receive_reliable(EnetConnection& connection, Text bytes);

  /// Gives TLS the other end's flight, and sends its answer. True once the handshake is done.
  bool shake_hands(EnetConnection& connection, Text flight);

  /// Ends a connection that cannot be sealed, with bytes that are sent as they are, if any.
  void end_unsealed(EnetConnection& connection, LeaveReason reason, const std::string& why,
                    const std::string& last_words);

 private:
  /// The latest messages, while they are for the same peers. They are copied to each as one.
  struct Run {
    std::vector<PeerId> peers;
    Delivery delivery = Delivery::reliable;
    std::string messages;
  };

  void send_to(const Outgoing& message, const std::vector<PeerId>& peers,
               Delivery delivery) override;
  void spread_run();
  void flush() override;
  void disconnect(PeerId peer, LeaveReason reason, const std::string& why) noexcept override;

  std::size_t send_backlog(PeerId peer) const noexcept override {
    const EnetConnection* const connection = find(peer);
    return connection != nullptr ? connection->backlog() : 0;
  }

  PeerStatus status(PeerId peer) const noexcept override;

  /// Gives ENet what waits to share a packet. False if it has nothing new.
  bool hand_over();

  void handle(const ENetEvent& event);
  void handle_disconnect(EnetConnection& connection, std::uint32_t code);
  void receive_unreliable(EnetConnection& connection, Text bytes);
  void receive(EnetConnection& connection, Text packet);
  void end_for_tls(EnetConnection& connection);
  bool is_server() const noexcept { return inbox()->is_server_; }
  bool has_shown_life(EnetConnection& connection) const noexcept;
  void look_after(EnetConnection& connection, Clock::time_point now);
  std::string silence() const;
  void say_goodbye(EnetConnection& connection, LeaveReason reason, const std::string& why);

  /// True if any connection has yet to end. A client first waits to be admitted, if it has
  /// something to send.
  bool say_goodbye_to_all();

  void linger(EnetConnection& connection) noexcept;
  void hang_up(EnetConnection& connection, LeaveReason reason) noexcept;
  void retire(EnetConnection& connection, Stage stage) noexcept;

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

#if !defined(EVENTSYS_COMPILED)
#include "transport.ipp"
#endif

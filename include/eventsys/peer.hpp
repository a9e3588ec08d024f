// The other ends of a Link: who they are, their coming and going, and what they may cost.
//
//   bus.subscribe<ev::PeerJoined>([&](const ev::PeerJoined& joined) { spawn(joined.peer); });
//   bus.subscribe<ev::PeerLeft>([&](const ev::PeerLeft& left) { log(left.detail); });
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "fields.hpp"

namespace ev {

/// One connection. A transport never uses an id twice. It can be a key, and a field of an event.
enum class PeerId : std::uint64_t {
  none = 0,            ///< Also the other end of a transport that does not tell peers apart.
  server = UINT64_MAX  ///< A client's one peer.
};

/// Why a connection ended. A client gets the reason that its server had, if word gets through.
enum class LeaveReason : std::uint8_t {
  closed,       ///< One end closed its link.
  timed_out,    ///< It stopped answering, or never did.
  dropped,      ///< By `Link::drop`.
  refused,      ///< By the admission hook.
  server_full,  ///< Past `PeerLimits::peers`.
  flooding,     ///< It sent more than PeerLimits allows.
  stalled,      ///< Past `PeerLimits::send_backlog_bytes`.
  bad_message   ///< It sent something unreadable, or past `PeerLimits::message_bytes`.
};

/// Raised by `Link::poll` once a peer is admitted, before any of its events. On a client it means
/// that the server has admitted it.
struct PeerJoined {
  PeerId peer;
  std::string address;  ///< As the transport writes it, such as "203.0.113.5:50000".
  std::string
      offer;  ///< Any bytes that it gave on connecting. Sharing or recording this shows them.
  EVENTSYS_FIELDS(peer, address, offer);
};

/// Raised by `Link::poll` once for each peer that joined, after its last event and the end of the
/// calls to it. A client also gets it if it was never admitted. A link that closes raises none.
struct PeerLeft {
  PeerId peer;
  LeaveReason reason;
  std::string detail;  ///< For people. Any control characters in it are escaped.
  EVENTSYS_FIELDS(peer, reason, detail);
};

/// Raised on a server in place of PeerJoined and PeerLeft, for a client that was never admitted.
struct PeerRefused {
  std::string address;
  LeaveReason reason;
  std::string detail;
  EVENTSYS_FIELDS(address, reason, detail);
};

/// What a server allows each peer. One that goes past a limit is dropped.
struct PeerLimits {
  std::size_t peers = 64;                             ///< How many may be admitted at once.
  std::size_t message_bytes = std::size_t{64} << 10;  ///< For one message from it, or its offer.

  /// The rates at which it may send. A second's worth may come at once.
  std::size_t messages_per_second = 10000;
  std::size_t bytes_per_second = std::size_t{256} << 10;

  /// Its messages that wait for a poll. Each takes its size and up to 64 bytes.
  std::size_t receive_backlog_bytes = std::size_t{4} << 20;
  /// What was sent to it, and it has yet to confirm.
  std::size_t send_backlog_bytes = std::size_t{8} << 20;
};

/// How a shared event travels.
enum class Delivery {
  reliable,   ///< Once, and in order with all other reliable events and calls.
  unreliable  ///< It may be lost, but never repeats or follows a newer unreliable event.
};

}  // namespace ev

// So that they can be tracked beside a game's own events of these names.
EVENTSYS_WIRE_NAME(ev::PeerJoined, "ev.PeerJoined");
EVENTSYS_WIRE_NAME(ev::PeerLeft, "ev.PeerLeft");
EVENTSYS_WIRE_NAME(ev::PeerRefused, "ev.PeerRefused");

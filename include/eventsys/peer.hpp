// The other ends of a Link: who they are, their coming and going, and what they may cost.
//
//   bus.subscribe<ev::PeerJoined>([&](const ev::PeerJoined& joined) { spawn(joined.peer); });
//   bus.subscribe<ev::PeerLeft>([&](const ev::PeerLeft& left) { log(left.detail); });
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "fields.hpp"

namespace ev {

/// Identifies one connection; a transport never uses an id twice. It can be an EventKey, and a
/// field of an event.
enum class PeerId : std::uint64_t {
  none = 0,            ///< No peer. Also the other end of a transport that is no PeerTransport.
  server = UINT64_MAX  ///< A client's one peer.
};

/// Why a connection ended. A client gets its server's reason, unless it had stalled or that
/// message is lost.
enum class LeaveReason : std::uint8_t {
  closed,       ///< One end closed its link.
  timed_out,    ///< The peer stopped answering, or never did.
  dropped,      ///< By `Link::drop`.
  refused,      ///< By the admission hook.
  server_full,  ///< The server had `PeerLimits::peers` already.
  flooding,     ///< The peer sent more than PeerLimits allows, or than another peer could take.
  stalled,      ///< The peer was past `PeerLimits::send_backlog_bytes`, and not catching up.
  bad_message,  ///< The peer sent something unreadable or too large, or made the server throw.
  insecure      ///< The server failed the client's check, or a packet was changed on the way.
};

/// Raised by `Link::poll` once a peer is admitted, before any of its events. On a client it means
/// that the server has admitted it.
struct PeerJoined {
  PeerId peer;
  /// The peer's address as the transport writes it, such as "203.0.113.5:50000".
  std::string address;
  /// On a server: the bytes that the client gave on connecting, such as a version or a password.
  /// They are unchecked, and go along if you share or record this event.
  std::string offer;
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
  std::string address;  ///< As in PeerJoined.
  LeaveReason reason;
  std::string detail;  ///< As in PeerLeft.
  EVENTSYS_FIELDS(address, reason, detail);
};

/// What a server allows each peer. One that goes past a limit is dropped. To lift a limit, set it
/// to `SIZE_MAX`, not to zero. `LinkOptions::limits` holds too.
///
/// A client applies only `send_backlog_bytes`. While an EnetClient's inbox is over half full it
/// takes no more events, and the reliable ones wait on the server. What it has confirmed by then is
/// kept, also past `LinkOptions::inbox_bytes`.
struct PeerLimits {
  std::size_t peers = 64;                             ///< How many may be admitted at once.
  std::size_t message_bytes = std::size_t{64} << 10;  ///< The largest message or offer from a peer.

  /// The rates at which a peer may send. It starts with a second's worth, and saves what it
  /// leaves unused for up to twice the transport's timeout, so that it can catch up after an
  /// outage. Events that the server does not accept count too, as do fields that a message left
  /// out and unreliable packets that were changed on the way.
  std::size_t messages_per_second = 10000;
  std::size_t bytes_per_second = std::size_t{256} << 10;

  /// Room for a peer's messages that wait for a poll. Each takes its size and up to 64 bytes.
  std::size_t receive_backlog_bytes = std::size_t{32} << 20;
  /// Room for what was sent to a peer, and the peer has yet to confirm. It may go past this for as
  /// long as it is catching up. Past the limit:
  /// - A peer that has confirmed nothing for a second, and was sent a whole limit since, is
  ///   stalled.
  /// - If peers' messages make the backlog grow by 512 KiB, or over 10 s, the heaviest sender is
  ///   flooding. If that is the peer itself, or it takes under 32 KiB a second, the peer is
  ///   stalled.
  /// - If the server's own events take it to a new high in three periods of 10 s, the peer is
  ///   stalled.
  /// - A sender that adds 8 MiB to it before it is judged is dropped at once.
  ///
  /// Growth counts only after the first 5 s, or the first three limits more, so that what piled up
  /// in the server's own outage can pass. A sender answers for the reliable events that are
  /// relayed, or that the handlers of its messages send, raise or post. It does not answer for
  /// timers, tasks or its PeerJoined, nor for one message that leads to over 256 KiB, such as a
  /// level.
  std::size_t send_backlog_bytes = std::size_t{8} << 20;
};

/// How a connection is doing, from `Link::status`. What the transport cannot tell is zero.
struct PeerStatus {
  /// How long a confirmation takes of late, with the waits for both ends' polls.
  std::chrono::milliseconds round_trip{0};
  /// From 0 to 1: the share of reliable data that had to be sent again in the last few seconds.
  double loss = 0;
  /// What was sent to the peer, and it has yet to confirm.
  std::size_t backlog_bytes = 0;
};

/// How a shared event travels.
enum class Delivery {
  reliable,   ///< Once, and in order with all other reliable events and calls.
  unreliable  ///< It may be lost, but never repeats or follows a newer unreliable event.
};

}  // namespace ev

// The prefix keeps their wire names apart from those of a game's own events.
EVENTSYS_WIRE_NAME(ev::PeerJoined, "ev.PeerJoined");
EVENTSYS_WIRE_NAME(ev::PeerLeft, "ev.PeerLeft");
EVENTSYS_WIRE_NAME(ev::PeerRefused, "ev.PeerRefused");

EVENTSYS_END_HEADER

// The bodies for upkeep.hpp.
#pragma once

#include <algorithm>

#include "../support/config.hpp"
#include "upkeep.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void recount_waiting_data(ENetPeer& peer) noexcept {
  if (peer.totalWaitingData == 0) return;
  std::size_t bytes = 0;
  const auto add = [&bytes](const ENetIncomingCommand& each) { bytes += each.packet->dataLength; };
  for_each_incomplete(peer, add);
  for_each_in<ENetIncomingCommand>(peer.dispatchedCommands, add);
  peer.totalWaitingData = bytes;
}

EVENTSYS_IMPL void Pulse::start(ENetPeer& peer, std::chrono::milliseconds timeout) noexcept {
  using std::chrono::milliseconds;
  *this = Pulse();
  timeout_ = timeout;
  ping_interval_ = (std::min)(timeout / 8 + milliseconds(2), milliseconds(500));
  enet_peer_timeout(&peer, 0, UINT32_MAX, UINT32_MAX);
  enet_peer_ping_interval(&peer, static_cast<enet_uint32>(ping_interval_.count()));
}

EVENTSYS_IMPL void Pulse::probe(ENetPeer& peer, enet_uint32 enet_now) const noexcept {
  const auto longest =
      static_cast<enet_uint32>((is_last_chance_ ? ping_interval_ / 2 : ping_interval_ * 2).count());
  for_each_in<ENetOutgoingCommand>(peer.sentReliableCommands, [longest](ENetOutgoingCommand& each) {
    if (each.roundTripTimeout > longest) each.roundTripTimeout = longest;
    if (each.sendAttempts > 16) each.sendAttempts = 16;  // ENet 1.3.18 shifts an int by it.
  });
  // Until then ENet looks at none of them, and after a jump of the clock that may be in an hour.
  peer.nextTimeout = enet_now;
}

EVENTSYS_IMPL bool Pulse::is_lost(Clock::time_point now) noexcept {
  if (has_life_) {
    deadline_ = now + timeout_;
    has_life_ = is_last_chance_ = false;
  }
  if (now < deadline_) return false;
  if (is_last_chance_) return true;
  is_last_chance_ = true;
  deadline_ = now + 4 * ping_interval_;
  return false;
}

EVENTSYS_IMPL void LossMeter::update(ENetPeer& peer,
                                     std::chrono::steady_clock::time_point now) noexcept {
  if (peer.channelCount == 0) return;
  if (now - faded_ >= std::chrono::seconds(1)) {
    first_tries_ *= 0.75;
    lost_ *= 0.75;
    faded_ = now;
  }
  // Pings are numbered by the peer, and messages by their channel.
  const auto numbered = static_cast<std::uint16_t>(peer.outgoingReliableSequenceNumber +
                                                   peer.channels[0].outgoingReliableSequenceNumber);
  first_tries_ += static_cast<std::uint16_t>(numbered - numbered_);
  numbered_ = numbered;
  lost_ += peer.packetsLost;
  peer.packetsLost = peer.packetsSent = 0;
}

}  // namespace detail
}  // namespace ev

// What an ENet peer needs in order to last on a real network. The reasons are in the source of ENet
// 1.3.17 and 1.3.18, whose structures this reads and corrects.
#pragma once

#include <enet/enet.h>

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace ev {
namespace detail {

/// Calls `visit` with each `Item` of one of ENet's lists. Its own functions are not part of its
/// API.
template <class Item, class Visit>
void for_each_in(ENetList& list, Visit visit) {
  for (auto* at = enet_list_begin(&list); at != enet_list_end(&list); at = enet_list_next(at)) {
    visit(*reinterpret_cast<Item*>(at));
  }
}

/// Calls `visit` with each packet that waits for an earlier one, or for its own fragments.
template <class Visit>
void for_each_incomplete(ENetPeer& peer, Visit visit) {
  for (std::size_t channel = 0; channel < peer.channelCount; ++channel) {
    for_each_in<ENetIncomingCommand>(peer.channels[channel].incomingReliableCommands, visit);
    for_each_in<ENetIncomingCommand>(peer.channels[channel].incomingUnreliableCommands, visit);
  }
}

/// ENet does not take the packets that it discards off `totalWaitingData`, and receives nothing
/// once that reaches its limit. It discards each unreliable packet that has lost a fragment.
void recount_waiting_data(ENetPeer& peer) noexcept;

/// Decides whether a peer is lost, in ENet's place. ENet doubles its wait after each loss, so it
/// may not ask again until long after an outage, and it reads the wall clock.
class Pulse {
 public:
  using Clock = std::chrono::steady_clock;

  /// Turns ENet's own timeouts off.
  void start(ENetPeer& peer, std::chrono::milliseconds timeout) noexcept;

  /// Before a service: has ENet send again what has long been unconfirmed.
  void probe(ENetPeer& peer, enet_uint32 enet_now) const noexcept;

  /// The timeout begins anew at the next `is_lost`.
  void note_life() noexcept { has_life_ = true; }

  /// After a service. Once the timeout has passed, the peer has a last chance, which covers the
  /// probes' own gaps and any lateness at this end.
  bool is_lost(Clock::time_point now) noexcept;

 private:
  std::chrono::milliseconds timeout_{0};
  std::chrono::milliseconds ping_interval_{0};
  Clock::time_point deadline_;
  bool has_life_ = true;
  bool is_last_chance_ = false;
};

/// The share of reliable commands that are sent again. ENet's own figure takes minutes to settle.
class LossMeter {
 public:
  /// Takes over the peer's counts.
  void update(ENetPeer& peer, std::chrono::steady_clock::time_point now) noexcept;

  double share() const noexcept { return lost_ > 0 ? lost_ / (lost_ + first_tries_) : 0; }

 private:
  std::chrono::steady_clock::time_point faded_;
  double first_tries_ = 0;
  double lost_ = 0;
  std::uint16_t numbered_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "upkeep.ipp"
#endif

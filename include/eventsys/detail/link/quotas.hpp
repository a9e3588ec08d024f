// How much more each of a server's peers may send.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "../support/table.hpp"
#include "backlog.hpp"

namespace ev {
namespace detail {

constexpr int default_timeout_ms = 30000;

/// The limit that a message goes past.
enum class Excess {
  none,
  unknown_peer,
  message_bytes,
  messages_per_second,
  bytes_per_second,
  backlog
};

std::string past_peer_limit(const std::string& what, const char* limit, std::size_t value);

class Quotas {
 public:
  const PeerLimits& limits() const noexcept { return limits_; }

  void set_limits(const PeerLimits& limits) noexcept;

  /// The longest outage that a peer survives.
  void set_timeout(std::chrono::milliseconds timeout) noexcept { timeout_ = timeout; }

  bool has(PeerId peer) const noexcept { return find(peer) != nullptr; }

  /// False for lack of memory.
  bool add(PeerId peer) noexcept;

  /// Takes no more from a peer. False if that was so already.
  bool end(PeerId peer) noexcept;

  /// Once no message of the peer is left to be charged for.
  void forget(PeerId peer) noexcept;

  Excess charge(const Arrival& message) noexcept;

  /// For what a message has grown by since it was charged. False if the peer had no such credit.
  bool charge_bytes(PeerId peer, std::size_t bytes) noexcept;

  /// A poll has taken all that waited.
  void renew() noexcept;

  std::string describe(Excess excess, std::size_t size) const;

 private:
  using Clock = std::chrono::steady_clock;

  /// Two token buckets.
  struct Quota {
    double messages;
    double bytes;
    Clock::time_point refilled;
    std::size_t waiting;
    bool has_ended;
  };

  Quota* find(PeerId peer) const noexcept { return quotas_.find(static_cast<std::uint64_t>(peer)); }

  Quota fresh() const noexcept;
  void refill(Quota& quota, Clock::time_point now) const noexcept;

  PeerLimits limits_;
  std::chrono::milliseconds timeout_{default_timeout_ms};
  Table<Quota> quotas_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "quotas.ipp"
#endif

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

/// The limit that a message goes past.
enum class Excess {
  none,
  unknown_peer,
  message_bytes,
  messages_per_second,
  bytes_per_second,
  backlog
};

inline std::string past_peer_limit(const std::string& what, const char* limit, std::size_t value) {
  return what + " exceeds PeerLimits::" + limit + ", which is " + decimal(value);
}

class Quotas {
 public:
  const PeerLimits& limits() const noexcept { return limits_; }

  void set_limits(const PeerLimits& limits) noexcept {
    limits_ = limits;
    for (Table<Quota>::Entry& each : quotas_) {
      const bool has_ended = each.value.has_ended;
      each.value = full();
      each.value.has_ended = has_ended;
    }
  }

  bool has(PeerId peer) const noexcept { return find(peer) != nullptr; }

  /// False for lack of memory.
  bool add(PeerId peer) noexcept {
    if_memory_allows([&] { quotas_.insert(static_cast<std::uint64_t>(peer)) = full(); });
    return has(peer);
  }

  /// Takes no more from a peer. False if that was so already.
  bool end(PeerId peer) noexcept {
    Quota* const quota = find(peer);
    if (quota == nullptr || quota->has_ended) return false;
    return quota->has_ended = true;
  }

  /// Once no message of the peer is left to be charged for.
  void forget(PeerId peer) noexcept {
    if (has(peer)) quotas_.erase(static_cast<std::uint64_t>(peer));
  }

  Excess charge(const Arrival& message) noexcept {
    Quota* const quota = find(message.peer());
    if (quota == nullptr || quota->has_ended) return Excess::unknown_peer;
    if (message.size > limits_.message_bytes) return Excess::message_bytes;
    quota->messages -= 1;
    quota->bytes -= static_cast<double>(message.size);
    quota->waiting += message.footprint();
    // All the time since the last poll counts, or a hitch of the server would make honest peers
    // look like floods.
    if (quota->messages < 0 || quota->bytes < 0) refill(*quota, Clock::now());
    return quota->messages < 0                              ? Excess::messages_per_second
           : quota->bytes < 0                               ? Excess::bytes_per_second
           : quota->waiting > limits_.receive_backlog_bytes ? Excess::backlog
                                                            : Excess::none;
  }

  /// For what a message has grown by since it was charged. False if the peer had no such credit.
  bool charge_bytes(PeerId peer, std::size_t bytes) noexcept {
    Quota* const quota = find(peer);
    if (quota == nullptr) return false;
    quota->bytes -= static_cast<double>(bytes);
    return quota->bytes >= 0;
  }

  /// A poll has taken all that waited.
  void renew() noexcept {
    if (quotas_.size() == 0) return;
    const Quota most = full();
    for (Table<Quota>::Entry& each : quotas_) {
      Quota& quota = each.value;
      refill(quota, most.refilled);
      if (quota.messages > most.messages) quota.messages = most.messages;
      if (quota.bytes > most.bytes) quota.bytes = most.bytes;
      quota.waiting = 0;
    }
  }

  std::string describe(Excess excess, std::size_t size) const {
    if (excess == Excess::message_bytes) {
      return past_peer_limit("a message of " + decimal(size) + " bytes", "message_bytes",
                             limits_.message_bytes);
    }
    if (excess == Excess::backlog) {
      return past_peer_limit("what it sent between two polls", "receive_backlog_bytes",
                             limits_.receive_backlog_bytes);
    }
    return excess == Excess::bytes_per_second
               ? past_peer_limit("its rate", "bytes_per_second", limits_.bytes_per_second)
               : past_peer_limit("its rate", "messages_per_second", limits_.messages_per_second);
  }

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

  Quota full() const noexcept {
    const std::size_t bytes = limits_.bytes_per_second > limits_.message_bytes
                                  ? limits_.bytes_per_second
                                  : limits_.message_bytes;
    return Quota{static_cast<double>(limits_.messages_per_second), static_cast<double>(bytes),
                 Clock::now(), 0, false};
  }

  void refill(Quota& quota, Clock::time_point now) const noexcept {
    const double seconds = std::chrono::duration<double>(now - quota.refilled).count();
    quota.messages += seconds * static_cast<double>(limits_.messages_per_second);
    quota.bytes += seconds * static_cast<double>(limits_.bytes_per_second);
    quota.refilled = now;
  }

  PeerLimits limits_;
  Table<Quota> quotas_;
};

}  // namespace detail
}  // namespace ev

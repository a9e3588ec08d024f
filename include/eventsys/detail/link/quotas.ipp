// The bodies for quotas.hpp.
#pragma once

#include <algorithm>

#include "quotas.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string past_peer_limit(const std::string& what, const char* limit,
                                          std::size_t value) {
  return what + " exceeds PeerLimits::" + limit + ", which is " + decimal(value);
}

EVENTSYS_IMPL void Quotas::set_limits(const PeerLimits& limits) noexcept {
  limits_ = limits;
  for (Table<Quota>::Entry& each : quotas_) {
    const bool has_ended = each.value.has_ended;
    each.value = fresh();
    each.value.has_ended = has_ended;
  }
}

EVENTSYS_IMPL bool Quotas::add(PeerId peer) noexcept {
  if_memory_allows([&] { quotas_.insert(static_cast<std::uint64_t>(peer)) = fresh(); });
  return has(peer);
}

EVENTSYS_IMPL bool Quotas::end(PeerId peer) noexcept {
  Quota* const quota = find(peer);
  if (quota == nullptr || quota->has_ended) return false;
  return quota->has_ended = true;
}

EVENTSYS_IMPL void Quotas::forget(PeerId peer) noexcept {
  if (has(peer)) quotas_.erase(static_cast<std::uint64_t>(peer));
}

EVENTSYS_IMPL Excess Quotas::charge(const Arrival& message) noexcept {
  Quota* const quota = find(message.peer());
  if (quota == nullptr || quota->has_ended) return Excess::unknown_peer;
  if (message.size > limits_.message_bytes) return Excess::message_bytes;
  quota->messages -= 1;
  quota->bytes -= static_cast<double>(message.size);
  quota->waiting += message.footprint();
  if (quota->messages < 0 || quota->bytes < 0) refill(*quota, Clock::now());
  return quota->messages < 0                              ? Excess::messages_per_second
         : quota->bytes < 0                               ? Excess::bytes_per_second
         : quota->waiting > limits_.receive_backlog_bytes ? Excess::backlog
                                                          : Excess::none;
}

EVENTSYS_IMPL bool Quotas::charge_bytes(PeerId peer, std::size_t bytes) noexcept {
  Quota* const quota = find(peer);
  if (quota == nullptr) return false;
  quota->bytes -= static_cast<double>(bytes);
  return quota->bytes >= 0;
}

EVENTSYS_IMPL void Quotas::renew() noexcept {
  if (quotas_.size() == 0) return;
  const Clock::time_point now = Clock::now();
  for (Table<Quota>::Entry& each : quotas_) {
    refill(each.value, now);
    each.value.waiting = 0;
  }
}

EVENTSYS_IMPL std::string Quotas::describe(Excess excess, std::size_t size) const {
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

EVENTSYS_IMPL Quotas::Quota Quotas::fresh() const noexcept {
  const std::size_t bytes = limits_.bytes_per_second > limits_.message_bytes
                                ? limits_.bytes_per_second
                                : limits_.message_bytes;
  return Quota{static_cast<double>(limits_.messages_per_second), static_cast<double>(bytes),
               Clock::now(), 0, false};
}

EVENTSYS_IMPL void Quotas::refill(Quota& quota, Clock::time_point now) const noexcept {
  using Seconds = std::chrono::duration<double>;
  const double passed = Seconds(now - quota.refilled).count();
  // What piled up in an outage takes many polls to arrive, and a second outage may come meanwhile.
  const double saved = 1 + 2 * Seconds(timeout_).count();
  const auto add = [=](double& tokens, std::size_t per_second, std::size_t largest) {
    const auto rate = static_cast<double>(per_second);
    tokens = (std::min)(tokens + passed * rate, saved * rate + static_cast<double>(largest));
  };
  add(quota.messages, limits_.messages_per_second, 0);
  add(quota.bytes, limits_.bytes_per_second, limits_.message_bytes);
  quota.refilled = now;
}

}  // namespace detail
}  // namespace ev

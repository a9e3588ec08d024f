// The bodies for receipt.hpp.
#pragma once

#include <memory>

#include "receipt.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL bool Receipt::charge_growth(std::size_t size) const {
  if (size <= reader.size()) return true;
  const PeerLimits& limits = roster_.limits();
  if (size > limits.message_bytes) {
    throw WireFault(
        past_peer_limit("with its missing fields, it", "message_bytes", limits.message_bytes));
  }
  if (port_.charge_bytes(peer_, size - reader.size())) return true;
  roster_.blame(peer_, LeaveReason::flooding,
                past_peer_limit("its rate", "bytes_per_second", limits.bytes_per_second));
  return false;
}

EVENTSYS_IMPL bool Receipt::is_safe() {
  if (!reader.is_all_finite()) {
    refusal = non_finite_refusal;
  } else if (!reception_.guard && head_.key.has_value() && head_.key != peer_) {
    refusal = "without a guard, a client may use no key but its own";
  } else {
    return true;
  }
  roster_.incidents.add([this] {
    return "a server refused " + event_.name + " from " + name_of(peer_) + ": " + refusal;
  });
  return false;
}

EVENTSYS_IMPL bool Receipt::ask_guard(const void* values) const {
  const std::shared_ptr<const Guard> guard = reception_.guard;
  try {
    return (*guard)(peer_, head_.key, values) && port_.is_open() && roster_.has(peer_);
  } catch (...) {
    roster_.blame_exception(peer_, "the guard of " + event_.name);
    return false;
  }
}

}  // namespace detail
}  // namespace ev

// The bodies for captures.hpp.
#pragma once

#include <cstddef>
#include <cstring>

#include "captures.hpp"
#include "removal.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL bool has_captured(EventSource& source, const Subscription& subscription,
                                AddressRange object) noexcept {
  const SubscriptionKind kind = subscription.handler_kind();
  const bool is_boxed = kind == SubscriptionKind::boxed;
  if (subscription.is_weak() || (!is_boxed && kind != SubscriptionKind::callable)) return false;
  const Slot& slot = subscription.handler_in(slot_of(source, subscription));
  const unsigned char* const bytes =
      is_boxed ? reinterpret_cast<const unsigned char*>(slot.box() + 1) : slot.handler;
  const std::size_t size = is_boxed ? slot.box()->size - sizeof(Box) : callable_room;
  for (std::size_t at = 0; at + sizeof(std::uintptr_t) <= size; at += sizeof(std::uintptr_t)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, bytes + at, sizeof word);
    if (word >= object.begin && word < object.end) return true;
  }
  return false;
}

}  // namespace detail
}  // namespace ev

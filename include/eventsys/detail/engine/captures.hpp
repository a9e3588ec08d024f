// Telling whether a callable has captured an object.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "removal.hpp"

namespace ev {
namespace detail {

struct AddressRange {
  std::uintptr_t begin;
  std::uintptr_t end;
};

/// Whether a word of a listener's callable is an address in `object`. A weak one is left out, since
/// it keeps the object that it was given.
inline bool has_captured(EventSource& source, const Subscription& subscription,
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

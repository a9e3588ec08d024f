// The bodies for captures.hpp.
#pragma once

#include <cstddef>
#include <cstring>

#include "captures.hpp"
#include "removal.hpp"

namespace ev {
namespace detail {

inline bool holds_address_in(const void* bytes, std::size_t size, AddressRange object) noexcept {
  for (std::size_t at = 0; at + sizeof(std::uintptr_t) <= size; at += sizeof(std::uintptr_t)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(bytes) + at, sizeof word);
    if (word >= object.begin && word < object.end) return true;
  }
  return false;
}

EVENTSYS_IMPL bool has_captured(EventSource& source, const Subscription& subscription,
                                AddressRange object) noexcept {
  if (const ListenerGroup* const group = subscription.group()) {
    // They share one callable. One that has expired may still have a task.
    for (const SubscriptionId member : group->members) {
      const Subscription* const listener = source.pool.find(member.id, member.serial);
      if (listener != nullptr) return has_captured(source, *listener, object);
    }
    return false;
  }
  const SubscriptionKind kind = subscription.handler_kind();
  if (kind == SubscriptionKind::attachment) {
    const Attachment& attachment = *static_cast<Attachment*>(subscription.box());
    return holds_address_in(attachment.callable, attachment.callable_size, object);
  }
  const bool is_boxed = kind == SubscriptionKind::boxed;
  if (subscription.is_weak() || (!is_boxed && kind != SubscriptionKind::callable)) return false;
  const Slot& slot = subscription.handler_in(slot_of(source, subscription));
  return is_boxed ? holds_address_in(slot.box() + 1, slot.box()->size - sizeof(Box), object)
                  : holds_address_in(slot.handler, callable_room, object);
}

}  // namespace detail
}  // namespace ev

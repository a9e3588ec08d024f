// The bodies for core_access.hpp.
#pragma once

#include "core_access.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL const Array<Channel*>& channels_of(const Core& core) noexcept {
  return core.events.channels();
}

EVENTSYS_IMPL bool has_hook(const Core& core, Route route) noexcept {
  return core.parts.find([route](const PartHook& hook) { return hook.route == route; }) != nullptr;
}

EVENTSYS_IMPL HandlerClues clues_to(const ListenerInfo& listener) noexcept {
  const Subscription& subscription = *listener.subscription;
  return HandlerClues{subscription.is_method() ? subscription.method_name() : nullptr,
                      subscription.handler_kind() == SubscriptionKind::fixed_method, listener.code};
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void prepare_unmet_delivery(Core& core, EventType& type,
                                                            StoredEvent& stored) {
  const Channel* const channel = core.events.find(type).channel;
  if (channel != nullptr) return prepare_delivery(*channel, stored);
  if (core.observers.any()) core.events.add(type);
}

}  // namespace detail
}  // namespace ev

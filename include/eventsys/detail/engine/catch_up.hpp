// Retaining an event, and giving its values to a latecomer.
#pragma once

#include "core.hpp"
#include "handles.hpp"
#include "retention.hpp"

namespace ev {
namespace detail {

/// Calls a new listener with the value that is retained at its key, or with each if it has no key.
/// The caller holds the core.
void catch_up_with(Core& core, Channel& channel, SubscriptionId listener);

/// Gives the value that a raise has just retained to the `catch_up` listeners that it would reach,
/// but which subscribed after its `start`. They got the value before it, and miss the raise.
void catch_up_latecomers(Core& core, Channel& channel, EventKey key, Serial start);

/// `module` is an address in the caller's. Unless that is the first to retain the event, it leaves
/// nothing on the bus, so that it may be unloaded.
Handle retain(Core& core, EventType& type, const Retention::Type& value_type, bool is_per_key,
              const void* module);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "catch_up.ipp"
#endif

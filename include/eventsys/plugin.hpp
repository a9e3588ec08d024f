// For a shared library or DLL that is to be unloaded while its host's bus lives on.
//
//   extern "C" void plugin_stop(ev::Bus& host) { ev::detach_module(host); }
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <cstddef>

#include "bus.hpp"
#include "detail/plugin/detach.hpp"

namespace ev {

/// Call it from a module, that is a shared library or DLL, before that is unloaded. It ends all
/// that the module has on `bus`, and on that bus's Timers and Mailboxes: its subscriptions,
/// observers, `retain` and `Catalog::expose` calls, pending posts, timers, mailbox posts, error
/// handler and wake hooks. It closes any Timers and Mailbox that the module made. Returns how many
/// things that was. The module's other threads must have stopped posting.
///
/// It cannot see into what another module stored, such as a `std::function` that the host was given
/// and subscribed. A post that is being delivered is destroyed after its handlers, so none of those
/// may unload the module if the event has a destructor.
///
/// Give it no template argument. It is a template so that only modules which call it pay for it.
template <class Unused = void>
EVENTSYS_PER_MODULE std::size_t detach_module(Bus& bus) {
  return detail::detach_module_at(detail::Access::core(bus),
                                  &detail::Detachable<Unused>::is_set_up);
}

}  // namespace ev

EVENTSYS_END_HEADER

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
/// things that was. The module's other threads must have stopped posting. What destructors add
/// meanwhile is ended too, for up to 100 rounds.
///
/// The bus then holds no pointer into the module, not even a name. A module may also reach that
/// state by ending or draining each of those things itself.
///
/// It cannot see into what another module stored, such as a `std::function` that the host was given
/// and subscribed, or a retained event that points into the module. A post that is being delivered
/// is destroyed after its handlers, so none of those may unload the module if the event has a
/// destructor.
///
/// An event that is raised or posted by name is built by the module that exposed it first. If that
/// is this module, those posts are dropped too, and it must not be unloaded during such a raise.
///
/// Modules with default visibility that are loaded with `RTLD_GLOBAL` run each other's copies of
/// templates. Detaching one may then also end what a later one made with that shared code.
///
/// A GNU unique symbol keeps a library loaded. This header and the core's bring in none. To find
/// others, run `nm -D plugin.so | grep ' u '`.
///
/// Give it no template argument. It is a template so that only modules which call it pay for it:
/// their posts are slower, and up to 16 bytes larger.
template <class Unused = void>
EVENTSYS_PER_MODULE std::size_t detach_module(Bus& bus) {
  return detail::detach_module_at(detail::Access::core(bus),
                                  &detail::Detachable<Unused>::is_set_up);
}

}  // namespace ev

EVENTSYS_END_HEADER

// Reporting what a peer, another process or a script has done wrong.
#pragma once

#include <string>

#include "core_access.hpp"

namespace ev {
namespace detail {

/// Sends an error to the bus's handler if one was set, and never throws it otherwise: it then goes
/// to stderr, unless too many have of late. The bus must be open, and the handler may destroy it.
void report_foreign(Core& core, const std::string& message);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "foreign_errors.ipp"
#endif

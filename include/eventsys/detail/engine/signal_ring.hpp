// Catching SpecEvents that call each other in a cycle.
//
// Only calls that find their signal already in a call are counted. So a first call pays nothing,
// and a long chain is no error. Handlers may catch the error, and a ring that branches would then
// come back to it for ever. So its signals are refused until the call that began it has ended.
#pragma once

#include "core.hpp"

namespace ev {
namespace detail {

bool call_again(Signal& signal, const EventType& type, const void* payload);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "signal_ring.ipp"
#endif

// The encoding of events for recordings and links. Needs msgpack-cxx and exceptions. fields.hpp,
// which this includes, says what an event needs in order to be encoded.
//
// ev::WireLimits is in detail/wire/basics.hpp. docs/formats.md gives the encoding.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include "detail/wire/event.hpp"
#include "fields.hpp"

EVENTSYS_END_HEADER

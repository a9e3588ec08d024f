// What an event needs in order to be recorded or sent: the macros of fields.hpp, and the encoding,
// which needs msgpack-cxx and exceptions.
//
// ev::WireLimits is in detail/wire/basics.hpp. docs/formats.md gives the encoding.
#pragma once

#include "detail/wire/event.hpp"
#include "fields.hpp"

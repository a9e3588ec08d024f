// Reads the numbers that people type, whatever the locale.
#pragma once

#include <string>

#include "../../event_key.hpp"
#include "../../value.hpp"

namespace ev {
namespace detail {
namespace inspector {

/// What is no number stays text, for the catalog to refuse.
Value typed_number(const std::string& typed);

/// Nothing is no key. False if it is no integer.
bool typed_key(const std::string& typed, EventKey& key);

}  // namespace inspector
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "typing.ipp"
#endif

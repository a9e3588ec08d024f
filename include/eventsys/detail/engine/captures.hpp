// Telling whether a callable has captured an object.
#pragma once

#include <cstdint>

#include "../storage/source.hpp"

namespace ev {
namespace detail {

struct AddressRange {
  std::uintptr_t begin;
  std::uintptr_t end;
};

/// Whether a word of a subscription's callable is an address in `object`. A weak one is left out,
/// since it keeps the object that it was given.
bool has_captured(EventSource& source, const Subscription& subscription,
                  AddressRange object) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "captures.ipp"
#endif

// Asks the system's loader which executable or shared library an address lies in.
#pragma once

#include <cstdint>

namespace ev {
namespace detail {

struct LoadedModule {
  const void* identity;  // Null if the address is in no module, or the platform cannot tell.
  const char* name;      // As the loader has it. Null on Windows, where `identity` is the handle.
  std::uintptr_t base;   // What the platform's tools want taken off an address.
};

LoadedModule module_holding(const void* address) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "loader.ipp"
#endif

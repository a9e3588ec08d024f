// The bodies for loader.hpp.
#pragma once

#include <cstddef>

#include "loader.hpp"
#include "system.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL LoadedModule module_holding(const void* address) noexcept {
#if EVENTSYS_HAS_ELF_MODULES
  struct Search {
    std::uintptr_t address;
    LoadedModule found;
  } search = {reinterpret_cast<std::uintptr_t>(address), {}};
  const auto visit = [](os::Module* module, std::size_t, void* context) {
    Search& own = *static_cast<Search*>(context);
    for (std::size_t at = 0; at < module->segment_count; ++at) {
      const os::Segment& segment = module->segments[at];
      if (segment.type == os::Segment::loaded &&
          own.address - module->base - segment.address < segment.size) {
        own.found = LoadedModule{module->segments, module->name, module->base};
        return 1;
      }
    }
    return 0;
  };
  os::for_each_module(visit, &search);
  return search.found;
#elif defined(_WIN32)
  const unsigned long from_address_uncounted = 0x4 | 0x2;
  void* module = nullptr;
  // It takes null for the executable.
  if (address != nullptr)
    os::find_module(from_address_uncounted, static_cast<const char*>(address), &module);
  return LoadedModule{module, nullptr, reinterpret_cast<std::uintptr_t>(module)};
#elif defined(__APPLE__)
  os::AddressInfo info = {};
  if (os::describe_address(address, &info) == 0) return LoadedModule();
  return {info.module_base, info.module_name, reinterpret_cast<std::uintptr_t>(info.module_base)};
#else
  static_cast<void>(address);
  return LoadedModule();
#endif
}

}  // namespace detail
}  // namespace ev

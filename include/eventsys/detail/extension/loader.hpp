// Asks the system's loader which executable or shared library an address lies in.
#pragma once

#include <cstddef>
#include <cstdint>

#if (defined(__linux__) || defined(__FreeBSD__)) && !defined(__EMSCRIPTEN__)
#define EVENTSYS_HAS_ELF_MODULES 1
#include <link.h>
#else
#define EVENTSYS_HAS_ELF_MODULES 0
#endif

#if defined(__APPLE__)
#include <dlfcn.h>
#elif defined(_WIN32)
// NOLINTBEGIN(readability-identifier-naming): as in windows.h, which is too big to include.
struct HINSTANCE__;
extern "C" __declspec(dllimport) int __stdcall GetModuleHandleExA(unsigned long, const char*,
                                                                  HINSTANCE__**);
// NOLINTEND(readability-identifier-naming)
#endif

namespace ev {
namespace detail {

struct LoadedModule {
  const void* identity;  // Null if the address is in no module, or the platform cannot tell.
  const char* name;      // As the loader has it. Null on Windows, where `identity` is the handle.
  std::uintptr_t base;   // What the platform's tools want taken off an address.
};

inline LoadedModule module_holding(const void* address) noexcept {
#if EVENTSYS_HAS_ELF_MODULES
  struct Search {
    std::uintptr_t address;
    LoadedModule found;
  } search = {reinterpret_cast<std::uintptr_t>(address), {}};
  const auto visit = [](dl_phdr_info* module, std::size_t, void* context) {
    Search& own = *static_cast<Search*>(context);
    for (std::size_t at = 0; at < module->dlpi_phnum; ++at) {
      const auto& segment = module->dlpi_phdr[at];
      if (segment.p_type == PT_LOAD &&
          own.address - module->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        own.found = LoadedModule{module->dlpi_phdr, module->dlpi_name, module->dlpi_addr};
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
#elif defined(_WIN32)
  const unsigned long from_address_uncounted = 0x4 | 0x2;
  HINSTANCE__* module = nullptr;
  // It takes null for the executable.
  if (address != nullptr) {
    ::GetModuleHandleExA(from_address_uncounted, static_cast<const char*>(address), &module);
  }
  return LoadedModule{module, nullptr, reinterpret_cast<std::uintptr_t>(module)};
#elif defined(__APPLE__)
  Dl_info info = {};
  if (dladdr(address, &info) == 0) return LoadedModule();
  return {info.dli_fbase, info.dli_fname, reinterpret_cast<std::uintptr_t>(info.dli_fbase)};
#else
  static_cast<void>(address);
  return LoadedModule();
#endif
}

}  // namespace detail
}  // namespace ev

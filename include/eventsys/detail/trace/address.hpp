// Turns a return address into `module+0xoffset (symbol)`, as far as the platform allows without
// another library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>

#include "../support/shared.hpp"
#include "registry.hpp"
#include "text.hpp"

#if (defined(__linux__) || defined(__FreeBSD__)) && !defined(__EMSCRIPTEN__)
#define EVENTSYS_HAS_ELF_MODULES 1
#include <link.h>
#else
#define EVENTSYS_HAS_ELF_MODULES 0
#endif

// Before glibc 2.34, dladdr needs -ldl.
#if defined(__APPLE__) || (EVENTSYS_HAS_ELF_MODULES && \
                           (!defined(__GLIBC__) || __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234))
#define EVENTSYS_HAS_DLADDR 1
#include <cxxabi.h>
#include <dlfcn.h>
#else
#define EVENTSYS_HAS_DLADDR 0
#endif

#if defined(_WIN32)
// NOLINTBEGIN(readability-identifier-naming): as in windows.h, which is too big to include.
struct HINSTANCE__;
extern "C" {
__declspec(dllimport) int __stdcall GetModuleHandleExA(unsigned long, const char*, HINSTANCE__**);
__declspec(dllimport) unsigned long __stdcall GetModuleFileNameA(HINSTANCE__*, char*,
                                                                 unsigned long);
}
// NOLINTEND(readability-identifier-naming)
#endif

namespace ev {
namespace detail {
namespace trace {

/// An executable or shared library.
struct Module {
  std::string path;     // Empty if unknown.
  std::uintptr_t base;  // What the platform's tools want taken off an address.
};

struct FreeText {
  void operator()(char* text) const noexcept { std::free(text); }
};
using MallocText = std::unique_ptr<char, FreeText>;

#if EVENTSYS_HAS_ELF_MODULES

inline Module module_at(const char* code) {
  struct Search {
    std::uintptr_t address;
    const char* name;
    std::uintptr_t bias;
  } search = {reinterpret_cast<std::uintptr_t>(code), nullptr, 0};
  const auto visit = [](dl_phdr_info* module, std::size_t, void* context) {
    Search& found = *static_cast<Search*>(context);
    for (std::size_t at = 0; at < module->dlpi_phnum; ++at) {
      const auto& segment = module->dlpi_phdr[at];
      if (segment.p_type == PT_LOAD &&
          found.address - module->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        found.name = module->dlpi_name;
        found.bias = module->dlpi_addr;
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  if (search.name == nullptr) return Module{"", 0};
  // The executable has no name here.
  const MallocText path(realpath(*search.name != '\0' ? search.name : "/proc/self/exe", nullptr));
  return Module{path ? path.get() : search.name, search.bias};
}

#elif defined(_WIN32)

inline Module module_at(const char* code) {
  const unsigned long from_address_uncounted = 0x4 | 0x2;
  HINSTANCE__* module = nullptr;
  if (::GetModuleHandleExA(from_address_uncounted, code, &module) == 0) return Module{"", 0};
  char path[1024];
  const unsigned long length = ::GetModuleFileNameA(module, path, sizeof path);
  return Module{std::string(path, length), reinterpret_cast<std::uintptr_t>(module)};
}

#elif EVENTSYS_HAS_DLADDR

inline Module module_at(const char* code) {
  Dl_info info = {};
  if (dladdr(code, &info) == 0) return Module{"", 0};
  return Module{info.dli_fname, reinterpret_cast<std::uintptr_t>(info.dli_fbase)};
}

#else

inline Module module_at(const char*) { return Module{"", 0}; }

#endif

/// Changes when an address may have come to mean another module, where the platform tells.
inline std::uint64_t modules_unloaded() noexcept {
  std::uint64_t count = 0;
#if EVENTSYS_HAS_ELF_MODULES && !defined(__ANDROID__)
  const auto read = [](dl_phdr_info* first, std::size_t, void* result) {
    *static_cast<std::uint64_t*>(result) = first->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(read, &count);
#endif
  return count;
}

/// The exported function that holds `code`, or nothing.
inline std::string symbol_at(const char* code) {
#if EVENTSYS_HAS_DLADDR
  Dl_info info = {};
  if (dladdr(code, &info) == 0 || info.dli_sname == nullptr) return "";
  std::string name = info.dli_sname;
  // A C function named `f` would be demangled as the type `float`.
  if (name.compare(0, 2, "_Z") != 0) return name;
  const MallocText demangled(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr));
  return demangled ? demangled.get() : name;
#else
  static_cast<void>(code);
  return "";
#endif
}

/// Names the call that will return to `return_address`, whose module must be loaded.
inline std::string name_call(const void* return_address) {
  if (return_address == nullptr) return "";
  // The return address itself may belong to the next line.
  const char* code = static_cast<const char*>(return_address) - 1;
  const Module module = module_at(code);
  const std::string symbol = symbol_at(code);
  return printable(module.path + (module.path.empty() ? "0x" : "+0x") +
                   hex(reinterpret_cast<std::uintptr_t>(code) - module.base, 1) +
                   (symbol.empty() ? "" : " (" + symbol + ")"));
}

/// Remembers `name_call`, which takes microseconds.
class CallNames {
 public:
  struct Name {
    explicit Name(const void* return_address) : text(name_call(return_address)) {}
    std::string text;
    std::size_t holders = 1;
  };

  Shared<Name> of(const void* return_address) {
    const auto address = reinterpret_cast<std::uintptr_t>(return_address);
    Known* known = known_.find(address);
    if (known == nullptr) known = &known_.add(address);
    const std::uint64_t unloaded = modules_unloaded();
    if (known->name.get() == nullptr || known->unloaded != unloaded) {
      known->name = Shared<Name>(new Name(return_address));
      known->unloaded = unloaded;
    }
    return known->name;
  }

 private:
  struct Known {
    Shared<Name> name;
    std::uint64_t unloaded = 0;
  };

  Registry<Known> known_;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev

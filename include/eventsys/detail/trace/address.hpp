// Turns a return address into `module+0xoffset (symbol)`, as far as the platform allows without
// another library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>

#include "../module/loader.hpp"
#include "../support/shared.hpp"
#include "registry.hpp"
#include "text.hpp"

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
// NOLINTNEXTLINE(readability-identifier-naming): as in windows.h, which is too big to include.
extern "C" __declspec(dllimport) unsigned long __stdcall GetModuleFileNameA(HINSTANCE__*, char*,
                                                                            unsigned long);
#endif

namespace ev {
namespace detail {
namespace trace {

struct FreeText {
  void operator()(char* text) const noexcept { std::free(text); }
};
using MallocText = std::unique_ptr<char, FreeText>;

/// Empty if unknown.
inline std::string path_of(const LoadedModule& module) {
  if (module.identity == nullptr) return "";
#if EVENTSYS_HAS_ELF_MODULES
  // The executable has no name here.
  const MallocText path(realpath(*module.name != '\0' ? module.name : "/proc/self/exe", nullptr));
  return path ? path.get() : module.name;
#elif defined(_WIN32)
  char path[1024];
  HINSTANCE__* const handle = static_cast<HINSTANCE__*>(const_cast<void*>(module.identity));
  return std::string(path, ::GetModuleFileNameA(handle, path, sizeof path));
#else
  return module.name;
#endif
}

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
  const LoadedModule module = module_holding(code);
  const std::string path = path_of(module);
  const std::string symbol = symbol_at(code);
  return printable(path + (path.empty() ? "0x" : "+0x") +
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

// The bodies for address.hpp.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "../extension/text.hpp"
#include "address.hpp"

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
  return std::string(path, os::module_path(const_cast<void*>(module.identity), path, sizeof path));
#else
  return module.name;
#endif
}

/// Changes when an address may have come to mean another module, where the platform tells.
inline std::uint64_t modules_unloaded() noexcept {
  std::uint64_t count = 0;
#if EVENTSYS_HAS_ELF_MODULES && !defined(__ANDROID__)
  const auto read = [](os::Module* first, std::size_t, void* result) {
    *static_cast<std::uint64_t*>(result) = first->unloads;
    return 1;
  };
  os::for_each_module(read, &count);
#endif
  return count;
}

/// The exported function that holds `code`, or nothing.
inline std::string symbol_at(const char* code) {
#if EVENTSYS_HAS_DLADDR
  os::AddressInfo info = {};
  if (os::describe_address(code, &info) == 0 || info.symbol == nullptr) return "";
  std::string name = info.symbol;
  // A C function named `f` would be demangled as the type `float`.
  if (name.compare(0, 2, "_Z") != 0) return name;
  const MallocText demangled(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr));
  return demangled ? demangled.get() : name;
#else
  static_cast<void>(code);
  return "";
#endif
}

EVENTSYS_IMPL Shared<CodePlace> CodePlaces::of_call(const void* return_address) {
  // The return address itself may belong to the next line.
  return return_address != nullptr ? of(static_cast<const char*>(return_address) - 1, true)
                                   : Shared<CodePlace>();
}

EVENTSYS_IMPL Shared<CodePlace> CodePlaces::named(const std::string& name) {
  const std::uint64_t id = text_of(name).hash();
  if (const Shared<CodePlace>* known = named_.find(id)) return *known;
  const Shared<CodePlace> place(new CodePlace());
  place->line = printable(name);
  return named_.add(id, place);
}

EVENTSYS_IMPL Shared<CodePlace> CodePlaces::of(const char* code, bool is_call) {
  const auto address = reinterpret_cast<std::uintptr_t>(code);
  Known* known = known_.find(address);
  if (known == nullptr) known = &known_.add(address);
  const std::uint64_t unloaded = modules_unloaded();
  if (known->place.get() == nullptr || known->unloaded != unloaded) {
    renew(known->place, code, is_call);
    known->unloaded = unloaded;
  }
  return known->place;
}

EVENTSYS_COLD EVENTSYS_IMPL void CodePlaces::renew(Shared<CodePlace>& known, const char* code,
                                                   bool is_call) {
  const LoadedModule module = module_holding(code);
  const Shared<CodePlace> place(new CodePlace());
  place->module = path_of(module);
  place->version = version_of(place->module);
  place->offset = reinterpret_cast<std::uintptr_t>(code) - module.base;
  if (known.get() != nullptr && known->module == place->module &&
      known->version == place->version && known->offset == place->offset) {
    return;
  }
  place->is_call = is_call;
  place->function = printable(is_call ? symbol_at(code) : without_parameters(symbol_at(code)));
  symboliser_.add(place);
  known = place;
}

}  // namespace trace
}  // namespace detail
}  // namespace ev

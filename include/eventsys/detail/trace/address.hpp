// Turns an address into a module, an offset and an exported symbol, as far as the platform allows.
#pragma once

#include <cstdint>
#include <string>

#include "../extension/loader.hpp"
#include "../extension/owning_table.hpp"
#include "symboliser.hpp"

#if EVENTSYS_HAS_DLADDR
#include <cxxabi.h>
#endif

namespace ev {
namespace detail {
namespace trace {

/// Makes each address's CodePlace once, since that takes microseconds. An address's module must be
/// loaded.
class CodePlaces {
 public:
  /// The call that will return there. Null for null.
  Shared<CodePlace> of_call(const void* return_address);

  /// Null for what is in no module.
  Shared<CodePlace> of_function(const void* start) {
    return module_holding(start).identity != nullptr ? of(static_cast<const char*>(start), false)
                                                     : Shared<CodePlace>();
  }

  /// A place that has a name and no address.
  Shared<CodePlace> named(const std::string& name);

  /// As `Symboliser::work`.
  void look_up(bool waits) { symboliser_.work(waits); }

 private:
  struct Known {
    Shared<CodePlace> place;
    std::uint64_t unloaded = 0;
  };

  Shared<CodePlace> of(const char* code, bool is_call);
  void renew(Shared<CodePlace>& known, const char* code, bool is_call);

  OwningTable<Known> known_;
  OwningTable<Shared<CodePlace>> named_;
  Symboliser symboliser_;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "address.ipp"
#endif

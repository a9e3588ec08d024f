// A handler's class and method, from the compiler's spelling and from the symboliser.
#pragma once

#include <string>

#include "../extension/core_access.hpp"
#include "address.hpp"

namespace ev {
namespace detail {
namespace trace {

class HandlerName {
 public:
  HandlerName(const HandlerClues& clues, CodePlaces& places);

  /// Empty if nothing is known, as of a lambda.
  std::string text() const;

 private:
  /// What follows the last scope, unless that is more than a name.
  static std::string last_name(const std::string& function);

  /// From `FixedMethodBinding<Mob, void (Mob::*)(), &Mob::hit>`.
  void split_binding();

  std::string class_;
  std::string method_;
  Shared<CodePlace> code_;
};

}  // namespace trace
}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "handler_name.ipp"
#endif

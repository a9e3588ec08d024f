// The bodies for handler_name.hpp.
#pragma once

#include <cstddef>

#include "handler_name.hpp"

namespace ev {
namespace detail {
namespace trace {

EVENTSYS_IMPL HandlerName::HandlerName(const HandlerClues& clues, CodePlaces& places) {
  if (clues.spelled != nullptr) class_ = TypeName(clues.spelled).text();
  if (clues.spelled != nullptr && clues.is_fixed_method) split_binding();
  class_ = printable(class_);
  if (method_.empty()) code_ = places.of_function(clues.code);
}

EVENTSYS_IMPL std::string HandlerName::text() const {
  std::string function = code_.get() != nullptr ? code_->function : method_;
  if (class_.empty()) return function;
  const std::string method = last_name(function);
  return method.empty() ? class_ : class_ + "::" + method;
}

EVENTSYS_IMPL std::string HandlerName::last_name(const std::string& function) {
  const std::string name = function.substr(function.rfind(':') + 1);
  return name.find_first_of(" ,()<>{}&") == std::string::npos ? name : "";
}

EVENTSYS_IMPL void HandlerName::split_binding() {
  const std::string binding = class_;
  std::size_t start = binding.find('<') + 1;
  if (binding.compare(start, 6, "const ") == 0) start += 6;
  std::size_t end = start;
  for (int depth = 0; end < binding.size() && (depth != 0 || binding[end] != ','); ++end) {
    if (binding[end] == '<' || binding[end] == '(') ++depth;
    if (binding[end] == '>' || binding[end] == ')') --depth;
  }
  class_ = TypeName(binding.data() + start, binding.data() + end).text();
  method_ = printable(last_name(binding.substr(0, binding.size() - 1)));
}

}  // namespace trace
}  // namespace detail
}  // namespace ev

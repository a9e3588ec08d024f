// The bodies for wire_name.hpp.
#pragma once

#include "wire_name.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL bool is_wire_name(Text name) noexcept {
  if (name.size > longest_wire_name) return false;
  char previous = '.';
  for (std::size_t at = 0; at < name.size; previous = name.data[at++]) {
    const char c = name.data[at];
    const bool in_word = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                         (c >= '0' && c <= '9') || c == '_' || c == '-';
    if (!in_word && (c != '.' || previous == '.')) return false;
  }
  return previous != '.';
}

EVENTSYS_IMPL std::string wire_name_rule() {
  return "up to 128 letters, digits, '_' and '-', with single dots between words";
}

EVENTSYS_IMPL std::string show_name(Text name) {
  if (is_wire_name(name)) return name.copy();
  return quote(Text{name.data, name.size < longest_wire_name ? name.size : longest_wire_name});
}

}  // namespace detail
}  // namespace ev

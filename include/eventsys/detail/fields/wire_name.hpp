// The names under which events travel and are exposed.
#pragma once

#include <cstddef>
#include <string>

#include "../extension/text.hpp"

namespace ev {
namespace detail {

constexpr std::size_t longest_wire_name = 128;

/// Whether this is words of letters, digits, `_` and `-`, joined by single dots. Such a name is
/// safe in a NATS subject, a file name and a terminal.
inline bool is_wire_name(Text name) noexcept {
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

inline std::string wire_name_rule() {
  return "up to 128 letters, digits, '_' and '-', with single dots between words";
}

/// A name as it is, or else quoted and cut short.
inline std::string show_name(Text name) {
  if (is_wire_name(name)) return name.copy();
  return quote(Text{name.data, name.size < longest_wire_name ? name.size : longest_wire_name});
}

}  // namespace detail
}  // namespace ev

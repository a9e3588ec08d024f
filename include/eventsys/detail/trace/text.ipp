// The bodies for text.hpp.
#pragma once

#include "../extension/text.hpp"
#include "text.hpp"

namespace ev {
namespace detail {
namespace trace {

EVENTSYS_IMPL std::string thousandths(std::int64_t number) {
  const auto count = static_cast<std::uint64_t>(number);
  return decimal(count / 1000) + "." + decimal(1000 + count % 1000).substr(1);
}

EVENTSYS_IMPL std::size_t hidden_part(const std::string& path, Paths paths) noexcept {
  // In a path with slashes, a backslash may be part of a name.
  return paths == Paths::whole ? 0
                               : path.rfind(path.find('/') != std::string::npos ? '/' : '\\') + 1;
}

EVENTSYS_IMPL std::string counted(std::uint64_t count, const char* noun) {
  return decimal(count) + " " + noun + (count == 1 ? "" : "s");
}

EVENTSYS_IMPL std::string key_text(EventKey key) {
  const std::uint64_t negated = 0 - key.value();
  return negated != 0 && negated <= 0x80000000U ? "-" + decimal(negated) : decimal(key.value());
}

EVENTSYS_IMPL std::string printable(const std::string& text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size();) {
    const Utf8Character character = decode_utf8(text_of(text), at);
    if (character.is_printable() &&
        (character.code | 1U) != 0xFFFF) {  // SVG has no U+FFFE or U+FFFF.
      shown.append(text, at, character.length);
      at += character.length;
    } else {
      append_hex(shown += "\\x", text[at++]);
    }
  }
  return shown;
}

EVENTSYS_IMPL std::string json_string(const std::string& printable_text) {
  std::string literal = "\"";
  for (const char c : printable_text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c;
  }
  return literal + "\"";
}

}  // namespace trace
}  // namespace detail
}  // namespace ev

// Numbers and users' text in the tracer's outputs. Nothing here depends on a locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../../event.hpp"
#include "../extension/text.hpp"

namespace ev {
namespace detail {
namespace trace {

using Nanoseconds = std::int64_t;

/// `number / 1000`, with three decimals.
inline std::string thousandths(std::int64_t number) {
  const auto count = static_cast<std::uint64_t>(number);
  return decimal(count / 1000) + "." + decimal(1000 + count % 1000).substr(1);
}

/// Whether a file is named with its directories.
enum class Paths { whole, left_out };

/// How many bytes at the start of a path are left out.
inline std::size_t hidden_part(const std::string& path, Paths paths) noexcept {
  // In a path with slashes, a backslash may be part of a name.
  return paths == Paths::whole ? 0
                               : path.rfind(path.find('/') != std::string::npos ? '/' : '\\') + 1;
}

/// "1 call" or "2 calls".
inline std::string counted(std::uint64_t count, const char* noun) {
  return decimal(count) + " " + noun + (count == 1 ? "" : "s");
}

/// A key does not know if it was signed. Small negative ones are likelier than the very largest.
inline std::string key_text(EventKey key) {
  const std::uint64_t negated = 0 - key.value();
  return negated != 0 && negated <= 0x80000000U ? "-" + decimal(negated) : decimal(key.value());
}

/// `text` as valid UTF-8, with each control character and stray byte spelled `\xNN`. All text from
/// outside passes through this as it is recorded, so writers only escape their own syntax.
inline std::string printable(const std::string& text) {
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

inline std::string json_string(const std::string& printable_text) {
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

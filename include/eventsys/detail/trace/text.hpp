// Numbers and users' text in the tracer's outputs. Nothing here depends on a locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../../error.hpp"
#include "../../event.hpp"

namespace ev {
namespace detail {
namespace trace {

using Nanoseconds = std::int64_t;

inline std::string hex(std::uint64_t number, std::size_t least_digits) {
  std::string digits;
  for (; number != 0 || digits.size() < least_digits; number /= 16) {
    digits.insert(0, 1, "0123456789abcdef"[number % 16]);
  }
  return digits;
}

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

/// The length of the printable UTF-8 character at `at`; 0 if there is none.
inline std::size_t printable_length(const std::string& text, std::size_t at) noexcept {
  const auto lead = static_cast<unsigned char>(text[at]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  if (lead < 0xC0 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (length > text.size() - at) return 0;
  std::uint32_t code = lead & (0x7FU >> length);
  for (std::size_t next = 1; next < length; ++next) {
    const auto byte = static_cast<unsigned char>(text[at + next]);
    if ((byte & 0xC0U) != 0x80) return 0;
    code = (code << 6) | (byte & 0x3FU);
  }
  // Below `least` are overlong forms and more controls. SVG has no U+FFFE or U+FFFF.
  const std::uint32_t least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least && code <= 0x10FFFF && !is_surrogate && (code | 1U) != 0xFFFF ? length : 0;
}

/// `text` as valid UTF-8, with each control character and stray byte spelled `\xNN`. All text from
/// outside passes through this as it is recorded, so writers only escape their own syntax.
inline std::string printable(const std::string& text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size();) {
    if (const std::size_t length = printable_length(text, at)) {
      shown.append(text, at, length);
      at += length;
    } else {
      shown += "\\x" + hex(static_cast<unsigned char>(text[at++]), 2);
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

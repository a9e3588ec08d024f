// Text that comes from outside: checking it, and showing it without letting it act.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "../../error.hpp"

namespace ev {
namespace detail {

/// Bytes that something else owns.
struct Text {
  const char* data;
  std::size_t size;

  bool is(const std::string& other) const noexcept {
    return size == other.size() && (size == 0 || std::memcmp(data, other.data(), size) == 0);
  }
  std::string copy() const { return std::string(data, data + size); }
  std::uint64_t hash() const noexcept {
    std::uint64_t state = 0xCBF29CE484222325ULL;  // FNV-1a
    for (std::size_t at = 0; at < size; ++at) {
      state = (state ^ static_cast<unsigned char>(data[at])) * 0x100000001B3ULL;
    }
    return state;
  }
};

inline Text text_of(const std::string& text) noexcept { return Text{text.data(), text.size()}; }
inline Text text_of(const char* text) noexcept { return Text{text, std::strlen(text)}; }

inline std::string signed_decimal(std::int64_t number) {
  const auto bits = static_cast<std::uint64_t>(number);
  return number < 0 ? "-" + decimal(0 - bits) : decimal(bits);
}

/// The length of the UTF-8 character at `at`, or 0 if there is no well-formed one.
inline std::size_t utf8_length(Text text, std::size_t at) noexcept {
  const unsigned lead = static_cast<unsigned char>(text.data[at]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (length == 0 || lead > 0xF4 || length > text.size - at) return 0;
  unsigned code = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const unsigned byte = static_cast<unsigned char>(text.data[at + i]);
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3F);
  }
  const bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  return overlong || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? 0 : length;
}

inline bool is_utf8(Text text) noexcept {
  for (std::size_t at = 0; at < text.size;) {
    const std::size_t length = utf8_length(text, at);
    if (length == 0) return false;
    at += length;
  }
  return true;
}

inline void append_hex(std::string& out, char byte) {
  out += "0123456789abcdef"[static_cast<unsigned char>(byte) >> 4];
  out += "0123456789abcdef"[byte & 0xF];
}

/// In double quotes, with control characters and broken UTF-8 as `\xNN`.
inline std::string quote(Text text) {
  std::string out = "\"";
  for (std::size_t at = 0; at < text.size;) {
    const auto lead = static_cast<unsigned char>(text.data[at]);
    const std::size_t length = utf8_length(text, at);
    if (length == 0 || lead < 0x20 || lead == 0x7F ||
        (lead == 0xC2 && static_cast<unsigned char>(text.data[at + 1]) < 0xA0)) {
      append_hex(out += "\\x", text.data[at++]);
      continue;
    }
    if (lead == '"' || lead == '\\') out += '\\';
    out.append(text.data + at, length);
    at += length;
  }
  return out + '"';
}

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

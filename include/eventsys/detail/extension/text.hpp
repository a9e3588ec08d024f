// Text that comes from outside: checking it, and showing it without letting it act.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "../../error.hpp"
#include "../support/hash.hpp"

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
  std::uint64_t hash() const noexcept { return hash_bytes(data, size); }
};

inline Text text_of(const std::string& text) noexcept { return Text{text.data(), text.size()}; }
inline Text text_of(const char* text) noexcept { return Text{text, std::strlen(text)}; }

inline std::string signed_decimal(std::int64_t number) {
  const auto bits = static_cast<std::uint64_t>(number);
  return number < 0 ? "-" + decimal(0 - bits) : decimal(bits);
}

/// In lower case, with zeros in front up to `least_digits`.
inline std::string hex(std::uint64_t number, std::size_t least_digits) {
  std::string digits;
  for (; number != 0 || digits.size() < least_digits; number /= 16) {
    digits.insert(0, 1, "0123456789abcdef"[number % 16]);
  }
  return digits;
}

inline void append_hex(std::string& out, char byte) {
  out += hex(static_cast<unsigned char>(byte), 2);
}

struct Utf8Character {
  std::uint32_t code;
  std::size_t length;  // In bytes. 0 if they are not well formed.

  /// False for a control character, and for bytes that are not well formed.
  bool is_printable() const noexcept {
    return length != 0 && code >= 0x20 && (code < 0x7F || code >= 0xA0);
  }
};

/// The character that starts at the byte `at`.
inline Utf8Character decode_utf8(Text text, std::size_t at) noexcept {
  const std::uint32_t lead = static_cast<unsigned char>(text.data[at]);
  if (lead < 0x80) return Utf8Character{lead, 1};
  const std::size_t length = lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (length == 0 || lead > 0xF4 || length > text.size - at) return Utf8Character();
  std::uint32_t code = lead & (0x7FU >> length);
  for (std::size_t next = 1; next < length; ++next) {
    const std::uint32_t byte = static_cast<unsigned char>(text.data[at + next]);
    if ((byte & 0xC0) != 0x80) return Utf8Character();
    code = code << 6 | (byte & 0x3F);
  }
  const bool is_overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return Utf8Character{code, is_overlong || is_surrogate || code > 0x10FFFF ? 0 : length};
}

inline bool is_utf8(Text text) noexcept {
  for (std::size_t at = 0; at < text.size;) {
    const std::size_t length = decode_utf8(text, at).length;
    if (length == 0) return false;
    at += length;
  }
  return true;
}

/// In double quotes, with control characters and broken UTF-8 as `\xNN`.
inline std::string quote(Text text) {
  std::string out = "\"";
  for (std::size_t at = 0; at < text.size;) {
    const Utf8Character character = decode_utf8(text, at);
    if (!character.is_printable()) {
      append_hex(out += "\\x", text.data[at++]);
      continue;
    }
    if (character.code == '"' || character.code == '\\') out += '\\';
    out.append(text.data + at, character.length);
    at += character.length;
  }
  return out + '"';
}

}  // namespace detail
}  // namespace ev

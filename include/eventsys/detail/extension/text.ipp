// The bodies for text.hpp.
#pragma once

#include "../../error.hpp"
#include "text.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string Text::copy() const { return std::string(data, data + size); }

EVENTSYS_IMPL std::string signed_decimal(std::int64_t number) {
  const auto bits = static_cast<std::uint64_t>(number);
  return number < 0 ? "-" + decimal(0 - bits) : decimal(bits);
}

EVENTSYS_IMPL std::string hex(std::uint64_t number, std::size_t least_digits) {
  std::string digits;
  for (; number != 0 || digits.size() < least_digits; number /= 16) {
    digits.insert(0, 1, "0123456789abcdef"[number % 16]);
  }
  return digits;
}

EVENTSYS_IMPL void append_hex(std::string& out, char byte) {
  out += hex(static_cast<unsigned char>(byte), 2);
}

EVENTSYS_IMPL Utf8Character decode_utf8(Text text, std::size_t at) noexcept {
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

EVENTSYS_IMPL bool is_utf8(Text text) noexcept {
  for (std::size_t at = 0; at < text.size;) {
    const std::size_t length = decode_utf8(text, at).length;
    if (length == 0) return false;
    at += length;
  }
  return true;
}

EVENTSYS_IMPL std::string quote(Text text) {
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

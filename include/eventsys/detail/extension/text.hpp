// Text that comes from outside: checking it, and showing it without letting it act.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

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
  std::string copy() const;
  std::uint64_t hash() const noexcept { return hash_bytes(data, size); }
};

inline Text text_of(const std::string& text) noexcept { return Text{text.data(), text.size()}; }
inline Text text_of(const char* text) noexcept { return Text{text, std::strlen(text)}; }

std::string signed_decimal(std::int64_t number);

/// In lower case, with zeros in front up to `least_digits`.
std::string hex(std::uint64_t number, std::size_t least_digits);

void append_hex(std::string& out, char byte);

struct Utf8Character {
  std::uint32_t code;
  std::size_t length;  // In bytes. 0 if they are not well formed.

  /// False for a control character, and for bytes that are not well formed.
  bool is_printable() const noexcept {
    return length != 0 && code >= 0x20 && (code < 0x7F || code >= 0xA0);
  }
};

/// The character that starts at the byte `at`.
Utf8Character decode_utf8(Text text, std::size_t at) noexcept;

bool is_utf8(Text text) noexcept;

/// In double quotes, with control characters and broken UTF-8 as `\xNN`.
std::string quote(Text text);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "text.ipp"
#endif

// The bodies for tokens.hpp.
#pragma once

#include "../../error.hpp"
#include "../fields/shape.hpp"
#include "tokens.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Token Token::as_integer() const noexcept {
  Token whole = *this;
  if (is_finite_float() && is_whole(as_real(), whole.bits)) {
    whole.type = as_real() < 0 ? negative : natural;
  }
  return whole;
}

EVENTSYS_IMPL std::size_t Token::encoded_size(char first) const noexcept {
  // How many bytes of length or number follow each first byte from 0xC4 to 0xDF.
  const char* const widths = "1241244812481248000001242424";
  const unsigned format = static_cast<unsigned char>(first) - 0xC4U;
  const auto width = static_cast<std::size_t>(format < 28 ? widths[format] - '0' : 0);
  return 1 + width + (type == array || type == map ? 0 : size);
}

EVENTSYS_IMPL std::string Token::describe() const {
  const char* const names[] = {
      "nil",      "a boolean",   "",         "",      "a float",     "a double",
      "a string", "binary data", "an array", "a map", "an extension"};
  return type == natural    ? decimal(bits)
         : type == negative ? signed_decimal(static_cast<std::int64_t>(bits))
         : type == array    ? "an array of " + decimal(size)
                            : names[type];
}

}  // namespace detail
}  // namespace ev

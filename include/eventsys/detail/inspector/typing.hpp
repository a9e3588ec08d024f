// Reads the numbers that people type, whatever the locale.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <locale>
#include <sstream>
#include <string>

#include "../../event.hpp"
#include "../../value.hpp"

namespace ev {
namespace detail {
namespace inspector {

template <class Number>
bool reads_as(const std::string& typed, Number& number) {
  std::istringstream in(typed);
  in.imbue(std::locale::classic());
  if (typed.find("0x") != std::string::npos) in >> std::hex;
  return in >> number && (in >> std::ws).eof();
}

/// What is no number stays text, for the catalog to refuse.
inline Value typed_number(const std::string& typed) {
  // A field may start as one of these, and streams do not read them.
  if (typed == "inf" || typed == "-inf" || typed == "nan" || typed == "-nan") {
    return std::strtod(typed.c_str(), nullptr);
  }
  std::int64_t negative = 0;
  std::uint64_t natural = 0;
  double real = 0;
  if (reads_as(typed, negative)) return negative;
  if (typed.find('-') == std::string::npos && reads_as(typed, natural)) return natural;
  return reads_as(typed, real) ? Value(real) : Value(typed);
}

/// Nothing is no key. False if it is no integer.
inline bool typed_key(const std::string& typed, EventKey& key) {
  key = EventKey();
  if (typed.find_first_not_of(' ') == std::string::npos) return true;
  const Value number = typed_number(typed);
  if (number.kind() == Value::Kind::integer) key = key_of_any_kind(ValueAccess::bits(number));
  return key.has_value();
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev

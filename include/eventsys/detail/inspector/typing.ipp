// The bodies for typing.hpp.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <locale>
#include <sstream>

#include "typing.hpp"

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

EVENTSYS_IMPL Value typed_number(const std::string& typed) {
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

EVENTSYS_IMPL bool typed_key(const std::string& typed, EventKey& key) {
  key = EventKey();
  if (typed.find_first_not_of(' ') == std::string::npos) return true;
  const Value number = typed_number(typed);
  if (number.kind() == Value::Kind::integer) key = key_of_any_kind(ValueAccess::bits(number));
  return key.has_value();
}

}  // namespace inspector
}  // namespace detail
}  // namespace ev

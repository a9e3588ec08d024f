// The bodies for names.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "../../error.hpp"
#include "names.hpp"

namespace ev {
namespace detail {

/// Splits at the commas that no bracket holds, and drops spaces.
inline Names split_arguments(const char* text) {
  Names all(1);
  int brackets = 0;
  int angles = 0;  // Within brackets, these may be operators.
  for (char before = ' '; *text != '\0'; before = *text++) {
    if (std::strchr("([{", *text) != nullptr) ++brackets;
    if (std::strchr(")]}", *text) != nullptr) --brackets;
    if (brackets == 0 && *text == '<') ++angles;
    if (brackets == 0 && *text == '>' && before != '-') --angles;
    if (*text == ',' && brackets == 0 && angles == 0) {
      all.emplace_back();
    } else if (*text != ' ') {
      all.back() += *text;
    }
  }
  return all;
}

/// `x` for `it.x`, `this->x`, `Base::x` and `it.x()`.
inline std::string plain_name(std::string name) {
  for (const char* owner : {"it.", "it->", "this->"}) {
    if (name.compare(0, std::strlen(owner), owner) == 0) name.erase(0, std::strlen(owner));
  }
  if (name.size() > 2 && name.compare(name.size() - 2, 2, "()") == 0) name.resize(name.size() - 2);
  return name.find('(') == std::string::npos ? name.substr(name.rfind(':') + 1) : name;
}

inline Names names_of(const Parts& fields) {
  const Names written = split_arguments(fields.names);
  Names plain;
  for (const std::string& each : written) plain.push_back(plain_name(each));
  Names names;
  for (std::size_t at = 0; at < fields.count; ++at) {
    // The counts differ for a pack expansion.
    names.push_back(written.size() != fields.count                           ? "_" + decimal(at + 1)
                    : std::count(plain.begin(), plain.end(), plain[at]) == 1 ? plain[at]
                                                                             : written[at]);
  }
  return names;
}

EVENTSYS_IMPL void FieldNames::forget_addresses() noexcept {
  for (Known& known : known_) known.text = nullptr;
}

EVENTSYS_COLD EVENTSYS_IMPL const std::string* FieldNames::learn(const Parts& fields) {
  Names names = names_of(fields);
  for (Known& known : known_) {
    if (known.text != nullptr || known.names != names) continue;
    known.text = fields.names;
    return known.names.data();
  }
  known_.push_back(Known{fields.names, std::move(names)});
  return known_.back().names.data();
}

}  // namespace detail
}  // namespace ev

// The bodies for wording.hpp.
#pragma once

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "../fields/wire_name.hpp"
#include "wording.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string real_text(double number, bool is_single) {
  char digits[48];
  for (int count = is_single ? 6 : 15; count <= 17; ++count) {
    std::snprintf(digits, sizeof digits, "%.*g", count, number);
    const double read =
        is_single ? double{std::strtof(digits, nullptr)} : std::strtod(digits, nullptr);
    if (read == number) break;
  }
  std::string text = digits;
  const char* const point = std::localeconv()->decimal_point;
  const std::size_t at = text.find(point);
  return at != std::string::npos ? text.replace(at, std::strlen(point), ".") : text;
}

EVENTSYS_IMPL Nearest::Nearest(const std::string& unknown) noexcept : unknown_(unknown) {}

EVENTSYS_IMPL void Nearest::consider(const std::string& known) {
  const std::size_t edits = edits_to(known);
  if (edits > fewest_edits_ || (edits == fewest_edits_ && known >= best_)) return;
  fewest_edits_ = edits;
  best_ = known;
}

EVENTSYS_IMPL std::string Nearest::error(const std::string& start) const {
  std::string text = start + " " + show_name(text_of(unknown_)) + ".";
  if (fewest_edits_ != SIZE_MAX) text += " The nearest is " + show_name(text_of(best_)) + ".";
  return text;
}

EVENTSYS_IMPL std::size_t Nearest::edits_to(const std::string& known) const {
  std::vector<std::size_t> row(known.size() + 1);
  for (std::size_t at = 0; at < row.size(); ++at) row[at] = at;
  for (const char c : unknown_.substr(0, longest_wire_name)) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replacing = diagonal + (folded(c) != folded(known[at - 1]));
      diagonal = row[at];
      row[at] = (std::min)(replacing, (std::min)(row[at], row[at - 1]) + 1);
    }
  }
  return row.back();
}

}  // namespace detail
}  // namespace ev

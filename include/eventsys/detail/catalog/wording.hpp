// Numbers and names in what the catalog tells people.
#pragma once

#include <cstddef>
#include <string>

namespace ev {
namespace detail {

/// With no more digits than a float or a double needs, and with a point in any locale.
std::string real_text(double number, bool is_single);

/// Finds the known name that an unknown one was most likely meant to be.
class Nearest {
 public:
  explicit Nearest(const std::string& unknown) noexcept;
  void consider(const std::string& known);

  /// `start`, the unknown name and the nearest.
  std::string error(const std::string& start) const;

 private:
  static char folded(char c) noexcept {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }

  /// Levenshtein's distance, whatever the case.
  std::size_t edits_to(const std::string& known) const;

  const std::string& unknown_;
  std::string best_;
  std::size_t fewest_edits_ = SIZE_MAX;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "wording.ipp"
#endif

// Turns a compiler's spelling of a type into the name that its author wrote.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../support/config.hpp"

namespace ev {
namespace detail {

template <class T>
EVENTSYS_PER_MODULE const char* spell() noexcept {
  return EVENTSYS_FUNCTION_SIGNATURE;
}

/// A view of the type within a result of `spell`. Only `text` allocates.
class TypeName {
 public:
  explicit TypeName(const char* spelled) noexcept;

  /// A name that is not a compiler's.
  TypeName(const char* begin, const char* end) noexcept : begin_(begin), end_(end) {}

  /// Whether the type, or one of its arguments, cannot be named from another source file.
  bool is_local() const noexcept;

  /// A hash of the tidied name. Spaces are left out, since compilers place them differently.
  std::uint64_t hash() const noexcept;

  /// The most that `copy_to` writes, since tidying never lengthens a name.
  std::size_t longest() const noexcept { return static_cast<std::size_t>(end_ - begin_); }

  /// Writes the name as its author did, with no terminator, and returns its length.
  std::size_t copy_to(char* name) const noexcept;

  std::string text() const;

 private:
  struct Rewrite {
    const char* from;
    const char* to;
  };

  static bool is_word(char c) noexcept {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           static_cast<unsigned char>(c) >= 0x80;
  }

  Rewrite rewrite_at(const char* at) const noexcept;

  /// A place in the spelling, and what is left of a rewrite that ended there.
  struct Place {
    const char* at;
    const char* pending;
  };

  /// The next character of the tidied name, or 0 at its end.
  char next(Place& place) const noexcept;

  const char* begin_;
  const char* end_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "type_name.ipp"
#endif

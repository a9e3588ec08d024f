// Turns a compiler's spelling of a type into the name that its author wrote.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "../support/hash.hpp"

namespace ev {
namespace detail {

template <class T>
EVENTSYS_PER_MODULE const char* spell() noexcept {
  return EVENTSYS_FUNCTION_SIGNATURE;
}

/// A view of the type within a result of `spell`. Only `text` allocates.
class TypeName {
 public:
  EVENTSYS_COLD explicit TypeName(const char* spelled) noexcept {
    // The library may have been built by another compiler than the code that spelled this.
    const char* const in_brackets = std::strstr(spelled, "T = ");  // g++ and clang: "[T = Hit]"
    begin_ = in_brackets != nullptr ? in_brackets + 4 : std::strchr(spelled, '<') + 1;
    end_ = std::strrchr(begin_, in_brackets != nullptr ? ']' : '>');  // MSVC: "spell<Hit>(void)"
  }

  /// A name that is not a compiler's.
  TypeName(const char* begin, const char* end) noexcept : begin_(begin), end_(end) {}

  /// Whether the type, or one of its arguments, cannot be named from another source file.
  bool is_local() const noexcept {
    const char* const marks[] = {"{anonymous}", "(anonymous ", "`",        ")::",      " const::",
                                 "&::",         "<lambda",     "(lambda ", "<unnamed", "(unnamed "};
    for (const char* mark : marks) {
      const char* found = std::strstr(begin_, mark);
      if (found != nullptr && found < end_) return true;
    }
    return false;
  }

  /// A hash of the tidied name. Spaces are left out, since compilers place them differently.
  EVENTSYS_COLD std::uint64_t hash() const noexcept {
    std::uint64_t state = hash_of_nothing;
    Place place = {begin_, ""};
    for (char c = next(place); c != '\0'; c = next(place)) {
      if (c != ' ') state = hash_bytes(&c, 1, state);
    }
    return mix(state, 0);
  }

  /// The most that `copy_to` writes, since tidying never lengthens a name.
  std::size_t longest() const noexcept { return static_cast<std::size_t>(end_ - begin_); }

  /// Writes the name as its author did, with no terminator, and returns its length.
  EVENTSYS_COLD std::size_t copy_to(char* name) const noexcept {
    std::size_t size = 0;
    int depth = 0;
    bool in_function = false;
    char before = '\0';
    Place place = {begin_, ""};
    for (char c = next(place); c != '\0'; before = c, c = next(place)) {
      name[size++] = c;
      if (c == '<' || c == '(') ++depth;
      if (c == '>' || c == ')') --depth;
      if (depth != 0) continue;
      // g++ puts the enclosing function before a local type.
      if (c == ')' || (c == '>' && before == ')')) in_function = true;
      if (in_function && c == ':' && before == ':') {
        size = 0;
        in_function = false;
      }
    }
    return size;
  }

  std::string text() const {
    std::string name(longest(), '\0');
    name.resize(copy_to(&name[0]));
    return name;
  }

 private:
  struct Rewrite {
    const char* from;
    const char* to;
  };

  static bool is_word(char c) noexcept {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           static_cast<unsigned char>(c) >= 0x80;
  }

  EVENTSYS_COLD Rewrite rewrite_at(const char* at) const noexcept {
    const Rewrite rewrites[] = {{"{anonymous}::", ""},
                                {"(anonymous namespace)::", ""},
                                {"`anonymous-namespace'::", ""},
                                {"`anonymous namespace'::", ""},
                                {"struct ", ""},
                                {"class ", ""},
                                {"union ", ""},
                                {"enum ", ""},
                                {"__cxx11::", ""},
                                {"__1::", ""},
                                {"__2::", ""},
                                {"basic_string<char>", "string"},
                                {"long long unsigned int", "unsigned long long"},
                                {"long unsigned int", "unsigned long"},
                                {"short unsigned int", "unsigned short"},
                                {"long int", "long"},
                                {"short int", "short"},
                                {" >", ">"}};
    if (at == begin_ || !is_word(at[-1]) || !is_word(*at)) {
      for (const Rewrite& rewrite : rewrites) {
        if (std::strncmp(at, rewrite.from, std::strlen(rewrite.from)) == 0) return rewrite;
      }
    }
    return Rewrite{nullptr, nullptr};
  }

  /// A place in the spelling, and what is left of a rewrite that ended there.
  struct Place {
    const char* at;
    const char* pending;
  };

  /// The next character of the tidied name, or 0 at its end.
  EVENTSYS_COLD char next(Place& place) const noexcept {
    while (*place.pending == '\0') {
      if (place.at >= end_) return '\0';
      const Rewrite rewrite = rewrite_at(place.at);
      if (rewrite.from == nullptr) return *place.at++;
      place = Place{place.at + std::strlen(rewrite.from), rewrite.to};
    }
    return *place.pending++;
  }

  const char* begin_;
  const char* end_;
};

}  // namespace detail
}  // namespace ev

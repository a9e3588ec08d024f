// Turns a compiler's spelling of a type into the name that its author wrote.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "config.hpp"

namespace ev {
namespace detail {

template <class T>
EVENTSYS_PER_MODULE const char* spell() noexcept {
  return EVENTSYS_FUNCTION_SIGNATURE;
}

/// A view of the type within a result of `spell`. Only `readable` allocates.
class TypeName {
 public:
  EVENTSYS_COLD explicit TypeName(const char* spelled) noexcept {
    // What surrounds a known type surrounds every type.
    const char* probe = spell<double>();
    const char* found = std::strstr(probe, "double");
    begin_ = spelled + (found - probe);
    end_ = spelled + std::strlen(spelled) - std::strlen(found + std::strlen("double"));
  }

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

  /// FNV-1a of the tidied name. Spaces are left out, since compilers place them differently.
  EVENTSYS_COLD std::uint64_t hash() const noexcept {
    std::uint64_t state = 0xCBF29CE484222325ULL;
    tidy([&state](char c) {
      if (c != ' ') state = (state ^ static_cast<unsigned char>(c)) * 0x100000001B3ULL;
    });
    return state;
  }

  EVENTSYS_COLD std::string readable() const {
    std::string name;
    tidy([&name](char c) { name += c; });
    // g++ puts the enclosing function before a local type.
    std::size_t start = 0;
    int depth = 0;
    bool in_function = false;
    for (std::size_t at = 0; at + 1 < name.size(); ++at) {
      if (name[at] == '<' || name[at] == '(') ++depth;
      if (name[at] == '>' || name[at] == ')') --depth;
      if (depth != 0) continue;
      if (name[at] == ')' || (name[at] == '>' && at > 0 && name[at - 1] == ')')) in_function = true;
      if (in_function && name[at] == ':' && name[at + 1] == ':') {
        start = at + 2;
        in_function = false;
      }
    }
    return name.substr(start);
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

  template <class Put>
  void tidy(Put put) const {
    for (const char* at = begin_; at < end_;) {
      const Rewrite rewrite = rewrite_at(at);
      if (rewrite.from == nullptr) {
        put(*at++);
        continue;
      }
      for (const char* c = rewrite.to; *c != '\0'; ++c) put(*c);
      at += std::strlen(rewrite.from);
    }
  }

  const char* begin_;
  const char* end_;
};

}  // namespace detail
}  // namespace ev

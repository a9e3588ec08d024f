// The bodies for type_name.hpp.
#pragma once

#include <cstring>

#include "../support/hash.hpp"
#include "type_name.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL TypeName::TypeName(const char* spelled) noexcept {
  // The library may have been built by another compiler than the code that spelled this.
  const char* const in_brackets = std::strstr(spelled, "T = ");  // g++ and clang: "[T = Hit]"
  begin_ = in_brackets != nullptr ? in_brackets + 4 : std::strchr(spelled, '<') + 1;
  end_ = std::strrchr(begin_, in_brackets != nullptr ? ']' : '>');  // MSVC: "spell<Hit>(void)"
  if (end_[-1] == ' ') --end_;
}

EVENTSYS_IMPL bool TypeName::is_local() const noexcept {
  const char* const marks[] = {"{anonymous}", "(anonymous ", "`",        ")::",      " const::",
                               "&::",         "<lambda",     "(lambda ", "<unnamed", "(unnamed "};
  for (const char* mark : marks) {
    const char* found = std::strstr(begin_, mark);
    if (found != nullptr && found < end_) return true;
  }
  return false;
}

EVENTSYS_COLD EVENTSYS_IMPL std::uint64_t TypeName::hash() const noexcept {
  std::uint64_t state = hash_of_nothing;
  Place place = {begin_, ""};
  for (char c = next(place); c != '\0'; c = next(place)) {
    if (c != ' ') state = hash_bytes(&c, 1, state);
  }
  return mix(state, 0);
}

EVENTSYS_COLD EVENTSYS_IMPL std::size_t TypeName::copy_to(char* name) const noexcept {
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

EVENTSYS_IMPL std::string TypeName::text() const {
  std::string name(longest(), '\0');
  name.resize(copy_to(&name[0]));
  return name;
}

EVENTSYS_COLD EVENTSYS_IMPL TypeName::Rewrite TypeName::rewrite_at(const char* at) const noexcept {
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

EVENTSYS_COLD EVENTSYS_IMPL char TypeName::next(Place& place) const noexcept {
  while (*place.pending == '\0') {
    if (place.at >= end_) return '\0';
    const Rewrite rewrite = rewrite_at(place.at);
    if (rewrite.from == nullptr) return *place.at++;
    place = Place{place.at + std::strlen(rewrite.from), rewrite.to};
  }
  return *place.pending++;
}

}  // namespace detail
}  // namespace ev

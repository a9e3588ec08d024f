// A type's name as the compiler spells it, in constant expressions.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../support/hash.hpp"

namespace ev {
namespace detail {

/// A letter of this function's signature, which names `T`, or for -1 the signature's length. In
/// g++ 7 a pointer to the signature would be no constant.
template <class T>
EVENTSYS_PER_MODULE constexpr int signature_letter(int at) {
  return at < 0 ? static_cast<int>(sizeof(EVENTSYS_FUNCTION_SIGNATURE))
                : EVENTSYS_FUNCTION_SIGNATURE[at];
}

template <class T>
constexpr bool signature_has(const char* text, int at) {
  return *text == '\0' || (signature_letter<T>(at) == *text && signature_has<T>(text + 1, at + 1));
}

/// What surrounds a known type surrounds every type.
constexpr int spelling_begin(int from = 0) {
  return signature_has<double>("double", from) ? from : spelling_begin(from + 1);
}
template <class T>
constexpr int spelling_end() {
  return spelling_begin() + signature_letter<T>(-1) - signature_letter<double>(-1) + 6;
}

/// Whether the type's name holds `text`. It halves its range, since compilers limit the depth of a
/// recursion.
template <class T>
constexpr bool spelling_contains(const char* text, int begin = spelling_begin(),
                                 int end = spelling_end<T>()) {
  return end - begin == 1 ? signature_has<T>(text, begin)
                          : spelling_contains<T>(text, begin, (begin + end) / 2) ||
                                spelling_contains<T>(text, (begin + end) / 2, end);
}

/// A hash of the type's name, on which every module agrees. It halves its range, since compilers
/// limit the depth of a recursion.
template <class T>
constexpr std::uint64_t spelling_hash(int begin = spelling_begin(),
                                      int length = spelling_end<T>() - spelling_begin()) {
  return length == 1 ? static_cast<unsigned char>(signature_letter<T>(begin))
                     : mix(spelling_hash<T>(begin, length / 2),
                           spelling_hash<T>(begin + length / 2, length - length / 2));
}

template <class T>
using SpellingHash = std::integral_constant<std::uint64_t, spelling_hash<T>()>;

/// Whether `T` is the type of a lambda.
template <class T>
constexpr bool is_closure() {
  return signature_has<T>("(lambda", spelling_begin()) ||
         (signature_has<T>(")>", spelling_end<T>() - 2) && spelling_contains<T>("<lambda("));
}

template <class T>
constexpr bool is_standard_class() {
  return signature_has<T>("std::", spelling_begin()) ||
         signature_has<T>("class std::", spelling_begin());
}

}  // namespace detail
}  // namespace ev

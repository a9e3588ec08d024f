// A message as a flat list of MessagePack values, made by msgpack-cxx's parser.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../extension/text.hpp"
#include "../support/finite.hpp"
#include "basics.hpp"

namespace ev {
namespace detail {

/// A MessagePack value, or the head of an array or map.
struct Token {
  enum Type : unsigned char {
    null,
    boolean,
    natural,
    negative,
    float32,
    float64,
    string,
    binary,
    array,
    map,
    extension
  };

  Type type;
  std::uint32_t size;  // In bytes, elements or pairs.
  union {
    std::uint64_t bits;
    float as_float;
    double as_double;
    const char* data;
  };

  Text text() const noexcept { return Text{data, size}; }
  std::uint64_t children() const noexcept {
    return type == array ? size : type == map ? std::uint64_t{size} * 2 : 0;
  }

  bool is_finite_float() const noexcept {
    return type == float32 ? is_finite_at<float>(&as_float)
                           : type == float64 && is_finite_at<double>(&as_double);
  }
  double as_real() const noexcept {
    return type == float32 ? static_cast<double>(as_float) : as_double;
  }

  /// A float without a fraction as the integer that it is, if 64 bits hold it. Otherwise itself.
  Token as_integer() const noexcept;

  bool is_integer_in(std::int64_t lowest, std::uint64_t highest) const noexcept {
    return type == natural ? bits <= highest
                           : type == negative && static_cast<std::int64_t>(bits) >= lowest;
  }

  /// Without its children. `first` is its first byte.
  std::size_t encoded_size(char first) const noexcept;

  std::string describe() const;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "tokens.ipp"
#endif

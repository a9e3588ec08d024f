// A message as a flat list of MessagePack values, made by msgpack-cxx's parser.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../fields/shape.hpp"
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
  Token as_integer() const noexcept {
    Token whole = *this;
    if (is_finite_float() && is_whole(as_real(), whole.bits)) {
      whole.type = as_real() < 0 ? negative : natural;
    }
    return whole;
  }

  bool is_integer_in(std::int64_t lowest, std::uint64_t highest) const noexcept {
    return type == natural ? bits <= highest
                           : type == negative && static_cast<std::int64_t>(bits) >= lowest;
  }

  /// Without its children. `first` is its first byte.
  std::size_t encoded_size(char first) const noexcept {
    // How many bytes of length or number follow each first byte from 0xC4 to 0xDF.
    const char* const widths = "1241244812481248000001242424";
    const unsigned format = static_cast<unsigned char>(first) - 0xC4U;
    const auto width = static_cast<std::size_t>(format < 28 ? widths[format] - '0' : 0);
    return 1 + width + (type == array || type == map ? 0 : size);
  }

  std::string describe() const {
    const char* const names[] = {
        "nil",      "a boolean",   "",         "",      "a float",     "a double",
        "a string", "binary data", "an array", "a map", "an extension"};
    return type == natural    ? decimal(bits)
           : type == negative ? signed_decimal(static_cast<std::int64_t>(bits))
           : type == array    ? "an array of " + decimal(size)
                              : names[type];
  }
};

/// The parser's visitor. It stops at a limit.
class TokenLister : public msgpack::null_visitor {
 public:
  TokenLister(std::vector<Token>& tokens, const WireLimits& limits) noexcept
      : tokens_(tokens), limits_(limits) {}

  bool visit_nil() { return add(Token::null, 0, &Token::bits, std::uint64_t{0}); }
  bool visit_boolean(bool value) {
    return add(Token::boolean, 0, &Token::bits, std::uint64_t{value});
  }
  bool visit_positive_integer(std::uint64_t value) {
    return add(Token::natural, 0, &Token::bits, value);
  }
  bool visit_negative_integer(std::int64_t value) {
    return add(value < 0 ? Token::negative : Token::natural, 0, &Token::bits,
               static_cast<std::uint64_t>(value));
  }
  bool visit_float32(float value) { return add(Token::float32, 0, &Token::as_float, value); }
  bool visit_float64(double value) { return add(Token::float64, 0, &Token::as_double, value); }
  bool visit_str(const char* data, std::uint32_t size) {
    return add(Token::string, size, &Token::data, data);
  }
  bool visit_bin(const char* data, std::uint32_t size) {
    return add(Token::binary, size, &Token::data, data);
  }
  bool visit_ext(const char* data, std::uint32_t size) {
    return add(Token::extension, size, &Token::data, data);
  }
  bool start_array(std::uint32_t size) { return open(Token::array, size); }
  bool start_map(std::uint32_t size) { return open(Token::map, size); }
  bool end_array() noexcept {
    budget.close();
    return true;
  }
  bool end_map() noexcept { return end_array(); }
  void parse_error(std::size_t, std::size_t) { is_malformed = true; }

  std::size_t count = 0;
  bool is_malformed = false;
  bool is_excessive = false;
  Budget budget;

 private:
  template <class T>
  EVENTSYS_INLINE bool add(Token::Type type, std::uint32_t size, T Token::* member, T value) {
    if (EVENTSYS_UNLIKELY(count == tokens_.size())) tokens_.resize(count * 2 + 16);
    Token& token = tokens_[count++];
    token.type = type;
    token.size = size;
    token.*member = value;
    return true;
  }

  bool open(Token::Type type, std::uint32_t size) {
    is_excessive = !budget.open(size, limits_);
    return !is_excessive && add(type, size, &Token::bits, std::uint64_t{0});
  }

  std::vector<Token>& tokens_;
  const WireLimits& limits_;
};

}  // namespace detail
}  // namespace ev

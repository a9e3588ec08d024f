// Lists a message's tokens as msgpack-cxx's parser finds them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "basics.hpp"
#include "msgpack_cxx.hpp"
#include "tokens.hpp"

namespace ev {
namespace detail {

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

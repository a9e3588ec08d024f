// Reads one message in two steps: msgpack-cxx's parser lists its tokens within the limits, and only
// then are typed values taken from that list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../../event.hpp"
#include "../support/scope.hpp"
#include "basics.hpp"
#include "text.hpp"

namespace ev {
namespace detail {

/// A MessagePack value, or the head of an array or map.
struct Token {
  enum Type : unsigned char {
    nil,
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

  bool visit_nil() { return add(Token::nil, 0, &Token::bits, std::uint64_t{0}); }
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

/// Whatever does not fit throws a WireFault that gives the offset.
class Reader : NonCopyable {
 public:
  enum class Found { whole, cut, bad };

  explicit Reader(const WireLimits& limits) : limits_(limits) {}

  /// Lists the first value in `bytes`, which begin at `offset` of their file. Even if it is not
  /// whole, the tokens before the fault can be read, so that an error can name the event.
  Found load(Text bytes, std::uint64_t offset) {
    bytes_ = Text{bytes.data, bytes.size < limits_.bytes ? bytes.size : limits_.bytes};
    offset_ = offset;
    next_ = 0;
    size_ = 0;
    fault_.clear();
    TokenLister lister(tokens_, limits_);
    const bool whole = msgpack::parse(bytes_.data, bytes_.size, size_, lister);
    count_ = lister.count;
    if (EVENTSYS_LIKELY(whole)) return Found::whole;
    const bool ran_out = !lister.is_malformed && !lister.is_excessive;
    const bool cut = ran_out && bytes.size <= limits_.bytes;
    fault_ = cut                   ? "it ends too soon"
             : ran_out             ? past_limit("bytes", limits_.bytes)
             : lister.is_excessive ? lister.budget.excess(limits_)
                                   : "it is not MessagePack";
    return cut ? Found::cut : Found::bad;
  }

  /// The same for a message of `size` bytes, which must be one value. `bytes` may be only its start
  /// if it is too large.
  void load_message(Text bytes, std::size_t size) {
    const Found found = load(bytes, 0);
    if (size > limits_.bytes) {
      fault_ = past_limit("bytes", limits_.bytes);
    } else if (found == Found::whole && size_ != size) {
      fault_ = "more bytes follow its end";
    }
  }

  /// The encoded size of a whole value.
  std::size_t size() const noexcept { return size_; }

  void require_whole() const {
    if (EVENTSYS_UNLIKELY(!fault_.empty())) fail_at(count_, fault_);
  }

  const Token& peek() const {
    if (EVENTSYS_UNLIKELY(next_ == count_)) fail_at(next_, fault_);
    return tokens_[next_];
  }
  const Token& take() {
    const Token& token = peek();
    ++next_;
    return token;
  }
  const Token& take(Token::Type type, const char* expected) {
    const Token& token = take();
    if (EVENTSYS_UNLIKELY(token.type != type)) mismatch(expected);
    return token;
  }

  void skip(std::uint64_t values) {
    for (; values != 0; --values) values += take().children();
  }

  /// Enters an array, and returns its length.
  std::size_t open() { return take(Token::array, "an array").size; }
  void open_exactly(std::size_t count) {
    if (open() != count) mismatch("an array of " + decimal(count));
  }
  void open_at_least(std::size_t count) {
    if (open() < count) mismatch("an array of at least " + decimal(count));
  }

  bool boolean() { return take(Token::boolean, "a boolean").bits != 0; }

  /// The two's complement of an integer from `lowest`, which is not positive, to `highest`.
  std::uint64_t integer(std::int64_t lowest, std::uint64_t highest) {
    const Token& token = take();
    const bool fits =
        token.type == Token::natural
            ? token.bits <= highest
            : token.type == Token::negative && static_cast<std::int64_t>(token.bits) >= lowest;
    if (EVENTSYS_UNLIKELY(!fits)) mismatch_integer(lowest, highest);
    return token.bits;
  }
  std::uint64_t natural() { return integer(0, UINT64_MAX); }

  Text text() {
    const Token& token = take();
    if (token.type != Token::string && token.type != Token::binary) mismatch("a string");
    return token.text();
  }

  bool take_nil() {
    const bool is_nil = peek().type == Token::nil;
    if (is_nil) ++next_;
    return is_nil;
  }

  EventKey key() { return take_nil() ? EventKey() : EventKey(integer(INT64_MIN, UINT64_MAX)); }

  /// Where the next token stands, for `fail_at`.
  std::size_t position() const noexcept { return next_; }

  [[noreturn]] EVENTSYS_COLD void fail_at(std::size_t token, const std::string& why) const {
    // The parser gives no offsets as it goes.
    std::size_t offset = 0;
    for (std::size_t at = 0; at < token; ++at) {
      offset += tokens_[at].encoded_size(bytes_.data[offset]);
    }
    throw WireFault("at byte " + decimal(offset_ + offset) + ", " + why);
  }

  /// Refuses the token just taken.
  [[noreturn]] EVENTSYS_COLD void mismatch(const std::string& expected) const {
    fail_at(next_ - 1, "expected " + expected + " but found " + tokens_[next_ - 1].describe());
  }

 private:
  [[noreturn]] EVENTSYS_COLD void mismatch_integer(std::int64_t lowest,
                                                   std::uint64_t highest) const {
    mismatch("an integer from " + signed_decimal(lowest) + " to " + decimal(highest));
  }

  WireLimits limits_;
  Text bytes_ = {nullptr, 0};
  std::uint64_t offset_ = 0;
  std::size_t size_ = 0;
  std::vector<Token> tokens_;
  std::size_t count_ = 0;  // Of the tokens in use.
  std::size_t next_ = 0;
  std::string fault_;  // Why the tokens end early, if they do.
};

}  // namespace detail
}  // namespace ev

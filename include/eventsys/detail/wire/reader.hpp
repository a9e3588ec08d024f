// Reads one message in two steps: msgpack-cxx's parser lists its tokens within the limits, and only
// then are typed values taken from that list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../../event.hpp"
#include "../support/scope.hpp"
#include "tokens.hpp"

namespace ev {
namespace detail {

/// Whatever does not fit throws a WireFault that gives the offset.
class Reader : NonCopyable {
 public:
  enum class Found { whole, cut, bad };

  explicit Reader(const WireLimits& limits) : limits_(limits), memory_(limits) {}

  /// Lists the first value in `bytes`, which begin at `offset` of their file. Even if it is not
  /// whole, the tokens before the fault can be read, so that an error can name the event.
  Found load(Text bytes, std::uint64_t offset) {
    bytes_ = Text{bytes.data, bytes.size < limits_.bytes ? bytes.size : limits_.bytes};
    offset_ = offset;
    next_ = 0;
    size_ = 0;
    fault_.clear();
    memory_.reset();
    TokenLister lister(tokens_, limits_);
    const bool whole = list_tokens(lister);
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

  /// Lists a message of `size` bytes, which must be one value. `bytes` may be only its start if it
  /// is too large.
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
  /// Enters an array, and returns its length. Nil counts as empty, since Go and others write an
  /// empty sequence so.
  std::size_t open_sequence() { return take_nil() ? 0 : open(); }
  void open_exactly(std::size_t count) {
    if ((count == 0 ? open_sequence() : open()) != count) mismatch("an array of " + decimal(count));
  }
  void open_at_least(std::size_t count) {
    if (open() < count) mismatch("an array of at least " + decimal(count));
  }

  bool boolean() { return take(Token::boolean, "a boolean").bits != 0; }

  /// The two's complement of an integer from `lowest`, which is not positive, to `highest`.
  std::uint64_t integer(std::int64_t lowest, std::uint64_t highest) {
    const Token& token = take();
    return EVENTSYS_LIKELY(token.is_integer_in(lowest, highest))
               ? token.bits
               : whole_float(token, lowest, highest);
  }
  std::uint64_t natural() { return integer(0, UINT64_MAX); }

  Text text() {
    const Token& token = take();
    if (token.type != Token::string && token.type != Token::binary) mismatch("a string");
    return token.text();
  }

  bool is_at_text() const { return peek().type == Token::string || peek().type == Token::binary; }

  /// Notes what the value just taken is about to allocate.
  void claim(std::size_t count, std::size_t each) {
    if (EVENTSYS_UNLIKELY(!memory_.take(count, each))) fail_at(next_ - 1, memory_.excess());
  }

  bool take_nil() {
    const bool is_nil = peek().type == Token::null;
    if (is_nil) ++next_;
    return is_nil;
  }

  EventKey key() {
    return take_nil() ? EventKey() : key_of_any_kind(integer(INT64_MIN, UINT64_MAX));
  }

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
  // The parser is many small functions, which a large program's compiler stops inlining.
  EVENTSYS_FLATTEN bool list_tokens(TokenLister& lister) {
    return msgpack::parse(bytes_.data, bytes_.size, size_, lister);
  }

  // JavaScript and Lua have one kind of number, and write a large integer as a float.
  EVENTSYS_NOINLINE std::uint64_t whole_float(const Token& token, std::int64_t lowest,
                                              std::uint64_t highest) const {
    const Token whole = token.as_integer();
    if (whole.is_integer_in(lowest, highest)) return whole.bits;
    mismatch("an integer from " + signed_decimal(lowest) + " to " + decimal(highest));
  }

  WireLimits limits_;
  MemoryBudget memory_;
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

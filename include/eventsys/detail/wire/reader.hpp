// Reads one message in two steps: msgpack-cxx's parser lists its tokens within the limits, and only
// then are typed values taken from that list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../../event_key.hpp"
#include "../support/scope.hpp"
#include "tokens.hpp"

namespace ev {
namespace detail {

class TokenLister;

/// Whatever does not fit throws a WireFault that gives the offset.
class Reader : NonCopyable {
 public:
  enum class Found { whole, cut, bad };

  explicit Reader(const WireLimits& limits);

  /// Whether a hashed container is a fault if its keys would make it slow to fill.
  bool refuses_collisions = false;

  /// Lists the first value in `bytes`, which begin at `offset` of their file. Even if it is not
  /// whole, the tokens before the fault can be read, so that an error can name the event.
  Found load(Text bytes, std::uint64_t offset);

  /// Lists a message of `size` bytes, which must be one value. `bytes` may be only its start if it
  /// is too large.
  void load_message(Text bytes, std::size_t size);

  /// The encoded size of a whole value.
  std::size_t size() const noexcept { return size_; }

  void require_whole() const {
    if (EVENTSYS_UNLIKELY(!fault_.empty())) fail_at(count_, fault_);
  }

  /// Whether none of its numbers is NaN or infinite.
  bool is_all_finite() const noexcept;

  const Token& peek() const {
    if (EVENTSYS_UNLIKELY(next_ == count_)) fail_at(next_, fault_);
    return tokens_[next_];
  }
  const Token& take();
  const Token& take(Token::Type type, const char* expected);
  void skip(std::uint64_t values);

  /// Enters an array, and returns its length.
  std::size_t open();
  /// Enters an array, and returns its length. Nil counts as empty, since Go and others write an
  /// empty sequence so.
  std::size_t open_sequence() { return take_nil() ? 0 : open(); }
  void open_exactly(std::size_t count);
  void open_at_least(std::size_t count);
  bool boolean();

  /// The two's complement of an integer from `lowest`, which is not positive, to `highest`.
  std::uint64_t integer(std::int64_t lowest, std::uint64_t highest);
  std::uint64_t natural() { return integer(0, UINT64_MAX); }

  Text text();

  bool is_at_text() const { return peek().type == Token::string || peek().type == Token::binary; }

  /// Notes what the value just taken is about to allocate.
  void claim(std::size_t count, std::size_t each);

  bool take_nil();

  EventKey key() {
    return take_nil() ? EventKey() : key_of_any_kind(integer(INT64_MIN, UINT64_MAX));
  }

  /// The token after the next value, which must have one.
  const Token& peek_past_next();

  /// Where the next token stands, for `fail_at`.
  std::size_t position() const noexcept { return next_; }

  [[noreturn]] void fail_at(std::size_t token, const std::string& why) const;

  /// Refuses the token just taken.
  [[noreturn]] void mismatch(const std::string& expected) const;

 private:
  bool list_tokens(TokenLister& lister);
  std::uint64_t whole_float(const Token& token, std::int64_t lowest, std::uint64_t highest) const;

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

#if !defined(EVENTSYS_COMPILED)
#include "reader.ipp"
#endif

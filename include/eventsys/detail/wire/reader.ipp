// The bodies for reader.hpp.
#pragma once

#include "reader.hpp"
#include "token_lister.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Reader::Reader(const WireLimits& limits) : limits_(limits), memory_(limits) {}

EVENTSYS_IMPL Reader::Found Reader::load(Text bytes, std::uint64_t offset) {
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

EVENTSYS_IMPL void Reader::load_message(Text bytes, std::size_t size) {
  const Found found = load(bytes, 0);
  if (size > limits_.bytes) {
    fault_ = past_limit("bytes", limits_.bytes);
  } else if (found == Found::whole && size_ != size) {
    fault_ = "more bytes follow its end";
  }
}

EVENTSYS_IMPL bool Reader::is_all_finite() const noexcept {
  for (std::size_t at = 0; at < count_; ++at) {
    const Token& token = tokens_[at];
    const bool is_real = token.type == Token::float32 || token.type == Token::float64;
    if (is_real && !token.is_finite_float()) return false;
  }
  return true;
}

EVENTSYS_IMPL const Token& Reader::take() {
  const Token& token = peek();
  ++next_;
  return token;
}

EVENTSYS_IMPL const Token& Reader::take(Token::Type type, const char* expected) {
  const Token& token = take();
  if (EVENTSYS_UNLIKELY(token.type != type)) mismatch(expected);
  return token;
}

EVENTSYS_IMPL void Reader::skip(std::uint64_t values) {
  for (; values != 0; --values) values += take().children();
}

EVENTSYS_IMPL const Token& Reader::peek_past_next() {
  const std::size_t start = next_;
  skip(1);
  const Token& token = peek();
  next_ = start;
  return token;
}

EVENTSYS_IMPL std::size_t Reader::open() { return take(Token::array, "an array").size; }

EVENTSYS_IMPL void Reader::open_exactly(std::size_t count) {
  if ((count == 0 ? open_sequence() : open()) != count) mismatch("an array of " + decimal(count));
}

EVENTSYS_IMPL void Reader::open_at_least(std::size_t count) {
  if (open() < count) mismatch("an array of at least " + decimal(count));
}

EVENTSYS_IMPL bool Reader::boolean() { return take(Token::boolean, "a boolean").bits != 0; }

EVENTSYS_IMPL std::uint64_t Reader::integer(std::int64_t lowest, std::uint64_t highest) {
  const Token& token = take();
  return EVENTSYS_LIKELY(token.is_integer_in(lowest, highest))
             ? token.bits
             : whole_float(token, lowest, highest);
}

EVENTSYS_IMPL Text Reader::text() {
  const Token& token = take();
  if (token.type != Token::string && token.type != Token::binary) mismatch("a string");
  return token.text();
}

EVENTSYS_IMPL void Reader::claim(std::size_t count, std::size_t each) {
  if (EVENTSYS_UNLIKELY(!memory_.take(count, each))) fail_at(next_ - 1, memory_.excess());
}

EVENTSYS_IMPL bool Reader::take_nil() {
  const bool is_nil = peek().type == Token::null;
  if (is_nil) ++next_;
  return is_nil;
}

EVENTSYS_COLD EVENTSYS_IMPL void Reader::fail_at(std::size_t token, const std::string& why) const {
  // The parser gives no offsets as it goes.
  std::size_t offset = 0;
  for (std::size_t at = 0; at < token; ++at) {
    offset += tokens_[at].encoded_size(bytes_.data[offset]);
  }
  throw WireFault("at byte " + decimal(offset_ + offset) + ", " + why);
}

EVENTSYS_COLD EVENTSYS_IMPL void Reader::mismatch(const std::string& expected) const {
  fail_at(next_ - 1, "expected " + expected + " but found " + tokens_[next_ - 1].describe());
}

// The parser is many small functions, which a large program's compiler stops inlining.
EVENTSYS_FLATTEN EVENTSYS_IMPL bool Reader::list_tokens(TokenLister& lister) {
  try {
    return msgpack::parse(bytes_.data, bytes_.size, size_, lister);
  } catch (const msgpack::size_overflow&) {
    return false;  // A length that a 32-bit target cannot hold. Others find the message cut.
  }
}

// JavaScript and Lua have one kind of number, and write a large integer as a float.
EVENTSYS_NOINLINE EVENTSYS_IMPL std::uint64_t Reader::whole_float(const Token& token,
                                                                  std::int64_t lowest,
                                                                  std::uint64_t highest) const {
  const Token whole = token.as_integer();
  if (whole.is_integer_in(lowest, highest)) return whole.bits;
  mismatch("an integer from " + signed_decimal(lowest) + " to " + decimal(highest));
}

}  // namespace detail
}  // namespace ev

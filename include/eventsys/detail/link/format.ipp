// The bodies for format.hpp.
#pragma once

#include <cstddef>

#include "format.hpp"

namespace ev {
namespace detail {

constexpr std::uint64_t link_version = 1;

inline std::size_t length_of(MessageType type) noexcept {
  return type == MessageType::call ? 6 : 5;
}

EVENTSYS_IMPL void write_head(Writer& writer, MessageType type, std::uint64_t call,
                              bool has_digest) {
  writer.start();
  writer.open(length_of(type) + (has_digest ? 1 : 0));
  writer.number(link_version);
  writer.number(static_cast<std::uint64_t>(type));
  if (type != MessageType::event) writer.number(call);
}

EVENTSYS_IMPL void write_failure(Writer& writer, std::uint64_t call, Failure failure, Text text) {
  write_head(writer, MessageType::failure, call);
  writer.number(static_cast<std::uint64_t>(failure));
  writer.text(failure_text(text));
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void Head::read(Reader& reader) {
  const std::size_t length = reader.open();
  if (length < 2) reader.mismatch("a message");
  if (reader.natural() != link_version) reader.mismatch("version " + decimal(link_version));
  type =
      static_cast<MessageType>(reader.integer(0, static_cast<std::uint64_t>(MessageType::failure)));
  if (length < length_of(type)) reader.fail_at(0, "its envelope is too short");
  if (type != MessageType::event) {
    call = reader.natural();
    if (call == 0) reader.mismatch("a call's id");
  }
  if (is_answer()) return;
  name = reader.text();
  key = reader.key();
  is_extended = length > length_of(type);
}

EVENTSYS_IMPL void Head::require_fields(Reader& reader, const FieldDigest& own) const {
  if (!is_extended) return;
  const Token& extra = reader.peek_past_next();
  if (extra.type == Token::binary) own.require_agreement(extra.text());
}

EVENTSYS_IMPL std::string Head::describe() const {
  if (name.size == 0) return is_answer() ? "a reply" : "a message";
  return (type == MessageType::call ? "a call of " : "") + show_name(name);
}

EVENTSYS_IMPL CallStatus read_failure(Reader& reader, std::string& why) {
  const auto failure =
      static_cast<Failure>(reader.integer(0, static_cast<std::uint64_t>(Failure::dropped)));
  const std::string text = quote(reader.take_nil() ? text_of("") : failure_text(reader.text()));
  if (failure == Failure::nobody_serving) {
    why = "nobody serves it";
    return CallStatus::nobody_serving;
  }
  why = (failure == Failure::exception ? "a handler on the serving bus threw "
                                       : "the serving link dropped it: ") +
        text;
  return failure == Failure::exception ? CallStatus::remote_exception : CallStatus::dropped;
}

}  // namespace detail
}  // namespace ev

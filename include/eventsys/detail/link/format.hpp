// The envelopes of a link's messages, as docs/formats.md defines them.
#pragma once

#include <cstdint>
#include <string>

#include "../../reply.hpp"
#include "../wire/failure_text.hpp"
#include "field_digest.hpp"

namespace ev {
namespace detail {

enum class MessageType { event = 0, call = 1, reply = 2, failure = 3 };
enum class Failure { nobody_serving = 0, exception = 1, dropped = 2 };

/// Starts a message. All types but events carry the id of a call.
void write_head(Writer& writer, MessageType type, std::uint64_t call, bool has_digest = false);

/// Writes an event or a call.
template <class WriteArguments>
void write_message(Writer& writer, MessageType type, std::uint64_t call, const std::string& name,
                   const std::string& digest, EventKey key, WriteArguments write_arguments) {
  write_head(writer, type, call, !digest.empty());
  writer.utf8(text_of(name));
  writer.key(key);
  write_arguments(writer);
  if (!digest.empty()) writer.binary(text_of(digest));
}

void write_failure(Writer& writer, std::uint64_t call, Failure failure, Text text);

/// What has been read of a message. After a fault it tells how far that got.
struct Head {
  MessageType type = MessageType::event;
  std::uint64_t call = 0;
  Text name = {nullptr, 0};
  EventKey key;
  bool is_extended = false;  // An element follows the arguments.

  bool is_answer() const noexcept {
    return type == MessageType::reply || type == MessageType::failure;
  }

  void read(Reader& reader);

  /// After `read`: throws a WireFault if the message says that its fields are not `own`.
  void require_fields(Reader& reader, const FieldDigest& own) const;

  std::string describe() const;
};

/// Reads what follows the id in a failure.
CallStatus read_failure(Reader& reader, std::string& why);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "format.ipp"
#endif

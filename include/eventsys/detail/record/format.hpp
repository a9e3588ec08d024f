// The records of a recording, as docs/formats.md defines them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "../../peer.hpp"
#include "../wire/reader.hpp"
#include "../wire/writer.hpp"
#include "loop.hpp"

namespace ev {
namespace detail {

enum class RecordingFormat { plain = 1, exact = 2 };

/// How the header of every version begins: an array of two, and the string in it.
inline std::string recording_magic() {
  return "\x92\xb2"
         "eventsys-recording";
}

/// The first element of a record in an exact recording. The first four are events.
enum class RecordKind {
  raise = 0,
  post = 1,
  post_latest = 2,
  imported_raise = 3,
  moment = 4,
  hash = 5,
  frame_end = 6
};

/// What precedes an event's arguments.
struct EventHead {
  RecordKind kind;
  bool has_peer;  // A link was handling a message.
  PeerId peer;
  Text name;
  EventKey key;

  void write(Writer& writer, RecordingFormat format) const {
    writer.open(format == RecordingFormat::exact ? 5 : 3);
    if (format == RecordingFormat::exact) {
      writer.number(static_cast<std::uint64_t>(kind));
      has_peer ? writer.number(static_cast<std::uint64_t>(peer)) : writer.null();
    }
    writer.utf8(name);
    writer.key(key);
  }
};

/// Writes a record that is no event.
inline void write_numbers(Writer& writer, RecordKind kind,
                          std::initializer_list<std::uint64_t> numbers) {
  writer.open(1 + numbers.size());
  writer.number(static_cast<std::uint64_t>(kind));
  for (const std::uint64_t number : numbers) writer.number(number);
}

inline void write_moment(Writer& writer, const Moment& moment) {
  write_numbers(writer, RecordKind::moment,
                {moment.drains, moment.advances, static_cast<std::uint64_t>(moment.source),
                 moment.progress, moment.depth});
}

/// Reads what follows the kind.
inline Moment read_moment(Reader& reader) {
  return Moment{
      reader.natural(), reader.natural(),
      static_cast<InputSource>(reader.integer(0, static_cast<std::uint64_t>(InputSource::link))),
      reader.natural(), reader.natural()};
}

/// How many elements a record has at least.
inline std::size_t length_of(RecordKind kind) noexcept {
  return kind == RecordKind::moment ? 6 : kind == RecordKind::hash ? 4 : 5;
}

inline std::string show_hash(std::uint64_t hash) { return "0x" + hex(hash, 16); }

}  // namespace detail
}  // namespace ev

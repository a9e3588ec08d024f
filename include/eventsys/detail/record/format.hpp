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
std::string recording_magic();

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
  bool has_peer;  // A link's peer was its cause.
  PeerId peer;
  Text name;
  EventKey key;

  void write(Writer& writer, RecordingFormat format) const;
};

/// Writes a record that is no event.
void write_numbers(Writer& writer, RecordKind kind, std::initializer_list<std::uint64_t> numbers);

void write_moment(Writer& writer, const Moment& moment);

/// Reads what follows the kind.
Moment read_moment(Reader& reader);

/// How many elements a record has at least.
inline std::size_t length_of(RecordKind kind) noexcept {
  return kind == RecordKind::moment ? 6 : kind == RecordKind::hash ? 4 : 5;
}

std::string show_hash(std::uint64_t hash);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "format.ipp"
#endif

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

/// The one that is written. Every earlier one is read too.
constexpr std::uint64_t recording_version = 3;

/// How the header of every version begins: an array of two, and the string in it.
std::string recording_magic();

/// The first element of a record, from version 2 on. The first four are events.
enum class RecordKind {
  raise = 0,
  post = 1,
  post_latest = 2,
  imported_raise = 3,
  moment = 4,
  hash = 5,
  frame_end = 6,
  // From version 3 on.
  declaration = 7,
  part = 8,
  peer = 9
};

/// What precedes an event's arguments.
struct EventHead {
  RecordKind kind;
  bool has_peer;  // A link's peer was its cause.
  PeerId peer;
  std::size_t number;  // Of its declaration.
  EventKey key;

  bool is_post() const noexcept {
    return kind == RecordKind::post || kind == RecordKind::post_latest;
  }

  void write(Writer& writer) const;
};

/// Reads a key with its kind.
EventKey read_key(Reader& reader);

/// Begins a record that has so many elements after its kind.
void open_record(Writer& writer, RecordKind kind, std::size_t elements);

void write_numbers(Writer& writer, RecordKind kind, std::initializer_list<std::uint64_t> numbers);

void write_moment(Writer& writer, const Moment& moment);

/// Reads what follows the kind.
Moment read_moment(Reader& reader, std::uint64_t version);

LoopCounts read_counts(Reader& reader);

/// How many elements a record has at least.
std::size_t length_of(RecordKind kind, std::uint64_t version) noexcept;

std::string show_hash(std::uint64_t hash);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "format.ipp"
#endif

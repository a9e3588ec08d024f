// The bodies for format.hpp.
#pragma once

#include "format.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string recording_magic() {
  return "\x92\xb2"
         "eventsys-recording";
}

EVENTSYS_IMPL void EventHead::write(Writer& writer, RecordingFormat format) const {
  writer.open(format == RecordingFormat::exact ? 5 : 3);
  if (format == RecordingFormat::exact) {
    writer.number(static_cast<std::uint64_t>(kind));
    has_peer ? writer.number(static_cast<std::uint64_t>(peer)) : writer.null();
  }
  writer.utf8(name);
  writer.key(key);
}

EVENTSYS_IMPL void write_numbers(Writer& writer, RecordKind kind,
                                 std::initializer_list<std::uint64_t> numbers) {
  writer.open(1 + numbers.size());
  writer.number(static_cast<std::uint64_t>(kind));
  for (const std::uint64_t number : numbers) writer.number(number);
}

EVENTSYS_IMPL void write_moment(Writer& writer, const Moment& moment) {
  write_numbers(writer, RecordKind::moment,
                {moment.drains, moment.advances, static_cast<std::uint64_t>(moment.source),
                 moment.progress, moment.depth});
}

EVENTSYS_IMPL Moment read_moment(Reader& reader) {
  return Moment{
      reader.natural(), reader.natural(),
      static_cast<InputSource>(reader.integer(0, static_cast<std::uint64_t>(InputSource::link))),
      reader.natural(), reader.natural()};
}

EVENTSYS_IMPL std::string show_hash(std::uint64_t hash) { return "0x" + hex(hash, 16); }

}  // namespace detail
}  // namespace ev

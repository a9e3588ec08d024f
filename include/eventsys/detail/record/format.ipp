// The bodies for format.hpp.
#pragma once

#include "format.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL std::string recording_magic() {
  return "\x92\xb2"
         "eventsys-recording";
}

EVENTSYS_IMPL void EventHead::write(Writer& writer) const {
  const auto cause = static_cast<std::uint64_t>(peer);
  writer.open(5, static_cast<std::uint64_t>(kind), has_peer ? &cause : nullptr, number);
  if (!key.has_value()) return writer.null();
  writer.open(2);
  writer.key(key);
  writer.number(static_cast<std::uint64_t>(kind_of(key)));
  writer.close();
}

EVENTSYS_IMPL EventKey read_key(Reader& reader) {
  if (reader.take_nil()) return EventKey();
  reader.open_exactly(2);
  const std::uint64_t number = reader.integer(INT64_MIN, UINT64_MAX);
  const auto kind = static_cast<KeyKind>(reader.integer(0, 0xFFFFFF));
  if (kind == KeyKind::no_key) reader.mismatch("the kind of a key");
  return make_key(number, kind);
}

EVENTSYS_IMPL void open_record(Writer& writer, RecordKind kind, std::size_t elements) {
  writer.open(1 + elements);
  writer.number(static_cast<std::uint64_t>(kind));
}

EVENTSYS_IMPL void write_numbers(Writer& writer, RecordKind kind,
                                 std::initializer_list<std::uint64_t> numbers) {
  open_record(writer, kind, numbers.size());
  for (const std::uint64_t number : numbers) writer.number(number);
}

EVENTSYS_IMPL void write_moment(Writer& writer, const Moment& moment) {
  const LoopCounts& counts = moment.counts;
  write_numbers(
      writer, RecordKind::moment,
      {counts.drains, counts.advances, counts.mailbox_drains, counts.polls, moment.progress.all,
       moment.progress.repeated, moment.depth, static_cast<std::uint64_t>(moment.source),
       static_cast<std::uint64_t>(moment.catcher)});
}

template <class Enum>
Enum read_up_to(Reader& reader, Enum last) {
  return static_cast<Enum>(reader.integer(0, static_cast<std::uint64_t>(last)));
}

inline Moment read_moment_of_version_2(Reader& reader) {
  Moment moment = {};
  moment.counts.drains = reader.natural();
  moment.counts.advances = reader.natural();
  moment.source = read_up_to(reader, InputSource::link);
  const std::uint64_t progress = reader.natural();
  if (moment.source == InputSource::timer) moment.progress.all = progress;
  if (moment.source == InputSource::mailbox) moment.counts.mailbox_drains = progress;
  if (moment.source == InputSource::link) moment.counts.polls = progress;
  moment.progress.repeated = Progress::unknown;
  moment.depth = reader.natural();
  return moment;
}

EVENTSYS_IMPL Moment read_moment(Reader& reader, std::uint64_t version) {
  if (version == 2) return read_moment_of_version_2(reader);
  return Moment{read_counts(reader), Progress{reader.natural(), reader.natural()}, reader.natural(),
                read_up_to(reader, InputSource::queue), read_up_to(reader, Catcher::server)};
}

EVENTSYS_IMPL LoopCounts read_counts(Reader& reader) {
  return LoopCounts{reader.natural(), reader.natural(), reader.natural(), reader.natural()};
}

EVENTSYS_IMPL std::size_t length_of(RecordKind kind, std::uint64_t version) noexcept {
  switch (kind) {
    case RecordKind::moment:
      return version == 2 ? 6 : 10;
    case RecordKind::declaration:
      return 2;
    case RecordKind::hash:
    case RecordKind::part:
    case RecordKind::peer:
      return 4;
    default:
      return 5;
  }
}

EVENTSYS_IMPL std::string show_hash(std::uint64_t hash) { return "0x" + hex(hash, 16); }

}  // namespace detail
}  // namespace ev

// The bodies for reader.hpp.
#pragma once

#include <exception>
#include <vector>

#include "reader.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL RecordingReader::RecordingReader(std::istream& in, const WireLimits& limits)
    : in_(in), limits_(limits), reader_(limits) {}

EVENTSYS_IMPL void RecordingReader::read_header() {
  over_ = true;
  if (!in_) throw WireFault("the recording cannot be read. Check that its file is open.");
  const std::string magic = recording_magic();
  fill();
  if (buffer_.compare(0, magic.size(), magic, 0, buffer_.size()) != 0) {
    throw WireFault(
        "this is not an eventsys recording. Check the file, and open it in binary mode.");
  }
  std::uint64_t version = 1;
  parse([&] {
    reader_.open();
    reader_.skip(1);
    version = reader_.natural();
    if (version == 0) reader_.mismatch("a version");
  });
  // A version takes at most 9 bytes, so this is no cut.
  if (truncated_ && buffer_.size() >= magic.size() + 9) {
    truncated_ = false;
    throw unreadable("its header", "it has no version");
  }
  version_ = version;
  piece_end_ = used_;
  if (version <= recording_version) return;
  over_ = true;
  throw WireFault("the recording has version " + decimal(version) +
                  ", but this build reads up to " + decimal(recording_version) +
                  ". Use a newer eventsys.");
}

EVENTSYS_IMPL RecordingReader::Next RecordingReader::next() {
  Next found = Next::end;
  if (!over_) parse([&] { found = version_ > 1 ? read_record() : read_record_of_version_1(); });
  if (found != Next::end || over_) return found;
  over_ = true;
  if (version_ > 1) refuse_piece_after_end();
  return found;
}

EVENTSYS_IMPL WireFault RecordingReader::unreadable(const std::string& part,
                                                    const std::string& why) const {
  return WireFault("the recording cannot be read past " + part + " in frame " + decimal(frames_) +
                   ": " + why + ". It is damaged, or was made with higher limits.");
}

EVENTSYS_IMPL bool RecordingReader::load_from_stream() {
  while (load_up_to(buffer_.size()) == Reader::Found::cut) {
    if (!fill()) return false;
  }
  return true;
}

EVENTSYS_IMPL bool RecordingReader::load_from_piece() {
  if (used_ == piece_end_ && !open_piece()) return false;
  load_up_to(piece_end_);
  return true;
}

EVENTSYS_IMPL bool RecordingReader::open_piece() {
  if (!fill_to(PieceHead::encoded_size)) return false;
  PieceHead head = {};
  in_piece([&] { head = pieces_.read_head(buffer_.data() + used_, limits_); });
  if (!fill_to(head.size, PieceHead::encoded_size)) return false;
  const Text records = {buffer_.data() + used_ + PieceHead::encoded_size,
                        static_cast<std::size_t>(head.size)};
  in_piece([&] { pieces_.read_records(head, records); });
  used_ += PieceHead::encoded_size;
  piece_end_ = used_ + records.size;
  return true;
}

EVENTSYS_IMPL void RecordingReader::refuse_piece_after_end() {
  if (fill_to(PieceHead::encoded_size) && PieceHead().read(buffer_.data() + used_)) {
    throw unreadable("its end", "a piece is repeated after it");
  }
}

EVENTSYS_IMPL RecordingReader::Next RecordingReader::read_record_of_version_1() {
  if (reader_.take_nil()) return Next::end;
  if (reader_.peek().type != Token::array) {
    if (reader_.natural() != frames_) reader_.mismatch("the end of frame " + decimal(frames_));
    ++frames_;
    return Next::frame_end;
  }
  reader_.open_at_least(3);
  return read_name_and_key();
}

EVENTSYS_IMPL RecordingReader::Next RecordingReader::read_record() {
  if (reader_.take_nil()) return Next::end;
  const std::size_t length = reader_.open();
  if (length == 0) reader_.mismatch("a record");
  const RecordKind last = version_ == 2 ? RecordKind::frame_end : RecordKind::peer;
  const auto kind = static_cast<RecordKind>(reader_.integer(0, static_cast<std::uint64_t>(last)));
  if (length < length_of(kind, version_)) reader_.fail_at(0, "it is too short");
  const bool declares = kind == RecordKind::declaration || kind == RecordKind::part;
  if (declares && ++declared_names_ > most_declared_names) {
    reader_.fail_at(0, "it declares more than " + decimal(most_declared_names) + " names");
  }
  switch (kind) {
    case RecordKind::moment:
      moment_ = read_moment(reader_, version_);
      return Next::moment;
    case RecordKind::hash:
      hash_ = reader_.natural();
      counts_ = LoopCounts{reader_.natural(), reader_.natural(), 0, 0};
      return Next::hash;
    case RecordKind::frame_end:
      counts_ = read_counts(reader_);
      moment_ = Moment();
      ++frames_;
      return Next::frame_end;
    case RecordKind::declaration:
      declarations_.push_back(Declaration{reader_.text().copy(), Layout()});
      return Next::declaration;
    case RecordKind::part:
      return read_part();
    case RecordKind::peer:
      peer_ = PeerChange{static_cast<std::size_t>(reader_.integer(0, 0xFFFF)),
                         static_cast<PeerId>(reader_.natural()), reader_.integer(0, 1) != 0};
      return Next::peer;
    default:
      return read_event(kind);
  }
}

EVENTSYS_IMPL RecordingReader::Next RecordingReader::read_event(RecordKind kind) {
  event_.kind = kind;
  event_.has_peer = !reader_.take_nil();
  event_.peer = event_.has_peer ? static_cast<PeerId>(reader_.natural()) : PeerId::none;
  if (version_ == 2) return read_name_and_key();
  const std::uint64_t number = reader_.natural();
  if (number >= declarations_.size()) reader_.mismatch("the number of a declared event");
  event_.number = static_cast<std::size_t>(number);
  name_ = text_of(declarations_[event_.number].name);
  event_.key = read_key(reader_);
  return Next::event;
}

EVENTSYS_IMPL RecordingReader::Next RecordingReader::read_name_and_key() {
  name_ = reader_.text();
  event_.key = reader_.key();
  return Next::event;
}

EVENTSYS_IMPL RecordingReader::Next RecordingReader::read_part() {
  if (declarations_.empty()) reader_.fail_at(0, "it is a part of no declaration");
  std::vector<Layout::Node>& nodes = declarations_.back().layout.nodes;
  const auto node = static_cast<std::size_t>(reader_.integer(0, nodes.size()));
  Layout::Part part = {reader_.text().copy(), Layout::no_node};
  if (!reader_.take_nil()) part.inner = static_cast<std::uint32_t>(reader_.integer(0, UINT32_MAX));
  node == nodes.size() ? nodes.push_back(Layout::Node(1, part)) : nodes[node].push_back(part);
  return Next::declaration;
}

EVENTSYS_IMPL bool RecordingReader::fill_to(std::uint64_t size, std::size_t after) {
  while (buffer_.size() - used_ - after < size) {
    if (!fill()) return false;
  }
  return true;
}

EVENTSYS_IMPL bool RecordingReader::fill() {
  buffer_.erase(0, used_);
  offset_ += used_;
  used_ = 0;
  // Doubling keeps the repeated parsing of a long record linear.
  const std::size_t kept = buffer_.size();
  const std::size_t wanted = kept < 4096 ? 4096 : kept;
  buffer_.resize(kept + wanted);
  try {
    // The stream's own read would count the end as a failure, and may be set to throw on it.
    const std::streamsize got =
        in_.rdbuf()->sgetn(&buffer_[kept], static_cast<std::streamsize>(wanted));
    buffer_.resize(kept + static_cast<std::size_t>(got));
  } catch (const std::exception& error) {
    throw WireFault("reading the recording failed at byte " + decimal(offset_ + kept) + ": " +
                    error.what() + ".");
  }
  return buffer_.size() != kept;
}

}  // namespace detail
}  // namespace ev

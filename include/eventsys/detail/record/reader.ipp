// The bodies for reader.hpp.
#pragma once

#include <exception>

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
  const auto newest = static_cast<std::uint64_t>(RecordingFormat::exact);
  is_exact_ = version == newest;
  piece_end_ = used_;
  if (version <= newest) return;
  over_ = true;
  throw WireFault("the recording has version " + decimal(version) +
                  ", but this build reads up to " + decimal(newest) + ". Use a newer eventsys.");
}

EVENTSYS_IMPL RecordingReader::Next RecordingReader::next() {
  Next found = Next::end;
  if (!over_) parse([&] { found = is_exact_ ? read_exact_record() : read_plain_record(); });
  if (found != Next::end || over_) return found;
  over_ = true;
  if (is_exact_) refuse_piece_after_end();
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

EVENTSYS_IMPL RecordingReader::Next RecordingReader::read_plain_record() {
  if (reader_.take_nil()) return Next::end;
  if (reader_.peek().type != Token::array) {
    if (reader_.natural() != frames_) reader_.mismatch("the end of frame " + decimal(frames_));
    ++frames_;
    return Next::frame_end;
  }
  reader_.open_at_least(3);
  return read_name_and_key();
}

EVENTSYS_IMPL RecordingReader::Next RecordingReader::read_exact_record() {
  if (reader_.take_nil()) return Next::end;
  const std::size_t length = reader_.open();
  if (length == 0) reader_.mismatch("a record");
  const auto kind = static_cast<RecordKind>(
      reader_.integer(0, static_cast<std::uint64_t>(RecordKind::frame_end)));
  if (length < length_of(kind)) reader_.fail_at(0, "it is too short");
  if (kind == RecordKind::moment) {
    moment_ = read_moment(reader_);
    return Next::moment;
  }
  if (kind == RecordKind::hash) {
    hash_ = reader_.natural();
    counts_ = LoopCounts{reader_.natural(), reader_.natural(), 0, 0};
    return Next::hash;
  }
  if (kind == RecordKind::frame_end) {
    counts_ =
        LoopCounts{reader_.natural(), reader_.natural(), reader_.natural(), reader_.natural()};
    moment_ = Moment();
    ++frames_;
    return Next::frame_end;
  }
  event_.kind = kind;
  event_.has_peer = !reader_.take_nil();
  event_.peer = event_.has_peer ? static_cast<PeerId>(reader_.natural()) : PeerId::none;
  return read_name_and_key();
}

EVENTSYS_IMPL RecordingReader::Next RecordingReader::read_name_and_key() {
  event_.name = reader_.text();
  event_.key = reader_.key();
  return Next::event;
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

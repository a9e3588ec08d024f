// Reading a recording of any version, one record at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <istream>
#include <string>

#include "../fields/wire_name.hpp"
#include "../wire/layout.hpp"
#include "../wire/peer_board.hpp"
#include "format.hpp"
#include "pieces.hpp"

namespace ev {
namespace detail {

/// Holds one record or piece, and a little more of the stream. A fault is a WireFault with a whole
/// message, and ends the reading.
class RecordingReader {
 public:
  enum class Next { event, peer, moment, declaration, hash, frame_end, end };

  /// An event that the recorder tracked.
  struct Declaration {
    std::string name;
    Layout layout;
  };

  RecordingReader(std::istream& in, const WireLimits& limits);
  void read_header();
  Next next();

  /// After an event, these tell of it, and the reader stands at its arguments.
  const EventHead& event() const noexcept { return event_; }
  Text name() const noexcept { return name_; }
  Reader& arguments() noexcept { return reader_; }

  const PeerChange& peer() const noexcept { return peer_; }
  /// Of the latest event or peer.
  const Moment& moment() const noexcept { return moment_; }

  /// Those that have been read. There are none before version 3.
  const std::deque<Declaration>& declarations() const noexcept { return declarations_; }

  std::uint64_t hash() const noexcept { return hash_; }
  /// After a hash or the end of a frame: the calls that the frame had made.
  const LoopCounts& counts() const noexcept { return counts_; }

  std::uint64_t version() const noexcept { return version_; }
  std::uint64_t frames() const noexcept { return frames_; }
  bool truncated() const noexcept { return truncated_; }

 private:
  enum : std::size_t { most_declared_names = std::size_t{1} << 18 };

  /// Loads the next record and calls `read`, unless the file is cut there.
  template <class Read>
  void parse(Read read) {
    over_ = true;
    truncated_ = !(version_ > 1 ? load_from_piece() : load_from_stream());
    if (truncated_) return;

    name_ = Text{nullptr, 0};
    try {
      read();
      reader_.require_whole();
    } catch (const WireFault& fault) {
      throw unreadable(name_.size != 0 ? show_name(name_) : "a record", fault.what());
    }
    used_ += reader_.size();
    over_ = false;
  }

  WireFault unreadable(const std::string& part, const std::string& why) const;

  Reader::Found load_up_to(std::size_t end) {
    return reader_.load(Text{buffer_.data() + used_, end - used_}, offset_ + used_);
  }

  /// Loads the next record of version 1. False at a cut.
  bool load_from_stream();

  /// Loads the next record of a later version. False at a cut.
  bool load_from_piece();

  /// Reads and checks the next piece. False at a cut.
  bool open_piece();

  /// Other bytes may follow a recording in its stream.
  void refuse_piece_after_end();

  template <class Read>
  void in_piece(Read read) const {
    try {
      read();
    } catch (const WireFault& fault) {
      throw unreadable("byte " + decimal(offset_ + used_), fault.what());
    }
  }

  Next read_record_of_version_1();
  Next read_record();
  Next read_event(RecordKind kind);
  Next read_name_and_key();
  Next read_part();

  /// Reads on until `size` unused bytes follow the first `after`, which are there already.
  bool fill_to(std::uint64_t size, std::size_t after = 0);

  /// Drops what was used and reads on. False at the end of the stream.
  bool fill();

  std::istream& in_;
  const WireLimits limits_;
  Reader reader_;
  std::string buffer_;
  std::size_t used_ = 0;
  std::uint64_t offset_ = 0;  // Of the buffer in the stream.
  PieceChain pieces_;
  std::size_t piece_end_ = 0;  // In the buffer.

  EventHead event_ = {};
  Text name_ = {};
  PeerChange peer_ = {};
  Moment moment_ = {};
  std::deque<Declaration> declarations_;
  std::size_t declared_names_ = 0;
  std::uint64_t hash_ = 0;
  LoopCounts counts_ = {};
  std::uint64_t frames_ = 0;
  std::uint64_t version_ = 1;
  bool truncated_ = false;
  bool over_ = false;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "reader.ipp"
#endif

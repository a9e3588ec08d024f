// The records of a recording, as docs/formats.md defines them, and reading them one at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <istream>
#include <string>

#include "../wire/reader.hpp"

namespace ev {
namespace detail {

constexpr std::uint64_t recording_version = 1;

/// How the header of every version begins: an array of two, and the string in it.
inline std::string recording_magic() {
  return "\x92\xb2"
         "eventsys-recording";
}

/// Holds one record and a little more of the stream. A fault is a WireFault with a whole message,
/// and ends the reading.
class RecordingReader {
 public:
  enum class Next { event, frame_end, end };

  RecordingReader(std::istream& in, const WireLimits& limits) : in_(in), reader_(limits) {}

  void read_header() {
    over_ = true;
    if (!in_) throw WireFault("the recording cannot be read. Check that its file is open.");
    const std::string magic = recording_magic();
    fill();
    if (buffer_.compare(0, magic.size(), magic, 0, buffer_.size()) != 0) {
      throw WireFault(
          "this is not an eventsys recording. Check the file, and open it in binary mode.");
    }
    std::uint64_t version = recording_version;
    parse([&] {
      reader_.open();
      reader_.skip(1);
      version = reader_.natural();
      if (version == 0) reader_.mismatch("a version");
    });
    if (version == recording_version) return;
    over_ = true;
    throw WireFault("the recording has version " + decimal(version) +
                    ", but this build reads up to " + decimal(recording_version) +
                    ". Use a newer eventsys.");
  }

  /// After an event, `arguments()` stands at its arguments.
  Next next() {
    Next found = Next::end;
    if (!over_) parse([&] { found = read_record(); });
    if (found == Next::end) over_ = true;
    return found;
  }

  Text name() const noexcept { return name_; }
  EventKey key() const noexcept { return key_; }
  Reader& arguments() noexcept { return reader_; }

  std::uint64_t frames() const noexcept { return frames_; }
  bool truncated() const noexcept { return truncated_; }

 private:
  /// Loads the next record and calls `read`, unless the file is cut there.
  template <class Read>
  void parse(Read read) {
    over_ = true;
    Reader::Found found = Reader::Found::cut;
    do {
      found = reader_.load(Text{buffer_.data() + used_, buffer_.size() - used_}, offset_ + used_);
    } while (found == Reader::Found::cut && fill());
    truncated_ = found == Reader::Found::cut;
    if (truncated_) return;

    name_ = Text{nullptr, 0};
    try {
      read();
      reader_.require_whole();
    } catch (const WireFault& fault) {
      throw WireFault("the recording cannot be read past " +
                      (name_.size != 0 ? show_name(name_) + " in " : "a record in ") + "frame " +
                      decimal(frames_) + ": " + fault.what() +
                      ". It is damaged, or was made with higher limits.");
    }
    used_ += reader_.size();
    over_ = false;
  }

  Next read_record() {
    if (reader_.take_nil()) return Next::end;
    if (reader_.peek().type != Token::array) {
      if (reader_.natural() != frames_) reader_.mismatch("the end of frame " + decimal(frames_));
      ++frames_;
      return Next::frame_end;
    }
    reader_.open_at_least(3);
    name_ = reader_.text();
    key_ = reader_.key();
    return Next::event;
  }

  /// Drops what was used and reads on. False at the end of the stream.
  bool fill() {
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

  std::istream& in_;
  Reader reader_;
  std::string buffer_;
  std::size_t used_ = 0;
  std::uint64_t offset_ = 0;  // Of the buffer in the stream.
  Text name_ = {nullptr, 0};
  EventKey key_;
  std::uint64_t frames_ = 0;
  bool truncated_ = false;
  bool over_ = false;
};

}  // namespace detail
}  // namespace ev

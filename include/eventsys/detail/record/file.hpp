// Writing a recording of either format to its stream.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>

#include "format.hpp"
#include "pieces.hpp"

namespace ev {
namespace detail {

/// It is written by an observer, which may not throw, so faults wait for `take_fault`.
class RecordingFile {
 public:
  using WriteArguments = void (*)(Writer&, const void* payload);

  RecordingFile(std::ostream& out, RecordingFormat format, const WireLimits& limits)
      : out_(out), format_(format), writer_(limits) {
    const std::string header = recording_magic() + static_cast<char>(format);
    put(text_of(header));
  }

  bool is_exact() const noexcept { return format_ == RecordingFormat::exact; }
  bool has_stopped() const noexcept { return stopped_; }

  /// Sets the moment of the events that follow.
  void move_to(const Moment& moment) noexcept {
    if (EVENTSYS_LIKELY(moment == moment_)) return;
    moment_ = moment;
    add([this] { write_moment(writer_, moment_); });
  }

  /// Call it within `attempt`.
  void add_event(const EventHead& head, WriteArguments write_arguments, const void* payload) {
    try {
      writer_.start();
      head.write(writer_, format_);
      write_arguments(writer_, payload);
      keep();
    } catch (const WireFault& fault) {
      if (left_out_++ != 0) return;
      first_left_out_ = head.name.copy() + " in frame " + decimal(frames_) + ": " + fault.what();
    }
  }

  void add_hash(std::uint64_t hash, const LoopCounts& counts) noexcept {
    add([&] { write_numbers(writer_, RecordKind::hash, {hash, counts.drains, counts.advances}); });
  }

  void end_frame(const LoopCounts& counts) noexcept {
    add([&] {
      if (!is_exact()) return writer_.number(frames_);
      write_numbers(writer_, RecordKind::frame_end,
                    {counts.drains, counts.advances, counts.mailbox_drains, counts.polls});
    });
    moment_ = Moment();
    ++frames_;
  }

  void end_recording() noexcept {
    add([this] { writer_.null(); });
  }

  void flush() noexcept {
    hand_over();
    attempt([this] { return out_.flush().good(); });
  }

  /// What went wrong since the last call, or nothing. A recording that stopped says so each time.
  std::string take_fault() {
    if (stopped_) {
      return "writing the recording failed, so it stops by frame " + decimal(stopped_in_) +
             ". Check that its file is open, and that there is room on the disk and in memory.";
    }
    if (left_out_ == 0) return std::string();
    std::string fault = "the recording lacks " + first_left_out_;
    if (left_out_ > 1) fault += "; and " + decimal(left_out_ - 1) + " more";
    left_out_ = 0;
    return fault + ". Raise less data, or record and replay with higher limits.";
  }

  /// Stops the recording if `step` returns false or throws: what followed a gap would mislead.
  template <class Step>
  void attempt(Step step) noexcept {
    if (stopped_) return;
    try {
      if (step()) return;
    } catch (...) {  // NOLINT(bugprone-empty-catch): handled as a false result.
    }
    stopped_ = true;
    stopped_in_ = frames_;
  }

 private:
  template <class Write>
  EVENTSYS_NOINLINE void add(Write write_record) noexcept {
    attempt([&] {
      writer_.start();
      write_record();
      keep();
      return true;
    });
  }

  // A stream's write costs more than encoding a small event, so records go to it in batches.
  void keep() noexcept {
    writer_.keep();
    if (writer_.bytes().size >= piece_bytes) hand_over();
  }

  EVENTSYS_NOINLINE void hand_over() noexcept {
    writer_.start();
    const Text records = writer_.bytes();
    if (is_exact() && records.size != 0) {
      char head[PieceHead::encoded_size];
      pieces_.add(records).write(head);
      put(Text{head, sizeof head});
    }
    put(records);
    writer_.clear();
  }

  void put(Text bytes) noexcept {
    attempt(
        [&] { return out_.write(bytes.data, static_cast<std::streamsize>(bytes.size)).good(); });
  }

  std::ostream& out_;
  const RecordingFormat format_;
  Writer writer_;
  PieceChain pieces_;
  Moment moment_ = {};
  std::uint64_t frames_ = 0;
  std::uint64_t left_out_ = 0;
  std::string first_left_out_;
  bool stopped_ = false;
  std::uint64_t stopped_in_ = 0;
};

}  // namespace detail
}  // namespace ev

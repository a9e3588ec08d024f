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

  RecordingFile(std::ostream& out, RecordingFormat format, const WireLimits& limits);

  bool is_exact() const noexcept { return format_ == RecordingFormat::exact; }
  bool has_stopped() const noexcept { return stopped_; }

  /// Sets the moment of the events that follow.
  void move_to(const Moment& moment) noexcept;

  /// Call it within `attempt`.
  void add_event(const EventHead& head, WriteArguments write_arguments, const void* payload);

  void add_hash(std::uint64_t hash, const LoopCounts& counts) noexcept;
  void end_frame(const LoopCounts& counts) noexcept;
  void end_recording() noexcept;
  void flush() noexcept;

  /// What went wrong since the last call, or nothing. A recording that stopped says so each time.
  std::string take_fault();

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

  void hand_over() noexcept;
  void put(Text bytes) noexcept;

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

#if !defined(EVENTSYS_COMPILED)
#include "file.ipp"
#endif

// Writing a recording to its stream.
#pragma once

#include <cstdint>
#include <ostream>
#include <string>

#include "../wire/layout.hpp"
#include "../wire/peer_board.hpp"
#include "format.hpp"
#include "pieces.hpp"

namespace ev {
namespace detail {

/// It is written by an observer, which may not throw, so faults wait for `take_fault`.
class RecordingFile {
 public:
  using WriteArguments = void (*)(Writer&, const void* payload);

  RecordingFile(std::ostream& out, const WireLimits& limits);

  bool has_stopped() const noexcept { return stopped_; }

  /// Returns the event's number.
  std::size_t declare(const std::string& name, const Layout& layout) noexcept;

  /// Sets the moment of the events and peers that follow.
  void move_to(const Moment& moment) noexcept;

  /// If this throws, call `stop`.
  void add_event(const EventHead& head, const std::string& name, WriteArguments write_arguments,
                 const void* payload);

  void add_peer(const PeerChange& change) noexcept;
  void add_hash(std::uint64_t hash, const LoopCounts& counts) noexcept;
  void end_frame(const LoopCounts& counts) noexcept;
  void end_recording() noexcept;
  void flush() noexcept;

  /// What went wrong since the last call, or nothing. A recording that stopped says so each time.
  std::string take_fault();

  /// For good: what followed a gap would mislead.
  void stop() noexcept {
    stopped_ = true;
    stopped_in_ = frames_;
  }

 private:
  /// Stops the recording if `step` returns false or throws.
  template <class Step>
  void attempt(Step step) noexcept {
    bool succeeded = false;
    if (!stopped_ && !(completes([&] { succeeded = step(); }) && succeeded)) stop();
  }

  template <class Write>
  EVENTSYS_NOINLINE void add(Write write_record) noexcept {
    attempt([&] {
      writer_.start();
      try {
        write_record();
      } catch (const WireFault& fault) {
        past_limit_ = fault.what();
        return false;
      }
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
  Writer writer_;
  PieceChain pieces_;
  Moment moment_ = {};
  std::size_t declared_ = 0;
  std::uint64_t frames_ = 0;
  std::uint64_t left_out_ = 0;
  std::string first_left_out_;
  std::string past_limit_;  // Why a record that is no event did not fit.
  bool stopped_ = false;
  std::uint64_t stopped_in_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "file.ipp"
#endif

// Records chosen events to a stream, and plays them back frame by frame.
//
//   std::ofstream out("bug.rec", std::ios::binary);
//   ev::Recorder recorder(bus, out);
//   recorder.track<Key>();
//   while (running) { read_input(); update(); recorder.next_frame(); }
//
//   std::ifstream in("bug.rec", std::ios::binary);
//   ev::Replayer replayer(bus, in);
//   replayer.track<Key>();
//   while (replayer.play_frame()) update();
//
// wire.hpp says what an event needs. Errors go to the bus's error handler.
#pragma once

#include <cstdint>
#include <cstdio>
#include <istream>
#include <memory>
#include <ostream>
#include <string>

#include "bus.hpp"
#include "detail/record/print.hpp"
#include "detail/record/writer.hpp"
#include "wire.hpp"

namespace ev {

/// Writes each tracked event as it is raised, before any listener can stop or change it. What a
/// tracked event's handlers raise, post or schedule is left out, because a replay repeats it.
/// The stream must outlive the recorder; the bus need not.
class Recorder {
 public:
  /// Writes the header. A file must be open in binary mode.
  Recorder(Bus& bus, std::ostream& out, const WireLimits& limits = WireLimits())
      : bus_(bus),
        writer_(out, limits),
        watching_(detail::observe(*bus_.core(), writer_, detail::Interest::raises)) {
    flush();
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// Closes. It cannot throw, so it prints to stderr any error that has not been reported.
  ~Recorder() {
    if (!end()) return;
    detail::if_memory_allows([this] {
      const std::string fault = writer_.take_fault();
      if (!fault.empty() && fault != reported_) std::fprintf(stderr, "%s\n", Error(fault).what());
    });
  }

  /// Records `E` from now on, at every key. May be repeated.
  template <class E>
  void track() {
    static_cast<void>(detail::CanTravel<E>());
    auto* entry = writer_.tracked.add<detail::Bare<E>>(bus_);
    if (entry != nullptr) entry->write = &detail::Wire<detail::Bare<E>>::write_payload;
  }

  /// Ends the frame, even an empty one, and flushes.
  void next_frame() {
    if (!open_) return bus_.report("next_frame was called on a closed Recorder. Make a new one.");
    writer_.end_frame();
    flush();
  }

  /// Flushes the stream, and reports a failed write or an event that was past the limits.
  void flush() {
    if (!open_) return;
    writer_.flush();
    report_fault();
  }

  /// Marks the recording as complete, flushes, and stops using the stream. May be repeated.
  void close() {
    if (end()) report_fault();
  }

 private:
  bool end() noexcept {
    if (!open_) return false;
    open_ = false;
    watching_.disconnect();
    writer_.end_recording();
    writer_.flush();
    return true;
  }

  void report_fault() {
    reported_ = writer_.take_fault();
    if (!reported_.empty()) bus_.report(reported_);
  }

  detail::WeakBus bus_;
  detail::RecordingWriter writer_;
  ScopedConnection watching_;
  std::string reported_;
  bool open_ = true;
};

/// Raises the tracked events of a recording, in memory that does not grow with its length.
/// The stream must outlive the replayer; the bus need not. A handler may destroy the bus or the
/// replayer.
class Replayer {
 public:
  /// Reads the header. An unreadable stream, another kind of file and a newer version are errors.
  Replayer(Bus& bus, std::istream& in, const WireLimits& limits = WireLimits())
      : state_(new State(bus, in, limits)) {
    try {
      state_->file.read_header();
    } catch (const detail::WireFault& fault) {
      state_->bus.report(fault.what());
    }
  }
  Replayer(const Replayer&) = delete;
  Replayer& operator=(const Replayer&) = delete;
  ~Replayer() { state_->abandoned = true; }

  /// Raises `E` when the recording holds it. May be repeated.
  template <class E>
  void track() {
    static_cast<void>(detail::CanTravel<E>());
    auto* entry = state_->tracked.add<detail::Bare<E>>(state_->bus);
    if (entry != nullptr) entry->play = &detail::Wire<detail::Bare<E>>::play;
  }

  /// Raises the next frame's events. False if no frame was left. Events after the last whole frame
  /// count as one more frame.
  ///
  /// An event that does not fit its declaration is an error, and is passed over. After that, or an
  /// exception from a handler, the next call goes on with the same frame.
  bool play_frame() {
    const std::shared_ptr<State> state = state_;
    return state->play_frame();
  }

  /// How many events were passed over because they are not tracked.
  std::uint64_t skipped() const noexcept { return state_->skipped; }

  /// Whether playing reached a cut: the file ends before its recorder closed it.
  bool truncated() const noexcept { return state_->file.truncated(); }

 private:
  struct Tracked {
    void (*play)(detail::Reader&, KeyedBus);
  };

  struct State {
    State(Bus& target, std::istream& in, const WireLimits& limits)
        : bus(target), file(in, limits) {}

    bool play_frame() {
      if (!bus.is_open()) return false;
      if (playing) {
        bus.report(
            "play_frame was called by a handler of the frame that it plays. Call it from the main "
            "loop.");
        return false;
      }
      if (!detail::may_deliver(*bus.core(), "play_frame")) return false;
      playing = true;
      const auto stop = detail::finally([this] { playing = false; });
      using Next = detail::RecordingReader::Next;
      Next next = Next::event;
      while (!abandoned && bus.is_open() && (next = read()) == Next::event) {
        in_frame = true;
        play_event();
      }
      const bool played = in_frame || next == Next::frame_end;
      in_frame = false;
      return played;
    }

    detail::RecordingReader::Next read() {
      try {
        return file.next();
      } catch (const detail::WireFault& fault) {
        bus.report(fault.what());
        return detail::RecordingReader::Next::end;
      }
    }

    void play_event() {
      const auto* entry = tracked.find(file.name());
      if (entry == nullptr) {
        ++skipped;
        return;
      }
      try {
        entry->play(file.arguments(), bus.at(file.key()));
      } catch (const detail::WireFault& fault) {
        bus.report(entry->name + " in frame " + detail::decimal(file.frames()) +
                   " of the recording does not fit this build's event: " + fault.what() +
                   ". Replay it with the declaration that recorded it.");
      }
    }

    detail::WeakBus bus;
    detail::RecordingReader file;
    detail::NamedEvents<Tracked> tracked;
    std::uint64_t skipped = 0;
    bool in_frame = false;
    bool playing = false;
    bool abandoned = false;
  };

  std::shared_ptr<State> state_;
};

/// Prints any recording, an event a line, with no need of its declarations. False if it is cut.
/// Throws Error if it is damaged or cannot be read, after printing what came before.
inline bool print_recording(std::istream& in, std::ostream& out,
                            const WireLimits& limits = WireLimits()) {
  using Next = detail::RecordingReader::Next;
  detail::RecordingReader file(in, limits);
  try {
    file.read_header();
    std::uint64_t headed = 0;
    for (Next next = file.next(); next != Next::end; next = file.next()) {
      const std::uint64_t frame = file.frames() - (next == Next::frame_end ? 1 : 0);
      if (frame == headed) out << "frame " << detail::decimal(headed++) << '\n';
      if (next == Next::frame_end) continue;
      std::string line = "  " + detail::show_name(file.name()) + ' ';
      if (file.key().has_value()) {
        line += "at " + detail::signed_decimal(static_cast<std::int64_t>(file.key().value())) + ' ';
      }
      detail::show_value(file.arguments(), line);
      out << line << '\n';
    }
  } catch (const detail::WireFault& fault) {
    throw Error(fault.what());
  }
  return !file.truncated();
}

}  // namespace ev

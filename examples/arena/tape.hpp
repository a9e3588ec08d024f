// --record and --replay.
#pragma once

#include <cstdint>
#include <eventsys/bus.hpp>
#include <fstream>
#include <optional>
#include <stdexcept>

#include "events.hpp"
#include "flags.hpp"

#ifdef ARENA_RECORDING
#include <eventsys/record.hpp>

class Tape {
 public:
  Tape(ev::Bus& bus, const Flags& flags) {
    if (!flags.record.empty()) track(recorder_.emplace(bus, open(flags.record, std::ios::out)));
    if (!flags.replay.empty()) track(replayer_.emplace(bus, open(flags.replay, std::ios::in)));
  }

  /// Raises the next recorded frame. False at the end.
  bool play_frame() { return replayer_ && replayer_->play_frame(); }

  /// A replay fails in the first frame whose state differs from the recorded one.
  void end_frame(std::uint64_t state_hash) {
    if (replayer_) replayer_->check(state_hash);
    if (!recorder_) return;
    recorder_->check(state_hash);
    recorder_->next_frame();
  }

  /// False if the replayed file turned out to be cut.
  bool close() {
    if (recorder_) recorder_->close();
    return !replayer_ || !replayer_->truncated();
  }

 private:
  template <class RecorderOrReplayer>
  static void track(RecorderOrReplayer& tracker) {
    tracker.template track<NewGame>();
    tracker.template track<Loaded>();
    tracker.template track<Key>();
    tracker.template track<Click>();
  }

  std::fstream& open(const std::string& path, std::ios::openmode mode) {
    file_.open(path, mode | std::ios::binary);
    if (!file_) throw std::runtime_error("cannot open " + path);
    return file_;
  }

  std::fstream file_;
  std::optional<ev::Recorder> recorder_;
  std::optional<ev::Replayer> replayer_;
};

#else

struct Tape {
  Tape(ev::Bus& /*bus*/, const Flags& flags) {
    if (flags.record.empty() && flags.replay.empty()) return;
    throw std::runtime_error("--record and --replay need a build with msgpack-cxx");
  }
  bool play_frame() { return false; }
  void end_frame(std::uint64_t /*state_hash*/) {}
  bool close() { return true; }
};

#endif

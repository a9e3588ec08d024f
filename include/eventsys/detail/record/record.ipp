// The bodies for record.hpp.
#pragma once

#include <cstdio>

#include "../../record.hpp"
#include "print.hpp"

namespace ev {

EVENTSYS_IMPL Recorder::Recorder(Bus& bus, std::ostream& out, const WireLimits& limits)
    : bus_(bus),
      writer_(*bus_.core(), out, limits),
      watching_(detail::observe(*bus_.core(), writer_, detail::Interest::loop)) {
  flush();
}

EVENTSYS_IMPL Recorder::~Recorder() {
  if (!end()) return;
  detail::if_memory_allows([this] {
    const std::string fault = writer_.file.take_fault();
    if (!fault.empty() && fault != reported_) std::fprintf(stderr, "%s\n", Error(fault).what());
  });
}

EVENTSYS_IMPL void Recorder::next_frame() {
  if (!open_) return bus_.report("next_frame was called on a closed Recorder. Make a new one.");
  writer_.end_frame();
  flush();
}

EVENTSYS_IMPL void Recorder::flush() {
  if (!open_) return;
  writer_.file.flush();
  report_fault();
}

EVENTSYS_IMPL void Recorder::add_hash(std::uint64_t state_hash) {
  if (!open_) return bus_.report("check was called on a closed Recorder. Make a new one.");
  writer_.add_hash(state_hash);
}

EVENTSYS_IMPL bool Recorder::end() noexcept {
  if (!open_) return false;
  open_ = false;
  watching_.disconnect();
  writer_.end(bus_);
  return true;
}

EVENTSYS_IMPL void Recorder::report_fault() {
  reported_ = writer_.file.take_fault();
  if (!reported_.empty()) bus_.report(reported_);
}

EVENTSYS_IMPL Replayer::Replayer(Bus& bus, std::istream& in, const WireLimits& limits)
    : player_(new detail::RecordingPlayer(bus, in, limits)) {
  player_->open();
}

EVENTSYS_IMPL Replayer::~Replayer() { player_->abandon(); }

EVENTSYS_IMPL bool Replayer::play_frame() {
  return std::shared_ptr<detail::RecordingPlayer>(player_)->play_frame();
}

EVENTSYS_IMPL void Replayer::compare(std::uint64_t state_hash) {
  std::shared_ptr<detail::RecordingPlayer>(player_)->compare(state_hash);
}

EVENTSYS_IMPL bool print_recording(std::istream& in, std::ostream& out, const WireLimits& limits) {
  using Next = detail::RecordingReader::Next;
  detail::RecordingReader file(in, limits);
  try {
    file.read_header();
    std::uint64_t headed = 0;
    for (Next next = file.next(); next != Next::end; next = file.next()) {
      if (next == Next::declaration) continue;
      const std::uint64_t frame = file.frames() - (next == Next::frame_end ? 1 : 0);
      if (frame == headed) out << "frame " << detail::decimal(headed++) << '\n';
      if (next == Next::event) out << "  " << detail::show_event(file) << '\n';
      if (next == Next::peer) out << "  " << detail::show_peer(file.peer()) << '\n';
      if (next == Next::moment) out << "  " << detail::show_moment(file.moment()) << '\n';
      if (next == Next::hash) out << "  check " << detail::show_hash(file.hash()) << '\n';
    }
  } catch (const detail::WireFault& fault) {
    throw Error(fault.what());
  }
  return !file.truncated();
}

}  // namespace ev

// Any bytes as a recording. What plays from them must survive being recorded and played again.
#pragma once

#include <cstdlib>
#include <cstring>
#include <eventsys/record.hpp>
#include <sstream>

#include "support/wire_events.hpp"

namespace fuzz_recording {

const ev::WireLimits limits = {.bytes = 1 << 16, .depth = 8, .elements = 256};

/// Plays `bytes` into a new recording.
inline std::string record_again(const std::string& bytes, const ev::ErrorHandler& on_error) {
  ev::Bus bus;
  bus.set_error_handler(on_error);
  std::istringstream in(bytes);
  std::ostringstream out;
  ev::Replayer replayer(bus, in, limits);
  ev::Recorder recorder(bus, out);
  replayer.track<Key>();
  replayer.track<Sample>();
  recorder.track<Key>();
  recorder.track<Sample>();
  while (replayer.play_frame()) {
    bus.drain();
    replayer.check(0);
    recorder.next_frame();
  }
  recorder.close();
  return out.str();
}

/// An exact recording of one piece. No mutation would get past the checksums.
inline std::string as_piece(const std::string& records) {
  char head[ev::detail::PieceHead::encoded_size];
  ev::detail::PieceChain().add(ev::detail::text_of(records)).write(head);
  return ev::detail::recording_magic() + '\x02' + std::string(head, sizeof head) + records;
}

inline void try_file(const std::string& bytes) {
  const std::string clean = record_again(bytes, [](const ev::Error&) {});
  // Fields that were missing are written out, which may pass a limit.
  bool fits = true;
  const std::string again = record_again(clean, [&fits](const ev::Error& error) {
    fits = false;
    if (std::strstr(error.what(), "WireLimits") == nullptr) std::abort();
  });
  if (fits && again != clean) std::abort();

  std::istringstream in(bytes);
  std::ostringstream text;
  try {
    ev::print_recording(in, text, limits);
  } catch (const ev::Error& error) {
    text << error.what();
  }
  for (const char c : text.str()) {
    if (static_cast<unsigned char>(c) < ' ' && c != '\n') std::abort();
  }
}

inline void run(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  try_file(bytes);
  // From where the golden file's first records begin.
  const std::size_t records = as_piece("").size();
  if (size > records) try_file(as_piece(bytes.substr(records)));
}

}  // namespace fuzz_recording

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

/// The file with the sizes, numbers and checksums of its pieces put right. No mutation would get
/// past those.
inline std::string mended(const std::string& bytes) {
  using ev::detail::PieceHead;
  std::string file = bytes.substr(0, ev::detail::recording_magic().size() + 1);
  ev::detail::PieceChain pieces;
  for (std::size_t at = file.size(); at + PieceHead::encoded_size <= bytes.size();) {
    at += PieceHead::encoded_size;
    const std::string records = bytes.substr(at, bytes.find("\x94\xcf", at) - at);
    char head[PieceHead::encoded_size];
    pieces.add(ev::detail::text_of(records)).write(head);
    file.append(head, sizeof head).append(records);
    at += records.size();
  }
  return file;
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
  try_file(mended(bytes));
}

}  // namespace fuzz_recording

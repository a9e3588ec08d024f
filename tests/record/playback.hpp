// A bus that replays Pings.
#pragma once

#include <memory>
#include <sstream>
#include <string>

#include "support/wire_fixtures.hpp"

/// Logs each Ping's value, and the end of each frame as `|`.
struct Playback {
  explicit Playback(const std::string& bytes) : in(bytes) {
    replayer->track<Ping>();
    bus->subscribe<Ping>([this](const Ping& ping) { log += std::to_string(ping.value) + ' '; });
  }
  std::string play() {
    for (; replayer->play_frame(); log += '|') bus->drain();
    return log;
  }

  std::unique_ptr<ev::Bus> bus = std::make_unique<ev::Bus>();
  Errors errors{*bus};
  std::istringstream in;
  std::unique_ptr<ev::Replayer> replayer = std::make_unique<ev::Replayer>(*bus, in);
  std::string log;
};

inline std::string printed(const std::string& bytes) {
  std::istringstream in(bytes);
  std::ostringstream out;
  ev::print_recording(in, out);
  return out.str();
}

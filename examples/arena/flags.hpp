// The command line.
#pragma once

#include <charconv>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>

inline constexpr const char* usage = R"(usage: arena [FLAG...]
  --window       play in a window, where F1 opens the inspector; without it, an autopilot plays
  --mod FILE     run a Lua script that changes the game, such as examples/arena/chain.lua
  --seed N       where the mobs start (default 1)
  --frames N     how long the autopilot plays (default 600)
  --record FILE  write the input to FILE
  --replay FILE  take the seed and the input from FILE, and fail if the state ever differs
  --trace FILE   write a timeline for Perfetto
  --graph FILE   write the event graph for Graphviz
  --report FILE  write calls and times per event and handler
)";

struct Flags {
  Flags(int count, char** arguments) {
    const std::map<std::string, std::string*> files = {
        {"--mod", &mod},     {"--record", &record}, {"--replay", &replay},
        {"--trace", &trace}, {"--graph", &graph},   {"--report", &report}};
    for (int at = 1; at < count; ++at) {
      const std::string flag = arguments[at];
      const auto value = [&]() -> std::string {
        if (++at == count) throw std::invalid_argument(flag + " needs a value");
        return arguments[at];
      };
      if (flag == "--window") {
        window = true;
      } else if (flag == "--help") {
        help = true;
      } else if (flag == "--seed") {
        seed = number(flag, value());
      } else if (flag == "--frames") {
        frames = number(flag, value());
      } else if (files.count(flag) != 0) {
        *files.at(flag) = value();
      } else {
        throw std::invalid_argument("there is no flag " + flag);
      }
    }
    if (!record.empty() && !replay.empty()) {
      throw std::invalid_argument("--record and --replay cannot be used together");
    }
  }

  static std::uint32_t number(const std::string& flag, const std::string& text) {
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || *end != '\0') {
      throw std::invalid_argument(flag + " needs a number from 0 to 4294967295, not " + text);
    }
    return value;
  }

  bool help = false;
  bool window = false;
  std::uint32_t seed = 1;
  std::uint32_t frames = 600;
  std::string mod, record, replay, trace, graph, report;
};

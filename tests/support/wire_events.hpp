// The events in the golden files, which the fuzzers and the Node client use too.
#pragma once

#include <cstdint>
#include <eventsys/wire.hpp>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

DECLARE_EVENT_TRAIT(Key, int, bool);
DECLARE_EVENT_TRAIT(Divide, int, int, int&, std::string&);

struct Damage {
  int amount;
  std::string source;
  EVENTSYS_FIELDS(amount, source);
  bool operator==(const Damage&) const = default;
};

enum class Team : std::uint8_t { red = 1, blue = 2 };

struct Sample {
  Team team;
  float single;
  double twice;
  std::uint64_t large;
  std::int16_t negative;
  std::vector<std::uint8_t> bytes;
  std::map<std::string, int> scores;
  std::optional<int> maybe;
  std::variant<int, std::string> either;
  Damage nested;
  EVENTSYS_FIELDS(team, single, twice, large, negative, bytes, scores, maybe, either, nested);
  bool operator==(const Sample&) const = default;
};
EVENTSYS_WIRE_NAME(Sample, "test.Sample");

inline Sample golden_sample() {
  return {Team::blue, -0.F, 0.1, UINT64_MAX, -300, {0, 255}, {{"é", 1}}, {}, "x", {3, ""}};
}

inline void divide(int dividend, int divisor, int& quotient, std::string& note) {
  if (divisor == 0) throw std::domain_error("division by zero");
  quotient = static_cast<int>(std::int64_t{dividend} / divisor);
  note = "rest " + std::to_string(std::int64_t{dividend} % divisor);
}

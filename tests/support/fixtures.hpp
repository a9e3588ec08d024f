// Small things that many tests need.
#pragma once

#include <gtest/gtest.h>

#include <eventsys/bus.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

struct Ping {
  int value;
};
struct Pong {
  int value;
};

/// A handler for any event that appends its letter to a log.
struct Note {
  std::string* log;
  char letter;

  template <class... Args>
  void operator()(const Args&...) const {
    *log += letter;
  }
};

struct Ear {
  void ping(const Ping& event) { sum += event.value; }
  void pong(const Pong& event) { sum += event.value; }
  int sum = 0;
};

/// The number of the current key, or "-" for none.
inline std::string key_text(const ev::Bus& bus) {
  return bus.current_key().has_value() ? std::to_string(bus.current_key().value()) : "-";
}

struct BusTest : testing::Test {
  Note note(char letter) { return Note{&log, letter}; }

  std::string log;
  ev::Bus bus;
};

/// Collects a bus's errors in place of throwing them.
class Errors {
 public:
  explicit Errors(ev::Bus& bus) {
    bus.set_error_handler([this](const ev::Error& error) { all_.emplace_back(error.what()); });
  }

  std::size_t count() const { return all_.size(); }

  /// Whether exactly one error came since the last call, and holds `text`.
  testing::AssertionResult one_with(const std::string& text) {
    std::vector<std::string> seen;
    seen.swap(all_);
    if (seen.size() == 1 && seen[0].find(text) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the errors were " << testing::PrintToString(seen);
  }

 private:
  std::vector<std::string> all_;
};

/// Runs `action` when the last copy of the result is destroyed.
template <class Action>
std::shared_ptr<void> on_destruction(Action action) {
  return std::shared_ptr<void>(nullptr, [action](void*) { action(); });
}

struct Tally {
  int alive = 0;
  int copies = 0;
  int moves = 0;
};

/// An event that counts its copies, moves and lives.
struct Counted {
  explicit Counted(Tally& counts, int number = 0) : tally(&counts), value(number) {
    ++tally->alive;
  }
  Counted(const Counted& other) : tally(other.tally), value(other.value) {
    ++tally->alive;
    ++tally->copies;
  }
  Counted(Counted&& other) noexcept : tally(other.tally), value(other.value) {
    other.value = -1;
    ++tally->alive;
    ++tally->moves;
  }
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --tally->alive; }

  Tally* tally;
  int value;
};

// What the tests of recordings and links share.
#pragma once

#include <eventsys/link.hpp>
#include <eventsys/record.hpp>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "fixtures.hpp"
#include "wire_events.hpp"

EVENTSYS_FIELDS_OF(Ping, it.value);
EVENTSYS_FIELDS_OF(Pong, it.value);

inline std::string golden(const std::string& name) {
  std::ifstream file(GOLDEN_DIRECTORY "/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>()};
}

/// The text of the ev::Error that `action` throws.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const ev::Error& error) {
    return error.what();
  }
  return "no error";
}

template <class Action>
std::string stderr_of(Action action) {
  testing::internal::CaptureStderr();
  action();
  return testing::internal::GetCapturedStderr();
}

inline testing::AssertionResult holds(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

/// Keeps the values of a bus's Pings or Pongs.
template <class E>
struct Values : std::vector<int> {
  explicit Values(ev::Bus& bus) {
    bus.subscribe<E>([this](const E& event) { push_back(event.value); });
  }
};
using Ints = std::vector<int>;

/// Keeps the ends of calls of Divide.
struct Replies : std::vector<ev::Reply<Divide>> {
  auto add() {
    return [this](ev::Reply<Divide>&& reply) { push_back(std::move(reply)); };
  }

  /// Whether exactly one call has ended since the last check, in this way.
  testing::AssertionResult one(ev::CallStatus status, const std::string& error) {
    std::vector<ev::Reply<Divide>> seen;
    swap(seen);
    if (seen.size() != 1) return testing::AssertionFailure() << seen.size() << " calls ended";
    if (seen[0].status != status) {
      return testing::AssertionFailure() << "another status: " << seen[0].error;
    }
    return holds(seen[0].error, error);
  }
};

/// A bus whose Pings, Pongs and Damages are recorded.
struct Recording {
  explicit Recording(const ev::WireLimits& limits = {}) : recorder(bus, out, limits) {
    recorder.track<Ping>();
    recorder.track<Pong>();
    recorder.track<Damage>();
  }
  std::string finish() {
    recorder.close();
    return out.str();
  }

  ev::Bus bus;
  std::ostringstream out;
  ev::Recorder recorder;
};

/// A link whose peer is the test.
struct Probe : ev::Transport {
  explicit Probe(const ev::LinkOptions& options = {}) : link(bus, *this, options) {}

  void send(const ev::Outgoing& message) override {
    if (broken) throw std::runtime_error("the cable is out");
    sent.emplace_back(message.data, message.size);
  }
  void arrive(const std::string& bytes, const char* address = "") {
    inbox()->receive(bytes.data(), bytes.size(), address);
  }
  std::size_t feed(const std::string& bytes) {
    arrive(bytes);
    return link.poll();
  }

  std::vector<std::string> sent;
  bool broken = false;
  ev::Bus bus;
  Errors errors{bus};
  ev::Link link;
};

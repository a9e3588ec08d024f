// A bus with a link over NATS.
#pragma once

#include <eventsys/nats.hpp>

#include "support/nats_server.hpp"
#include "support/wire_fixtures.hpp"

using namespace std::literals;
using Status = ev::CallStatus;

inline ev::NatsOptions options_for(const NatsServer& server) {
  ev::NatsOptions options;
  options.url = server.url();
  return options;
}

struct Peer {
  explicit Peer(const ev::NatsOptions& options) : nats(options) {
    bus.set_error_handler([this](const ev::Error& error) { errors += error.what(); });
  }
  explicit Peer(const NatsServer& server) : Peer(options_for(server)) {}

  void call(int divisor, std::chrono::milliseconds timeout = 1min) {
    link.call<Divide>(6, divisor, 0, "").timeout(timeout).then(replies.add());
  }

  /// Polls until `done`. False if that takes absurdly long.
  bool until(const std::function<bool()>& done) {
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    while (!done()) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      link.wait_for(2ms);
      link.poll();
    }
    return true;
  }

  testing::AssertionResult ends(Status status, const std::string& error = "") {
    until([this] { return !replies.empty(); });
    return replies.one(status, error);
  }

  bool reaches_a_worker() {
    return until([this] { return call(1), bool(ends(Status::replied)); });
  }

  std::string errors;
  Replies replies;
  ev::Bus bus;
  Values<Ping> pings{bus};
  ev::NatsTransport nats;
  ev::Link link{bus, nats};
};

inline std::string connecting(const ev::NatsOptions& options) {
  return error_of([&] { const ev::NatsTransport nats(options); });
}

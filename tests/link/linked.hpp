// Two buses, joined by links.
#pragma once

#include <chrono>
#include <thread>

#include "support/wire_fixtures.hpp"

/// As a program in another language may write it.
inline std::string bare_ping(char value) {
  return std::string("\x95\x01\x00\xa4Ping\xc0\x91", 10) + value;
}

/// As a link writes it, with the digest of its fields.
inline std::string ping(char value) {
  return '\x96' + bare_ping(value).substr(1) + "\xc4\x03\x9e\xd4\xd4";
}

/// Held by pointer, so that a test can destroy each part.
struct Side {
  explicit Side(ev::Transport& transport) : link(std::make_unique<ev::Link>(*bus, transport)) {}
  std::unique_ptr<ev::Bus> bus = std::make_unique<ev::Bus>();
  std::unique_ptr<ev::Link> link;
};

struct Linked : testing::Test {
  Linked() {
    server.link->serve<Divide>();
    server.bus->subscribe<Divide>(divide);
  }
  void call(int dividend, int divisor) {
    client.link->call<Divide>(dividend, divisor, 0, "").then(replies.add());
  }
  void exchange() {
    server.link->poll();
    client.link->poll();
  }
  std::jthread serve_on_a_thread() {
    return std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (server.link->wait_for(std::chrono::milliseconds(5))) server.link->poll();
      }
    });
  }

  Replies replies;
  std::unique_ptr<ev::LocalPair> pair = std::make_unique<ev::LocalPair>();
  Side client{pair->first()};
  Side server{pair->second()};
};

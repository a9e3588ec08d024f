// Servers and clients on loopback.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstring>
#include <eventsys/enet.hpp>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "bare_client.hpp"
#include "support/wire_fixtures.hpp"

namespace over_enet {

using namespace std::chrono_literals;
using ev::LeaveReason;

/// So that `heap::live_bytes` counts what ENet holds.
inline const bool enet_uses_new = [] {
  const ENetCallbacks callbacks = {[](std::size_t size) { return ::operator new(size); },
                                   [](void* block) { ::operator delete(block); }, nullptr};
  return enet_initialize_with_callbacks(ENET_VERSION, &callbacks) == 0;
}();

/// The same for OpenSSL. Each block follows its size.
struct OpenSslHeap {
  static constexpr std::size_t header = alignof(std::max_align_t);

  static void* allocate(std::size_t size, const char* /*file*/, int /*line*/) {
    char* const block = new char[header + size];
    std::memcpy(block, &size, sizeof size);
    return block + header;
  }
  static void release(void* block, const char* /*file*/, int /*line*/) {
    if (block != nullptr) delete[] (static_cast<char*>(block) - header);
  }
  static void* resize(void* old, std::size_t size, const char* file, int line) {
    void* const block = allocate(size, file, line);
    if (old == nullptr) return block;
    std::size_t old_size = 0;
    std::memcpy(&old_size, static_cast<char*>(old) - header, sizeof old_size);
    std::memcpy(block, old, std::min(size, old_size));
    release(old, file, line);
    return block;
  }

  static inline const bool is_used = CRYPTO_set_mem_functions(&allocate, &resize, &release) == 1;
};

/// Any error fails the test, unless that sets a handler of its own.
template <class Transport>
struct End {
  End(const auto& options, const ev::LinkOptions& link_options)
      : transport(options), link(bus, transport, link_options) {
    bus.set_error_handler([](const ev::Error& error) { ADD_FAILURE() << error.what(); });
    bus.subscribe<ev::PeerJoined>([this](const ev::PeerJoined& event) { joined.push_back(event); });
    bus.subscribe<ev::PeerLeft>([this](const ev::PeerLeft& event) { left.push_back(event); });
    bus.subscribe<ev::PeerRefused>(
        [this](const ev::PeerRefused& event) { refused.push_back(event); });
    bus.subscribe<Divide>(divide);
    link.accept<Ping>();
    link.accept<Pong>();
    link.serve<Divide>();
  }

  void poll() { link.poll(); }

  testing::AssertionResult one_left(LeaveReason reason, const std::string& detail) const {
    if (left.size() != 1) return testing::AssertionFailure() << left.size() << " left";
    if (left[0].reason != reason) return testing::AssertionFailure() << left[0].detail;
    return holds(left[0].detail, detail);
  }

  ev::Bus bus;
  Values<Ping> pings{bus};
  Values<Pong> pongs{bus};
  std::vector<ev::PeerJoined> joined;
  std::vector<ev::PeerLeft> left;
  std::vector<ev::PeerRefused> refused;
  Replies replies;
  Transport transport;
  ev::Link link;
};

// Ends on one thread cannot confirm each other's goodbyes while they close, so they hardly linger.

struct Server : End<ev::EnetServer> {
  explicit Server(const ev::PeerLimits& limits = {}, std::chrono::milliseconds timeout = 60s,
                  std::chrono::milliseconds linger = 50ms)
      : End(ev::EnetServerOptions{.address = "127.0.0.1", .timeout = timeout, .linger = linger},
            {.limits = {}, .call_timeout = 60s, .peer_limits = limits}) {}
  std::uint16_t port() const { return transport.port(); }
};

struct Client : End<ev::EnetClient> {
  explicit Client(std::uint16_t port, const std::string& offer = "",
                  std::chrono::milliseconds timeout = 60s, std::chrono::milliseconds linger = 50ms)
      : End(ev::EnetClientOptions{"127.0.0.1", port, offer, timeout, linger},
            {.limits = {}, .call_timeout = 60s}) {}
};

/// Polls all `ends` until `is_done`. False after a minute.
bool until(auto is_done, auto&... ends) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!is_done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    (ends.poll(), ...);
    std::this_thread::sleep_for(200us);
  }
  return true;
}

/// Polls all `ends` for a while.
void play(std::chrono::milliseconds length, auto&... ends) {
  const auto end = std::chrono::steady_clock::now() + length;
  until([end] { return std::chrono::steady_clock::now() >= end; }, ends...);
}

inline bool is_rising(const Ints& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

/// A packet of messages.
inline std::string packet_with(const std::vector<std::string>& messages) {
  std::string packet(1, '\0');
  for (const std::string& message : messages) packet += static_cast<char>(message.size()) + message;
  return packet;
}

inline bool shake_hands(BareClient& bare, Server& server) {
  if (!until([&] { return bare.is_connected(); }, server, bare)) return false;
  bare.begin_handshake();
  return until([&] { return bare.tls->is_done(); }, server, bare);
}

inline bool admit(BareClient& bare, Server& server) {
  if (!shake_hands(bare, server)) return false;
  bare.send("\x01");
  return until([&] { return !bare.packets.empty(); }, server, bare);
}

inline Ints up_to(int count) {
  Ints all;
  for (int value = 0; value < count; ++value) all.push_back(value);
  return all;
}

}  // namespace over_enet

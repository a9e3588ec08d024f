// A bad network between one client and a server, both on loopback.
#pragma once

#include <enet/enet.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <stdexcept>
#include <string>

/// Loses, repeats and delays datagrams by chance. Unequal delays reorder them.
class Relay {
 public:
  enum class Way { up, down };  // To the server, and from it.

  struct Network {
    unsigned lost_percent = 0;
    unsigned repeated_percent = 0;
    unsigned least_delay_ms = 0;
    unsigned jitter_ms = 0;
  };
  static constexpr Network bad = {10, 3, 1, 19};
  static constexpr Network down = {100, 0, 0, 0};

  explicit Relay(std::uint16_t server_port, unsigned seed = 1)
      : socket_(enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM)), random_(seed) {
    enet_address_set_host(&own_, "127.0.0.1");
    server_ = {own_.host, server_port};
    if (enet_socket_bind(socket_, &own_) != 0 || enet_socket_get_address(socket_, &own_) != 0) {
      throw std::runtime_error("the relay has no port");
    }
    enet_socket_set_option(socket_, ENET_SOCKOPT_NONBLOCK, 1);
    enet_socket_set_option(socket_, ENET_SOCKOPT_RCVBUF, 1 << 20);
  }
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() { enet_socket_destroy(socket_); }

  std::uint16_t port() const { return own_.port; }

  void poll() {
    const auto now = std::chrono::steady_clock::now();
    char bytes[ENET_PROTOCOL_MAXIMUM_MTU];
    ENetBuffer buffer = {bytes, sizeof bytes};
    ENetAddress from = {};
    for (int size = 0; (size = enet_socket_receive(socket_, &from, &buffer, 1)) > 0;) {
      if (from.port != server_.port) client_ = from;
      const Way way = from.port == server_.port ? Way::down : Way::up;
      Datagram datagram = {way, std::string(bytes, bytes + size), ++count_};
      if (meddles) meddles(way, datagram.bytes);
      const bool is_lost =
          random_() % 100 < network.lost_percent || (loses && loses(datagram.bytes));
      lost += is_lost ? 1 : 0;
      for (int copies = is_lost                                      ? 0
                        : random_() % 100 < network.repeated_percent ? 2
                                                                     : 1;
           copies != 0; --copies) {
        const auto delay = network.least_delay_ms + random_() % (network.jitter_ms + 1);
        under_way_.emplace(now + std::chrono::milliseconds(delay), datagram);
      }
    }
    for (; !under_way_.empty() && under_way_.begin()->first <= now;
         under_way_.erase(under_way_.begin())) {
      Datagram& datagram = under_way_.begin()->second;
      reordered += datagram.number < last_sent_ ? 1 : 0;
      last_sent_ = datagram.number;
      send(datagram.way, datagram.bytes);
    }
  }

  /// Sends a datagram at once, as if it came from the other end.
  void send(Way way, std::string bytes) {
    const ENetBuffer buffer = {bytes.data(), bytes.size()};
    enet_socket_send(socket_, way == Way::up ? &server_ : &client_, &buffer, 1);
  }

  Network network;
  std::function<bool(const std::string& datagram)> loses;  // Besides those that chance takes.
  std::function<void(Way, std::string& datagram)> meddles;
  int lost = 0;
  int reordered = 0;

 private:
  struct Datagram {
    Way way;
    std::string bytes;
    int number;
  };

  ENetSocket socket_;
  ENetAddress own_ = {};
  ENetAddress server_ = {};
  ENetAddress client_ = {};
  std::mt19937 random_;
  std::multimap<std::chrono::steady_clock::time_point, Datagram> under_way_;
  int count_ = 0;
  int last_sent_ = 0;
};

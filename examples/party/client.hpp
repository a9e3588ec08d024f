// A headless player. It asks for steps, and believes only what the server says.
#pragma once

#include <chrono>
#include <eventsys/enet.hpp>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>

#include "world.hpp"

/// Plays until the server ends the game, and returns the hash of its state.
inline std::uint64_t join_party(std::uint16_t port, const std::string& fingerprint,
                                const std::string& name, bool cheats) {
  ev::Bus bus;
  World world(bus);
  ev::PeerId self = ev::PeerId::none;

  ev::EnetClientOptions options;
  options.address = "127.0.0.1";
  options.port = port;
  options.fingerprint = fingerprint;
  options.offer = name;
  ev::EnetClient client(options);
  ev::Link link(bus, client);
  link.accept<Start>();
  link.accept<Placed>();
  link.accept<Warning>();
  link.accept<Chat>();
  link.share<Step>();
  link.share<Finished>();

  bus.subscribe<Start>([&](ev::PeerId player) {
    self = player;
    std::cout << name << ": sees " << world.players.size() << " players\n";
    link.to(ev::PeerId::server).send<Chat>("hello from " + name);
    for (const auto& other : world.players) {
      if (cheats && other.first != self)
        return static_cast<void>(bus.at(other.first).raise(Step{1, 1}));
    }
  });
  bus.subscribe<Chat>(
      [&](const std::string& text) { std::cout << name << ": hears " << text << '\n'; });
  bus.subscribe<Warning>(
      [&](const std::string& text) { std::cout << name << ": is told " << text << '\n'; });
  bus.subscribe<ev::PeerLeft>([](const ev::PeerLeft& left) {
    if (left.reason != ev::LeaveReason::closed) throw std::runtime_error(left.detail);
  });

  std::seed_seq seed(name.begin(), name.end());
  std::mt19937 random(seed);
  for (int steps_left = 100; link.is_open(); link.poll()) {
    if (self != ev::PeerId::none && steps_left != 0) {
      bus.at(self).raise(
          Step{static_cast<int>(random() % 3) - 1, static_cast<int>(random() % 3) - 1});
      if (--steps_left == 0) bus.raise(Finished{});
    }
    link.wait_for(std::chrono::milliseconds(5));
  }
  return world.hash();
}

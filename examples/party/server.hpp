// The party's server. It alone decides where a player stands.
#pragma once

#include <chrono>
#include <eventsys/enet.hpp>
#include <iostream>
#include <map>
#include <set>
#include <string>

#include "world.hpp"

/// Plays one game with `players` clients, and returns the hash of its state.
inline std::uint64_t serve_party(std::size_t players) {
  ev::Bus bus;
  World world(bus);
  std::map<ev::PeerId, std::string> names;
  std::set<ev::PeerId> finished;

  ev::EnetServerOptions options;
  options.address = "127.0.0.1";
  ev::EnetServer server(options);
  ev::Link link(bus, server);
  std::cout << "server: listening on port " << server.port() << " with the fingerprint "
            << server.fingerprint() << '\n'
            << std::flush;

  link.admit([&](const ev::PeerJoined& client) -> ev::Admission {
    if (names.size() == players) return ev::Admission::refuse("the game has begun");
    return !client.offer.empty() && client.offer.size() <= 16 &&
           client.offer.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  });
  link.accept<Step>([&](ev::PeerId peer, ev::EventKey player, const Step& step) {
    if (player == peer) return step.dx >= -1 && step.dx <= 1 && step.dy >= -1 && step.dy <= 1;
    std::cout << "server: refused a step that " << names[peer] << " took for another player\n";
    link.to(peer).send<Warning>("that is not your player");
    return false;
  });
  link.accept<Finished>();
  link.accept<Chat>();
  link.share<Chat>(ev::Audience::others());
  bus.retain<Placed>(ev::per_key);
  link.share<Placed>(ev::catch_up);  // So a player who joins late learns where the others stand.

  bus.subscribe<ev::PeerJoined>([&](const ev::PeerJoined& joined) {
    names[joined.peer] = joined.offer;
    bus.at(joined.peer).raise(Placed{3 * static_cast<int>(names.size()), 0});
    if (names.size() < players) return;
    for (const auto& each : names) link.to(each.first).send<Start>(each.first);
  });
  bus.subscribe<Step>([&](const Step& step) {
    const Placed from = world.players[link.current_peer()];
    bus.at(link.current_peer()).raise(Placed{from.x + step.dx, from.y + step.dy});
  });
  bus.subscribe<Finished>([&] { finished.insert(link.current_peer()); });
  bus.subscribe<ev::PeerLeft>([&](const ev::PeerLeft& left) {
    std::cout << "server: " << names[left.peer] << " left: " << left.detail << '\n';
    finished.insert(left.peer);
  });

  while (finished.size() < players) {
    link.wait_for(std::chrono::seconds(1));
    link.poll();
  }
  return world.hash();
}

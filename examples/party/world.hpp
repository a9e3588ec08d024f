// The events of the party, and the state that the server and each client build from them.
#pragma once

#include <cstdint>
#include <eventsys/bus.hpp>
#include <eventsys/peer.hpp>
#include <map>
#include <string>

// From clients. A player's key is its PeerId.
struct Step {
  int dx;
  int dy;
  EVENTSYS_FIELDS(dx, dy);
};
struct Finished {};

// From the server.
struct Placed {
  int x;
  int y;
  EVENTSYS_FIELDS(x, y);
};
DECLARE_EVENT_TRAIT(Start, ev::PeerId);  // Tells a client which player is its own.
DECLARE_EVENT_TRAIT(Warning, std::string);

// From a client to the others.
DECLARE_EVENT_TRAIT(Chat, std::string);

class World : ev::Listener {
 public:
  explicit World(ev::Bus& bus) {
    own(bus.subscribe<Placed>([this, &bus](const Placed& placed) {
      const auto player = bus.current_key().as<ev::PeerId>();
      players[player] = placed;
      // Whoever comes first to a tile claims it, so the order of all steps shows in the state.
      tiles_.emplace(std::make_pair(placed.x, placed.y), player);
    }));
  }

  std::uint64_t hash() const {
    std::uint64_t state = 0xCBF29CE484222325U;
    const auto add = [&state](ev::PeerId player, int x, int y) {
      for (const int value : {static_cast<int>(player), x, y}) {
        state = (state ^ static_cast<std::uint32_t>(value)) * 0x100000001B3U;
      }
    };
    for (const auto& player : players) add(player.first, player.second.x, player.second.y);
    for (const auto& tile : tiles_) add(tile.second, tile.first.first, tile.first.second);
    return state;
  }

  std::map<ev::PeerId, Placed> players;

 private:
  std::map<std::pair<int, int>, ev::PeerId> tiles_;
};

// 32 clients play over networks that change by chance, with default options.
// EVENTSYS_SOAK_SECONDS sets how long, and so how long an outage may be.
#include <cstdlib>
#include <iostream>
#include <list>

#include "ends.hpp"
#include "relay.hpp"
#include "support/heap.hpp"

namespace over_enet::soak {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// Each has a number that counts up at its sender, and some padding.
DECLARE_EVENT_TRAIT(Order, int, std::string);  // Reliable.
DECLARE_EVENT_TRAIT(Position, int,
                    std::string);             // Unreliable, and at times larger than a datagram.
DECLARE_EVENT_TRAIT(Chat, int, std::string);  // Reliable, at its author's key, and relayed.

struct Stream {
  void hear_next(int number) { ASSERT_EQ(number, next++); }
  void hear_later(int number) {
    ASSERT_GE(number, next);
    next = number + 1;
    ++heard;
  }
  int next = 0;
  int heard = 0;
};

/// What the server and a client both do.
template <class Transport>
struct Side {
  explicit Side(const auto& options) : transport(options), link(bus, transport) {
    bus.set_error_handler([](const ev::Error& error) { ADD_FAILURE() << error.what(); });
    bus.subscribe<ev::PeerLeft>([](const ev::PeerLeft& left) { ADD_FAILURE() << left.detail; });
    bus.subscribe<Order>(
        [this](int number, const std::string&) { orders[link.current_peer()].hear_next(number); });
    bus.subscribe<Position>([this](int number, const std::string&) {
      positions[link.current_peer()].hear_later(number);
    });
    link.accept<Order>();
    link.accept<Position>();
  }

  void play_frame(std::mt19937& random) {
    const ev::Audience all = ev::Audience::others();
    link.to(all).send<Order>(frames, std::string(random() % 200, 'o'));
    link.to(all, ev::Delivery::unreliable)
        .send<Position>(frames, std::string(frames % 30 == 0 ? 4000 : 50, 'p'));
    ++frames;
  }

  void poll() {
    if (Clock::now() >= busy_until) link.poll();
  }

  ev::Bus bus;
  Transport transport;
  ev::Link link;
  int frames = 0;
  std::map<ev::PeerId, Stream> orders, positions;
  Clock::time_point busy_until;
};

struct Player {
  Player(std::uint16_t port, unsigned seed)
      : relay(port, seed),
        side(ev::EnetClientOptions{.address = "127.0.0.1", .port = relay.port(), .linger = 0s}) {
    side.link.accept<Chat>();
    side.bus.subscribe<Chat>([this](int number, const std::string&) {
      chats[side.bus.current_key().as<ev::PeerId>()].hear_next(number);
      ++chats_heard;
    });
  }

  Relay relay;
  Side<ev::EnetClient> side;
  ev::PeerId id = ev::PeerId::none;
  std::map<ev::PeerId, Stream> chats;
  int chats_sent = 0;
  int chats_heard = 0;
  Clock::time_point next_change;
  bool is_cut_off = false;
};

struct Match {
  Match() {
    server.link.accept<Chat>();
    server.link.share<Chat>(ev::Audience::others());
    while (players.size() < 32) {
      Player& player = players.emplace_back(server.transport.port(), random());
      EXPECT_TRUE(until([&] { return server.link.peers().size() == players.size(); }, *this));
      player.id = server.link.peers().back();
    }
  }

  void poll() {
    server.poll();
    for (Player& player : players) {
      player.relay.poll();
      player.side.poll();
      player.relay.poll();
    }
  }

  unsigned below(unsigned limit) { return static_cast<unsigned>(random() % limit); }
  milliseconds up_to(milliseconds most) {
    return milliseconds(below(static_cast<unsigned>(most.count())));
  }

  /// An outage or a hitch is followed by an ordinary network, so that two never make a timeout.
  void change_network(Player& player, milliseconds longest) {
    const unsigned luck = player.is_cut_off ? 2 : below(6);
    player.is_cut_off = luck < 2;
    player.next_change =
        Clock::now() + (player.is_cut_off ? up_to(longest) : longest / 2 + up_to(longest / 2));
    if (luck == 0) player.relay.network = Relay::down;
    if (luck == 1) player.side.busy_until = player.next_change;
    if (luck >= 2) player.relay.network = {below(15), below(3), below(150), below(40)};
    interruptions += player.is_cut_off ? 1 : 0;
  }

  void play_frame(milliseconds longest_outage) {
    if (below(2000) == 0) server.busy_until = Clock::now() + up_to(longest_outage / 10);
    if (Clock::now() >= server.busy_until) server.play_frame(random);
    for (Player& player : players) {
      if (Clock::now() >= player.next_change) change_network(player, longest_outage);
      if (Clock::now() < player.side.busy_until) continue;
      player.side.play_frame(random);
      if (below(200) != 0) continue;
      player.side.link.to(ev::PeerId::server)
          .at(player.id)
          .send<Chat>(player.chats_sent++, std::string(below(3000), 'c'));
      ++chats_sent;
    }
    poll();
  }

  /// Mends every network, and waits until all that is reliable has arrived and been confirmed.
  bool settle() {
    for (Player& player : players) {
      player.relay.network = {};
      player.side.busy_until = player.next_change = {};
      player.is_cut_off = true;
    }
    const auto is_settled = [this](Player& player) {
      return server.orders[player.id].next == player.side.frames &&
             player.side.orders[ev::PeerId::server].next == server.frames &&
             player.chats_heard == chats_sent - player.chats_sent &&
             server.link.status(player.id).backlog_bytes == 0 &&
             player.side.link.status(ev::PeerId::server).backlog_bytes == 0;
    };
    return until([&] { return std::ranges::all_of(players, is_settled); }, *this);
  }

  std::mt19937 random{1};
  Side<ev::EnetServer> server{ev::EnetServerOptions{.address = "127.0.0.1", .linger = 0s}};
  std::list<Player> players;
  int chats_sent = 0;
  int interruptions = 0;
};

TEST(Soak, NoHonestClientIsDroppedNothingReliableIsLostAndMemoryStaysFlat) {
  const char* const chosen = std::getenv("EVENTSYS_SOAK_SECONDS");  // NOLINT(concurrency-mt-unsafe)
  constexpr int rounds = 6;
  const milliseconds round_length =
      milliseconds(1s) * std::stoi(chosen != nullptr ? chosen : "18") / rounds;
  const milliseconds longest_outage = std::min(round_length / 2, milliseconds(25s));

  Match match;
  std::vector<std::ptrdiff_t> memory;
  for (int round = 0; round < rounds; ++round) {
    const Clock::time_point end = Clock::now() + round_length;
    for (Clock::time_point frame = Clock::now(); frame < end && !HasFailure();
         frame = std::max(frame + 16ms, Clock::now())) {
      std::this_thread::sleep_until(frame);
      match.play_frame(longest_outage);
    }
    ASSERT_TRUE(!HasFailure() && match.settle());
    for (int calm = 0; calm < 400; ++calm) match.poll();  // The inboxes give their peaks back.
    memory.push_back(heap::live_bytes());
  }

  int lost = 0, reordered = 0, reliable = 0, unreliable = 0;
  for (Player& player : match.players) {
    lost += player.relay.lost;
    reordered += player.relay.reordered;
    reliable += player.side.frames + match.server.frames + player.chats_heard;
    unreliable +=
        player.side.positions[ev::PeerId::server].heard + match.server.positions[player.id].heard;
  }
  std::cout << match.interruptions << " outages and hitches, " << lost << " datagrams lost, "
            << reordered << " reordered.\n"
            << reliable << " reliable and " << unreliable
            << " unreliable events arrived.\nBytes after each round: "
            << testing::PrintToString(memory) << '\n';
  EXPECT_GT(std::min({match.interruptions, lost, reordered, unreliable}), 10);
  EXPECT_LT(memory.back() - memory[1], 500000);
}

}  // namespace over_enet::soak

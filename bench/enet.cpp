// A server that sends small events each frame to each of 32 clients, all on one thread and on
// loopback. The peer is ENet alone, which broadcasts the same bytes unencrypted, and has them
// encoded already.
#include "table.hpp"

#ifdef BENCH_ENET
#include <malloc.h>

#include <algorithm>
#include <eventsys/detail/wire/msgpack_cxx.hpp>
#include <eventsys/enet.hpp>
#include <list>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;
using ev::detail::Text;

DECLARE_EVENT_TRAIT(Moved, int, int);
constexpr std::size_t client_count = 32;

void raise_frame(ev::Bus& bus, int per_frame) {
  for (int entity = 0; entity < per_frame; ++entity)
    bus.at(entity).raise<Moved>(entity * 7, -entity);
}

/// A frame's messages as they travel, in packets of at most `most` bytes.
std::vector<std::string> packets_of_frame(int per_frame, std::size_t most) {
  struct Tap : ev::Transport {
    void send(const ev::Outgoing& message) override {
      if (packets.empty() || packets.back().size() + 1 + message.size > most)
        packets.emplace_back(1, '\0');
      packets.back().append(1, static_cast<char>(message.size)).append(message.data, message.size);
    }
    std::size_t most = 0;
    std::vector<std::string> packets;
  } tap;
  tap.most = most;
  ev::Bus bus;
  ev::Link link(bus, tap);
  link.share<Moved>();
  raise_frame(bus, per_frame);
  return tap.packets;
}

using Host = std::unique_ptr<ENetHost, void (*)(ENetHost*)>;

ENetAddress loopback(std::uint16_t port) {
  return ev::detail::EnetHost::resolve("", "127.0.0.1", port);
}

struct OurServer {
  explicit OurServer(int events) : per_frame(events) { link.share<Moved>(); }
  std::uint16_t port() const { return transport.port(); }
  std::size_t clients() const { return link.peers().size(); }
  void send_frame() { raise_frame(bus, per_frame); }
  void poll() { link.poll(); }

  const int per_frame;
  ev::Bus bus;
  ev::EnetServer transport{{.address = "127.0.0.1", .linger = 0s}};
  ev::Link link{bus, transport};
};

template <std::size_t PacketBytes>
struct RawServer {
  explicit RawServer(int per_frame) : packets(packets_of_frame(per_frame, PacketBytes)) {}
  std::uint16_t port() const { return host->address.port; }
  std::size_t clients() const { return host->connectedPeers; }

  void send_frame() const {
    for (const std::string& packet : packets) {
      enet_host_broadcast(
          host.get(), 0,
          enet_packet_create(packet.data(), packet.size(),
                             ENET_PACKET_FLAG_RELIABLE | ENET_PACKET_FLAG_NO_ALLOCATE));
    }
  }
  void poll() const {
    for (ENetEvent event; enet_host_service(host.get(), &event, 0) > 0;)
      enet_packet_destroy(event.packet);
  }

  const std::vector<std::string> packets;
  const ENetAddress address = loopback(0);
  const Host host{enet_host_create(&address, client_count, 2, 0, 0), &enet_host_destroy};
};
using RawInDatagrams = RawServer<ev::detail::datagram_payload>;
using RawInOnePacket = RawServer<SIZE_MAX>;

struct OurClient {
  explicit OurClient(std::uint16_t port)
      : transport({.address = "127.0.0.1", .port = port, .linger = 0s}) {
    link.accept<Moved>();
    bus.subscribe<Moved>([this](int, int) { ++heard; });
  }
  void poll() { link.poll(); }

  std::int64_t heard = 0;
  ev::Bus bus;
  ev::EnetClient transport;
  ev::Link link{bus, transport};
};

/// If it `Parses`, it takes each message's numbers with msgpack-cxx. Otherwise it only counts.
template <bool Parses>
struct RawClient : msgpack::null_visitor {
  explicit RawClient(std::uint16_t port) {
    const ENetAddress server = loopback(port);
    enet_host_connect(host.get(), &server, 2, ev::detail::enet_protocol);
  }

  void poll() {
    for (ENetEvent event; enet_host_service(host.get(), &event, 0) > 0;) {
      if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
      const Text body = {reinterpret_cast<const char*>(event.packet->data) + 1,
                         event.packet->dataLength - 1};
      ev::detail::split_messages(
          body, [this](Text message) { heard += !Parses || parse(message) ? 1 : 0; });
      enet_packet_destroy(event.packet);
    }
  }

  EVENTSYS_FLATTEN bool parse(Text message) {
    return msgpack::parse(message.data, message.size, *this);
  }
  bool visit_positive_integer(std::uint64_t number) { return sum += number, true; }
  bool visit_negative_integer(std::int64_t number) {
    return visit_positive_integer(static_cast<std::uint64_t>(number));
  }

  std::int64_t heard = 0;
  std::uint64_t sum = 0;
  const Host host{enet_host_create(nullptr, 1, 2, 0, 0), &enet_host_destroy};
};

template <class Server, class Client, int PerFrame = 1000>
struct Game {
  Game() {
    while (clients.size() < client_count) clients.emplace_back(server.port());
    for (; server.clients() < client_count; server.poll()) poll_clients();
    // ENet sends everything twice until it has learnt how long a frame's round trip takes.
    for (int frame = 0; frame < 6; ++frame) play_frame([this] { poll_clients(); });
  }

  void poll_clients() {
    for (Client& client : clients) client.poll();
  }

  /// Ends once every client has heard every event.
  template <class PollClients>
  void play_frame(PollClients poll) {
    server.send_frame();
    sent += PerFrame;
    do {
      server.poll();
      poll();
    } while (std::ranges::any_of(clients,
                                 [this](const Client& client) { return client.heard != sent; }));
  }

  Server server{PerFrame};
  std::list<Client> clients;
  std::int64_t sent = 0;
};

template <class Server, class Client, int PerFrame = 1000>
void server_alone(benchmark::State& state) {
  Game<Server, Client, PerFrame> game;
  for ([[maybe_unused]] auto iteration : state) {
    game.play_frame([&] {
      state.PauseTiming();
      game.poll_clients();
      state.ResumeTiming();
    });
  }
}

template <class Server, class Client>
void with_clients(benchmark::State& state) {
  Game<Server, Client> game;
  for ([[maybe_unused]] auto iteration : state) game.play_frame([&] { game.poll_clients(); });
}

bench::Figure heap_over_long_run() {
  Game<OurServer, OurClient> game;
  const auto heap_after = [&game](int frames) {
    for (; frames != 0; --frames) game.play_frame([&] { game.poll_clients(); });
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
  };
  const double early = heap_after(100);
  // One more than the growth, since a row of 0 is left out.
  return bench::Figure{1 + std::max(0.0, heap_after(5000) - early), "B", 65536, "", 0};
}

const bench::Section rows(75, [] {
  constexpr double deliveries = client_count * 1000;
  bench::work("Share with 32 ENet clients: the server, per event and client", deliveries)
      .ours(server_alone<OurServer, OurClient>)
      .peer("ENet, in datagrams", server_alone<RawInDatagrams, RawClient<false>>, 1.7)
      .peer("ENet, in one packet", server_alone<RawInOnePacket, RawClient<false>>, 1.7);
  bench::work("Share with 32 ENet clients: the same at 20 events a frame", client_count * 20)
      .ours(server_alone<OurServer, OurClient, 20>)
      .peer("ENet, in datagrams", server_alone<RawInDatagrams, RawClient<false>, 20>);
  bench::work("Share with 32 ENet clients: with their decoding and raising", deliveries)
      .ours(with_clients<OurServer, OurClient>)
      .peer("ENet and msgpack-cxx", with_clients<RawInDatagrams, RawClient<true>>);
  bench::figure("Growth of the heap of that server and its clients over 5,000 frames, at most",
                heap_over_long_run);
});

}  // namespace
#else
#include <cstdio>

const bench::Section enet_skipped(75, [] {
  std::puts("ENet is skipped: it, OpenSSL or msgpack-cxx is not installed.");
});
#endif

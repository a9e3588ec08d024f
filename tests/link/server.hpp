// A server whose clients are the test.
#pragma once

#include <memory>
#include <thread>

#include "linked.hpp"
#include "support/hub.hpp"

namespace peers {

using namespace std::chrono_literals;
using Peers = std::vector<ev::PeerId>;
using Texts = std::vector<std::string>;
using ev::LeaveReason;

constexpr ev::PeerId ann{1}, bob{2}, cat{3};

struct Point {
  double x = 0, y = 0;
  EVENTSYS_FIELDS(x, y);
};
DECLARE_EVENT_TRAIT(Path, std::vector<Point>);

inline std::string divide_call(char id, char divisor = 2) {
  return std::string("\x96\x01\x01") + id +
         "\xa6"
         "Divide\xc0\x94\x07" +
         divisor + std::string("\x00\xa0", 2);
}
inline std::string divide_reply(char id) {
  return std::string("\x95\x01\x02") + id + "\xc2\x92\x03\xa0";
}

struct Server {
  explicit Server(const ev::PeerLimits& limits = {}, const Peers& clients = {ann, bob, cat})
      : link(std::make_unique<ev::Link>(
            *bus, *hub,
            ev::LinkOptions{.limits = {}, .inbox_bytes = 1000, .peer_limits = limits})) {
    bus->subscribe<ev::PeerJoined>([this] { log += "+" + who(); });
    bus->subscribe<ev::PeerLeft>([this](const ev::PeerLeft& event) {
      log += "-" + who();
      left.push_back(event);
    });
    bus->subscribe<ev::PeerRefused>(
        [this](const ev::PeerRefused& event) { refused.push_back(event); });
    bus->subscribe<Ping>(
        [this](const Ping& event) { log += std::to_string(event.value) + "@" + who(); });
    bus->subscribe<Divide>(divide);
    link->accept<Ping>();
    link->serve<Divide>();
    for (const ev::PeerId peer : clients) hub->inbox()->join(peer, "here");
    link->poll();
    log.clear();
  }

  std::string who() const {
    return std::to_string(static_cast<std::uint64_t>(link->current_peer())) + ' ';
  }

  /// Polls, and returns what was heard since the last call.
  std::string poll() {
    link->poll();
    return std::exchange(log, "");
  }

  /// Who was sent anything since the last call.
  Peers reached() {
    Peers all;
    for (const auto& [peer, messages] : std::exchange(hub->sent, {})) all.push_back(peer);
    return all;
  }

  testing::AssertionResult dropped_only(ev::PeerId peer, LeaveReason reason,
                                        const std::string& detail) {
    if (left.size() != 1 || left[0].peer != peer || left[0].reason != reason ||
        hub->disconnected != std::map{std::pair(peer, reason)}) {
      return testing::AssertionFailure() << left.size() << " left";
    }
    return holds(left[0].detail, detail);
  }

  void call(ev::PeerId peer) { link->call<Divide>(7, 2, 0, "").to(peer).then(replies.add()); }

  std::string log;
  std::vector<ev::PeerLeft> left;
  std::vector<ev::PeerRefused> refused;
  Replies replies;
  std::unique_ptr<ev::Bus> bus = std::make_unique<ev::Bus>();
  std::unique_ptr<Hub> hub = std::make_unique<Hub>();
  std::unique_ptr<ev::Link> link;
};

/// The message that a link sends for a raise.
template <class E, class... Args>
std::string message_of(ev::EventKey key, const Args&... args) {
  Probe probe;
  probe.link.share<E>();
  probe.bus.at(key).raise<E>(args...);
  return probe.sent.at(0);
}

inline std::string pong(char value) { return ping(value).replace(5, 1, "o"); }

struct WithPeers : testing::Test, Server {};

}  // namespace peers

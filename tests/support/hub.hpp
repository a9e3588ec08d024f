// A server's transport whose clients are the test.
#pragma once

#include <algorithm>
#include <eventsys/link.hpp>
#include <map>
#include <string>
#include <vector>

struct Hub : ev::PeerTransport {
  explicit Hub(Role role = Role::server) : PeerTransport(role) {}
  using PeerTransport::Role;
  using Transport::inbox;

  void send_to(const ev::Outgoing& message, const std::vector<ev::PeerId>& peers,
               ev::Delivery delivery) override {
    ++sends;
    last_delivery = delivery;
    for (const ev::PeerId peer : peers) {
      sent[peer].emplace_back(message.data, message.size);
      if (takes_per_pump.contains(peer)) backlogs[peer] += message.size;
    }
  }
  void pump(std::chrono::nanoseconds wait) override {
    for (const auto& [peer, bytes] : takes_per_pump)
      backlogs[peer] -= std::min(backlogs[peer], bytes);
    PeerTransport::pump(wait);
  }
  void admit(ev::PeerId peer) override { admitted.push_back(peer); }
  void disconnect(ev::PeerId peer, ev::LeaveReason reason,
                  const std::string& why) noexcept override {
    goodbyes += why;
    disconnected[peer] = reason;
  }
  std::size_t send_backlog(ev::PeerId peer) const noexcept override {
    return backlogs.contains(peer) ? backlogs.at(peer) : 0;
  }

  void arrive(ev::PeerId peer, const std::string& bytes) {
    inbox()->receive_from(peer, bytes.data(), bytes.size());
  }

  int sends = 0;
  std::string goodbyes;
  std::map<ev::PeerId, std::size_t> takes_per_pump;  // The other peers confirm all at once.
  ev::Delivery last_delivery = ev::Delivery::reliable;
  std::map<ev::PeerId, std::vector<std::string>> sent;
  std::map<ev::PeerId, std::size_t> backlogs;
  std::vector<ev::PeerId> admitted;
  std::map<ev::PeerId, ev::LeaveReason> disconnected;
};

// The bodies for send_order.hpp.
#pragma once

#include <algorithm>
#include <iterator>

#include "incidents.hpp"
#include "send_order.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL SendOrder::Turn::Turn(SendOrder& order, const LinkEntry* event)
    : place(order.take_place(event)), order_(order) {}

EVENTSYS_IMPL SendOrder::SendOrder(const Port& port, const NamedEvents<LinkUse>& events) noexcept
    : port_(port), events_(events) {}

EVENTSYS_IMPL bool SendOrder::watch(EventType& type) {
  Core& core = *port_.bus.core();
  if (!observing_.connected()) observing_ = observe(core, *this, Interest::none);
  Channel* const channel = open_channel(core, type);
  if (channel != nullptr) announce_raises(*channel);
  return channel != nullptr;
}

EVENTSYS_IMPL void SendOrder::release_calls() noexcept {
  for (auto at = held_.begin(); at != held_.end();) {
    const bool stays = at->second.kind == MessageKind::event;
    if (!stays) release(at->second, at->second.peers);
    at = stays ? std::next(at) : held_.erase(at);
  }
}

EVENTSYS_IMPL void SendOrder::release_for(PeerId peer) noexcept {
  for (auto& each : held_) {
    std::vector<PeerId>& peers = each.second.peers;
    const auto found = std::find(peers.begin(), peers.end(), peer);
    if (found == peers.end()) continue;
    if_memory_allows([&] { release(each.second, std::vector<PeerId>(1, peer)); });
    peers.erase(found);
  }
}

EVENTSYS_IMPL void SendOrder::release_all() noexcept {
  reserved_.clear();
  release_due();
}

EVENTSYS_IMPL void SendOrder::on_raise_begin(const RaiseInfo& raise) noexcept {
  const LinkEntry* const event = events_.find(raise.event.id);
  if (event == nullptr || !event->sharing.connected()) return;
  if_memory_allows([&] { reserved_.push_back(Reservation{new_place(), &raise, event}); });
}

EVENTSYS_IMPL void SendOrder::on_raise_end(const RaiseInfo& raise, Outcome /*outcome*/) noexcept {
  for (std::size_t at = reserved_.size(); at-- != 0;) {
    if (reserved_[at].raise == &raise) return give_up(reserved_[at].place);
  }
}

EVENTSYS_IMPL SendOrder::Place SendOrder::take_place(const LinkEntry* event) {
  for (std::size_t at = reserved_.size(); at-- != 0;) {
    Reservation& reservation = reserved_[at];
    if (reservation.raise == nullptr || reservation.event != event) continue;
    reservation.raise = nullptr;
    return reservation.place;
  }
  reserved_.push_back(Reservation{new_place(), nullptr, event});
  return last_place_;
}

EVENTSYS_IMPL void SendOrder::give_up(Place place) noexcept {
  const auto found = std::find_if(reserved_.rbegin(), reserved_.rend(),
                                  [place](const Reservation& each) { return each.place == place; });
  if (found != reserved_.rend()) reserved_.erase(std::prev(found.base()));
  release_due();
}

EVENTSYS_IMPL void SendOrder::hold(Place place, const Outgoing& message,
                                   const std::vector<PeerId>& peers, Delivery delivery) {
  held_bytes_.reserve(held_bytes_.size() + peers.size());
  held_.emplace(place, Held{message.kind, std::string(message.data, message.size), message.address,
                            message.call, peers, delivery});
  for (const PeerId peer : peers)
    held_bytes_.insert(static_cast<std::uint64_t>(peer)) += message.size;
}

EVENTSYS_IMPL void SendOrder::release_due() noexcept {
  for (; !held_.empty() && has_come(held_.begin()->first); held_.erase(held_.begin())) {
    release(held_.begin()->second, held_.begin()->second.peers);
  }
}

EVENTSYS_IMPL void SendOrder::release(const Held& held, const std::vector<PeerId>& peers) noexcept {
  for (const PeerId peer : peers) {
    const auto key = static_cast<std::uint64_t>(peer);
    std::size_t& bytes = *held_bytes_.find(key);
    bytes -= held.bytes.size();
    if (bytes == 0) held_bytes_.erase(key);
  }
  try {
    if (peers.empty()) return;
    port_.send(
        Outgoing{held.bytes.data(), held.bytes.size(), held.kind, held.address.c_str(), held.call},
        peers, held.delivery);
  } catch (...) {
    if_memory_allows([&] {
      port_.drop((held.kind == MessageKind::reply ? "a reply" : held.address) +
                 " could not be sent: " + exception_text());
    });
  }
}

}  // namespace detail
}  // namespace ev

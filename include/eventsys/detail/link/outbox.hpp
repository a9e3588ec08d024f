// What a link sends: each message is encoded once, for whichever peers are to get it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "send_backlogs.hpp"
#include "send_order.hpp"

namespace ev {
namespace detail {

/// An event, and how it is to be sent.
struct Shipment {
  const LinkEntry& event;
  EventKey key;
  Delivery delivery;
  SendOrder::Place place;
};

class Outbox : NonCopyable {
 public:
  Outbox(const Port& port, Roster& roster, const NamedEvents<LinkUse>& events,
         const WireLimits& limits);

  Writer writer;
  SendOrder order;
  SendBacklogs backlogs;

  static bool is_null(const Audience& audience) noexcept {
    return audience.kind_ == Audience::Kind::chosen && !audience.wants_;
  }

  bool has(PeerId peer) const noexcept { return roster_.has(peer); }

  /// Leaves the message in `writer`. False after counting it as a drop.
  template <class WriteArguments>
  bool encode(const LinkEntry& event, EventKey key, WriteArguments write_arguments) {
    try {
      write_message(writer, MessageType::event, 0, event.name, event.fields.bytes(), key,
                    write_arguments);
      return true;
    } catch (const std::exception& error) {
      port_.drop(event.name + unsent(error));
      return false;
    }
  }

  void send_encoded(const Shipment& shipment, Text bytes, const std::vector<PeerId>& peers);

  template <class WriteArguments>
  void send_event(const Shipment& shipment, const std::vector<PeerId>& peers,
                  WriteArguments write_arguments) {
    if (peers.empty() || !port_.has_transport()) return;
    if (encode(shipment.event, shipment.key, write_arguments))
      send_encoded(shipment, writer.bytes(), peers);
  }

  /// Sends an event to an audience. One that `is_relayed` never goes back to its sender.
  template <class WriteArguments>
  void send_event(const Shipment& shipment, const Audience& audience, bool is_relayed,
                  WriteArguments write_arguments) {
    // A predicate may send in its turn, so the list is taken out while it is in use.
    std::vector<PeerId> peers = std::move(spare_list_);
    choose(peers, audience, shipment.key, is_relayed);
    send_event(shipment, peers, write_arguments);
    spare_list_ = std::move(peers);
  }

  /// Whether a peer is in the audience of a retained value, which has no sender.
  bool reaches(const Audience& audience, PeerId peer, EventKey key) const;

  /// Sends what `write` writes. If that fails, it returns " could not be sent: " and the reason.
  template <class Write>
  std::string send_to_one(MessageKind kind, const std::string& address, std::uint64_t call,
                          PeerId peer, Write write) {
    if (!roster_.has(peer) || !port_.has_transport()) return std::string();
    try {
      write();
      const Text bytes = writer.bytes();
      one_[0] = peer;
      send(order.new_place(), Outgoing{bytes.data, bytes.size, kind, address.c_str(), call}, one_,
           Delivery::reliable);
      return std::string();
    } catch (const std::exception& error) {
      return unsent(error);
    }
  }

 private:
  void choose(std::vector<PeerId>& peers, const Audience& audience, EventKey key,
              bool is_relayed) const;

  template <class Keep>
  static void keep_if(std::vector<PeerId>& peers, Keep keep) {
    peers.erase(
        std::remove_if(peers.begin(), peers.end(), [&keep](PeerId peer) { return !keep(peer); }),
        peers.end());
  }

  static std::string unsent(const std::exception& error);

  void send(SendOrder::Place place, const Outgoing& message, const std::vector<PeerId>& peers,
            Delivery delivery) {
    order.send(place, message, peers, delivery);
    backlogs.note_sent(peers, message.size, delivery);
  }

  const Port& port_;
  Roster& roster_;
  std::vector<PeerId> one_;
  std::vector<PeerId> spare_list_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "outbox.ipp"
#endif

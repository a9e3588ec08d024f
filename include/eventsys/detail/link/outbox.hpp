// What a link sends: each message is encoded once, for whichever peers are to get it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "events.hpp"
#include "roster.hpp"

namespace ev {
namespace detail {

class Outbox : NonCopyable {
 public:
  Outbox(const Port& port, Roster& roster, const WireLimits& limits);

  Writer writer;

  static bool is_null(const Audience& audience) noexcept {
    return audience.kind_ == Audience::Kind::chosen && !audience.wants_;
  }

  template <class WriteArguments>
  void send_event(const LinkEntry& event, EventKey key, const std::vector<PeerId>& peers,
                  Delivery delivery, WriteArguments write_arguments) {
    if (peers.empty()) return;
    const std::string unsent =
        send(MessageKind::event, event.events.address, 0, peers, delivery, [&] {
          write_head(writer, MessageType::event, 0, event.name, key);
          write_arguments(writer);
        });
    if (!unsent.empty()) port_.drop(event.name + unsent);
  }

  /// Sends an event to an audience. One that `is_relayed` never goes back to its sender.
  template <class WriteArguments>
  void send_event(const LinkEntry& event, EventKey key, const Audience& audience, bool is_relayed,
                  Delivery delivery, WriteArguments write_arguments) {
    // A predicate may send in its turn, so the list is taken out while it is in use.
    std::vector<PeerId> peers = std::move(spare_list_);
    choose(peers, audience, key, is_relayed);
    send_event(event, key, peers, delivery, write_arguments);
    spare_list_ = std::move(peers);
  }

  /// Sends what `write` writes. If that fails, it returns " could not be sent: " and the reason.
  template <class Write>
  std::string send_to_one(MessageKind kind, const std::string& address, std::uint64_t call,
                          PeerId peer, Write write) {
    one_[0] = peer;
    return roster_.has(peer) ? send(kind, address, call, one_, Delivery::reliable, write)
                             : std::string();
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

  template <class Write>
  std::string send(MessageKind kind, const std::string& address, std::uint64_t call,
                   const std::vector<PeerId>& peers, Delivery delivery, Write write) {
    if (!port_.has_transport()) return std::string();
    try {
      write();
      const Text bytes = writer.bytes();
      port_.send(Outgoing{bytes.data, bytes.size, kind, address.c_str(), call}, peers, delivery);
      note_sent(bytes.size);
      return std::string();
    } catch (const std::exception& error) {
      return std::string(" could not be sent: ") + error.what();
    }
  }

  void note_sent(std::size_t size);

  const Port& port_;
  Roster& roster_;
  std::vector<PeerId> one_;
  std::vector<PeerId> spare_list_;
  std::size_t sent_since_look_ = 0;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "outbox.ipp"
#endif

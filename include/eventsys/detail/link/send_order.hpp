// The order in which messages leave: that in which their raises began.
//
// A shared event is sent when the link's listener gets its turn, since earlier listeners may stop
// or change it. What those send meanwhile is held until then, or until the raise ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "events.hpp"
#include "port.hpp"

namespace ev {
namespace detail {

class SendOrder final : public Observer, NonCopyable {
 public:
  using Place = std::uint64_t;

  /// A place that holds back all later ones, for as long as this lives.
  class Turn : NonCopyable {
   public:
    /// Takes over the place of the innermost raise of `event`. Without one, it takes a new place.
    Turn(SendOrder& order, const LinkEntry* event);
    ~Turn() { order_.give_up(place); }

    const Place place;

   private:
    SendOrder& order_;
  };

  SendOrder(const Port& port, const NamedEvents<LinkUse>& events) noexcept;

  /// Needed before an event is shared. The bus must be open. False after reporting an error.
  bool watch(EventType& type);

  Place new_place() noexcept { return ++last_place_; }

  /// If that fails at once, it throws. If it fails later, that is a drop.
  void send(Place place, const Outgoing& message, const std::vector<PeerId>& peers,
            Delivery delivery) {
    has_come(place) ? port_.send(message, peers, delivery) : hold(place, message, peers, delivery);
  }

  std::size_t bytes_held_for(PeerId peer) const noexcept {
    return held_bytes_.get(static_cast<std::uint64_t>(peer));
  }

  // These send what cannot wait for the raise to end.

  /// For a handler that waits for an answer, or lets the peer have one.
  void release_calls() noexcept;
  /// For a peer that is about to be dropped.
  void release_for(PeerId peer) noexcept;
  /// For a link that is about to close.
  void release_all() noexcept;

  void on_raise_begin(const RaiseInfo& raise) noexcept override;
  void on_raise_end(const RaiseInfo& raise, Outcome /*outcome*/) noexcept override;

 private:
  struct Reservation {
    Place place;
    const RaiseInfo* raise;  // Null once a Turn has it.
    const LinkEntry* event;
  };

  struct Held {
    MessageKind kind;
    std::string bytes;
    std::string address;
    std::uint64_t call;
    std::vector<PeerId> peers;
    Delivery delivery;
  };

  bool has_come(Place place) const noexcept {
    return reserved_.empty() || place <= reserved_.front().place;
  }

  Place take_place(const LinkEntry* event);
  void give_up(Place place) noexcept;
  void hold(Place place, const Outgoing& message, const std::vector<PeerId>& peers,
            Delivery delivery);
  void release_due() noexcept;
  void release(const Held& held, const std::vector<PeerId>& peers) noexcept;

  const Port& port_;
  const NamedEvents<LinkUse>& events_;
  Place last_place_ = 0;
  std::vector<Reservation> reserved_;  // By place. With fibers, they may end in any order.
  std::multimap<Place, Held> held_;
  Table<std::size_t> held_bytes_;  // By peer.
  ScopedConnection observing_;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "send_order.ipp"
#endif

// A link without its templates: its life, its polls and its waits. Whoever calls in holds it by a
// shared_ptr, because any handler or callback may destroy the Link, the transport or the bus.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "../extension/foreign_errors.hpp"
#include "receiver.hpp"
#include "unhandled.hpp"

namespace ev {
namespace detail {

class LinkState : NonCopyable, public std::enable_shared_from_this<LinkState> {
 public:
  LinkState(Bus& target, Transport& transport, const WireLimits& limits, std::size_t inbox_bytes,
            std::chrono::milliseconds timeout, const PeerLimits& peer_limits);

  Port port;
  const WeakBus& bus;
  NamedEvents<LinkUse> events;
  PendingCalls calls;
  Roster roster;
  Outbox outbox;
  Receiver receiver;
  const std::chrono::milliseconds call_timeout;
  Listener subscriptions;

  bool is_open() const noexcept { return port.is_open(); }

  PeerId current_peer() const noexcept { return peer_of(port.cause()); }

  PeerStatus status(PeerId peer) const noexcept;

  /// The event's entry. Null after reporting an error.
  template <class E>
  LinkEntry* entry() {
    static_cast<void>(CanTravel<E>());
    LinkEntry* found = events.add<E>(bus);
    if (found != nullptr && found->calls.address.empty()) {
      found->fields = FieldDigest(Wire<E>::layout());
      found->events.address = "event." + found->name;
      found->calls.address = "call." + found->name;
    }
    return found;
  }

  /// Begins to take events or calls, with a guard in place of any earlier one.
  void listen(LinkEntry& event, MessageKind kind, void (*handle)(Receipt&), Guard guard);

  /// Begins to take events or calls. Any earlier guard stays.
  void listen(LinkEntry& event, MessageKind kind, void (*handle)(Receipt&)) const;

  /// False after reporting an error.
  bool is_valid(const Audience& audience, const std::string& event) const;

  /// For a handler of the event.
  template <class WriteArguments>
  void share(const LinkEntry& event, WriteArguments write_arguments) {
    if (!is_open()) return;
    Core& core = *bus.core();
    const Handling handling = Handling::of(core);
    const bool is_imported = handling.is_imported_raise(core);
    const std::shared_ptr<LinkState> held = shared_from_this();
    const SendOrder::Turn turn(outbox.order, &event);
    const Shipment shipment = {event, current_key(core), event.delivery, turn.place};
    if (!event.audience) {
      if (!is_imported) outbox.send_event(shipment, roster.present(), write_arguments);
      return;
    }
    const bool may_relay = is_same_link(handling.link, port.id()) && event.events.handle != nullptr;
    if (is_imported && !may_relay) return;
    const std::shared_ptr<const Audience> audience = event.audience;
    outbox.send_event(shipment, *audience, is_imported, write_arguments);
  }

  /// Sends the event's retained values to the peers that are here, and from now on to each that
  /// joins.
  void catch_up(LinkEntry& event, void (*collect)(RetainedValues&));

  bool drop(PeerId peer, const std::string& why);

  /// For a handler: false if its raise came in over a link.
  bool is_local_raise() const noexcept {
    return is_open() && !Handling::of(*bus.core()).is_imported_raise(*bus.core());
  }

  /// Returns its id, or 0 if it ended at once.
  std::uint64_t start_call(const LinkEntry& event, PendingCalls::Owned call);

  /// Returns once the call has ended.
  void call_and_wait(const LinkEntry& event, PendingCalls::Owned call);

  std::size_t poll();

  /// Blocks until a poll has work or `until` has come.
  bool wait(LinkClock::time_point until);

  /// Returns how many calls it ended. If a callback throws, the next close or poll ends the rest.
  std::size_t close();

  /// For the Link's destructor.
  void abandon() noexcept;

 private:
  enum class Life { running, ending, over };

  /// `take` gives an error, or nothing.
  template <class Take>
  void report(Take take) {
    if (!bus.is_open() || life_ != Life::running) return;
    const std::string error = take();
    if (!error.empty()) report_foreign(*bus.core(), error);
  }

  /// For all that may run a callback. See LinkAtWork.
  std::size_t at_work(Callback<std::size_t()> work) const;

  void pump(LinkClock::duration most);

  /// If it cannot be sent, sets how it is to end.
  void send_call(const LinkEntry& event, std::uint64_t id, PendingCall& call);

  /// A poll without its report of losses.
  std::size_t dispatch();

  std::size_t end_all_calls();
  void end_as_closed(PendingCall& call) const;

  /// Leaves what handlers' waits take meanwhile, so that a poll ends.
  std::size_t handle_taken();

  /// One step towards the end of a blocking call. Other handlers and callbacks wait their turn, but
  /// calls are served while there is depth, since the peer may need one in order to reply.
  void wait_inside_handler(std::uint64_t id);

  /// Ends the blocking calls that the batch answers, and sets the rest aside.
  void sift_batch();

  /// Their peer has left. A link that forwards has only one, since a server cannot.
  void end_blocking_calls(const std::string& why);

  Unhandled unhandled_;
  std::uint64_t last_call_ = 0;
  std::size_t dispatches_ = 0;  // Under way.
  Life life_ = Life::running;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "state.ipp"
#endif

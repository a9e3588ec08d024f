// Joins a bus to other buses, over any Transport.
//
//   ev::LocalPair pair;
//   ev::Link client(client_bus, pair.first()), server(server_bus, pair.second());
//
//   client.share<Chat>();  server.accept<Chat>();   // raised here, heard there
//
//   server.serve<Moved>();                          // its T& parameters come back
//   client.call<Moved>(x, y, 0).then([](const ev::Reply<Moved>& reply) { ... });
//
//   server.poll();  client.poll();                  // handlers and callbacks run here
//
// fields.hpp says what an event needs. Errors go to the bus's error handler. Without one, those
// that a peer may have caused go to stderr.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// First, since an error about an event lists each include that led to its check.
#include "detail/fields/describe.hpp"
#include "detail/typed/checks.hpp"
// The rest.
#include "audience.hpp"
#include "bus.hpp"
#include "call.hpp"
#include "detail/extension/ticks.hpp"
#include "fields.hpp"
#include "peer.hpp"
#include "peer_transport.hpp"
#include "reply.hpp"
#include "transport.hpp"
#include "wire.hpp"

namespace ev {
namespace detail {

/// The overloads of `share` deduce their parameter, so that `share<E>({})` and `&Link::share<E>`
/// mean the one that takes a priority.
template <class From, class To>
using IfConverts = typename std::enable_if<std::is_convertible<From, To>::value, bool>::type;

}  // namespace detail

/// The last, optional argument of a Link's constructor.
struct LinkOptions {
  /// For each message that is sent or received.
  WireLimits limits;
  /// Room for messages that wait for a poll. Each takes its size, its addresses and up to 64 bytes.
  /// The batch that is being polled may take as much again.
  std::size_t inbox_bytes = detail::default_inbox_bytes;
  /// For `forward`, and for calls that set none.
  std::chrono::milliseconds call_timeout{5000};
  /// What a server allows each of its peers, in place of `inbox_bytes`. A client uses only
  /// `send_backlog_bytes`.
  PeerLimits peer_limits{};
};

/// Like its bus, a link is for one thread at a time. The link, the bus and the transport may be
/// destroyed in any order, also by a handler or callback. Repeating `share`, `accept`, `serve` or
/// `forward` for an event only replaces the audience, delivery or guard that the new call gives, or
/// adds `catch_up`. On a closed link those four do nothing.
class Link {
 public:
  /// A transport serves one link in its life.
  Link(Bus& bus, Transport& transport, const LinkOptions& options = LinkOptions());
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  /// Closes. The callbacks that this runs must not throw, and calls that they make are discarded.
  ~Link();

  /// Sends out each `E` that is raised on this bus, with its key, except those that came in over a
  /// link. The link listens at the priority `level`, so an earlier listener can stop the event.
  /// `Bus::clear` leaves the sharing, and `Bus::clear_listeners<E>` ends it.
  ///
  /// Peers hear shared events in the order in which their raises began. So what earlier listeners
  /// send is held until the event has left or was stopped. Only a handler that polls, waits or
  /// forwards lets its calls and replies go ahead. `drop` and `close` first send what is held.
  template <class E>
  void share(int level = 0) {
    share_with<detail::Bare<E>>(nullptr, nullptr, priority(level));
  }

  /// Shares `E` with a Delivery. Only a PeerTransport heeds that; other transports ignore it.
  template <class E, class How, detail::IfConverts<How, Delivery> = true>
  void share(How delivery, int level = 0) {
    const Delivery chosen = delivery;
    share_with<detail::Bare<E>>(nullptr, &chosen, priority(level));
  }

  /// Shares `E` with an Audience, a PeerId or a predicate. If this link accepts `E` too, it relays
  /// each `E` from a peer to the audience, but never back to that peer or out by another link. An
  /// event is encoded once, however many get it.
  template <class E, class Who, detail::IfConverts<Who, Audience> = true>
  void share(Who audience, Delivery delivery = Delivery::reliable, int level = 0) {
    Audience chosen = std::move(audience);
    share_with<detail::Bare<E>>(&chosen, &delivery, priority(level));
  }

  /// These four take a subscription's options in place of the priority. With `catch_up`, each peer
  /// in the audience is sent what the bus retains of `E`, reliably: now, or first of all when it
  /// joins. A predicate is asked about a new peer after the listeners of PeerJoined have run. A
  /// retained value is sent even if it came from a client, or a later listener stopped it. A newer
  /// unreliable event can overtake it.
  template <class E, class Given, detail::IfConverts<Given, Options> = true>
  void share(Given options) {
    share_catching_up<detail::Bare<E>>(nullptr, nullptr, options);
  }
  template <class E, class How, detail::IfConverts<How, Delivery> = true>
  void share(How delivery, Options options) {
    const Delivery chosen = delivery;
    share_catching_up<detail::Bare<E>>(nullptr, &chosen, options);
  }
  template <class E, class Who, detail::IfConverts<Who, Audience> = true>
  void share(Who audience, Options options) {
    share<E>(std::move(audience), Delivery::reliable, options);
  }
  template <class E, class Who, detail::IfConverts<Who, Audience> = true>
  void share(Who audience, Delivery delivery, Options options) {
    Audience chosen = std::move(audience);
    share_catching_up<detail::Bare<E>>(&chosen, &delivery, options);
  }

  /// For sending single events, which need not be shared: `link.to(peer).send<E>(arguments...)`.
  Recipients to(Audience audience, Delivery delivery = Delivery::reliable);

  /// Raises on this bus each `E` that a peer shares. A server refuses one at a key other than its
  /// sender's PeerId, unless it has a guard, and always one that holds NaN or infinity. If a
  /// server's listener throws, that is reported and the sender is dropped. If a task throws, the
  /// peer that started it is dropped, not the one that woke it.
  template <class E>
  void accept() {
    detail::LinkEntry* event = entry<detail::Bare<E>>();
    if (event != nullptr)
      state_->listen(*event, MessageKind::event, &detail::accept_event<detail::Bare<E>>);
  }

  /// Raises an `E` that a peer shares only if `allows(peer, key, parameters...)` is true. A struct
  /// event is one parameter. No listener or observer sees what the guard refuses. It must be
  /// copyable, and may do all that a handler may. If it throws, that counts as a listener's
  /// exception.
  template <class E, class Allows>
  void accept(Allows allows) {
    using Event = detail::Bare<E>;
    detail::LinkEntry* event = entry<Event>();
    if (event == nullptr) return;
    state_->listen(*event, MessageKind::event, &detail::accept_event<Event>,
                   detail::make_guard<Event>(detail::CanGuard<Event, Allows>(), std::move(allows)));
  }

  /// Answers calls of `E`: raises it on this bus, and sends back its `T&` parameters. A server
  /// checks them as for `accept`. An exception from a handler ends the call, not `poll`. The caller
  /// gets its text, unless this is a server, which reports it to the bus. A call is answered even
  /// if nobody listens.
  template <class E>
  void serve() {
    detail::LinkEntry* event = entry<detail::Bare<E>>();
    if (event != nullptr)
      state_->listen(*event, MessageKind::call, &detail::serve_call<detail::Bare<E>>);
  }

  /// Answers the calls of `E` that a guard allows, as for `accept`. A call that it refuses ends as
  /// `dropped`.
  template <class E, class Allows>
  void serve(Allows allows) {
    using Event = detail::Bare<E>;
    detail::LinkEntry* event = entry<Event>();
    if (event == nullptr) return;
    state_->listen(*event, MessageKind::call, &detail::serve_call<Event>,
                   detail::make_guard<Event>(detail::CanGuard<Event, Allows>(), std::move(allows)));
  }

  /// Prepares a call. Arguments are as for `Bus::raise` and are copied now; a `T&` parameter takes
  /// any value to start from, and its result is in the reply.
  template <class E = detail::Deduced, class... Args>
  Call<detail::EventOf<E, Args...>> call(Args&&... args) {
    using Event = detail::EventOf<E, Args...>;
    return Call<Event>(
        state_, detail::make_values<Event>(detail::CanCall<Event, Args...>(),
                                           std::is_void<typename detail::Form<Event>::Signature>(),
                                           std::forward<Args>(args)...));
  }

  /// Turns each local raise of `E` into a call, so that a raiser gets its `T&` parameters back with
  /// no change to its code. The raise blocks until the call ends, and polls this link meanwhile.
  /// Inside a handler or callback of this link it only serves calls, and all else waits its turn.
  /// What waits has room for twice `inbox_bytes`. The calls overtake it, since the peer may need
  /// one in order to answer, and nest up to half of the bus's limit.
  ///
  /// Nobody serving is like nobody listening. Any other failure is reported as `poll` does, and
  /// leaves the parameters as they were. A server cannot forward, since any client could then hold
  /// it up.
  template <class E>
  void forward(int level = 0) {
    using Event = detail::Bare<E>;
    detail::LinkEntry* event = entry<Event>();
    if (event == nullptr) return;
    if (state_->port.is_server()) {
      return state_->bus.report("a server cannot forward " + event->name +
                                ", since any client could hold it up. Use call.");
    }
    subscribe<Event>(event->forwarding, detail::Forwarder<Event>{state_, event}, priority(level));
  }

  /// Raises the events, serves the calls and runs the callbacks that are waiting, and returns how
  /// many. Last, it reports any new drops, clients' mistakes and a transport's failure: to the
  /// bus's error handler if one was set, or else to stderr, at most five lines a second for each
  /// bus. A server reports exceptions from handlers and callbacks so too. On other links they leave
  /// by `poll`, and the rest wait for the next.
  std::size_t poll();

  /// Sends now the messages that a PeerTransport has gathered, which otherwise leave with the next
  /// poll. Call it at the end of a frame. With other transports it does nothing.
  void flush() { state_->port.flush(); }

  /// Whose event, call, reply, PeerJoined or PeerLeft caused what is being handled, through any
  /// raises, posts and timers. A task keeps the peer that started it. Otherwise `PeerId::none`.
  /// For that, the task's first wait must be on this link's bus. Any other task has the peer of
  /// whatever ended its wait, a wait's predicate has that of the event, and mail has none.
  PeerId current_peer() const noexcept { return state_->current_peer(); }

  /// A server's admitted peers, oldest first. A client has `PeerId::server` until the connection
  /// ends, also before it is admitted. Empty if the link is closed or has no PeerTransport. During
  /// a replay, a server has the recorded ones.
  std::vector<PeerId> peers() const;

  /// How the connection to a peer is doing, so that a game can pace what it sends. All zeros if
  /// there is no such peer.
  PeerStatus status(PeerId peer) const noexcept { return state_->status(peer); }

  /// Has `poll` ask `hook` about each client that connects to this server; without one, all get in.
  /// Until then nothing is taken from the client or sent to it. If the hook throws, that is
  /// reported and the client is refused. A poll inside the hook does nothing. It is an error if the
  /// hook is null, or if this link is no server's.
  void admit(AdmissionHook hook);

  /// Ends a peer's connection. Nothing more is taken from it, and a poll raises its PeerLeft. It
  /// gets what was sent before, and up to 1,024 bytes of `why`. False if there is no such peer.
  bool drop(PeerId peer, const std::string& why = "it was dropped");

  /// Blocks until `poll` has work or the link is closed, and keeps the connections alive even if
  /// that is so already. False if the time ran out first. NaN and infinity are errors.
  template <class Rep, class Period>
  bool wait_for(std::chrono::duration<Rep, Period> timeout) {
    const detail::Ticks wait = detail::ticks_of(timeout);
    if (wait.is_finite()) return state_->wait(detail::deadline_after(wait));
    state_->bus.report(detail::not_finite("Link::wait_for"));
    return false;
  }

  /// Closes the transport, discards what waits, and ends every call with `link_closed`.
  void close();

  /// False after `close`, once the bus is gone, and once a poll has found the transport closed.
  bool is_open() const noexcept { return state_->is_open(); }

  /// How many messages were lost here: for lack of room, as unreadable, or as unsendable.
  std::uint64_t dropped() const noexcept { return state_->port.dropped(); }

  /// How many events and calls arrived that this link does not accept or serve, and how many
  /// replies came too late.
  std::uint64_t ignored() const noexcept { return state_->receiver.ignored; }

  /// How many messages a guard or a server's own checks refused. An event or call that fails those
  /// checks is also reported, as drops are. A reply that holds NaN or infinity counts too, and its
  /// call ends as `dropped`.
  std::uint64_t refused() const noexcept { return state_->receiver.refused; }

 private:
  template <class E>
  detail::LinkEntry* entry() {
    static_cast<void>(detail::CanTravel<E>());
    const std::shared_ptr<detail::LinkState> state = state_;
    return state->is_open() ? state->entry<E>() : nullptr;
  }

  /// Null if it is not shared.
  template <class E>
  detail::LinkEntry* share_with(Audience* audience, const Delivery* delivery, Options options) {
    const std::shared_ptr<detail::LinkState> state = state_;
    detail::LinkEntry* event = entry<E>();
    if (event == nullptr || (audience != nullptr && !state->is_valid(*audience, event->name)))
      return nullptr;
    const bool is_new = !event->sharing.connected();
    std::shared_ptr<const Audience> other(audience != nullptr ? new Audience(std::move(*audience))
                                                              : nullptr);
    if (is_new || audience != nullptr) event->audience.swap(other);
    if (is_new || delivery != nullptr)
      event->delivery = delivery != nullptr ? *delivery : Delivery::reliable;
    if (!is_new) return event;
    event->collect = nullptr;
    if (!state->outbox.order.watch(detail::TypeOf<E>::value)) return nullptr;
    subscribe<E>(event->sharing, detail::Sharer<E>{state.get(), event}, options);
    return event;
  }

  template <class E>
  void share_catching_up(Audience* audience, const Delivery* delivery, Options options) {
    const std::shared_ptr<detail::LinkState> state = state_;
    detail::OptionBits bits = detail::bits_of(options);
    const bool wants_retained = (bits.flags & detail::catches_up) != 0;
    bits.flags &= ~unsigned{detail::catches_up};  // They are for each peer, not for the listener.
    detail::LinkEntry* event = share_with<E>(audience, delivery, Options(bits));
    if (event != nullptr && wants_retained) state->catch_up(*event, &detail::Collector<E>::collect);
  }

  template <class E, class Handler>
  void subscribe(Connection& connection, Handler handler, Options options) {
    if (connection.connected()) return;
    const std::shared_ptr<detail::LinkState> state = state_;
    connection = state->bus.at(EventKey())
                     .subscribe<E>(std::move(handler), options | detail::surviving_clear);
    state->subscriptions.own(connection);
  }

  std::shared_ptr<detail::LinkState> state_;
};

}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "detail/link/link.ipp"
#endif

EVENTSYS_END_HEADER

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
// wire.hpp says what an event needs. Errors go to the bus's error handler.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "bus.hpp"
#include "detail/link/typed.hpp"
#include "reply.hpp"
#include "transport.hpp"
#include "wire.hpp"

#if defined(__cpp_impl_coroutine)
#include <coroutine>

#include "detail/coro/task_state.hpp"
#endif

namespace ev {

struct LinkOptions {
  WireLimits limits;
  /// Room for messages that wait for a poll. Each takes its size, its addresses and up to 64 bytes.
  std::size_t inbox_bytes = detail::default_inbox_bytes;
  /// For `forward`, and for calls that set none.
  std::chrono::milliseconds call_timeout{5000};
};

/// A call that is yet to be sent, from `Link::call`. Send it with `then`, or in C++20 with
/// `co_await`, which gives the `Reply<E>`. Destroying a waiting coroutine discards the reply.
template <class E>
class EVENTSYS_MUST_USE Call {
 public:
  /// Raises it at this key on the serving bus.
  Call at(EventKey key) && {
    key_ = key;
    return std::move(*this);
  }

  /// Replaces `LinkOptions::call_timeout`.
  Call timeout(std::chrono::milliseconds wait) && {
    timeout_ = wait;
    return std::move(*this);
  }

  /// Sends the call. `callback` may be move-only, and gets the `Reply<E>` exactly once: in a later
  /// poll, or when the link is closed or destroyed.
  template <class Callback>
  void then(Callback&& callback) && {
    const std::shared_ptr<detail::LinkState> link = std::move(link_);
    if (!link) return;
    if (detail::is_null(static_cast<const typename std::decay<Callback>::type&>(callback))) {
      return link->bus.report("a null callback cannot end a call of " + event_->name + ".");
    }
    link->start_call(*event_, detail::make_call<E>(key_, timeout_, std::move(values_),
                                                   std::forward<Callback>(callback)));
  }

  Call(Call&&) = default;
  Call& operator=(Call&&) = default;

 private:
  friend class Link;
  using Values = typename detail::Wire<E>::Values;

  Call(std::shared_ptr<detail::LinkState> link, Values&& values)
      : timeout_(link->call_timeout), event_(link->entry<E>()), values_(std::move(values)) {
    if (event_ != nullptr) link_ = std::move(link);
  }

  std::chrono::milliseconds timeout_;
  const detail::LinkEntry* event_;
  Values values_;
  std::shared_ptr<detail::LinkState> link_;  // Null once sent, or after an error at set-up.
  EventKey key_;
};

/// Like its bus, a link is for one thread at a time. The link, the bus and the transport may be
/// destroyed in any order, also by a handler or callback. Naming an event again does nothing, and
/// nor does naming one to a closed link.
class Link {
 public:
  /// A transport serves one link in its life.
  Link(Bus& bus, Transport& transport, const LinkOptions& options = LinkOptions())
      : state_(new detail::LinkState(bus, transport, options.limits, options.inbox_bytes,
                                     options.call_timeout)) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  /// Closes. The callbacks that this runs must not throw, and calls that they make are discarded.
  ~Link() { state_->abandon(); }

  /// Sends out each `E` that is raised on this bus, with its key, except those that came in over a
  /// link. The link is a listener of this priority, so an earlier one can stop the event.
  template <class E>
  void share(int level = 0) {
    using Event = detail::Bare<E>;
    detail::LinkEntry* event = entry<Event>();
    if (event != nullptr) {
      subscribe<Event>(event->sharing, detail::Sharer<Event>{state_.get(), event}, level);
    }
  }

  /// Raises on this bus each `E` that a peer shares.
  template <class E>
  void accept() {
    detail::LinkEntry* event = entry<detail::Bare<E>>();
    if (event != nullptr && event->accept == nullptr &&
        state_->listen(MessageKind::event, event->event_address)) {
      event->accept = &detail::Wire<detail::Bare<E>>::play;
    }
  }

  /// Answers calls of `E`: raises it on this bus, and sends back its `T&` parameters. An exception
  /// from a handler goes to the caller, not to `poll`.
  template <class E>
  void serve() {
    detail::LinkEntry* event = entry<detail::Bare<E>>();
    if (event != nullptr && event->serve == nullptr &&
        state_->listen(MessageKind::call, event->call_address)) {
      event->serve = &detail::serve_call<detail::Bare<E>>;
    }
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
  /// Nobody serving is like nobody listening; any other failure is an error.
  template <class E>
  void forward(int level = 0) {
    using Event = detail::Bare<E>;
    detail::LinkEntry* event = entry<Event>();
    if (event != nullptr) {
      subscribe<Event>(event->forwarding, detail::Forwarder<Event>{state_, event}, level);
    }
  }

  /// Raises the events, serves the calls and runs the callbacks that are waiting, and returns how
  /// many. Last, it reports any new drops as one error, and a transport's failure as another. If a
  /// handler or callback throws, the rest wait for the next poll.
  std::size_t poll() {
    const std::shared_ptr<detail::LinkState> state = state_;
    const std::size_t handled = state->dispatch();
    state->report_losses();
    return handled;
  }

  /// Blocks until `poll` has work or the link is closed. False if the time ran out first. NaN and
  /// infinity are errors.
  template <class Rep, class Period>
  bool wait_for(std::chrono::duration<Rep, Period> timeout) {
    const detail::Ticks wait = detail::ticks_of(timeout);
    if (wait.is_finite()) return state_->wait(detail::deadline_after(wait));
    state_->bus.report(detail::not_finite("Link::wait_for"));
    return false;
  }

  /// Closes the transport, discards what waits, and ends every call with `link_closed`.
  void close() { std::shared_ptr<detail::LinkState>(state_)->close(); }

  /// False after `close`, once the bus is gone, and once a poll has found the transport closed.
  bool is_open() const noexcept { return state_->is_open(); }

  /// How many messages were lost here: for lack of room, as unreadable, or as unsendable.
  std::uint64_t dropped() const noexcept { return state_->dropped(); }

  /// How many events and calls arrived that were not named, and replies that came too late.
  std::uint64_t ignored() const noexcept { return state_->ignored; }

 private:
  template <class E>
  detail::LinkEntry* entry() {
    const std::shared_ptr<detail::LinkState> state = state_;
    return state->is_open() ? state->entry<E>() : nullptr;
  }

  template <class E, class Handler>
  void subscribe(Connection& connection, Handler handler, int level) {
    if (connection.connected()) return;
    const std::shared_ptr<detail::LinkState> state = state_;
    connection = state->bus.at(EventKey()).subscribe<E>(std::move(handler), priority(level));
    state->subscriptions.own(connection);
  }

  std::shared_ptr<detail::LinkState> state_;
};

#if defined(__cpp_impl_coroutine)
namespace detail {

template <class E>
class CallAwaiter : NonCopyable {
 public:
  explicit CallAwaiter(Call<E>&& call) : call_(std::move(call)) {}
  ~CallAwaiter() { *self_ = nullptr; }

  bool await_ready() const noexcept { return false; }

  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    std::move(call_).then([self = self_](Reply<E>&& reply) {
      if (*self == nullptr) return;
      (*self)->reply_ = std::move(reply);
      (*self)->ended_ = true;
      resume((*self)->sleeper_);
    });
    sleeper_ = sleeper_of(coroutine);
    return !ended_;  // A call whose link is gone ends at once.
  }

  Reply<E> await_resume() { return std::move(reply_); }

 private:
  Call<E> call_;
  Reply<E> reply_;
  bool ended_ = false;
  Sleeper sleeper_;
  std::shared_ptr<CallAwaiter*> self_{new CallAwaiter*(this)};
};

}  // namespace detail

template <class E>
detail::CallAwaiter<E> operator co_await(Call<E>&& call) {
  return detail::CallAwaiter<E>(std::move(call));
}
#endif

}  // namespace ev

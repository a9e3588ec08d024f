// What a Link is about to send: a call, or an event for some of its peers.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <chrono>
#include <memory>
#include <type_traits>
#include <utility>

#include "detail/link/typed.hpp"
#include "reply.hpp"

#if EVENTSYS_HAS_COROUTINES
#include <coroutine>

#include "detail/coro/cancel.hpp"
#endif

namespace ev {
namespace detail {
template <class E>
class CallAwaiter;
}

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

  /// On a server: the peer that is to serve the call. The default is `Link::current_peer()`; if
  /// that is none, the call ends as `nobody_serving`. Only that peer can answer. If it leaves, the
  /// call ends as `link_closed`.
  Call to(PeerId peer) && {
    peer_ = peer;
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
    link->start_call(*event_, detail::make_call<E>(peer_, key_, timeout_, std::move(values_),
                                                   std::forward<Callback>(callback)));
  }

  Call(Call&&) = default;
  Call& operator=(Call&&) = default;

 private:
  friend class Link;
  friend class detail::CallAwaiter<E>;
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
  PeerId peer_ = PeerId::none;
};

/// Sends events to some of a link's peers, from `Link::to`. It may be kept and copied, and may
/// outlive the link. It does nothing once the link is closed.
class Recipients {
 public:
  /// A copy whose events are raised at `key` on the peers' buses.
  Recipients at(EventKey key) const {
    Recipients keyed = *this;
    keyed.key_ = key;
    return keyed;
  }

  /// Sends one event, without raising it on this bus. The peers must `accept` it. Arguments are as
  /// for `Link::call`.
  template <class E = detail::Deduced, class... Args>
  void send(Args&&... args) const {
    using Event = detail::EventOf<E, Args...>;
    const Recipients held = *this;  // A predicate or an error handler may destroy this.
    const typename detail::Wire<Event>::Values values = detail::make_values<Event>(
        detail::CanCall<Event, Args...>(), std::is_void<typename detail::Form<Event>::Signature>(),
        std::forward<Args>(args)...);
    const detail::LinkEntry* event = held.link_->is_open() ? held.link_->entry<Event>() : nullptr;
    if (event == nullptr || !held.link_->is_valid(*held.audience_, event->name)) return;
    const detail::SendOrder::Turn turn(held.link_->outbox.order, nullptr);
    held.link_->outbox.send_event(
        detail::Shipment{*event, held.key_, held.delivery_, turn.place}, *held.audience_, false,
        [&values](detail::Writer& writer) { detail::Wire<Event>::write(writer, values); });
  }

 private:
  friend class Link;

  Recipients(std::shared_ptr<detail::LinkState> link, Audience&& audience, Delivery delivery)
      : link_(std::move(link)), audience_(new Audience(std::move(audience))), delivery_(delivery) {}

  std::shared_ptr<detail::LinkState> link_;
  std::shared_ptr<const Audience> audience_;
  Delivery delivery_;
  EventKey key_;
};

#if EVENTSYS_HAS_COROUTINES
namespace detail {

template <class E>
class CallAwaiter : NonCopyable {
 public:
  explicit CallAwaiter(Call<E>&& call) : call_(std::move(call)) {}
  ~CallAwaiter() { *self_ = nullptr; }

  bool await_ready() const noexcept { return false; }

  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> coroutine) {
    const Sleeper sleeper = sleeper_of(coroutine);
    if (sleeper.task != nullptr && call_.link_) sleeper.task->note_wait({call_.link_->bus.core()});
    std::move(call_).then([self = self_](Reply<E>&& reply) {
      if (*self == nullptr) return;
      (*self)->reply_ = std::move(reply);
      (*self)->ended_ = true;
      resume((*self)->sleeper_);
    });
    sleeper_ = sleeper;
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

EVENTSYS_END_HEADER

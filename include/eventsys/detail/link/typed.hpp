// The parts of a link that are made for each event type.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "state.hpp"

namespace ev {
namespace detail {

template <class Signature, std::size_t At = 0, class Found = Indices<>>
struct WritableIndices {
  using Type = Found;
};
template <class First, class... Rest, std::size_t At, std::size_t... Found>
struct WritableIndices<Types<First, Rest...>, At, Indices<Found...>>
    : WritableIndices<Types<Rest...>, At + 1,
                      Select<IsWritable<First>::value, Indices<Found..., At>, Indices<Found...>>> {
};

/// Which of an event's parameters come back in a reply.
template <class E>
using Results = typename WritableIndices<typename Wire<E>::Signature>::Type;

template <class E>
bool read_and_check(Receipt& receipt, typename Wire<E>::Values& values) {
  Wire<E>::read(receipt.reader, values);
  return receipt.let_in(&values, [&values](Writer& writer) { Wire<E>::write(writer, values); });
}

template <class E>
void accept_event(Receipt& receipt) {
  typename Wire<E>::Values values;
  if (read_and_check<E>(receipt, values)) Wire<E>::raise(receipt.bus(), values);
}

template <class E>
void serve_call(Receipt& receipt) {
  typename Wire<E>::Values values;
  if (!read_and_check<E>(receipt, values)) return;
  const bool stopped = Wire<E>::raise(receipt.bus(), values);
  write_head(receipt.writer, MessageType::reply, receipt.call);
  receipt.writer.boolean(stopped);
  spread_over(ReadFields{EncodeArray{receipt.writer}, nullptr}, values, Results<E>());
}

template <class Allows, class Values, class = void>
struct IsGuard : std::false_type {};
template <class Allows, class... Values>
struct IsGuard<
    Allows, std::tuple<Values...>,
    typename std::enable_if<std::is_convertible<
        decltype(std::declval<Allows&>()(PeerId(), EventKey(), std::declval<const Values&>()...)),
        bool>::value>::type> : std::true_type {};

template <bool Fits>
struct GuardFits : Flag<Fits> {
  static_assert(
      Fits,
      "eventsys: a guard takes an ev::PeerId, an ev::EventKey and the event's parameters, "
      "by const reference or by value, and returns a bool");
};

template <class E, class Allows>
using CanGuard = GuardFits<IsGuard<Allows, typename Wire<E>::Values>::value>;

template <class E, class Allows>
struct TypedGuard {
  Allows allows;

  bool operator()(PeerId peer, EventKey key, const void* values) {
    return ask(peer, key, *static_cast<const typename Wire<E>::Values*>(values),
               typename Wire<E>::Each());
  }

  template <std::size_t... I>
  bool ask(PeerId peer, EventKey key, const typename Wire<E>::Values& values, Indices<I...>) {
    static_cast<void>(values);
    return allows(peer, key, std::get<I>(values)...);
  }
};

/// Empty if `allows` is null.
template <class E, class Allows>
Guard make_guard(std::true_type /*fits*/, Allows allows) {
  if (detail::is_null(allows)) return nullptr;
  return TypedGuard<E, Allows>{std::move(allows)};
}
template <class E, class Allows>
Guard make_guard(std::false_type, const Allows&);

template <class E, class Callback>
class TypedCall final : public PendingCall {
 public:
  template <class From>
  TypedCall(typename Wire<E>::Values&& values, From&& callback)
      : callback_(std::forward<From>(callback)) {
    reply_.values = std::move(values);
  }

  void write_arguments(Writer& writer) const override { Wire<E>::write(writer, reply_.values); }

  void read_results(Reader& reader) override {
    reply_.stopped = reader.boolean();
    spread_over(WriteListedFields{DecodeArray(reader), nullptr}, reply_.values, Results<E>());
  }

  void end(CallStatus status, std::string error) override {
    reply_.status = status;
    reply_.error = std::move(error);
    callback_(std::move(reply_));
  }

 private:
  Reply<E> reply_;
  Callback callback_;
};

template <class E, class Callback>
PendingCalls::Owned make_call(PeerId peer, EventKey key, std::chrono::milliseconds timeout,
                              typename Wire<E>::Values&& values, Callback&& callback) {
  PendingCalls::Owned call(new TypedCall<E, typename std::decay<Callback>::type>(
      std::move(values), std::forward<Callback>(callback)));
  call->peer = peer;
  call->key = key;
  call->timeout = timeout;
  return call;
}

/// A call's arguments are those of a raise, except that a `T&` parameter takes any value.
template <class E, class... Args>
using CanCall =
    Flag<Accepted<MakerOf<E, Args...>::for_raise() == ArgumentError::count ? ArgumentError::count
                  : MakerOf<E, Args...>::for_raise() == ArgumentError::none ||
                          std::is_constructible<typename Wire<E>::Values, Args...>::value
                      ? ArgumentError::none
                      : ArgumentError::type>::value>;

template <class E>
struct CopyEvent {
  std::tuple<E>& values;
  bool operator()(const E& event) const {
    std::get<0>(values) = event;
    return true;
  }
};

template <class E, class... Args>
typename Wire<E>::Values make_values(std::true_type, std::false_type /*struct*/, Args&&... args) {
  return typename Wire<E>::Values(std::forward<Args>(args)...);
}
template <class E, class... Args>
std::tuple<E> make_values(std::true_type, std::true_type /*struct*/, Args&&... args) {
  std::tuple<E> values;
  MakerOf<E, Args...>::with_view(CopyEvent<E>{values}, std::forward<Args>(args)...);
  return values;
}
template <class E, class... Args>
typename Wire<E>::Values make_values(std::false_type, Args&&...);

/// The listener that sends an event out. The link ends its subscription before it goes.
template <class E>
struct Sharer {
  LinkState* link;
  const LinkEntry* event;

  template <class... Seen>
  void operator()(const Seen&... seen) const {
    link->share(*event, [&](Writer& writer) {
      typename Arguments<E>::Read{EncodeArray{writer}, nullptr}(seen...);
    });
  }
};

/// The listener that lives only to be given an event's retained values.
template <class E>
struct Collector {
  RetainedValues* values;

  static void collect(RetainedValues& into) {
    into.bus().subscribe<E>(Collector{&into}, catch_up).disconnect();
  }

  template <class... Seen>
  void operator()(const Seen&... seen) const {
    values->add([&](Writer& writer) {
      typename Arguments<E>::Read{EncodeArray{writer}, nullptr}(seen...);
    });
  }
};

/// The listener that turns a raise into a call, and waits for its end.
template <class E>
struct Forwarder {
  std::weak_ptr<LinkState> weak_link;
  const LinkEntry* event;

  template <class... Seen>
  Flow operator()(Seen&... seen) const {
    const std::shared_ptr<LinkState> link = weak_link.lock();
    if (!link->is_local_raise() || !may_deliver(*link->bus.core(), "Link::poll")) {
      return Flow::pass;
    }

    // Shared, since the call outlives this frame if a handler throws during the wait.
    const std::shared_ptr<Reply<E>> awaited(new Reply<E>);
    link->call_and_wait(
        *event, make_call<E>(PeerId::none, current_key(*link->bus.core()), link->call_timeout,
                             typename Wire<E>::Values(seen...),
                             [awaited](Reply<E>&& ended) { *awaited = std::move(ended); }));

    Reply<E>& reply = *awaited;
    if (reply) {
      copy_back(std::tie(seen...), reply.values, Results<E>());
    } else if (reply.status != CallStatus::nobody_serving && link->bus.is_open()) {
      report_foreign(*link->bus.core(), reply.error.substr(std::strlen("eventsys: ")));
    }
    return reply && reply.stopped ? Flow::stop : Flow::pass;
  }

 private:
  template <class Seen, std::size_t... I>
  static void copy_back(const Seen& seen, typename Wire<E>::Values& values, Indices<I...>) {
    static_cast<void>(seen);
    static_cast<void>(values);
    std::tie(std::get<I>(seen)...) = std::forward_as_tuple(std::move(std::get<I>(values))...);
  }
};

}  // namespace detail
}  // namespace ev

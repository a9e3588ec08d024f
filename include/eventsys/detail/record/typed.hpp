// The part of a replayer that is made for each event type.
#pragma once

#include <type_traits>
#include <utility>

#include "../wire/event.hpp"
#include "tracked.hpp"

namespace ev {
namespace detail {

template <class E, class... Values>
void post_values(std::true_type /*can be posted*/, KeyedBus bus, RecordKind kind,
                 Values&... values) {
  if (kind == RecordKind::post) return bus.post<E>(std::move(values)...);
  bus.post_latest<E>(std::move(values)...);
}

template <class E, class... Values>
void post_values(std::false_type, KeyedBus, RecordKind, Values&...) {
  throw WireFault("it was posted, which its declaration now forbids");
}

template <class E>
struct PostAt {
  KeyedBus bus;
  RecordKind kind;

  template <class... Values>
  void operator()(Values&... values) const {
    using CanPost = Flag<MakerOf<E, Values...>::for_post() == ArgumentError::none>;
    detail::post_values<E>(CanPost(), bus, kind, values...);
  }
};

/// Reads all of an event, and only then raises or posts it.
template <class E>
void play_recorded(const RecordedEvent& event) {
  typename Wire<E>::Values values;
  Wire<E>::read(event.arguments, values, event.written);
  if (event.head.is_post()) {
    return spread_over(PostAt<E>{event.bus, event.head.kind}, values, typename Wire<E>::Each());
  }
  event.raise(
      Wire<E>::has_writable(), [&] { return Wire<E>::raise(event.bus, values); },
      [&values](Writer& writer) { Wire<E>::write(writer, values); });
}

template <class E>
ReplayedType replayed_type() noexcept {
  return ReplayedType{&play_recorded<E>, &Wire<E>::layout, &Wire<E>::write_payload,
                      &EventFields<E>::write_payload, &Wire<E>::is_writable};
}

}  // namespace detail
}  // namespace ev

// The typed front of raise and post: checks arguments, then hands the core a pointer or a Parcel.
#pragma once

#include <type_traits>
#include <utility>

#include "payload.hpp"
#include "posting.hpp"

namespace ev {
namespace detail {

/// The default for an event's template argument: take it from the one function argument.
struct Deduced;

template <class E, class... Args>
struct Named {
  using Type = Bare<E>;
};
template <class Arg>
struct Named<Deduced, Arg> {
  using Type = Bare<Arg>;
};
template <class E, class... Args>
using EventOf = typename Named<E, Args...>::Type;

/// Says why a call is wrong. Callers then skip the real work, so that this is the only error.
template <Misfit Why>
struct Accepted : Flag<Why == Misfit::none> {
  static_assert(Why != Misfit::count, "eventsys: Incorrect arguments number for this event");
  static_assert(Why != Misfit::type,
                "eventsys: the arguments do not convert to this event's parameters");
  static_assert(Why != Misfit::fields,
                "eventsys: Incorrect arguments number or types for this event's fields");
  static_assert(Why != Misfit::temporary,
                "eventsys: a T& parameter needs a writable variable, not a temporary or a const");
  static_assert(Why != Misfit::writable,
                "eventsys: an event with a writable T& parameter can only be raised, not stored");
  static_assert(Why != Misfit::slicing,
                "eventsys: storing a derived object as its base would slice it");
  static_assert(Why != Misfit::not_copyable,
                "eventsys: storing this event needs a copy that its type forbids; try std::move");
};

template <class E, class... Args>
using MakerOf = typename Form<E>::template Maker<Args...>;

template <class E, class... Args>
using CanRaise = Flag<Accepted<MakerOf<E, Args...>::for_raise()>::value>;
template <class E, class... Args>
using CanStore = Flag<Accepted<MakerOf<E, Args...>::for_post()>::value>;

/// Stands in for the Maker of a call that has been refused.
struct NoMaker {
  template <class... Args>
  static bool with_view(Args&&...) {
    return false;
  }
};

template <class E, class... Args>
using RaiseMaker = Select<CanRaise<E, Args...>::value, MakerOf<E, Args...>, NoMaker>;

/// Erases a view's type early, so that what inlines is compiled once and not for each event.
struct AnyView {
  template <class View>
  EVENTSYS_INLINE AnyView(const View& view) noexcept
      : address(&reinterpret_cast<const char&>(view)) {}
  const void* address;
};

template <bool Keyed>
struct RaiseView {
  Core& core;
  EventType& type;
  EventKey key;

  EVENTSYS_INLINE bool operator()(AnyView view) const {
    return Keyed ? raise_now(core, type, view.address, key) : raise_now(core, type, view.address);
  }
};

template <class Stored>
void destroy_stored(void* payload) {
  static_cast<Stored*>(payload)->~Stored();
}

/// Calls `use` with a Parcel that will build the event from `args`.
template <class E, class Use, class... Args>
EVENTSYS_INLINE auto with_parcel(std::true_type, Use use, Args&&... args)
    -> decltype(use(std::declval<const Parcel&>())) {
  using Stored = typename Form<E>::Stored;
  static_assert(sizeof(Stored) <= largest_payload, "eventsys: a stored event is at most 1 GiB");
  auto build = [&](void* where) { MakerOf<E, Args...>::store(where, std::forward<Args>(args)...); };
  return use(
      Parcel{&TypeOf<E>::value, sizeof(Stored), alignof(Stored),
             std::is_trivially_destructible<Stored>::value ? nullptr : &destroy_stored<Stored>,
             [](void* where, void* context) { (*static_cast<decltype(build)*>(context))(where); },
             &build});
}
template <class E, class Use, class... Args>
auto with_parcel(std::false_type, Use use, Args&&...)
    -> decltype(use(std::declval<const Parcel&>()));

/// Whether an event is cheapest to build on the stack and copy as bytes into a plain record.
template <class E>
using IsPlain = Flag<Form<E>::IsFlat::value && sizeof(typename Form<E>::View) <= 256 &&
                     alignof(typename Form<E>::View) <= alignof(Record)>;

/// Calls `post` with the event's View if it goes into a plain record, and else with a Parcel.
template <class E, class Post, class... Args>
EVENTSYS_INLINE bool with_post(std::true_type, std::true_type /*plain*/, const Post& post,
                               Args&&... args) {
  return MakerOf<E, Args...>::with_view(post, std::forward<Args>(args)...);
}
template <class E, class Post, class... Args>
EVENTSYS_INLINE bool with_post(std::true_type, std::false_type /*plain*/, const Post& post,
                               Args&&... args) {
  return with_parcel<E>(std::true_type(), post, std::forward<Args>(args)...);
}
template <class E, class... Args>
bool with_post(std::false_type, Args&&...) {
  return false;
}

struct PostToQueue {
  Core& core;
  EventType& type;
  EventKey key;

  EVENTSYS_INLINE bool operator()(const Parcel& parcel) const {
    post_parcel(core, parcel, key);
    return true;
  }
  template <class View>
  EVENTSYS_INLINE bool operator()(const View& view) const {
    post_plain(core, type, view);
    return true;
  }
};

struct PostLatest {
  Core& core;
  EventKey key;

  EVENTSYS_INLINE void operator()(const Parcel& parcel) const {
    post_latest_parcel(core, parcel, key);
  }
};

/// Builds a Stored from what a listener sees.
template <class E>
struct StoreCopy {
  void* where;

  template <class... Seen>
  void operator()(Seen&... seen) const {
    MakerOf<E, Seen&...>::store(where, seen...);
  }
};

template <class E, class Seen = typename Form<E>::Seen>
struct CanCopy;
template <class E, class... Seen>
struct CanCopy<E, Types<Seen...>> : CanStore<E, Seen...> {};

}  // namespace detail
}  // namespace ev

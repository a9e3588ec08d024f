// The typed front of raise and post: checks arguments, then hands the core a pointer or a Parcel.
#pragma once

#include <memory>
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

struct RaiseView {
  Core& core;
  EventType& type;
  EventKey key;

  template <class View>
  EVENTSYS_INLINE bool operator()(const View& view) const {
    return raise_now(core, type, std::addressof(view), key);
  }
};

template <class E, class... Args>
EVENTSYS_INLINE bool raise_typed(std::true_type, Core& core, EventKey key, Args&&... args) {
  return MakerOf<E, Args...>::with_view(RaiseView{core, TypeOf<E>::value, key},
                                        std::forward<Args>(args)...);
}
template <class E, class... Args>
bool raise_typed(std::false_type, Args&&...);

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
    post_plain(core, type, std::addressof(view), sizeof(View));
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

template <class E>
class RetainedValue : public Retained {
 public:
  RetainedValue() {
    store = &store_copy;
    lend = &lend_copy;
  }
  ~RetainedValue() {
    if (has_value) destroy_stored<Stored>(rooms_[current_].bytes);
  }

 private:
  using Stored = typename Form<E>::Stored;
  struct Room {
    alignas(Stored) unsigned char bytes[sizeof(Stored)];
  };

  static void copy(const void* payload, Room& room) {
    const StoreCopy<E> store_in_room = {room.bytes};
    Form<E>::call(store_in_room, *static_cast<const typename Form<E>::View*>(payload));
  }

  static void store_copy(Retained& base, const void* payload) {
    auto& self = static_cast<RetainedValue&>(base);
    const unsigned old = self.current_;
    const bool had_value = self.has_value;
    copy(payload, self.rooms_[1 - old]);
    self.current_ = 1 - old;
    self.has_value = true;
    if (had_value) destroy_stored<Stored>(self.rooms_[old].bytes);
  }

  static void lend_copy(Retained& base, void (*use)(void*, const void*), void* context) {
    auto& self = static_cast<RetainedValue&>(base);
    auto* lent = ::new (allocate_aligned(sizeof(Room), alignof(Room))) Room;
    const auto free_room = finally([lent] { free_aligned(lent); });
    copy(self.rooms_[self.current_].bytes, *lent);
    const auto destroy_copy = finally([lent] { destroy_stored<Stored>(lent->bytes); });
    use(context, lent->bytes);
  }

  Room rooms_[2];  // A copy that throws leaves the old value whole.
  unsigned current_ = 0;
};

template <class E>
Retained* new_retained(std::true_type) {
  return new_box<RetainedValue<E>>();
}
template <class E>
Retained* new_retained(std::false_type);

}  // namespace detail
}  // namespace ev

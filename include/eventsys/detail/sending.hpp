// The typed front of raise and post: checks arguments, then hands the core a pointer or a Parcel.
#pragma once

#include <type_traits>
#include <utility>

#include "payload.hpp"
#include "posting.hpp"

namespace ev {
namespace detail {

/// The default for an event's template argument: take it from the one function argument.
struct Deduced {};
template <class... Args>
struct ByFields<Deduced, Args...> : Judged<Misfit::unnamed> {};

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

template <class E, class... Args>
using MakerOf = typename Form<E>::template Maker<Args...>;

template <class E, class... Args>
using CanRaise = Accepted<MakerOf<E, Args...>::for_raise()>;
template <class E, class... Args>
using CanStore = Accepted<MakerOf<E, Args...>::for_post()>;

/// Stands in for the Maker of a call that has been refused.
struct NoMaker {
  template <class... Args>
  static bool with_view(Args&&...) {
    return false;
  }
};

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
    EVENTSYS_CHECK_THREAD(core, false);
    const Attempt attempt = Keyed ? raise_by_shortcut(core, type, view.address, key)
                                  : raise_by_shortcut(core, type, view.address);
    if (EVENTSYS_LIKELY(attempt != Attempt::no_shortcut)) return attempt == Attempt::stopped;
    return Keyed ? raise_from_caller(core, type, view.address, key)
                 : raise_from_caller(core, type, view.address);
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

/// Stands in for the Maker of an event that needs an envelope, and gives a Parcel for a View.
template <class E>
struct ParcelMaker {
  template <class Use, class... Args>
  EVENTSYS_INLINE static bool with_view(const Use& use, Args&&... args) {
    return with_parcel<E>(std::true_type(), use, static_cast<Args&&>(args)...);
  }
};

template <class E, bool Keyed, class... Args>
using PostMaker = Select<IsPlain<E>::value && !Keyed, MakerOf<E, Args...>, ParcelMaker<E>>;

struct PostToQueue {
  Core& core;
  EventType& type;
  EventKey key;

  EVENTSYS_INLINE bool operator()(const Parcel& parcel) const {
    post_parcel(core, parcel, key);
    return true;
  }
  /// The view's address is never taken, so it goes from registers straight into the queue.
  template <class View>
  EVENTSYS_INLINE bool operator()(const View& view) const {
    EVENTSYS_CHECK_THREAD(core, false);
    constexpr std::size_t size = Record::plain_size(sizeof(View));
    void* payload = post_by_shortcut(core, type, size);
    if (EVENTSYS_UNLIKELY(payload == nullptr)) payload = post_plain(core, type, size);
    if (payload != nullptr) ::new (payload) View(view);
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

template <class E, class... Seen>
CanStore<E, Seen...>* can_store_seen(Types<Seen...>*);
template <class E>
using CanCopy = typename std::remove_pointer<decltype(can_store_seen<E>(
    static_cast<typename Form<E>::Seen*>(nullptr)))>::type;

}  // namespace detail
}  // namespace ev

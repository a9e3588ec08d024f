// The typed front of raise, post and retain: checks arguments, then hands the core a pointer to
// them or an EventBuilder.
#pragma once

#include <type_traits>
#include <utility>

#include "../engine/catch_up.hpp"
#include "../engine/deliver.hpp"
#include "../engine/post.hpp"
#include "arguments.hpp"
#include "callbacks.hpp"

namespace ev {
namespace detail {

/// The default for an event's template argument: take it from the one function argument.
struct Deduced {};
template <class... Args>
struct ByFields<Deduced, Args...> : WithError<ArgumentError::unnamed> {};

/// Stands in for the event of a call that was given a callback in its place.
struct GivenCallback {};
template <class... Args>
struct ByFields<GivenCallback, Args...> : WithError<ArgumentError::callback> {};

template <class E, class... Args>
struct Named {
  using Type = Bare<E>;
};
template <class Arg>
struct Named<Deduced, Arg> {
  using Type = Select<IsCallback<Bare<Arg>>::value, GivenCallback, Bare<Arg>>;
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
  static constexpr bool runs_users_code() { return false; }
  template <class... Args>
  static bool with_view(Args&&...) {
    return false;
  }
};

/// The Maker of a raise, given the result of CanRaise.
template <bool IsAccepted, class E, class... Args>
using RaiseMaker = Select<IsAccepted, MakerOf<E, Args...>, NoMaker>;

struct NoHold {
  EVENTSYS_INLINE explicit NoHold(const EventSource&) noexcept {}
};

/// Keeps a source alive while `Maker` makes a view, if a constructor or conversion could destroy
/// it.
template <class Maker>
using HoldFor = Select<Maker::runs_users_code(), Hold, NoHold>;

/// Erases a view's type early, so that what inlines is compiled once and not for each event.
struct AnyView {
  template <class View>
  EVENTSYS_INLINE AnyView(const View& view) noexcept
      : address(&reinterpret_cast<const char&>(view)) {}
  const void* address;
};

/// `core` is null for a signal.
bool report_sliced_raise(Core* core, const EventType& type);

/// For an object of a derived class that is raised as its base. `own_class` is the name of its
/// `std::type_info`. True after reporting that this would miss all who listen for it.
bool misses_own_listeners(Core& core, EventType& base, EventKey key, const char* own_class);

#if EVENTSYS_HAS_RTTI
template <class E>
using IfPolymorphic = typename std::enable_if<std::is_polymorphic<E>::value, bool>::type;
#endif

/// `raiser` is an EVENTSYS_RAISER.
EVENTSYS_INLINE bool raise_slowly(Core& core, EventType& type, const void* payload, EventKey key,
                                  const void* raiser) {
  if (raiser == nullptr) return raise_by_type(core, type, payload, key);
  return deliver_by_type(core, type, key, payload, {Route::direct, 0, raiser});
}

// Two classes, so that a raise at no key does not have the path for keys to compile.

struct RaiseOnBus {
  Core& core;
  EventType& type;
  const void* raiser;

  bool refuse_to_slice() const { return report_sliced_raise(&core, type); }
  EVENTSYS_INLINE bool operator()(AnyView view) const {
    EVENTSYS_CHECK_THREAD(core, false);
    const Attempt attempt = deliver(core, type, view.address);
    if (EVENTSYS_LIKELY(attempt != Attempt::needs_checks)) return attempt == Attempt::stopped;
    return raise_slowly(core, type, view.address, EventKey(), raiser);
  }
#if EVENTSYS_HAS_RTTI
  template <class E>
  EVENTSYS_INLINE IfPolymorphic<E> operator()(const E& event) const {
    return (typeid(event) == typeid(E) ||
            !misses_own_listeners(core, type, {}, typeid(event).name())) &&
           (*this)(AnyView(event));
  }
#endif
};

struct RaiseAtKey {
  Core& core;
  EventType& type;
  EventKey key;
  const void* raiser;

  bool refuse_to_slice() const { return report_sliced_raise(&core, type); }
  EVENTSYS_INLINE bool operator()(AnyView view) const {
    EVENTSYS_CHECK_THREAD(core, false);
    const PresentKey at = {number_of(key), kind_of(key)};
    const Attempt attempt =
        at.kind != KeyKind::no_key ? deliver(core, type, view.address, at) : Attempt::needs_checks;
    if (EVENTSYS_LIKELY(attempt != Attempt::needs_checks)) return attempt == Attempt::stopped;
    return raise_slowly(core, type, view.address, make_key(at.number, at.kind), raiser);
  }
#if EVENTSYS_HAS_RTTI
  template <class E>
  EVENTSYS_INLINE IfPolymorphic<E> operator()(const E& event) const {
    return (typeid(event) == typeid(E) ||
            !misses_own_listeners(core, type, key, typeid(event).name())) &&
           (*this)(AnyView(event));
  }
#endif
};

/// Calls `use` with an EventBuilder that will build the event from `args`.
template <class E, class Use, class... Args>
EVENTSYS_INLINE auto with_builder(std::true_type, Use use, Args&&... args)
    -> decltype(use(std::declval<const EventBuilder&>())) {
  static_assert(Form<E>::stored().size <= largest_payload,
                "eventsys: a stored event is at most 1 GiB");
  auto build = [&](void* where) { MakerOf<E, Args...>::store(where, std::forward<Args>(args)...); };
  return use(EventBuilder{
      &TypeOf<E>::value, Form<E>::stored(),
      [](void* where, void* context) { (*static_cast<decltype(build)*>(context))(where); }, &build,
      MakerOf<E, Args...>::slices(args...)});
}
template <class E, class Use, class... Args>
auto with_builder(std::false_type, Use use, Args&&...)
    -> decltype(use(std::declval<const EventBuilder&>()));

/// Whether an event is cheapest to build on the stack, and to copy into the queue as bytes.
template <class E>
using IsPlain = Flag<Form<E>::IsFlat::value && sizeof(typename Form<E>::View) <= 256 &&
                     alignof(typename Form<E>::View) <= alignof(StoredEvent)>;

/// Stands in for the Maker of any other event, and gives an EventBuilder in place of a View.
template <class E>
struct BuilderMaker {
  static constexpr bool runs_users_code() { return false; }  // Not until the core is ready for it.
  template <class Use, class... Args>
  EVENTSYS_INLINE static bool with_view(const Use& use, Args&&... args) {
    return with_builder<E>(std::true_type(), use, static_cast<Args&&>(args)...);
  }
};

/// The Maker of a post, given the result of CanStore.
template <bool IsAccepted, bool AsBytes, class E, class... Args>
using PostMaker =
    Select<IsAccepted, Select<AsBytes, MakerOf<E, Args...>, BuilderMaker<E>>, NoMaker>;

struct PostToQueue {
  Core& core;
  EventType& type;
  EventKey key;

  EVENTSYS_INLINE bool operator()(const EventBuilder& event) const {
    post(core, event, key);
    return true;
  }
  template <class View>
  EVENTSYS_INLINE bool operator()(const View& view) const {
    EVENTSYS_CHECK_THREAD(core, false);
    void* const payload = post_bytes(core, type, sizeof(View), number_of(key), kind_of(key));
    if (EVENTSYS_LIKELY(payload != nullptr)) {
      ::new (payload) View(view);
    } else {
      const View copy(view);  // A copy keeps `view` in registers.
      post_bytes_checked(core, type, AnyView(copy).address, sizeof(View), number_of(key),
                         kind_of(key));
    }
    return true;
  }
};

struct PostLatest {
  Core& core;
  EventKey key;

  EVENTSYS_INLINE void operator()(const EventBuilder& event) const {
    post_latest(core, event, key);
  }
};

/// Stores a copy of what a listener sees.
template <class E>
struct StoreCopy {
  void* where;

  template <class... Seen>
  void operator()(const Seen&... seen) const {
    MakerOf<E, const Seen&...>::store(where, seen...);
  }

  static void copy(void* to, const void* payload) {
    const StoreCopy store = {to};
    Form<E>::call(store, *static_cast<const typename Form<E>::View*>(payload));
  }
};

template <class E, class... Seen>
CanStore<E, Seen...>* can_store_seen(Types<Seen...>*);
template <class E>
using CanCopy = typename std::remove_pointer<decltype(can_store_seen<E>(
    static_cast<typename Form<E>::Seen*>(nullptr)))>::type;

template <class E>
Retention::Store store_for(std::true_type /*is flat*/) {
  return &Retention::store_in_place<typename Form<E>::View>;
}
template <class E>
Retention::Store store_for(std::false_type) {
  return &Retention::store_in_new_block;
}

template <class E>
WithCopy with_copy_for(std::true_type /*is writable*/) {
  return [](const void* payload, void (*use)(const void*, void*), void* context) {
    E copy(*static_cast<const E*>(payload));
    use(&reinterpret_cast<const char&>(copy), context);
  };
}
template <class E>
WithCopy with_copy_for(std::false_type) {
  return nullptr;
}

template <class E>
Retention::Type retention_type(std::true_type /*can be copied*/) {
  return {Form<E>::stored(),
          &StoreCopy<E>::copy,
          store_for<E>(typename Form<E>::IsFlat()),
          with_copy_for<E>(typename Form<E>::IsWritableStruct()),
          &catch_up_with,
          &catch_up_latecomers};
}
template <class E>
Retention::Type retention_type(std::false_type);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "calls.ipp"
#endif

// All that the catalog needs of a C++ event, with its type erased.
#pragma once

#include <cstddef>
#include <utility>

#include "../fields/event.hpp"
#include "../typed/calls.hpp"

namespace ev {
namespace detail {

using UsePayload = Callback<void(const void* payload)>;
using UseBuilder = Callback<void(const EventBuilder& event)>;

/// It all lies in the module that exposed the event.
struct ErasedEvent {
  EventType* type;
  bool (*read)(const void* payload, Visit visit);
  bool (*write)(const void* payload, Visit visit);
  bool (*is_writable)(std::size_t field);
  bool has_writable;
  /// Makes a default event, lets `fill` write to it, and unless that was false passes it on.
  void (*make)(Visit fill, UsePayload use);
  /// Makes a default event, lets `fill` write to it, and unless that was false passes on its
  /// builder. Null if the event cannot be posted.
  void (*make_to_store)(Visit fill, UseBuilder use);
  /// For an event that was made by name. Null unless it is a writable struct.
  WithCopy with_copy;
};

/// Calls `use` with a new event that has the listed fields of `payload`. Its copy constructor is of
/// no use, since that may be declared and yet not compile, as with a vector of move-only items.
void use_copy_of_fields(const ErasedEvent& event, const void* payload, UsePayload use);

struct PassPayload {
  UsePayload use;

  bool operator()(AnyView view) const { return use(view.address), true; }
};

template <class E, class Values = typename EventFields<E>::Values,
          class Each = typename EventFields<E>::Each>
struct Erase;

template <class E, class... Held, std::size_t... I>
struct Erase<E, std::tuple<Held...>, Indices<I...>> {
  using Fields = EventFields<E>;
  using Store = void (*)(Visit, UseBuilder);

  static void make(Visit fill, UsePayload use) {
    std::tuple<Held...> values;
    if (Fields::write(values, fill)) {
      MakerOf<E, Held&...>::with_view(PassPayload{use}, std::get<I>(values)...);
    }
  }

  static void make_to_store(Visit fill, UseBuilder use) {
    std::tuple<Held...> values;
    if (Fields::write(values, fill)) {
      with_builder<E>(std::true_type(), use, std::move(std::get<I>(values))...);
    }
  }
  static Store store(std::true_type /*can be posted*/) noexcept { return &make_to_store; }
  static Store store(std::false_type) noexcept { return nullptr; }

  static void with_copy(const void* payload, void (*use)(const void*, void*), void* context) {
    use_copy_of_fields(event(), payload, [=](const void* copy) { use(copy, context); });
  }

  static ErasedEvent event() noexcept {
    return ErasedEvent{&TypeOf<E>::value,
                       &Fields::read_payload,
                       &Fields::write_payload,
                       &Fields::is_writable,
                       Fields::has_writable(),
                       &make,
                       store(Flag<MakerOf<E, Held...>::for_post() == ArgumentError::none>()),
                       Form<E>::IsWritableStruct::value ? &with_copy : nullptr};
  }
};

template <class E>
ErasedEvent erase_event(std::true_type /*can travel*/) noexcept {
  return Erase<E>::event();
}
template <class E>
ErasedEvent erase_event(std::false_type) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "typed.ipp"
#endif

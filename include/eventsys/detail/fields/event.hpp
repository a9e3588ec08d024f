// An event's name outside C++, and its fields.
#pragma once

#include <cstddef>
#include <string>
#include <tuple>

#include "../typed/arguments.hpp"
#include "containers.hpp"

// A macro of its own, so that a macro among the fields is expanded first.
#define EVENTSYS_FIELD_NAMES(...) #__VA_ARGS__

namespace ev {
namespace detail {

/// Specialised by EVENTSYS_WIRE_NAME.
template <class E>
struct WireName {
  static const char* get() noexcept { return nullptr; }
};

/// `chosen` is its WireName. The default has no scopes, since compilers spell those differently.
inline std::string wire_name_of(const EventType& type, const char* chosen) {
  if (chosen != nullptr) return chosen;
  const std::string name = name_of(type);
  return name.substr(name.rfind(':') + 1);
}

/// A trait's fields are its parameters, and an enum's is itself.
template <class E, bool IsStruct =
                       std::is_void<typename Form<E>::Signature>::value && !std::is_enum<E>::value>
struct Arguments {
  using Read = ReadFields;
  using Write = WriteFields;
};

template <class E>
struct Arguments<E, true> {
  struct Read {
    Visit visit;
    const char* names;
    bool operator()(const E& event) const {
      const Field whole = field_of<Usage::read>(event);
      return whole.shape->read(whole.address, visit);
    }
  };
  struct Write {
    Visit visit;
    const char* names;
    bool operator()(const E& event) const {
      const Field whole = field_of<Usage::write>(event);
      return whole.shape->write(whole.address, 0, visit);
    }
  };
};

template <class E, class Signature = typename Form<E>::Signature>
struct EventFields;

/// A struct or enum event has one parameter: itself.
template <class E>
struct EventFields<E, void>
    : EventFields<E, Types<Select<Form<E>::IsWritableStruct::value, E&, E>>> {};

template <class E, class... Params>
struct EventFields<E, Types<Params...>> {
  using Signature = Types<Params...>;
  using Values = std::tuple<Bare<Params>...>;
  using Each = IndicesOf<Params...>;

  static constexpr Flaw flaw() { return flaw_of<Bare<Params>...>(); }

  /// `payload` is as an observer gets it.
  static bool read_payload(const void* payload, Visit visit) {
    const typename Arguments<E>::Read reader = {visit, nullptr};
    return Form<E>::call(reader, *static_cast<const typename Form<E>::View*>(payload));
  }
  /// Only the fields that `is_writable` may be written.
  static bool write_payload(const void* payload, Visit visit) {
    const typename Arguments<E>::Write writer = {visit, nullptr};
    return Form<E>::call(writer, *static_cast<const typename Form<E>::View*>(payload));
  }
  static constexpr bool has_writable() { return !AllOf<!IsWritable<Params>::value...>::value; }
  static bool is_writable(std::size_t field) noexcept {
    const bool each[] = {IsWritable<Params>::value..., false};
    return Form<E>::IsWritableStruct::value || (field < sizeof...(Params) && each[field]);
  }

  static bool read(const Values& values, Visit visit) {
    return spread_over(typename Arguments<E>::Read{visit, nullptr}, values, Each());
  }
  static bool write(Values& values, Visit visit) {
    return spread_over(typename Arguments<E>::Write{visit, nullptr}, values, Each());
  }
};

/// Fails to compile, with the reason, if `E` cannot travel.
template <class E>
using CanTravel = Travels<EventFields<Bare<E>>::flaw()>;

}  // namespace detail
}  // namespace ev

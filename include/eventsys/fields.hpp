// Describes an event once, for recordings, links and the catalog. It has no dependency.
//
//   DECLARE_EVENT_TRAIT(Chat, int, std::string);  // numbers, enums, strings, containers: no code
//
//   struct Damage {
//     int amount;
//     std::string source;
//     EVENTSYS_FIELDS(amount, source);            // a struct: one line
//   };
//
//   EVENTSYS_WIRE_NAME(Damage, "combat.Damage");  // optional; the default is "Damage"
//
// A struct needs a default constructor. Two events under one name are an error when a recorder,
// replayer or link is given the second.
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include "detail/fields/describe.hpp"
// That comes before the rest, for shorter errors.
#include "detail/fields/event.hpp"

/// Inside a struct: the fields that travel, in order. A reader skips fields that it does not know,
/// and leaves those that it misses as the default constructor made them. A recording finds each by
/// its name. A link drops an event whose fields have moved, so add new ones at the end. A derived
/// struct needs its own list, with the fields of its base in it. The list may be private. Fields
/// that a parameter pack lists have no names, and are read by position. A recorded struct of which
/// no field is left is an error.
#define EVENTSYS_FIELDS(...)                                           \
  bool eventsys_fields(::ev::detail::ReadFields eventsys_use) const {  \
    eventsys_use.names = EVENTSYS_FIELD_NAMES(__VA_ARGS__);            \
    return eventsys_use(__VA_ARGS__);                                  \
  }                                                                    \
  bool eventsys_fields(::ev::detail::WriteListedFields eventsys_use) { \
    eventsys_use.names = EVENTSYS_FIELD_NAMES(__VA_ARGS__);            \
    return eventsys_use(__VA_ARGS__);                                  \
  }                                                                    \
  void eventsys_owner() {}                                             \
  friend struct ::ev::detail::FieldAccess

/// Lists the fields of a struct that you cannot change, at global scope. `it` is the struct:
/// `EVENTSYS_FIELDS_OF(glm::vec2, it.x, it.y);`. Put a name that has a comma in parentheses:
/// `EVENTSYS_FIELDS_OF((glm::vec<2, float>), it.x, it.y);`
#define EVENTSYS_FIELDS_OF(Struct, ...)                                    \
  template <>                                                              \
  struct ev::detail::ForeignFields<EVENTSYS_WITHOUT_PARENTHESES(Struct)> { \
    template <class Use, class It>                                         \
    static bool visit(Use eventsys_use, It& it) {                          \
      eventsys_use.names = EVENTSYS_FIELD_NAMES(__VA_ARGS__);              \
      return eventsys_use(__VA_ARGS__);                                    \
    }                                                                      \
  }

/// Sets the name under which an event travels and is exposed: up to 128 letters, digits, `_` and
/// `-`, with single dots between words. The default is the type's name without its scopes; a
/// template has none. Write it at global scope, in the header that declares the event. Put an
/// `Event` that has a comma in parentheses.
#define EVENTSYS_WIRE_NAME(Event, name)                              \
  template <>                                                        \
  struct ev::detail::WireName<EVENTSYS_WITHOUT_PARENTHESES(Event)> { \
    static const char* get() noexcept { return name; }               \
  }

EVENTSYS_END_HEADER

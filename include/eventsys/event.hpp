// How events are declared, and the small values that go with raising and subscribing.
//
//   struct Damage { int amount; };                         // any struct is an event
//   DECLARE_EVENT_TRAIT(DoorUsed, int, float, unsigned&);  // and so is a named parameter list
#pragma once

#include "detail/support/config.hpp"

EVENTSYS_BEGIN_HEADER

#include <functional>
#include <tuple>
#include <type_traits>

#include "event_key.hpp"

/// Declares an event from a name and any number of parameter types. The struct that it defines has
/// `ParamsTuple`, `DelegateType` and `numArgs`. Listeners may write to `T&` parameters.
#define DECLARE_EVENT_TRAIT(...)                                                              \
  struct EVENTSYS_EXPAND(EVENTSYS_FIRST(__VA_ARGS__, ~)) : ::ev::detail::Trait<__VA_ARGS__> { \
    static constexpr const char* eventsys_name() {                                            \
      return EVENTSYS_EXPAND(EVENTSYS_QUOTE(__VA_ARGS__, ~));                                 \
    }                                                                                         \
  }
#define EVENTSYS_FIRST(first, ...) first
#define EVENTSYS_QUOTE(first, ...) #first

/// In the public part of a struct event: lets handlers take it by `E&`, and write to it. Each sees
/// what earlier ones wrote, and so does a raiser that passed a variable which is not const.
#define EVENTSYS_WRITABLE struct EventsysWritable

namespace ev {

/// A handler may return this to decide whether later listeners hear the raise. A handler that
/// returns `bool` does not compile, and any other value is ignored.
enum class Flow { pass, stop };

/// How to subscribe: `ev::priority(n)`, `ev::once`, `ev::catch_up` and `ev::before_keys`, joined
/// with `|`.
class Options;

namespace detail {

template <class Self, class... Params>
struct Trait {
  using ParamsTuple = std::tuple<Params...>;
  using DelegateType = std::function<void(Params...)>;
  enum { numArgs = sizeof...(Params) };  // NOLINT(readability-identifier-naming): classic API
};

template <class Self>
struct Trait<Self, void> : Trait<Self> {};

enum OptionFlag : unsigned {
  has_priority = 1,
  is_once = 2,
  catches_up = 4,
  goes_before_keys = 8,
  survives_clear = 16  // For a listener through which an opt-in part does its own work.
};

struct OptionBits {
  int level;
  unsigned flags;
};

constexpr OptionBits bits_of(Options options);

}  // namespace detail

class Options {
 public:
  constexpr Options() : bits_{0, 0} {}
  constexpr explicit Options(detail::OptionBits bits) : bits_(bits) {}

  /// Both sets of options. Of two priorities, the right one counts.
  constexpr Options operator|(Options other) const {
    return Options(detail::OptionBits{
        (other.bits_.flags & detail::has_priority) != 0 ? other.bits_.level : bits_.level,
        bits_.flags | other.bits_.flags});
  }

 private:
  friend constexpr detail::OptionBits detail::bits_of(Options options);
  detail::OptionBits bits_;
};

constexpr detail::OptionBits detail::bits_of(Options options) { return options.bits_; }

/// Higher priorities hear an event first. The default is 0.
constexpr Options priority(int level) {
  return Options(detail::OptionBits{level, detail::has_priority});
}

/// The subscription ends just before its first call.
constexpr Options once{detail::OptionBits{0, detail::is_once}};

/// The handler is called inside `subscribe` with the event's retained value, if there is one.
constexpr Options catch_up{detail::OptionBits{0, detail::catches_up}};

/// A listener that has no key hears each raise first: before the listeners of the raise's key, and
/// before other unkeyed ones of any priority. It suits a filter or a veto.
constexpr Options before_keys{detail::OptionBits{0, detail::goes_before_keys}};

/// The type of `ev::per_key`.
struct PerKey {};

/// For `Bus::retain`: keeps a value for each key.
constexpr PerKey per_key{};

/// A place in the source. A function that subscribes for its caller takes one as a default argument
/// and passes it on, so that traces name the caller.
struct SourceLocation {
  const char* file;
  int line;

  static constexpr SourceLocation current(const char* caller_file = EVENTSYS_CALLER_FILE(),
                                          int caller_line = EVENTSYS_CALLER_LINE()) {
    return SourceLocation{caller_file, caller_line};
  }
};

/// The name given to DECLARE_EVENT_TRAIT, without any namespace.
template <class E>
constexpr const char* get_event_trait_name() {
  return E::eventsys_name();
}

}  // namespace ev

EVENTSYS_END_HEADER

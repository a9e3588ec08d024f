// How an event's arguments lie behind the one pointer that the untyped core passes around.
//
// Form<E> is TraitForm or StructForm. Both offer:
//   View              what that pointer points at
//   Stored            a self-contained copy, whose address is also that of a View
//   Copy              a copy for users: the struct, or a tuple of the parameters' values
//   call(f, view)     calls f with what listeners see
//   Maker<Args...>    checks arguments, and makes a View or a Stored of them
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>

#include "checks.hpp"
#include "event_type.hpp"

EVENTSYS_BEGIN_CONVERSIONS

namespace ev {
namespace detail {

template <class T>
using Bare = typename std::remove_cv<typename std::remove_reference<T>::type>::type;

// Every event pays for each class template that it instantiates, so this one has only two
// instances, and the compilers' own type traits are used in place of the standard ones.
template <bool Condition>
struct Selector {
  template <class Then, class Else>
  using Type = Then;
};
template <>
struct Selector<false> {
  template <class Then, class Else>
  using Type = Else;
};
template <bool Condition, class Then, class Else>
using Select = typename Selector<Condition>::template Type<Then, Else>;

template <bool Value>
using Flag = std::integral_constant<bool, Value>;

template <class...>
struct Types {};
template <bool...>
struct Flags {};
template <bool... Values>
using AllOf = std::is_same<Flags<true, Values...>, Flags<Values..., true>>;

template <std::size_t...>
struct Indices {};
template <std::size_t Count, std::size_t... Tail>
struct CountTo : CountTo<Count - 1, Count - 1, Tail...> {};
template <std::size_t... All>
struct CountTo<0, All...> {
  using Type = Indices<All...>;
};

template <class Target, class Arg>
using Slices =
    Flag<!std::is_same<Bare<Target>, Bare<Arg>>::value && __is_base_of(Bare<Target>, Bare<Arg>)>;

template <class T>
using IsWritable = Flag<std::is_lvalue_reference<T>::value &&
                        !std::is_const<typename std::remove_reference<T>::type>::value>;

/// A view copies numbers and pointers, and refers to everything else.
template <class T>
using Viewed = Select<std::is_scalar<T>::value, Bare<T>,
                      Select<std::is_lvalue_reference<T>::value, T, const Bare<T>&>>;

/// What a listener gets for a parameter.
template <class T>
using SeenAs = Select<std::is_lvalue_reference<T>::value, T, const Bare<T>&>;

template <std::size_t Index, class T>
struct ViewField {
  T value;
};

template <std::size_t Index, class T>
struct OwnedField {
  template <class Arg>
  OwnedField(int /*not a copy*/, Arg&& arg) : value(std::forward<Arg>(arg)) {}
  T value;
};

// A reference may be to an incomplete type, so only values count towards the layout.
template <class T>
constexpr std::uint64_t layout_of() {
  return mix(sizeof(Select<std::is_reference<T>::value, char, T>),
             alignof(Select<std::is_reference<T>::value, char, T>));
}

constexpr std::uint64_t mix_all() { return 0; }
template <class... Rest>
constexpr std::uint64_t mix_all(std::uint64_t first, Rest... rest) {
  return mix(mix_all(rest...), first);
}

template <class Sequence, class... Params>
struct TraitForm;

template <std::size_t... I, class... Params>
struct TraitForm<Indices<I...>, Params...> {
  using Signature = Types<Params...>;
  using Seen = Types<SeenAs<Params>...>;
  using Copy = std::tuple<Bare<Params>...>;
  template <class T>
  using Method = void (T::*)(Params...);

  static constexpr std::uint64_t layout() { return mix_all(layout_of<Params>()...); }

  struct View : ViewField<I, Viewed<Params>>... {
    EVENTSYS_INLINE explicit View(Viewed<Params>... values)
        : ViewField<I, Viewed<Params>>{values}... {}
  };

  /// A thunk's own copy of the view: handlers cannot alias it, so it stays in registers. It is read
  /// field by field, as it was just written; a wider load would wait for those stores to finish.
  struct Local : View {
    EVENTSYS_INLINE Local(const View& view)
        : View(static_cast<const ViewField<I, Viewed<Params>>&>(view).value...) {}
  };

  struct Values : OwnedField<I, Bare<Params>>... {
    template <class... Args>
    explicit Values(Args&&... args) : OwnedField<I, Bare<Params>>(0, std::forward<Args>(args))... {}
  };

  struct ViewWithValues {
    template <class... Args>
    explicit ViewWithValues(Args&&... args) : values(std::forward<Args>(args)...) {
      ::new (&view) View(static_cast<OwnedField<I, Bare<Params>>&>(values).value...);
    }
    ViewWithValues(const ViewWithValues&) = delete;
    ViewWithValues& operator=(const ViewWithValues&) = delete;
    union {
      View view;  // First in memory, but built last.
    };
    Values values;
  };

  using IsFlat = AllOf<std::is_scalar<Params>::value...>;
  using Stored = Select<IsFlat::value, View, ViewWithValues>;

  template <class F>
  EVENTSYS_INLINE static auto call(F& f, const View& view)
      -> decltype(f(std::declval<SeenAs<Params>>()...)) {
    static_cast<void>(view);
    return f(static_cast<const ViewField<I, Viewed<Params>>&>(view).value...);
  }

  template <bool CountFits, class... Args>
  struct Checked {
    static constexpr Misfit for_raise() { return Misfit::count; }
    static constexpr Misfit for_post() { return Misfit::count; }
  };

  template <class... Args>
  struct Checked<true, Args...> {
    static constexpr Misfit for_raise() {
      return AllOf<std::is_convertible<Args, Viewed<Params>>::value...>::value ? Misfit::none
             : AllOf<std::is_convertible<Bare<Args>&, Viewed<Params>>::value...>::value
                 ? Misfit::temporary
                 : Misfit::type;
    }
    static constexpr Misfit for_post() {
      return !AllOf<!IsWritable<Params>::value...>::value     ? Misfit::writable
             : for_raise() != Misfit::none                    ? for_raise()
             : !AllOf<!Slices<Params, Args>::value...>::value ? Misfit::slicing
             : !AllOf<std::is_constructible<Bare<Params>, Args>::value...>::value
                 ? Misfit::not_copyable
                 : Misfit::none;
    }
    template <class Use>
    EVENTSYS_INLINE static bool with_view(const Use& use, Args&&... args) {
      return use(View(std::forward<Args>(args)...));
    }
    static void store(void* where, Args&&... args) {
      ::new (where) Stored(std::forward<Args>(args)...);
    }
  };

  template <class... Args>
  using Maker = Checked<sizeof...(Args) == sizeof...(Params), Args...>;
};

/// Converts to any number, as an argument does; braces alone would call that narrowing.
template <class T>
struct AnyNumber {
  T value;
  AnyNumber(T number) : value(number) {}
  template <class To, class = typename std::enable_if<std::is_arithmetic<To>::value>::type>
  operator To() const {
    return static_cast<To>(value);
  }
};

template <class Arg>
using Lenient = Select<std::is_arithmetic<Bare<Arg>>::value, AnyNumber<Bare<Arg>>, Arg&&>;

template <class E, class... Args>
auto takes_braces(int) -> decltype(void(E{std::declval<Args>()...}), std::true_type());
template <class E, class... Args>
std::false_type takes_braces(long);

template <class E, class... Args>
struct IsEventItself : std::false_type {};
template <class E, class Arg>
struct IsEventItself<E, Arg>
    : Flag<std::is_same<E, Bare<Arg>>::value || __is_base_of(E, Bare<Arg>)> {};

template <Misfit Verdict>
struct Judged {
  static constexpr Misfit for_raise() { return Verdict; }
  static constexpr Misfit for_post() { return Verdict; }
};

template <class E, class... Args>
struct ByConstructor : Judged<Misfit::none> {
  template <class Use>
  EVENTSYS_INLINE static bool with_view(const Use& use, Args&&... args) {
    return use(E(std::forward<Args>(args)...));
  }
  static void store(void* where, Args&&... args) { ::new (where) E(std::forward<Args>(args)...); }
};

template <class E, class... Args>
struct ByItself : ByConstructor<E, Args...> {
  static constexpr Misfit for_post() {
    return !AllOf<!Slices<E, Args>::value...>::value ? Misfit::slicing
           : !__is_constructible(E, Args...)         ? Misfit::not_copyable
                                                     : Misfit::none;
  }
  template <class Use>
  EVENTSYS_INLINE static bool with_view(const Use& use, const E& event) {
    return use(event);
  }
};

template <class E, class... Via>
struct ByBraces
    : Judged<decltype(takes_braces<E, Via...>(0))::value ? Misfit::none : Misfit::fields> {
  template <class Use, class... Args>
  EVENTSYS_INLINE static bool with_view(const Use& use, Args&&... args) {
    return use(E{static_cast<Via>(args)...});
  }
  template <class... Args>
  static void store(void* where, Args&&... args) {
    ::new (where) E{static_cast<Via>(args)...};
  }
};

template <class E, class... Args>
struct ByFields : Select<std::is_constructible<E, Args...>::value, ByConstructor<E, Args...>,
                         Select<decltype(takes_braces<E, Args...>(0))::value,
                                ByBraces<E, Args&&...>, ByBraces<E, Lenient<Args>...>>> {};

template <class E>
struct StructForm {
  static_assert(__is_class(E) || __is_union(E) || __is_enum(E),
                "eventsys: an event is a struct, an enum or a DECLARE_EVENT_TRAIT");

  using Signature = void;
  using Seen = Types<const E&>;
  using Copy = E;
  template <class T>
  using Method = void (T::*)(const E&);
  using View = E;
  using Local = const E&;
  using Stored = E;
  using IsFlat = Flag<__is_trivially_copyable(E) && __is_constructible(E, const E&)>;

  static constexpr std::uint64_t layout() { return mix(sizeof(E), alignof(E)); }

  template <class F>
  EVENTSYS_INLINE static auto call(F& f, const E& event) -> decltype(f(event)) {
    return f(event);
  }

  template <class... Args>
  using Maker =
      Select<IsEventItself<E, Args...>::value, ByItself<E, Args...>, ByFields<E, Args...>>;
};

template <class... Params>
TraitForm<typename CountTo<sizeof...(Params)>::Type, Params...> form_of_tuple(
    std::tuple<Params...>*);
template <class E>
auto form_of(int) -> decltype(form_of_tuple(static_cast<typename E::ParamsTuple*>(nullptr)));
template <class E>
StructForm<E> form_of(long);

template <class E>
using Form = decltype(form_of<E>(0));

template <class E>
struct EVENTSYS_PER_MODULE TypeOf {
  static EventType value;
};

template <class E>
EventType TypeOf<E>::value = {{0},
                              0,
                              nullptr,
                              &spell<E>,
                              &spell<typename Form<E>::Signature>,
                              std::integral_constant<std::uint64_t, Form<E>::layout()>::value,
                              EVENTSYS_FUNCTION_LOCAL_TEST(E),
                              &module_events};

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

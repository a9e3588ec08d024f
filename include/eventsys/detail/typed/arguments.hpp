// How an event's arguments lie behind the one pointer that the untyped core passes around.
//
// Form<E> is TraitForm or StructForm. Both offer:
//   Listening         how `subscribe` treats it; see ToOneEvent
//   View              what that pointer points at
//   stored()          the size and so on of a self-contained copy, which starts with a View
//   Spellings         the usual parameter lists of a handler
//   Copy              a copy for users: the struct, or a tuple of the parameters' values
//   call(f, view)     calls f with what listeners see
//   Maker<Args...>    checks arguments, and makes a View or a stored copy of them;
//   `runs_users_code`
//                     tells whether making the View may
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>

#include "../identity/class_id.hpp"
#include "../identity/event_type.hpp"
#include "../storage/stored_event.hpp"
#include "checks.hpp"
#include "storing.hpp"

EVENTSYS_BEGIN_CONVERSIONS

namespace ev {
namespace detail {

struct ToOneEvent;

template <class T>
using IsConst = std::is_const<typename std::remove_reference<T>::type>;

template <class T>
using IsWritable = Flag<std::is_lvalue_reference<T>::value && !IsConst<T>::value>;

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

/// Each module has its own, so a stored event's destructor tells which module stored it.
template <class T>
EVENTSYS_PER_MODULE void destroy_as(void* payload) {
  static_cast<T*>(payload)->~T();
}

// A reference may be to an incomplete type, so Referents has what references refer to.
template <class T>
constexpr std::uint64_t layout_of() {
  return mix(sizeof(Select<std::is_reference<T>::value, char, T>),
             alignof(Select<std::is_reference<T>::value, char, T>));
}

template <class T, std::size_t Size = sizeof(T)>
constexpr std::uint64_t layout_if_complete(int) {
  return mix(Size, alignof(T)) | 2;
}
template <class T>
constexpr std::uint64_t layout_if_complete(long) {
  return unknown_layout;
}

/// For `EventType::referents`. Compilers instantiate the array at the end of the file, when as many
/// types are complete as ever will be.
template <class... Params>
struct EVENTSYS_PER_MODULE Referents {
  static const std::uint64_t layouts[sizeof...(Params) + 1];
};
template <class... Params>
const std::uint64_t Referents<Params...>::layouts[sizeof...(Params) + 1] = {
    std::integral_constant<std::uint64_t, layout_if_complete<Bare<Params>>(0)>::value..., 0};

constexpr std::uint64_t mix_all() { return 0; }
template <class... Rest>
constexpr std::uint64_t mix_all(std::uint64_t first, Rest... rest) {
  return mix(mix_all(rest...), first);
}

template <class Sequence, class... Params>
struct TraitForm;

template <std::size_t... I, class... Params>
struct TraitForm<Indices<I...>, Params...> {
  using Listening = ToOneEvent;
  using Signature = Types<Params...>;
  using Seen = Types<SeenAs<Params>...>;
  using Copy = std::tuple<Bare<Params>...>;
  template <class T>
  using Method = void (T::*)(Params...);
  using Spellings = Types<Signature, Seen, Types<Viewed<Params>...>,
                          Types<Select<IsWritable<Params>::value, Params, Bare<Params>>...>>;
  using IsWritableStruct = std::false_type;

  static constexpr std::uint64_t layout() { return mix_all(layout_of<Params>()...); }
  static constexpr const std::uint64_t* referents() { return Referents<Params...>::layouts; }

  struct View : ViewField<I, Viewed<Params>>... {
    EVENTSYS_INLINE explicit View(Viewed<Params>... values)
        : ViewField<I, Viewed<Params>>{values}... {}
  };

  /// A loop's own copy of the view: handlers cannot alias it, so it stays in registers. It is read
  /// field by field, as it was just written; a wider load would wait for those stores to finish.
  struct Local : View {
    EVENTSYS_INLINE Local(const View& view)
        : View(static_cast<const ViewField<I, Viewed<Params>>&>(view).value...) {}
  };

  struct Values : OwnedField<I, Bare<Params>>... {
    template <class... Args>
    explicit Values(Args&&... args) : OwnedField<I, Bare<Params>>(0, std::forward<Args>(args))... {}
  };

  /// A stored copy of numbers and pointers is just a View. Any other is two objects: a View, and
  /// behind it the Values that it refers to.
  using IsFlat = AllOf<std::is_scalar<Params>::value...>;

  static constexpr std::size_t values_offset() { return round_up(sizeof(View), alignof(Values)); }
  EVENTSYS_PER_MODULE static void destroy_values(void* payload) {
    destroy_as<Values>(static_cast<char*>(payload) + values_offset());
  }
  EVENTSYS_INLINE static constexpr PayloadType stored() {
    return IsFlat::value
               ? PayloadType{sizeof(View), alignof(View), nullptr}
               : PayloadType{
                     values_offset() + sizeof(Values),
                     alignof(Values) > alignof(View) ? alignof(Values) : alignof(View),
                     std::is_trivially_destructible<Values>::value ? nullptr : &destroy_values};
  }

  template <class... Args>
  static void store_as(std::true_type /*flat*/, void* where, Args&&... args) {
    ::new (where) View(std::forward<Args>(args)...);
  }
  template <class... Args>
  static void store_as(std::false_type, void* where, Args&&... args) {
    void* const behind = static_cast<char*>(where) + values_offset();
    Values& values = *::new (behind) Values(std::forward<Args>(args)...);
    ::new (where) View(static_cast<OwnedField<I, Bare<Params>>&>(values).value...);
  }

  template <class F>
  EVENTSYS_INLINE static auto call(F& f, const View& view)
      -> decltype(f(std::declval<SeenAs<Params>>()...)) {
    static_cast<void>(view);
    return f(static_cast<const ViewField<I, Viewed<Params>>&>(view).value...);
  }

  template <bool CountFits, class... Args>
  struct Checked {
    static constexpr ArgumentError for_raise() { return ArgumentError::count; }
    static constexpr ArgumentError for_post() { return ArgumentError::count; }
  };

  template <class... Args>
  struct Checked<true, Args...> {
    static constexpr ArgumentError for_raise() {
      return AllOf<std::is_convertible<Args, Viewed<Params>>::value...>::value ? ArgumentError::none
             : AllOf<std::is_convertible<Bare<Args>&, Viewed<Params>>::value...>::value
                 ? ArgumentError::temporary
                 : ArgumentError::type;
    }
    static constexpr ArgumentError for_post() {
      return !AllOf<!IsWritable<Params>::value...>::value      ? ArgumentError::writable
             : for_raise() != ArgumentError::none              ? for_raise()
             : !AllOf<!Slices<Params, Args>::value...>::value  ? ArgumentError::slicing
             : !AllOf<!Dangles<Params, Args>::value...>::value ? ArgumentError::dangling
             : !AllOf<std::is_constructible<Bare<Params>, Args>::value...>::value
                 ? ArgumentError::not_copyable
                 : ArgumentError::none;
    }
    static constexpr bool runs_users_code() {
      return !AllOf<(
          std::is_same<Bare<Params>, Bare<Args>>::value ||
          (std::is_scalar<Params>::value && std::is_scalar<Bare<Args>>::value))...>::value;
    }
    template <class Use>
    EVENTSYS_INLINE static bool with_view(const Use& use, Args&&... args) {
      return use(View(std::forward<Args>(args)...));
    }
    static void store(void* where, Args&&... args) {
      store_as(IsFlat(), where, std::forward<Args>(args)...);
    }
    EVENTSYS_INLINE static bool slices(
        const typename std::remove_reference<Args>::type&... args) noexcept {
      const bool each[] = {false, detail::slices_at_run_time<Params>(args)...};
      bool any = false;
      for (const bool one : each) any = any || one;
      return any;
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
struct IsEventItself : std::false_type {};
template <class E, class Arg>
struct IsEventItself<E, Arg>
    : Flag<std::is_same<E, Bare<Arg>>::value || __is_base_of(E, Bare<Arg>)> {};

template <ArgumentError Verdict>
struct WithError {
  static constexpr ArgumentError for_raise() { return Verdict; }
  static constexpr ArgumentError for_post() { return Verdict; }
  template <class... Args>
  EVENTSYS_INLINE static constexpr bool slices(const Args&...) {
    return false;
  }
};

template <class E, class... Args>
struct ByConstructor : WithError<ArgumentError::none> {
  template <class Use>
  EVENTSYS_INLINE static bool with_view(const Use& use, Args&&... args) {
    return use(E(std::forward<Args>(args)...));
  }
  static void store(void* where, Args&&... args) { ::new (where) E(std::forward<Args>(args)...); }
};

template <class E, class... Args>
struct ByItself : ByConstructor<E, Args...> {
  static constexpr ArgumentError for_post() {
    return !AllOf<!Slices<E, Args>::value...>::value ? ArgumentError::slicing
           : !EVENTSYS_IS_CONSTRUCTIBLE(E, Args...)  ? ArgumentError::not_copyable
                                                     : ArgumentError::none;
  }
  static constexpr bool runs_users_code() { return false; }
  EVENTSYS_INLINE static bool slices(const volatile E& event) noexcept {
    return detail::slices_at_run_time<E>(event);
  }
  template <class Use>
  EVENTSYS_INLINE static bool with_view(const Use& use, const E& event) {
    return use(event);
  }
};

/// Handlers may write to a writable event, so a const one is raised as a copy.
template <class E, class... Args>
struct ByCopy;
template <class E, class Arg>
struct ByCopy<E, Arg> : ByItself<E, Arg> {
  using Copied = Select<std::is_abstract<Bare<Arg>>::value, char, Bare<Arg>>;

  static constexpr ArgumentError for_raise() {
    return EVENTSYS_IS_CONSTRUCTIBLE(Copied, Arg) ? ArgumentError::none : ArgumentError::constant;
  }
  static constexpr bool runs_users_code() { return !__is_trivially_copyable(Bare<Arg>); }
  template <class Use>
  EVENTSYS_INLINE static bool with_view(const Use& use, const Bare<Arg>& event) {
    return with_copy(Flag<__is_polymorphic(Bare<Arg>)>(), use, event);
  }

 private:
  template <class Use>
  EVENTSYS_INLINE static bool with_copy(std::false_type /*may slice*/, const Use& use,
                                        const Bare<Arg>& event) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): handlers write to it.
    Bare<Arg> copy(event);
    return use(static_cast<const E&>(copy));
  }
  template <class Use>
  EVENTSYS_INLINE static bool with_copy(std::true_type, const Use& use, const Bare<Arg>& event) {
    return detail::slices_at_run_time<Bare<Arg>>(event) ? use.refuse_to_slice()
                                                        : with_copy(std::false_type(), use, event);
  }
};

template <class E, class... Via>
struct ByBraces : WithError<decltype(takes_braces<E, Via...>(0))::value ? ArgumentError::none
                                                                        : ArgumentError::fields> {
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
using FieldMaker = Select<std::is_constructible<E, Args...>::value, ByConstructor<E, Args...>,
                          Select<decltype(takes_braces<E, Args...>(0))::value,
                                 ByBraces<E, Args&&...>, ByBraces<E, Lenient<Args>...>>>;

template <class E, class... Args>
struct ByFields : FieldMaker<E, Args...> {
  static constexpr bool runs_users_code() {
    return !__is_aggregate(E) || !__is_trivial(E) ||
           !AllOf<std::is_scalar<Bare<Args>>::value...>::value;
  }
  static constexpr ArgumentError for_post() {
    return FieldMaker<E, Args...>::for_post() != ArgumentError::none
               ? FieldMaker<E, Args...>::for_post()
           : DanglesInField<E, Args...>::value ? ArgumentError::dangling
                                               : ArgumentError::none;
  }
};

template <class E, bool Writable>
struct StructForm {
  static_assert(__is_class(E) || __is_union(E) || __is_enum(E),
                "eventsys: an event is a struct, an enum or a DECLARE_EVENT_TRAIT");

  using Listening = ToOneEvent;
  using Signature = void;
  using Reference = Select<Writable, E&, const E&>;
  using Seen = Types<Reference>;
  using Spellings = Types<Seen, Types<const E&>, Types<E>>;
  using IsWritableStruct = Flag<Writable>;
  using Copy = E;
  template <class T>
  using Method = void (T::*)(Reference);
  using View = E;
  using Local = const E&;
  using IsFlat = Flag<__is_trivially_copyable(E) && EVENTSYS_IS_CONSTRUCTIBLE(E, const E&)>;

  static constexpr std::uint64_t layout() { return mix(sizeof(E), alignof(E)) + Writable; }
  static constexpr const std::uint64_t* referents() { return nullptr; }
  EVENTSYS_INLINE static constexpr PayloadType stored() {
    return {sizeof(E), alignof(E),
            std::is_trivially_destructible<E>::value ? nullptr : &destroy_as<E>};
  }

  template <class F>
  EVENTSYS_INLINE static auto call(F& f, const E& event) -> decltype(f(std::declval<Reference>())) {
    return f(const_cast<Reference>(event));
  }

  template <class... Args>
  using Maker = Select<!IsEventItself<E, Args...>::value, ByFields<E, Args...>,
                       Select<Writable && !AllOf<!IsConst<Args>::value...>::value,
                              ByCopy<E, Args...>, ByItself<E, Args...>>>;
};

template <class... Params>
TraitForm<typename CountTo<sizeof...(Params)>::Type, Params...> form_of_tuple(
    std::tuple<Params...>*);
template <class E>
auto form_of(int) -> decltype(form_of_tuple(static_cast<typename E::ParamsTuple*>(nullptr)));
template <class E>
typename E::EventsysForm form_of(int);  // That of an opt-in part.
template <class E, class = typename E::EventsysWritable>
StructForm<E, true> form_of(long);
template <class E>
StructForm<E, false> form_of(...);

template <class E>
using Form = decltype(form_of<E>(0));

template <class E>
struct EVENTSYS_PER_MODULE TypeOf {
  static EventType value;
};

template <class E>
EventType TypeOf<E>::value = {{unidentified},
                              {unidentified},
                              0,
                              0,
                              nullptr,
                              &spell<E>,
                              &spell<typename Form<E>::Signature>,
                              std::integral_constant<std::uint64_t, Form<E>::layout()>::value,
                              Form<E>::referents(),
                              EVENTSYS_FUNCTION_LOCAL_TEST(E),
                              &module_events,
                              ClassId<EVENTSYS_HAS_RTTI&& __is_polymorphic(E)>::template of<E>()};

}  // namespace detail
}  // namespace ev

EVENTSYS_END_CONVERSIONS

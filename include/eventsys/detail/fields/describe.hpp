// The Shapes of numbers and users' structs. fields/containers.hpp has the rest.
//
// Describe<T> offers `shape()`, and `flaw()` for why it has none. One with parts also has `write`,
// which is compiled only where it is needed: a struct that is only recorded may list getters. It
// says so by naming its type `Written`.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "../identity/type_name.hpp"
#include "../support/meta.hpp"
#include "shape.hpp"

namespace ev {
namespace detail {

/// Why a type cannot travel.
enum class Flaw { none, pointer, no_fields, no_default, unportable };

constexpr Flaw first_flaw() { return Flaw::none; }
template <class... Rest>
constexpr Flaw first_flaw(Flaw first, Rest... rest) {
  return first != Flaw::none ? first : first_flaw(rest...);
}

template <Flaw Why>
struct Travels : Flag<Why == Flaw::none> {
  static_assert(differ(Why, Flaw::pointer),
                "eventsys: a pointer or view cannot leave the process; send the value or an id");
  static_assert(differ(Why, Flaw::no_fields),
                "eventsys: this type cannot travel; list a struct's fields with EVENTSYS_FIELDS");
  static_assert(differ(Why, Flaw::no_default),
                "eventsys: a struct that travels needs a default constructor");
  static_assert(differ(Why, Flaw::unportable),
                "eventsys: numbers wider than 64 bits and optionals of optionals cannot travel");
};

template <Flaw Why>
struct Verdict {
  static constexpr Flaw flaw() { return Why; }
};
using NoFlaw = Verdict<Flaw::none>;

constexpr Shape number_shape(FieldKind kind, std::size_t size, unsigned flags,
                             const char* (*name)() = nullptr) {
  return Shape{kind,    static_cast<std::uint8_t>(flags),
               size,    0,
               name,    nullptr,
               nullptr, nullptr,
               nullptr, nullptr,
               nullptr, Relocation{0, 0, nullptr, nullptr}};
}

/// `Walk` has `read`, as in Shape.
template <class Walk>
constexpr Shape shape_with_parts(FieldKind kind, std::size_t size, unsigned flags = 0,
                                 std::size_t (*count)(const void*) = nullptr,
                                 bool (*sample)(Visit) = nullptr, std::size_t overhead = 0,
                                 const char* (*name)() = nullptr) {
  return Shape{kind,        static_cast<std::uint8_t>(flags),
               size,        overhead,
               name,        count,
               &Walk::read, nullptr,
               nullptr,     nullptr,
               sample,      Relocation{0, 0, nullptr, nullptr}};
}

/// Compiles, so that the assertion in Travels is the only error.
template <Flaw Why>
struct Refused : Verdict<Why> {
  static constexpr Shape shape() { return number_shape(FieldKind::any, 0, 0); }
};

template <bool Condition>
using If = typename std::enable_if<Condition>::type;

/// Specialised by EVENTSYS_FIELDS_OF.
template <class T>
struct ForeignFields;

template <class T>
struct DescribeStruct;

template <class T, class = void>
struct Describe : DescribeStruct<T> {};

template <class... T>
constexpr Flaw flaw_of() {
  return first_flaw(Describe<T>::flaw()...);
}

/// `write_item` is for what a container or an array holds.
enum class Usage { read, write, write_item };

template <class T, bool IsMoved>
struct Relocate {
  static constexpr Relocation get() { return Relocation{0, 0, nullptr, nullptr}; }
};
template <class T>
struct Relocate<T, true> {
  static void construct(void* where, void* from) {
    from != nullptr ? ::new (where) T(std::move(*static_cast<T*>(from))) : ::new (where) T();
  }
  static void destroy(void* object) { static_cast<T*>(object)->T::~T(); }
  static constexpr Relocation get() {
    return Relocation{sizeof(T), alignof(T), &construct, &destroy};
  }
};

/// A struct may claim a copy constructor that does not compile, as one with a destructor and a
/// vector of unique_ptrs does. So outside containers, only a move that cannot throw is trusted.
template <class T, Usage For>
struct IsRelocated : Select<For == Usage::write_item, std::is_move_constructible<T>,
                            std::is_nothrow_move_constructible<T>> {};

struct ListedStruct : NoFlaw {};

template <class Description, Usage For, class = void>
struct ShapeFor {
  static constexpr Shape shape() { return Description::shape(); }
};
template <class Description, Usage For>
struct ShapeFor<Description, For,
                If<For != Usage::read && sizeof(typename Description::Written) != 0>> {
  using T = typename Description::Written;
  using IsMoved =
      Select<std::is_base_of<ListedStruct, Description>::value && !std::is_empty<T>::value,
             IsRelocated<T, For>, std::false_type>;

  static constexpr Shape shape(Shape of = Description::shape()) {
    return Shape{of.kind, of.flags, of.size,   of.overhead,
                 of.name, of.count, of.read,   &Description::template write<For>,
                 nullptr, nullptr,  of.sample, Relocate<T, IsMoved::value>::get()};
  }
};

template <class T, Usage For>
struct EVENTSYS_PER_MODULE ShapeOf {
  static const Shape value;
};
template <class T, Usage For>
const Shape ShapeOf<T, For>::value = ShapeFor<Describe<T>, For>::shape();

template <Usage For, class T>
Field field_of(const T& object) noexcept {
  return Field{const_cast<T*>(std::addressof(object)), &ShapeOf<T, For>::value};
}

/// Passes its arguments to a Visit.
template <Usage For>
struct PassFields {
  Visit visit;
  const char* names;

  template <class... T>
  bool operator()(const T&... objects) const {
    static_cast<void>(Travels<flaw_of<T...>()>());
    const Field fields[] = {detail::field_of<For>(objects)..., Field()};
    return visit(Parts{fields, sizeof...(T), names});
  }
};
using ReadFields = PassFields<Usage::read>;
using WriteFields = PassFields<Usage::write>;
using WriteItems = PassFields<Usage::write_item>;

/// PassFields for writing what a user has listed.
template <Usage For>
struct PassListedFields {
  Visit visit;
  const char* names;

  template <class... T>
  bool operator()(T&... objects) const {
    static_assert(AllOf<!std::is_const<T>::value...>::value,
                  "eventsys: a field that is listed cannot be const");
    return PassFields<For>{visit, names}(objects...);
  }
};
using WriteListedFields = PassListedFields<Usage::write>;

struct FieldAccess {
  struct Own {
    template <class Use, class T>
    static bool visit(const Use& use, T& value) {
      return value.eventsys_fields(use);
    }
  };
  struct Empty {
    template <class Use, class T>
    static bool visit(const Use& use, T&) {
      return Use{use.visit, ""}();
    }
  };

  // A derived struct inherits its base's list, which would leave out its own fields.
  template <class T>
  static auto list_of(int, int) -> decltype(void(sizeof(ForeignFields<T>)), ForeignFields<T>());
  template <class T, class = If<std::is_same<decltype(&T::eventsys_owner), void (T::*)()>::value>>
  static Own list_of(int, long);
  template <class T>
  static Select<std::is_empty<T>::value, Empty, void> list_of(long, long);
};

template <class T>
using FieldsOf = decltype(FieldAccess::list_of<T>(0, 0));

template <class T>
auto points(int) -> decltype(void(*std::declval<T&>()), std::true_type());
template <class T>
auto points(long) -> decltype(void(std::declval<T&>().data()), std::true_type());
template <class T>
Flag<std::is_scalar<T>::value> points(...);

template <class T>
struct DescribeListed : ListedStruct {
  using Written = T;

  static bool read(const void* object, Visit visit) {
    return FieldsOf<T>::visit(ReadFields{visit, nullptr}, *static_cast<const T*>(object));
  }
  template <Usage>
  static bool write(void* object, std::size_t, Visit visit) {
    return FieldsOf<T>::visit(WriteListedFields{visit, nullptr}, *static_cast<T*>(object));
  }
  static constexpr Shape shape() {
    return shape_with_parts<DescribeListed>(FieldKind::structure, 0, 0, nullptr, nullptr, 0,
                                            &spell<T>);
  }
};

template <class T>
struct DescribeStruct
    : Select<std::is_void<FieldsOf<T>>::value,
             Refused<decltype(points<T>(0))::value ? Flaw::pointer : Flaw::no_fields>,
             Select<std::is_default_constructible<T>::value, DescribeListed<T>,
                    Refused<Flaw::no_default>>> {};

template <class T>
struct Describe<T, If<std::is_integral<T>::value>>
    : Verdict<sizeof(T) <= sizeof(std::uint64_t) ? Flaw::none : Flaw::unportable> {
  static constexpr Shape shape(const char* (*name)() = nullptr) {
    // Whether char has a sign depends on the platform.
    return number_shape(
        std::is_same<T, bool>::value ? FieldKind::boolean : FieldKind::integer, sizeof(T),
        std::is_signed<T>::value && !std::is_same<T, char>::value ? unsigned{Shape::is_signed} : 0U,
        name);
  }
};

template <class T>
struct Describe<T, If<std::is_enum<T>::value>>
    : Verdict<flaw_of<typename std::underlying_type<T>::type>()> {
  static constexpr Shape shape() {
    return Describe<typename std::underlying_type<T>::type>::shape(&spell<T>);
  }
};

template <class T>
struct Describe<T, If<std::is_same<T, float>::value || std::is_same<T, double>::value>> : NoFlaw {
  static constexpr Shape shape() { return number_shape(FieldKind::real, sizeof(T), 0); }
};
template <>
struct Describe<long double> : Refused<Flaw::unportable> {};

// Its count is its only member.
template <class Count, class Period>
struct Describe<std::chrono::duration<Count, Period>> : Describe<Count> {};

}  // namespace detail
}  // namespace ev

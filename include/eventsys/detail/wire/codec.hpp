// How numbers, strings and users' structs are written and read. wire/containers.hpp has the rest.
//
// Codec<T> offers `write(Writer&, const T&)`, `read(Reader&, T&)` and `flaw()`. msgpack-cxx's own
// adaptors are not used: they let floats overflow, pad tuples and give no offsets.
#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>

#include "../typed/arguments.hpp"
#include "reader.hpp"
#include "writer.hpp"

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
  static_assert(Why != Flaw::pointer,
                "eventsys: a pointer or view cannot leave the process; send the value or an id");
  static_assert(Why != Flaw::no_fields,
                "eventsys: this type cannot travel; list a struct's fields with EVENTSYS_FIELDS");
  static_assert(Why != Flaw::no_default,
                "eventsys: a struct that travels needs a default constructor");
  static_assert(Why != Flaw::unportable,
                "eventsys: numbers wider than 64 bits and optionals of optionals cannot travel");
};

template <Flaw Why>
struct Verdict {
  static constexpr Flaw flaw() { return Why; }
};
using Sound = Verdict<Flaw::none>;

/// Compiles, so that the assertion in Travels is the only error.
template <Flaw Why>
struct Refused : Verdict<Why> {
  template <class T>
  static void write(Writer&, const T&) {}
  template <class T>
  static void read(Reader&, T&) {}
};

template <bool Condition>
using If = typename std::enable_if<Condition>::type;

/// Specialised by EVENTSYS_FIELDS_OF.
template <class T>
struct ForeignFields;

struct FieldAccess;
template <class T>
struct StructCodec;

template <class T, class = void>
struct Codec : StructCodec<T> {};

template <class... T>
constexpr Flaw flaw_of() {
  return first_flaw(Codec<T>::flaw()...);
}

/// Writes a struct's fields or an event's parameters.
struct FieldWriter {
  Writer& writer;

  template <class... Fields>
  void operator()(const Fields&... fields) const {
    static_cast<void>(Travels<flaw_of<Fields...>()>());
    writer.open(sizeof...(Fields));
    const bool in_order[] = {true, (Codec<Fields>::write(writer, fields), true)...};
    static_cast<void>(in_order);
    writer.close();
  }
};

/// Reads them. Fields that the writer lacked stay as they are, and those it added are skipped.
struct FieldReader {
  Reader& reader;

  template <class... Fields>
  void operator()(Fields&... fields) const {
    std::size_t left = sizeof...(Fields) == 0 ? reader.open_sequence() : reader.open();
    const bool in_order[] = {true, read_if_left(left, fields)...};
    static_cast<void>(in_order);
    reader.skip(left);
  }

  template <class Field>
  bool read_if_left(std::size_t& left, Field& field) const {
    if (left == 0) return false;
    --left;
    Codec<Field>::read(reader, field);
    return true;
  }
};

struct FieldAccess {
  struct Own {
    template <class Visit, class T>
    static void visit(const Visit& fields, T& value) {
      value.eventsys_fields(fields);
    }
  };
  struct Empty {
    template <class Visit, class T>
    static void visit(const Visit& fields, T&) {
      fields();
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
struct ListedCodec : Sound {
  static void write(Writer& writer, const T& value) {
    FieldsOf<T>::visit(FieldWriter{writer}, value);
  }
  static void read(Reader& reader, T& value) { FieldsOf<T>::visit(FieldReader{reader}, value); }
};

template <class T>
struct StructCodec
    : Select<std::is_void<FieldsOf<T>>::value,
             Refused<decltype(points<T>(0))::value ? Flaw::pointer : Flaw::no_fields>,
             Select<std::is_default_constructible<T>::value, ListedCodec<T>,
                    Refused<Flaw::no_default>>> {};

template <>
struct Codec<bool> : Sound {
  static void write(Writer& writer, bool value) { writer.boolean(value); }
  static void read(Reader& reader, bool& value) { value = reader.boolean(); }
};

/// Sends a `T` as a `Via`.
template <class T, class Via>
struct CastCodec : Verdict<flaw_of<Via>()> {
  static void write(Writer& writer, T value) { Codec<Via>::write(writer, static_cast<Via>(value)); }
  static void read(Reader& reader, T& value) {
    Via via = Via();
    Codec<Via>::read(reader, via);
    value = static_cast<T>(via);
  }
};

template <class T>
struct Codec<T, If<std::is_integral<T>::value>>
    : Verdict<sizeof(T) <= sizeof(std::uint64_t) ? Flaw::none : Flaw::unportable> {
  static void write(Writer& writer, T value) {
    writer.number(
        static_cast<Select<std::is_signed<T>::value, std::int64_t, std::uint64_t>>(value));
  }
  static void read(Reader& reader, T& value) {
    using Range = std::numeric_limits<T>;
    value = static_cast<T>(reader.integer(static_cast<std::int64_t>((Range::min)()),
                                          static_cast<std::uint64_t>((Range::max)())));
  }
};

// Whether char has a sign depends on the platform.
template <>
struct Codec<char> : CastCodec<char, unsigned char> {};

template <class T>
struct Codec<T, If<std::is_enum<T>::value>> : CastCodec<T, typename std::underlying_type<T>::type> {
};

/// Rounds any number that does not overflow, because many languages have only doubles, and some
/// choose the encoding by value.
template <class T>
struct FloatCodec : Sound {
  static void write(Writer& writer, T value) { writer.number(value); }

  static void read(Reader& reader, T& value) {
    const Token& token = reader.take();
    if (token.type == Token::float32) {
      value = token.as_float;
    } else if (token.type == Token::float64) {
      assign(reader, token, value);
    } else if (token.type == Token::natural) {
      value = static_cast<T>(token.bits);
    } else if (token.type == Token::negative) {
      value = static_cast<T>(static_cast<std::int64_t>(token.bits));
    } else {
      reader.mismatch("a number");
    }
  }

 private:
  static void assign(Reader&, const Token& token, double& value) { value = token.as_double; }

  static void assign(Reader& reader, const Token& token, float& value) {
    const float largest = (std::numeric_limits<float>::max)();
    const double number = token.as_double;
    if (!token.is_finite_float() || std::fabs(number) <= static_cast<double>(largest)) {
      value = static_cast<float>(number);
      return;
    }
    // The largest float, as it is usually printed, lies a little above it.
    const double half_its_last_digit = std::ldexp(1.0, 103);
    if (std::fabs(number) >= static_cast<double>(largest) + half_its_last_digit) {
      reader.mismatch("a number within the range of a float");
    }
    value = number < 0 ? -largest : largest;
  }
};

template <>
struct Codec<float> : FloatCodec<float> {};
template <>
struct Codec<double> : FloatCodec<double> {};
template <>
struct Codec<long double> : Refused<Flaw::unportable> {};

template <class Count, class Period>
struct Codec<std::chrono::duration<Count, Period>> : Verdict<flaw_of<Count>()> {
  using Duration = std::chrono::duration<Count, Period>;
  static void write(Writer& writer, Duration value) { Codec<Count>::write(writer, value.count()); }
  static void read(Reader& reader, Duration& value) {
    Count count = Count();
    Codec<Count>::read(reader, count);
    value = Duration(count);
  }
};

}  // namespace detail
}  // namespace ev

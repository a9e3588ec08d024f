// What a type is made of, as data. The wire and the catalog both walk these, so they take the same
// types, and neither is compiled again for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../extension/text.hpp"
#include "../support/callback.hpp"

namespace ev {

/// What a field holds. An enum counts as its integer, and a `std::chrono::duration` as its count.
enum class FieldKind : std::uint8_t {
  boolean,
  integer,
  real,       ///< A float or a double.
  text,       ///< A string, or a vector of bytes.
  structure,  ///< Named fields.
  tuple,      ///< A pair or a tuple.
  array,      ///< A fixed number of one type.
  list,       ///< Any other sequence, or a set.
  map,
  optional,  ///< A `std::optional`.
  variant,   ///< A `std::variant`.
  any        ///< A field of an event that was declared at run time.
};

namespace detail {

struct Shape;

/// An object whose type is known at run time. It may be written only where a visit says so.
struct Field {
  void* address;
  const Shape* shape;
};

/// All fields of a struct, tuple or event, one item of a container, or a key and its value.
struct Parts {
  const Field* fields;
  std::size_t count;
  const char* names;  // The text of a struct's EVENTSYS_FIELDS; otherwise null.

  const Field* begin() const noexcept { return fields; }
  const Field* end() const noexcept { return fields + count; }
};

/// Returns false to end the visit.
using Visit = Callback<bool(const Parts&)>;

/// Added to the count with which a container is written: fail, rather than take quadratic time.
constexpr std::size_t unless_keys_collide = ~(SIZE_MAX >> 1);

/// The count with which a container, optional or variant shows the parts that it has, for writing.
constexpr std::size_t as_it_is = SIZE_MAX >> 1;

/// Moves a struct whole, with the members that it does not list.
struct Relocation {
  std::size_t size;
  std::size_t alignment;
  /// Moves from `from`, or makes a default one if that is null. Null if it cannot be moved.
  void (*construct)(void* where, void* from);
  void (*destroy)(void* object);
};

struct Shape {
  enum Flags : std::uint8_t {
    is_signed = 1,
    is_binary = 2,      // Text that is not meant to be read.
    holds_bytes = 4,    // An array that may be given as text.
    is_dictionary = 8,  // A map whose keys are unique, and are booleans, integers or text.
    is_unordered = 16,  // A hashed container.
    is_editable = 32,   // A container whose items, or whose map's values, may be written in place.
  };

  FieldKind kind;
  std::uint8_t flags;
  /// A number's bytes; the length of a tuple or array; a variant's choices; or roughly what a
  /// container allocates for each item.
  std::size_t size;
  std::size_t overhead;   // What a container allocates besides.
  const char* (*name)();  // A `spell` of a struct or an enum; otherwise null.

  /// How many items a container or optional holds, or which choice a variant does.
  std::size_t (*count)(const void* object);
  /// Shows the parts, for reading. False if `visit` was.
  bool (*read)(const void* object, Visit visit);
  /// Shows the parts, for writing. A container, optional or variant is first made anew, with
  /// default parts and `count` as its count, unless that is `as_it_is`. False if `visit` was. Null
  /// in a shape for reading.
  bool (*write)(void* object, std::size_t count, Visit visit);

  Text (*text)(const void* object);
  void (*set_text)(void* object, Text text);

  /// Shows default parts, for reading: one item of a container or optional, or all choices of a
  /// variant. Null for other kinds, whose parts any object shows.
  bool (*sample)(Visit visit);

  Relocation relocation;  // Blank except in a struct's shape for writing.

  bool has(Flags flag) const noexcept { return (flags & flag) != 0; }

  /// The range of an integer.
  std::uint64_t highest() const noexcept {
    return UINT64_MAX >> (64 - 8 * size + (has(is_signed) ? 1 : 0));
  }
  std::int64_t lowest() const noexcept {
    return has(is_signed) ? -static_cast<std::int64_t>(highest()) - 1 : 0;
  }
};

template <class T>
T load_as(const Field& field) noexcept {
  T value;
  std::memcpy(&value, field.address, sizeof value);
  return value;
}

template <class T>
void store_as(const Field& field, T value) noexcept {
  std::memcpy(field.address, &value, sizeof value);
}

/// An integer's two's complement.
inline std::uint64_t load_integer(const Field& field) noexcept {
  const std::size_t size = field.shape->size;
  if (size == 8) return load_as<std::uint64_t>(field);
  const std::uint64_t bits = size == 4   ? load_as<std::uint32_t>(field)
                             : size == 2 ? load_as<std::uint16_t>(field)
                                         : load_as<std::uint8_t>(field);
  const std::uint64_t sign = std::uint64_t{field.shape->has(Shape::is_signed)} << (8 * size - 1);
  return (bits ^ sign) - sign;
}

void store_integer(const Field& field, std::uint64_t bits) noexcept;

inline bool is_float(const Field& real) noexcept { return real.shape->size == sizeof(float); }

inline double load_real(const Field& field) noexcept {
  return is_float(field) ? static_cast<double>(load_as<float>(field)) : load_as<double>(field);
}

/// Rounds the number. False, with nothing stored, if it would overflow a float.
bool store_real(const Field& field, double number) noexcept;

/// Whether a number has no fraction, and 64 bits hold it. If so, sets its two's complement.
bool is_whole(double number, std::uint64_t& bits) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "shape.ipp"
#endif

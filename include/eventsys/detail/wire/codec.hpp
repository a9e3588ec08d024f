// How a value of each kind is written and read. msgpack-cxx's own adaptors are not used: they let
// floats overflow, pad tuples and give no offsets.
#pragma once

#include <cstdint>

#include "../fields/containers.hpp"
#include "layout.hpp"
#include "reader.hpp"
#include "writer.hpp"

namespace ev {
namespace detail {

/// Where the flattening of EncodeArray ends.
void encode_out_of_line(Writer& writer, const Field& field);

EVENTSYS_INLINE void encode(Writer& writer, const Field& field) {
  const Shape& shape = *field.shape;
  if (shape.kind == FieldKind::integer) {
    const std::uint64_t bits = load_integer(field);
    shape.has(Shape::is_signed) ? writer.number(static_cast<std::int64_t>(bits))
                                : writer.number(bits);
  } else if (shape.kind == FieldKind::real) {
    is_float(field) ? writer.number(load_as<float>(field)) : writer.number(load_as<double>(field));
  } else if (shape.kind == FieldKind::boolean) {
    writer.boolean(load_as<bool>(field));
  } else {
    encode_out_of_line(writer, field);
  }
}

/// Writes parts as an array: a struct's fields, an event's parameters or a map's entry.
struct EncodeArray {
  Writer& writer;

  bool operator()(const Parts& parts) const;
};

/// Reads an array into parts. Those that the writer lacked stay as they are, and those that it
/// added are skipped.
struct DecodeArray {
  explicit DecodeArray(Reader& from, const WrittenAs& as = WrittenAs()) noexcept
      : reader(from), written(as) {}

  Reader& reader;
  const WrittenAs written;

  bool operator()(const Parts& parts) const;
};

void decode(Reader& reader, const Field& field, const WrittenAs& written = WrittenAs());

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "codec.ipp"
#endif

// The bodies for codec.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "codec.hpp"

namespace ev {
namespace detail {

template <class ReaderOrWriter>
void claim_items(ReaderOrWriter& budget, const Shape& container, std::size_t count) {
  budget.claim(count, container.size);
  budget.claim(container.overhead, 1);
}

inline void encode_composite(Writer& writer, const Field& field);

EVENTSYS_NOINLINE EVENTSYS_IMPL void encode_out_of_line(Writer& writer, const Field& field) {
  encode_composite(writer, field);
}

// The packer is many small functions, which a large program's compiler stops inlining.
EVENTSYS_FLATTEN EVENTSYS_IMPL bool EncodeArray::operator()(const Parts& parts) const {
  writer.open(parts.count);
  for (const Field& field : parts) encode(writer, field);
  writer.close();
  return true;
}

inline void encode_composite(Writer& writer, const Field& field) {
  const Shape& shape = *field.shape;
  if (shape.kind == FieldKind::text) {
    const Text text = shape.text(field.address);
    writer.claim(text.size, 1);
    return shape.has(Shape::is_binary) ? writer.binary(text) : writer.text(text);
  }
  const auto encode_item = [&writer](const Parts& item) {
    encode(writer, *item.fields);
    return true;
  };
  const std::size_t count = shape.count != nullptr ? shape.count(field.address) : shape.size;
  switch (shape.kind) {
    case FieldKind::optional:
      return count != 0 ? void(shape.read(field.address, encode_item)) : writer.null();
    case FieldKind::variant:
      if (count == no_choice) throw WireFault("it holds a variant without a value");
      writer.open(2);
      writer.number(std::uint64_t{count});
      break;
    case FieldKind::list:
    case FieldKind::map:
      claim_items(writer, shape, count);
      writer.open(count);
      break;
    case FieldKind::array:
      writer.open(count);
      break;
    default:
      return void(shape.read(field.address, EncodeArray{writer}));
  }
  // A map is an array of pairs: few libraries read MessagePack maps whose keys repeat or are not
  // strings.
  shape.kind == FieldKind::map ? shape.read(field.address, EncodeArray{writer})
                               : shape.read(field.address, encode_item);
  writer.close();
}

/// Reads up to `given` values into the fields of their names, and returns how many it took.
EVENTSYS_NOINLINE inline std::size_t decode_by_name(Reader& reader, const Parts& parts,
                                                    const WrittenAs& written, std::size_t given) {
  const Layout::Node& theirs = *written.parts();
  const std::string* const names = written.own_names->of(parts);
  const auto is_own = [&](const Layout::Part& part) {
    return std::count(names, names + parts.count, part.name) != 0;
  };
  // It is another struct, as when a variant's choices have moved.
  if (parts.count != 0 && std::none_of(theirs.begin(), theirs.end(), is_own)) {
    reader.fail_at(reader.position() - 1,
                   "a struct has none of the fields that are expected, such as " + names[0]);
  }
  std::size_t at = 0;
  for (; at < given && at < theirs.size(); ++at) {
    const std::string* const own = std::find(names, names + parts.count, theirs[at].name);
    own != names + parts.count ? decode(reader, parts.fields[own - names], written.part(at))
                               : reader.skip(1);
  }
  return at;
}

EVENTSYS_IMPL bool DecodeArray::operator()(const Parts& parts) const {
  const std::size_t given = parts.count == 0 ? reader.open_sequence() : reader.open();
  const Layout::Node* const theirs = written.parts();
  std::size_t at = 0;
  if (theirs != nullptr && parts.names != nullptr && !theirs->front().name.empty()) {
    at = decode_by_name(reader, parts, written, given);
  } else {
    for (; at < given && at < parts.count; ++at) decode(reader, parts.fields[at], written.part(at));
  }
  reader.skip(given - at);
  return true;
}

/// Takes any number that does not overflow, because many languages have only doubles, and some
/// choose the encoding by value.
inline void decode_real(Reader& reader, const Field& field) {
  const Token& token = reader.take();
  const auto negative = static_cast<std::int64_t>(token.type == Token::negative ? token.bits : 0);
  if (token.type == Token::float32 && is_float(field)) {
    store_as(field, token.as_float);
  } else if (token.type == Token::float32 || token.type == Token::float64) {
    if (!store_real(field, token.as_real())) {
      reader.mismatch("a number within the range of a float");
    }
  } else if (token.type != Token::natural && token.type != Token::negative) {
    reader.mismatch("a number");
  } else if (is_float(field)) {
    store_as(field, negative != 0 ? static_cast<float>(negative) : static_cast<float>(token.bits));
  } else {
    store_as(field,
             negative != 0 ? static_cast<double>(negative) : static_cast<double>(token.bits));
  }
}

inline void decode_text(Reader& reader, const Field& field) {
  const Text text = reader.take_nil() ? text_of("") : reader.text();
  reader.claim(text.size, 1);
  field.shape->set_text(field.address, text);
}

inline void decode_byte_array(Reader& reader, const Field& field) {
  const Text bytes = reader.text();
  if (bytes.size != field.shape->size) {
    reader.fail_at(reader.position() - 1, "expected " + decimal(field.shape->size) +
                                              " bytes but found " + decimal(bytes.size));
  }
  if (bytes.size != 0) std::memcpy(field.address, bytes.data, bytes.size);
}

/// Reads all parts of a tuple or of a map's entry.
inline bool decode_each(Reader& reader, const Parts& parts, const WrittenAs& written) {
  for (std::size_t at = 0; at < parts.count; ++at)
    decode(reader, parts.fields[at], written.part(at));
  return true;
}

inline void decode_container(Reader& reader, const Field& field, const WrittenAs& written) {
  const Shape& shape = *field.shape;
  const std::size_t start = reader.position();
  const bool is_map = shape.kind == FieldKind::map;
  const bool from_map = is_map && reader.peek().type == Token::map;
  const std::size_t count = from_map ? reader.take().size : reader.open_sequence();
  claim_items(reader, shape, count);
  const std::size_t condition = reader.refuses_collisions ? unless_keys_collide : 0;
  const bool is_filled = shape.write(field.address, count | condition, [&](const Parts& item) {
    if (!is_map) return decode(reader, *item.fields, written), true;
    if (!from_map) reader.open_exactly(2);
    return decode_each(reader, item, written);
  });
  if (!is_filled) reader.fail_at(start, "too many keys of a set or map have one hash");
  if (shape.count(field.address) != count)
    reader.fail_at(start, "a set or map holds one key twice");
}

EVENTSYS_IMPL void decode(Reader& reader, const Field& field, const WrittenAs& written) {
  const Shape& shape = *field.shape;
  std::size_t count = 0;
  switch (shape.kind) {
    case FieldKind::boolean:
      return store_as(field, reader.boolean());
    case FieldKind::integer:
      return store_integer(field, reader.integer(shape.lowest(), shape.highest()));
    case FieldKind::real:
      return decode_real(reader, field);
    case FieldKind::text:
      return decode_text(reader, field);
    case FieldKind::list:
    case FieldKind::map:
      return decode_container(reader, field, written);
    case FieldKind::array:
      if (shape.has(Shape::holds_bytes) && reader.is_at_text()) {
        return decode_byte_array(reader, field);
      }
      reader.open_exactly(shape.size);
      break;
    case FieldKind::tuple:
      reader.open_exactly(shape.size);
      return void(shape.write(field.address, 0, [&](const Parts& parts) {
        return decode_each(reader, parts, written);
      }));
    case FieldKind::optional:
      count = reader.take_nil() ? 0 : 1;
      break;
    case FieldKind::variant:
      reader.open_exactly(2);
      count = static_cast<std::size_t>(reader.integer(0, shape.size - 1));
      break;
    default:
      return void(shape.write(field.address, 0, DecodeArray(reader, written)));
  }
  const WrittenAs item = shape.kind == FieldKind::variant ? written.part(count) : written;
  shape.write(field.address, count,
              [&](const Parts& held) { return decode(reader, *held.fields, item), true; });
}

}  // namespace detail
}  // namespace ev

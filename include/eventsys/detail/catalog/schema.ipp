// The bodies for schema.hpp.
#pragma once

#include <algorithm>
#include <cstddef>

#include "../../error.hpp"
#include "schema.hpp"
#include "snapshot.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL Survey::Survey(FieldNames& names) noexcept : names_(names) {}

EVENTSYS_IMPL void Survey::add(const Parts& parts, std::vector<FieldInfo>& into) {
  const std::string* const names = parts.names != nullptr ? names_.of(parts) : nullptr;
  for (std::size_t at = 0; at < parts.count; ++at) {
    into.push_back(info_of(parts.fields[at]));
    if (names != nullptr) into.back().name = names[at];
  }
}

EVENTSYS_IMPL FieldInfo Survey::info_of(const Field& field) {
  const Shape& shape = *field.shape;
  Snapshot initial;
  initial.start(names_, whole_snapshot);
  initial.add(field, nullptr, 0);
  FieldInfo info = {"", "", shape.kind, false, initial.value(), {}};
  const bool is_within_itself =
      shape.kind == FieldKind::structure &&
      std::find(entered_.begin(), entered_.end(), &shape) != entered_.end();
  if (shape.write != nullptr && !is_within_itself) {
    entered_.push_back(&shape);
    // One item tells of them all, so the visit ends there.
    const auto add_first = [&](const Parts& parts) { return add(parts, info.fields), false; };
    const bool is_variant = shape.kind == FieldKind::variant;
    for (std::size_t choice = 0; choice < (is_variant ? shape.size : 1); ++choice) {
      shape.write(field.address, is_variant ? choice : 1, add_first);
    }
    entered_.pop_back();
  }
  info.type = type_of(shape, info.fields);
  return info;
}

EVENTSYS_IMPL std::string Survey::type_of(const Shape& shape, const std::vector<FieldInfo>& parts) {
  if (shape.name != nullptr) return TypeName(shape.name()).text();
  std::string inner;
  for (const FieldInfo& part : parts) inner += (inner.empty() ? "" : ", ") + part.type;
  switch (shape.kind) {
    case FieldKind::boolean:
      return "bool";
    case FieldKind::integer:
      return (shape.has(Shape::is_signed) ? "int" : "uint") + decimal(8 * shape.size);
    case FieldKind::real:
      return shape.size == sizeof(float) ? "float" : "double";
    case FieldKind::text:
      return shape.has(Shape::is_binary) ? "bytes" : "string";
    case FieldKind::array:
      return "array<" + inner + ", " + decimal(shape.size) + ">";
    case FieldKind::tuple:
      return "tuple<" + inner + ">";
    case FieldKind::list:
      return "list<" + inner + ">";
    case FieldKind::map:
      return (shape.has(Shape::is_dictionary) ? "map<" : "pairs<") + inner + ">";
    case FieldKind::optional:
      return "optional<" + inner + ">";
    default:
      return "variant<" + inner + ">";
  }
}

EVENTSYS_IMPL void mark_writable(FieldInfo& field) noexcept {
  field.writable = true;
  for (FieldInfo& part : field.fields) mark_writable(part);
}

}  // namespace detail
}  // namespace ev

// The bodies for snapshot.hpp.
#pragma once

#include <utility>

#include "snapshot.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL const Cell* end_of(const Cell* cell) noexcept {
  const Cell* next = cell + 1;
  for (std::size_t at = 0; is_table(*cell) && at < cell->size; ++at) {
    if (has_key_cell(*cell, *next)) next = end_of(next);
    next = end_of(next);
  }
  return next;
}

EVENTSYS_IMPL Value Snapshot::value() const {
  const Cell* next = cells();
  return used_ == 0 ? Value() : value_at(next);
}

EVENTSYS_IMPL void Snapshot::add(const Parts& parts, const std::string* name, std::size_t depth) {
  const std::string* const names = parts.names != nullptr ? names_->of(parts) : nullptr;
  const std::size_t head = used_;
  if (!open(parts.names != nullptr ? Value::Kind::map : Value::Kind::list, name, depth)) return;
  for (std::size_t at = 0; at < parts.count && has_room(1); ++at) {
    add(parts.fields[at], names != nullptr ? names + at : nullptr, depth + 1);
    ++cells_[head].size;
  }
}

EVENTSYS_IMPL void Snapshot::add(const Value& value, std::size_t depth) {
  const Value::Kind kind = value.kind();
  if (kind == Value::Kind::text) return add_text(detail::text_of(value.as_text()), nullptr);
  if (kind == Value::Kind::real)
    return add_real(value.as_real(), ValueAccess::is_float(value), nullptr);
  if (kind == Value::Kind::integer) {
    return add_integer(ValueAccess::bits(value), ValueAccess::is_negative(value), nullptr);
  }
  if (kind < Value::Kind::list)
    return void(add_cell(kind, nullptr).bits = ValueAccess::bits(value));
  const std::size_t head = used_;
  if (!open(kind, nullptr, depth)) return;
  for (std::size_t at = 0; at < value.items().size() && has_room(2); ++at) {
    if (kind == Value::Kind::map) add(value.keys()[at], depth + 1);
    add(value.items()[at], depth + 1);
    ++cells_[head].size;
  }
}

EVENTSYS_COLD EVENTSYS_IMPL void Snapshot::grow() { cells_.emplace_back(); }

EVENTSYS_IMPL void Snapshot::add_text(Text text, const std::string* name) {
  const std::size_t room = limits_.text - text_.size();
  is_cut_ = is_cut_ || text.size > room;
  Cell& cell = add_cell(Value::Kind::text, name);
  cell.text_start = text_.size();
  cell.size = text.size < room ? text.size : room;
  if (cell.size != 0) text_.append(text.data, cell.size);
}

EVENTSYS_IMPL void Snapshot::add_composite(const Field& field, const std::string* name,
                                           std::size_t depth) {
  const Shape& shape = *field.shape;
  if (shape.kind == FieldKind::text) return add_text(shape.text(field.address), name);
  if (places_ != nullptr) {
    places_->resize(used_ + 1);
    places_->back() = field;
  }
  if (shape.kind == FieldKind::structure || shape.kind == FieldKind::tuple) {
    show_parts(field, [&](const Parts& parts) { return add(parts, name, depth), true; });
    return;
  }
  const bool is_variant = shape.kind == FieldKind::variant;
  if (shape.kind == FieldKind::optional || is_variant) {
    const std::size_t count = shape.count(field.address);
    if (count == (is_variant ? no_choice : 0)) return void(add_cell(Value::Kind::none, name));
    show_parts(field, [&](const Parts& held) {
      const Field choice[] = {field_of<Usage::read>(count), *held.fields};
      is_variant ? add(Parts{choice, 2, nullptr}, name, depth) : add(*held.fields, name, depth);
      return true;
    });
    return;
  }
  const bool is_dictionary = shape.has(Shape::is_dictionary);
  const std::size_t head = used_;
  if (!open(is_dictionary ? Value::Kind::map : Value::Kind::list, name, depth)) return;
  show_parts(field, [&](const Parts& item) {
    if (!has_room(item.count)) return false;
    if (shape.kind == FieldKind::map && !is_dictionary) {
      add(item, nullptr, depth + 1);
    } else {
      for (const Field& part : item) add(part, nullptr, depth + 1);
    }
    ++cells_[head].size;
    return true;
  });
}

EVENTSYS_IMPL void Snapshot::show_parts(const Field& field, Visit visit) {
  places_ != nullptr ? field.shape->write(field.address, as_it_is, visit)
                     : field.shape->read(field.address, visit);
}

EVENTSYS_IMPL Value Snapshot::value_at(const Cell*& next) const {
  const Cell& cell = *next++;
  switch (cell.kind) {
    case Value::Kind::boolean:
      return cell.bits != 0;
    case Value::Kind::integer:
      return integer_value(cell.bits, cell.is_negative);
    case Value::Kind::real:
      return cell.is_float ? Value(static_cast<float>(cell.real)) : Value(cell.real);
    case Value::Kind::text:
      return text_of(cell).copy();
    case Value::Kind::list: {
      std::vector<Value> items(cell.size);
      for (Value& item : items) item = value_at(next);
      return Value::list(std::move(items));
    }
    case Value::Kind::map: {
      std::vector<std::pair<Value, Value>> entries(cell.size);
      for (std::pair<Value, Value>& entry : entries) {
        entry.first = next->name != nullptr ? Value(*next->name) : value_at(next);
        entry.second = value_at(next);
      }
      return Value::map(std::move(entries));
    }
    default:
      return Value();
  }
}

}  // namespace detail
}  // namespace ev

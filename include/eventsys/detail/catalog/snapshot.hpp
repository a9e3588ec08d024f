// A flat copy of an event's fields. Once it has grown, taking another allocates nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../../value.hpp"
#include "../fields/containers.hpp"
#include "names.hpp"

namespace ev {
namespace detail {

/// One value. A list's items follow it, and so do a map's, each after its key unless it has a name.
struct Cell {
  Value::Kind kind;
  bool is_negative;
  bool is_float;
  const std::string* name;  // Of a struct's field.
  std::size_t size;         // In bytes, items or entries.
  union {
    std::uint64_t bits;
    double real;
    std::size_t text_start;
  };
};

struct SnapshotLimits {
  std::size_t cells;
  std::size_t text;
};
constexpr SnapshotLimits whole_snapshot = {SIZE_MAX, SIZE_MAX};
/// For a log, which must stay small and quick whatever is raised.
constexpr SnapshotLimits brief_snapshot = {32, 256};

/// Its names belong to the FieldNames that it was taken with.
class Snapshot {
 public:
  void start(FieldNames& names, SnapshotLimits limits) noexcept {
    used_ = 0;
    text_.clear();
    names_ = &names;
    limits_ = limits;
    is_cut_ = false;
  }

  /// Whether values were left out, for its limits or their depth.
  bool is_cut() const noexcept { return is_cut_; }
  bool empty() const noexcept { return used_ == 0; }
  const Cell* cells() const noexcept { return cells_.data(); }
  Text text_of(const Cell& cell) const noexcept {
    return Text{text_.data() + cell.text_start, cell.size};
  }

  Value value() const {
    const Cell* next = cells();
    return used_ == 0 ? Value() : value_at(next);
  }

  /// Adds the fields of a struct, tuple or event.
  void add(const Parts& parts, const std::string* name = nullptr, std::size_t depth = 0) {
    const std::string* const names = parts.names != nullptr ? names_->of(parts) : nullptr;
    const std::size_t head = used_;
    if (!open(parts.names != nullptr ? Value::Kind::map : Value::Kind::list, name, depth)) return;
    for (std::size_t at = 0; at < parts.count && has_room(1); ++at) {
      add(parts.fields[at], names != nullptr ? names + at : nullptr, depth + 1);
      ++cells_[head].size;
    }
  }

  EVENTSYS_INLINE void add(const Field& field, const std::string* name, std::size_t depth) {
    const FieldKind kind = field.shape->kind;
    if (kind == FieldKind::integer) {
      const std::uint64_t bits = load_integer(field);
      add_integer(bits, field.shape->has(Shape::is_signed) && bits > INT64_MAX, name);
    } else if (kind == FieldKind::real) {
      add_real(load_real(field), is_float(field), name);
    } else if (kind == FieldKind::boolean) {
      add_cell(Value::Kind::boolean, name).bits = load_as<bool>(field);
    } else {
      add_composite(field, name, depth);
    }
  }

  void add(const Value& value, std::size_t depth = 0) {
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

 private:
  EVENTSYS_INLINE Cell& add_cell(Value::Kind kind, const std::string* name) {
    if (EVENTSYS_UNLIKELY(used_ == cells_.size())) grow();
    Cell& cell = cells_[used_++];
    cell.kind = kind;
    cell.name = name;
    cell.size = 0;
    return cell;
  }
  EVENTSYS_COLD void grow() { cells_.emplace_back(); }

  EVENTSYS_INLINE void add_integer(std::uint64_t bits, bool is_negative, const std::string* name) {
    Cell& cell = add_cell(Value::Kind::integer, name);
    cell.bits = bits;
    cell.is_negative = is_negative;
  }

  EVENTSYS_INLINE void add_real(double number, bool is_single, const std::string* name) {
    Cell& cell = add_cell(Value::Kind::real, name);
    cell.real = number;
    cell.is_float = is_single;
  }

  void add_text(Text text, const std::string* name) {
    const std::size_t room = limits_.text - text_.size();
    is_cut_ = is_cut_ || text.size > room;
    Cell& cell = add_cell(Value::Kind::text, name);
    cell.text_start = text_.size();
    cell.size = text.size < room ? text.size : room;
    if (cell.size != 0) text_.append(text.data, cell.size);
  }

  bool has_room(std::size_t cells) noexcept {
    if (used_ + cells <= limits_.cells) return true;
    is_cut_ = true;
    return false;
  }

  /// Adds a list or a map. False if it is too deep to have items.
  bool open(Value::Kind kind, const std::string* name, std::size_t depth) {
    add_cell(kind, name);
    is_cut_ = is_cut_ || depth >= deepest_value;
    return depth < deepest_value;
  }

  void add_composite(const Field& field, const std::string* name, std::size_t depth) {
    const Shape& shape = *field.shape;
    if (shape.kind == FieldKind::text) return add_text(shape.text(field.address), name);
    if (shape.kind == FieldKind::structure || shape.kind == FieldKind::tuple) {
      shape.read(field.address, [&](const Parts& parts) { return add(parts, name, depth), true; });
      return;
    }
    const bool is_variant = shape.kind == FieldKind::variant;
    if (shape.kind == FieldKind::optional || is_variant) {
      const std::size_t count = shape.count(field.address);
      if (count == (is_variant ? no_choice : 0)) return void(add_cell(Value::Kind::none, name));
      shape.read(field.address, [&](const Parts& held) {
        const Field choice[] = {field_of<Usage::read>(count), *held.fields};
        is_variant ? add(Parts{choice, 2, nullptr}, name, depth) : add(*held.fields, name, depth);
        return true;
      });
      return;
    }
    const bool is_dictionary = shape.has(Shape::is_dictionary);
    const std::size_t head = used_;
    if (!open(is_dictionary ? Value::Kind::map : Value::Kind::list, name, depth)) return;
    shape.read(field.address, [&](const Parts& item) {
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

  Value value_at(const Cell*& next) const {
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

  std::vector<Cell> cells_;
  std::size_t used_ = 0;
  std::string text_;
  FieldNames* names_ = nullptr;
  SnapshotLimits limits_ = whole_snapshot;
  bool is_cut_ = false;
};

}  // namespace detail
}  // namespace ev

// A flat copy of an event's fields. Once it has grown, taking another allocates nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../../value.hpp"
#include "../fields/containers.hpp"
#include "../fields/names.hpp"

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

inline bool is_table(const Cell& cell) noexcept { return cell.kind >= Value::Kind::list; }

/// Whether the entry of `table` that starts at `entry` has a cell for its key.
inline bool has_key_cell(const Cell& table, const Cell& entry) noexcept {
  return table.kind == Value::Kind::map && entry.name == nullptr;
}

/// The cell after the value that starts at `cell`.
const Cell* end_of(const Cell* cell) noexcept;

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

  std::size_t size() const noexcept { return used_; }
  std::size_t text_size() const noexcept { return text_.size(); }

  Value value() const;
  /// The value that starts at `cell`.
  Value value_of(const Cell* cell) const { return value_at(cell); }

  /// From now on, `places` gets the object behind each list and map, at its cell's position. The
  /// fields that are added must have shapes for writing.
  void note_places(std::vector<Field>& places) noexcept { places_ = &places; }

  /// Adds the fields of a struct, tuple or event.
  void add(const Parts& parts, const std::string* name = nullptr, std::size_t depth = 0);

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

  void add(const Value& value, std::size_t depth = 0);

 private:
  EVENTSYS_INLINE Cell& add_cell(Value::Kind kind, const std::string* name) {
    if (EVENTSYS_UNLIKELY(used_ == cells_.size())) grow();
    Cell& cell = cells_[used_++];
    cell.kind = kind;
    cell.name = name;
    cell.size = 0;
    return cell;
  }
  void grow();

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

  void add_text(Text text, const std::string* name);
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

  void add_composite(const Field& field, const std::string* name, std::size_t depth);
  void show_parts(const Field& field, Visit visit);
  Value value_at(const Cell*& next) const;

  std::vector<Cell> cells_;
  std::size_t used_ = 0;
  std::string text_;
  FieldNames* names_ = nullptr;
  std::vector<Field>* places_ = nullptr;
  SnapshotLimits limits_ = whole_snapshot;
  bool is_cut_ = false;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "snapshot.ipp"
#endif

// The bodies for rewrite.hpp.
#pragma once

#include <algorithm>
#include <cstdint>

#include "../support/memory.hpp"
#include "rewrite.hpp"

namespace ev {
namespace detail {

/// Replaces an object with one that is moved from `from`, or with a default one. Unlike an
/// assignment, this works for a struct that has a const member.
inline void replace_object(const Relocation& type, void* object, void* from) {
  type.destroy(object);
  auto undo = finally([&] { type.construct(object, nullptr); });
  type.construct(object, from);
  undo.dismiss();
}

/// One struct has a shape as an item, and another as a member.
inline bool is_same_struct(const Shape& a, const Shape& b) noexcept {
  return a.read == b.read && a.name == b.name;
}

EVENTSYS_IMPL Rewrite::Rewrite(const Snapshot& before) noexcept : before_(before) {}

EVENTSYS_IMPL Rewrite::~Rewrite() {
  for (const Object& object : objects_) {
    if (object.lifted == nullptr) continue;
    const Relocation& type = object.place.shape->relocation;
    type.destroy(object.lifted);
    deallocate(nullptr, object.lifted, type.size, type.alignment);
  }
}

EVENTSYS_IMPL void Rewrite::add(Value& table, const TableHistory& history) {
  tables_.push_back(Table{history, false, Way::anew});
  ValueAccess::set_table(table, static_cast<std::uint32_t>(tables_.size()));
}

EVENTSYS_IMPL std::string Rewrite::begin(FieldNames& names, const Parts& event,
                                         const Value& changes, bool (*is_writable)(std::size_t)) {
  if (tables_.empty()) return has_begun_ = true, "";
  objects_.resize(before_.size());
  std::vector<const Value*> written;
  const Cell* cell = before_.cells() + 1;
  for (std::size_t at = 0; at < event.count; ++at, cell = end_of(cell)) {
    const Value key = cell->name != nullptr ? Value(*cell->name) : Value(at + 1);
    const auto found = std::find(changes.keys().begin(), changes.keys().end(), key);
    if (found == changes.keys().end() || !is_writable(at)) continue;
    if (is_table(*cell) && !locate(names, event.fields[at], cell))
      return "C++ changed the items of " + ValueAccess::label(key) + " while the script did";
    written.push_back(&changes[static_cast<std::size_t>(found - changes.keys().begin())]);
  }
  for (const Value* value : written) claim(*value, true, false);

  std::vector<Object*> moving;
  // Settling one claim may add others.
  for (std::size_t shifted = 0, strayed = 0;
       shifted + strayed != shifted_.size() + strayed_.size();) {
    const Value& value = shifted != shifted_.size() ? *shifted_[shifted++] : *strayed_[strayed++];
    Object& object = object_of(find(value)->history.origin);
    if (!object.is_owned) moving.push_back(&object);
    settle(value, !object.is_owned);
  }
  if (is_stuck_) return "an array's items cannot be moved. Change their fields instead";
  lift(moving);
  return has_begun_ = true, "";
}

EVENTSYS_IMPL bool Rewrite::stays(const Value& value) const noexcept {
  const Table* const table = find(value);
  if (table == nullptr || !table->is_owner) return false;
  return objects_[static_cast<std::size_t>(table->history.origin - before_.cells())].lifted ==
         nullptr;
}

EVENTSYS_IMPL Rewrite::Way Rewrite::prepare(const Field& field, const Value& value,
                                            bool parent_stays, bool is_item) {
  const Table* const table = find(value);
  if (table != nullptr && table->is_owner) {
    const Object& object = object_of(table->history.origin);
    if (object.lifted == nullptr && parent_stays) return table->way;
    if (object.lifted != nullptr && is_same_struct(*object.place.shape, *field.shape)) {
      replace_object(object.place.shape->relocation, field.address, object.lifted);
      return table->way;
    }
  }
  if (is_item && field.shape->relocation.construct != nullptr)
    replace_object(field.shape->relocation, field.address, nullptr);
  return Way::anew;
}

EVENTSYS_IMPL Value Rewrite::original_unless_grown(const Value& container) const {
  const Table* const table = find(container);
  std::vector<const Cell*> origins;
  for (const Value& item : container.items()) {
    const Table* const own = find(item);
    if (own == nullptr || !own->history.is_in_its_parent) return Value();
    origins.push_back(own->history.origin);
  }
  std::sort(origins.begin(), origins.end());
  const bool repeats = std::adjacent_find(origins.begin(), origins.end()) != origins.end();
  return table != nullptr && !repeats ? before_.value_of(table->history.origin) : Value();
}

EVENTSYS_IMPL const Rewrite::Table* Rewrite::find(const Value& value) const noexcept {
  return ValueAccess::table(value) != 0 ? &tables_[ValueAccess::table(value) - 1] : nullptr;
}

EVENTSYS_IMPL Rewrite::Table* Rewrite::find(const Value& value) noexcept {
  return ValueAccess::table(value) != 0 ? &tables_[ValueAccess::table(value) - 1] : nullptr;
}

EVENTSYS_IMPL bool Rewrite::locate(FieldNames& names, const Field& field, const Cell* first) {
  std::vector<Field> places;
  Snapshot now;
  now.start(names, whole_snapshot);
  now.note_places(places);
  now.add(field, nullptr, 1);
  if (now.size() != static_cast<std::size_t>(end_of(first) - first)) return false;
  places.resize(now.size());
  for (std::size_t at = 0; at < now.size(); ++at) {
    const Cell& cell = now.cells()[at];
    if (!is_table(cell) && !is_table(first[at])) continue;
    if (cell.kind != first[at].kind || cell.size != first[at].size) return false;
    object_of(first + at).place = places[at];
  }
  return true;
}

EVENTSYS_IMPL void Rewrite::claim(const Value& value, bool parent_stays, bool is_in_array) {
  const Table* const table = find(value);
  if (table == nullptr) return settle(value, false);
  const TableHistory& history = table->history;
  const Object& object = object_of(history.origin);
  const Shape* const shape = object.place.shape;
  if (shape == nullptr || object.is_owned) return settle(value, false);
  if (parent_stays && history.is_in_its_slot) return settle(value, true);
  if (shape->relocation.construct != nullptr)
    return (history.is_in_its_parent ? shifted_ : strayed_).push_back(&value);
  is_stuck_ = is_stuck_ || (is_in_array && shape->kind == FieldKind::structure &&
                            history.is_in_its_parent && history.origin->size != 0);
  settle(value, false);
}

EVENTSYS_IMPL void Rewrite::settle(const Value& value, bool is_owner) {
  bool stays_too = false;
  bool is_array = false;
  if (is_owner) {
    Table& table = *find(value);
    table.is_owner = true;
    if (table.history.is_intact && own_whole(table.history.origin)) {
      table.way = Way::not_at_all;
      return;
    }
    Object& object = object_of(table.history.origin);
    object.is_owned = true;
    stays_too = can_edit(value, table.history);
    is_array = object.place.shape->kind == FieldKind::array;
    table.way = stays_too ? Way::in_place : Way::anew;
  }
  for (const Value& item : value.items()) claim(item, stays_too, is_array);
}

EVENTSYS_IMPL bool Rewrite::own_whole(const Cell* first) noexcept {
  Object* const begin = &object_of(first);
  Object* const end = begin + (end_of(first) - first);
  if (std::any_of(begin, end, [](const Object& each) { return each.is_owned; })) return false;
  for (Object* each = begin; each != end; ++each) each->is_owned = true;
  return true;
}

EVENTSYS_IMPL bool Rewrite::can_edit(const Value& value, const TableHistory& history) noexcept {
  const Field& place = object_of(history.origin).place;
  switch (place.shape->kind) {
    case FieldKind::variant:
      return !value.items().empty() &&
             ValueAccess::bits(value.items()[0]) == place.shape->count(place.address);
    case FieldKind::list:
      return history.has_same_keys && place.shape->has(Shape::is_editable);
    case FieldKind::map:
      return history.has_same_keys && place.shape->has(Shape::is_editable) &&
             place.shape->has(Shape::is_dictionary);
    default:
      return true;
  }
}

EVENTSYS_IMPL void Rewrite::lift(std::vector<Object*>& moving) {
  // All memory is taken before the event is touched.
  std::vector<void*> rooms;
  rooms.reserve(moving.size());
  const auto type_at = [&](std::size_t at) { return moving[at]->place.shape->relocation; };
  const auto unused = finally([&] {
    for (std::size_t at = 0; at < rooms.size(); ++at)
      deallocate(nullptr, rooms[at], type_at(at).size, type_at(at).alignment);
  });
  std::sort(moving.begin(), moving.end());
  for (std::size_t at = 0; at < moving.size(); ++at)
    rooms.push_back(allocate(nullptr, type_at(at).size, type_at(at).alignment));

  // From the last, so that a struct leaves its parent before that moves.
  while (!rooms.empty()) {
    Object& object = *moving[rooms.size() - 1];
    const Relocation& type = object.place.shape->relocation;
    type.construct(rooms.back(), object.place.address);
    object.lifted = rooms.back();
    rooms.pop_back();
    replace_object(type, object.place.address, nullptr);
  }
}

}  // namespace detail
}  // namespace ev

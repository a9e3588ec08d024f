// Decides what becomes of an event's objects when a script's changes are written back.
//
// A script sees only the listed fields, so the rest of a struct must stay with the table that stood
// for it. An object whose table is where it was is edited in place. A struct whose table has moved
// is lifted out of the event before anything is written, and put back where the table is now.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "snapshot.hpp"

namespace ev {
namespace detail {

/// What a script did to a list or map that it was given.
struct TableHistory {
  const Cell* origin;
  bool is_intact;         // Nothing in it has changed, at any depth.
  bool has_same_keys;     // For a map, its entries are then in their old order.
  bool is_in_its_parent;  // It is still in the table that held it.
  bool is_in_its_slot;    // And under the same key.
};

class Rewrite : NonCopyable {
 public:
  /// How an object is to be written.
  enum class Way { not_at_all, in_place, anew };

  /// `before` is what the script was given.
  explicit Rewrite(const Snapshot& before) noexcept;
  ~Rewrite();

  const Snapshot& before() const noexcept { return before_; }

  /// Notes where a list or map among the changes came from.
  void add(Value& table, const TableHistory& history);

  /// Finds the objects of the changed fields in `event`, and lifts out those that move. Returns why
  /// the changes cannot be written, with the event as it was, or nothing.
  std::string begin(FieldNames& names, const Parts& event, const Value& changes,
                    bool (*is_writable)(std::size_t));
  bool has_begun() const noexcept { return has_begun_; }

  /// Whether the object that `value` came from stays where it is, if its parent does.
  bool stays(const Value& value) const noexcept;

  /// Readies `field` for `value`. An item that is given a new table is a new item, whereas a
  /// struct's member keeps what it does not list.
  Way prepare(const Field& field, const Value& value, bool parent_stays, bool is_item);

  /// The old value of a container that has gained no item. Its kind is `none` for any other.
  Value original_unless_grown(const Value& container) const;

 private:
  struct Table {
    TableHistory history;
    bool is_owner;  // Of its origin's object. A script may put one table in several places.
    Way way;
  };

  struct Object {
    Field place;  // Blank unless it is in a field that has changed.
    bool is_owned;
    void* lifted;
  };

  const Table* find(const Value& value) const noexcept;
  Table* find(const Value& value) noexcept;
  Object& object_of(const Cell* cell) noexcept {
    return objects_[static_cast<std::size_t>(cell - before_.cells())];
  }

  /// False if the field no longer has the parts that the script saw.
  bool locate(FieldNames& names, const Field& field, const Cell* first);

  void claim(const Value& value, bool parent_stays, bool is_in_array);

  void settle(const Value& value, bool is_owner);
  bool own_whole(const Cell* first) noexcept;
  bool can_edit(const Value& value, const TableHistory& history) noexcept;
  void lift(std::vector<Object*>& moving);

  const Snapshot& before_;
  std::vector<Table> tables_;
  std::vector<Object> objects_;        // One for each cell.
  std::vector<const Value*> shifted_;  // Structs that have moved within their parent.
  std::vector<const Value*> strayed_;  // Structs in another parent, which have the last claim.
  bool is_stuck_ = false;              // An array's items are to be moved, and cannot be.
  bool has_begun_ = false;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "rewrite.ipp"
#endif

// What a Catalog lists.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "../../value.hpp"
#include "../fields/names.hpp"

namespace ev {

/// A field of an event, or a part of one.
struct FieldInfo {
  std::string name;  ///< Empty unless it is a field of a struct or of a declared event.
  std::string type;  ///< Such as `int32`, `string`, `Point` or `list<Point>`.
  FieldKind kind;
  bool writable;  ///< Whether handlers may write to it.
  Value initial;  ///< Its value when a raise by name leaves it out.
  /// A struct's fields, a tuple's parts, a variant's choices, a map's key and value, or the one
  /// item of an array, list or optional. Empty where a struct recurs inside itself.
  std::vector<FieldInfo> fields;
};

/// An event that a Catalog knows, from `Catalog::events`.
struct ExposedEvent {
  std::string name;               ///< The name that the catalog's calls take.
  std::uint64_t id;               ///< Its `EventInfo::id`.
  std::vector<FieldInfo> fields;  ///< A struct's fields or a trait's parameters, in order.
};

namespace detail {

/// Lists fields by filling in a default event, which is of no other use afterwards.
class Survey : NonCopyable {
 public:
  explicit Survey(FieldNames& names) noexcept;
  void add(const Parts& parts, std::vector<FieldInfo>& into);

 private:
  FieldInfo info_of(const Field& field);
  static std::string type_of(const Shape& shape, const std::vector<FieldInfo>& parts);

  FieldNames& names_;
  std::vector<const Shape*> entered_;
};

void mark_writable(FieldInfo& field) noexcept;

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "schema.ipp"
#endif

// The bodies for typed.hpp.
#pragma once

#include <string>
#include <vector>

#include "assign.hpp"
#include "snapshot.hpp"
#include "typed.hpp"

namespace ev {
namespace detail {

inline Value value_of(FieldNames& names, const Parts& fields) {
  Snapshot snapshot;
  snapshot.start(names, whole_snapshot);
  snapshot.add(fields);
  return snapshot.value();
}

EVENTSYS_IMPL void use_copy_of_fields(const ErasedEvent& event, const void* payload,
                                      UsePayload use) {
  FieldNames names;
  Value given;
  event.read(payload, [&](const Parts& fields) { return given = value_of(names, fields), true; });
  const auto fill = [&](const Parts& fields) {
    const std::string subject;
    Assignment assignment(names, subject, Assignment::Missing::keeps_its_value);
    const Value initial = value_of(names, fields);
    for (std::size_t at = 0; at < fields.count; ++at) {
      // The items of a default container may have members that are not listed.
      if (given[at] != initial[at]) assignment.to_field(fields.fields[at], given[at]);
    }
    return true;
  };
  event.make(fill, use);
}

}  // namespace detail
}  // namespace ev

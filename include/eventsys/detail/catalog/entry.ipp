// The bodies for entry.hpp.
#pragma once

#include <algorithm>
#include <new>
#include <utility>

#include "assign.hpp"
#include "entry.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL CatalogEntry::CatalogEntry(std::string event_name, std::uint64_t event_id)
    : name(std::move(event_name)), id(event_id) {}

EVENTSYS_IMPL void CatalogEntry::declare() noexcept {
  declared_.text = name.c_str();
  declared_.name_id = declared_.id = id;
  declared_.fingerprint = id;
  declared_.posting_fingerprint = id;
}

EVENTSYS_IMPL void CatalogEntry::add_source(const EntrySource& source) {
  sources_.push_back(&source);
}

EVENTSYS_IMPL void CatalogEntry::remove_source(const EntrySource& source) noexcept {
  const void* const served = sources_.front()->module;
  sources_.erase(std::find(sources_.begin(), sources_.end(), &source));
  names_.forget_addresses();
  // A declared event's listeners and timers need nothing of its source, and wait for its return.
  if (is_declared()) return;
  if (!is_exposed() || sources_.front()->module != served) timers.disconnect_all();
  if (!is_exposed()) by_name.disconnect_all();
}

EVENTSYS_IMPL std::vector<FieldInfo> CatalogEntry::fields() {
  std::vector<FieldInfo> all;
  if (is_declared()) {
    for (const std::string& field : declared_fields()) {
      all.push_back(FieldInfo{field, "any", FieldKind::any, false, Value(), {}});
    }
    return all;
  }
  const ErasedEvent event = source();
  event.make([&](const Parts& parts) { return Survey(names_).add(parts, all), false; },
             [](const void*) {});
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (event.is_writable(at)) mark_writable(all[at]);
  }
  return all;
}

EVENTSYS_IMPL std::string CatalogEntry::too_deep() const {
  return name + " is nested more than 32 deep.";
}

EVENTSYS_IMPL std::string CatalogEntry::make(const Value& fields, UsePayload use) {
  Assignment assignment(names_, name, Assignment::Missing::keeps_its_value);
  if (!is_declared()) {
    source().make([&](const Parts& parts) { return assignment.to_fields(parts, fields); }, use);
    return assignment.error();
  }
  std::vector<const Value*> given(declared_fields().size());
  if (!assignment.by_name(fields, declared_fields().data(), given)) return assignment.error();
  if (!is_shallow(fields, deepest_value)) return too_deep();
  std::vector<std::pair<Value, Value>> all;
  all.reserve(given.size());
  for (std::size_t at = 0; at < given.size(); ++at) {
    all.emplace_back(declared_fields()[at], given[at] != nullptr ? *given[at] : Value());
  }
  const Value payload = Value::map(std::move(all));
  use(&payload);
  return "";
}

EVENTSYS_IMPL std::string CatalogEntry::make_to_store(const Value& fields, const char* stored,
                                                      UseBuilder use) {
  if (is_declared()) {
    return make(fields, [&](const void* payload) {
      const auto move_in = [](void* where, void* from) {
        ::new (where) Value(std::move(*static_cast<Value*>(from)));
      };
      use(EventBuilder{&declared_, Form<Value>::stored(), move_in, const_cast<void*>(payload),
                       false});
    });
  }
  if (source().make_to_store == nullptr) {
    return name + " cannot be " + stored +
           ": it has a writable reference parameter, or cannot be moved. Raise it.";
  }
  Assignment assignment(names_, name, Assignment::Missing::keeps_its_value);
  source().make_to_store([&](const Parts& parts) { return assignment.to_fields(parts, fields); },
                         use);
  return assignment.error();
}

EVENTSYS_IMPL std::string CatalogEntry::write(const void* payload, const Value& changes,
                                              Rewrite& rewrite) {
  const ErasedEvent event = source();
  Assignment assignment(names_, name, Assignment::Missing::is_nil, &rewrite);
  std::string obstacle;
  const auto assign = [&](const Parts& parts) {
    return assignment.to_fields(parts, changes, event.is_writable);
  };
  const auto commit = [&](const Parts& parts) {
    obstacle = rewrite.begin(names_, parts, changes, event.is_writable);
    return obstacle.empty() && assign(parts);
  };
  // A trial on a default event finds any mistake before the real one is touched.
  event.make(assign, [&](const void*) { event.write(payload, commit); });
  return obstacle.empty() ? assignment.error() : name + ": " + obstacle + ".";
}

EVENTSYS_IMPL bool CatalogEntry::is_shallow(const Value& value, std::size_t depth_left) noexcept {
  if (value.kind() < Value::Kind::list) return true;
  const auto fits = [depth_left](const Value& part) { return is_shallow(part, depth_left - 1); };
  return depth_left != 0 && std::all_of(value.keys().begin(), value.keys().end(), fits) &&
         std::all_of(value.items().begin(), value.items().end(), fits);
}

}  // namespace detail
}  // namespace ev

// One event of a catalog: its payloads as values, and values as payloads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../../listener.hpp"
#include "assign.hpp"
#include "schema.hpp"
#include "typed.hpp"

namespace ev {
namespace detail {

/// It stays when the event is no longer exposed, for those who hold its names. The payload of a
/// declared event is a Value: a map of all its fields.
///
/// A call that returns a string returns an error, or nothing.
class CatalogEntry : NonCopyable {
 public:
  CatalogEntry(std::string event_name, std::uint64_t event_id)
      : name(std::move(event_name)), id(event_id) {}

  /// The id of a declared event. Every catalog and module agrees on it, and no C++ event has it.
  static std::uint64_t declared_id(const std::string& name) noexcept {
    return mix(text_of(name).hash(), 0xDEC1A4ED) | 1ULL << 63;
  }

  void declare(Names fields) noexcept {
    declared_fields_ = std::move(fields);
    declared_.text = name.c_str();
    declared_.name_id = declared_.id = id;
    declared_.fingerprint = id;
    declared_.posting_fingerprint = id;
  }
  bool is_declared() const noexcept { return declared_.text != nullptr; }
  const Names& declared_fields() const noexcept { return declared_fields_; }

  /// Each exposure or declaration is a source, and a declaration's is blank. The oldest serves,
  /// since a host outlasts its plugins.
  void add_source(const ErasedEvent& source) { sources_.push_back(&source); }
  void remove_source(const ErasedEvent& source) noexcept {
    sources_.erase(std::find(sources_.begin(), sources_.end(), &source));
    names_.forget_addresses();
  }
  bool is_exposed() const noexcept { return !sources_.empty(); }

  // The rest needs the event to be exposed, unless it was declared.

  EventType& type() noexcept { return is_declared() ? declared_ : *source().type; }

  /// Whether handlers may write to any of its fields.
  bool is_writable() const noexcept { return !is_declared() && source().has_writable; }
  bool is_writable(std::size_t field) const noexcept { return source().is_writable(field); }

  std::vector<FieldInfo> fields() {
    std::vector<FieldInfo> all;
    if (is_declared()) {
      for (const std::string& field : declared_fields_) {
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

  void read(const void* payload, Snapshot& into, SnapshotLimits limits) {
    into.start(names_, limits);
    if (is_declared()) return into.add(*static_cast<const Value*>(payload));
    source().read(payload, [&into](const Parts& parts) { return into.add(parts), true; });
  }

  std::string too_deep() const { return name + " is nested more than 32 deep."; }

  /// Calls `use` with the event that `fields` stand for.
  std::string make(const Value& fields, UsePayload use) {
    Assignment assignment(names_, name, Assignment::Missing::keeps_its_value);
    if (!is_declared()) {
      source().make([&](const Parts& parts) { return assignment.to_fields(parts, fields); }, use);
      return assignment.error();
    }
    std::vector<const Value*> given(declared_fields_.size());
    if (!assignment.by_name(fields, declared_fields_.data(), given)) return assignment.error();
    if (!is_shallow(fields, deepest_value)) return too_deep();
    std::vector<std::pair<Value, Value>> all;
    all.reserve(given.size());
    for (std::size_t at = 0; at < given.size(); ++at) {
      all.emplace_back(declared_fields_[at], given[at] != nullptr ? *given[at] : Value());
    }
    const Value payload = Value::map(std::move(all));
    use(&payload);
    return "";
  }

  /// Calls `use` with a builder of the event that `fields` stand for.
  std::string make_to_store(const Value& fields, UseBuilder use) {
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
      return name +
             " cannot be posted: it has a writable reference parameter, or cannot be moved. Raise "
             "it.";
    }
    Assignment assignment(names_, name, Assignment::Missing::keeps_its_value);
    source().make_to_store([&](const Parts& parts) { return assignment.to_fields(parts, fields); },
                           use);
    return assignment.error();
  }

  /// Writes those of `changes` that are to writable fields: all of them, or none.
  std::string write(const void* payload, const Value& changes) {
    const ErasedEvent event = source();
    Assignment assignment(names_, name, Assignment::Missing::is_nil);
    const auto assign = [&](const Parts& parts) {
      return assignment.to_fields(parts, changes, event.is_writable);
    };
    event.make(assign, [&](const void*) { event.write(payload, assign); });
    return assignment.error();
  }

  const std::string name;
  const std::uint64_t id;
  Listener by_name;  // The subscriptions that were made by its name.
  std::size_t holders = 1;

 private:
  const ErasedEvent& source() const noexcept { return *sources_.front(); }

  static bool is_shallow(const Value& value, std::size_t depth_left) noexcept {
    if (value.kind() < Value::Kind::list) return true;
    const auto fits = [depth_left](const Value& part) { return is_shallow(part, depth_left - 1); };
    return depth_left != 0 && std::all_of(value.keys().begin(), value.keys().end(), fits) &&
           std::all_of(value.items().begin(), value.items().end(), fits);
  }

  std::vector<const ErasedEvent*> sources_;
  FieldNames names_;
  DeclaredType declared_{};
  Names declared_fields_;
};

}  // namespace detail
}  // namespace ev

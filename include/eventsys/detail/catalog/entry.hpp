// One event of a catalog: its payloads as values, and values as payloads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../../listener.hpp"
#include "../extension/counted_connection.hpp"
#include "rewrite.hpp"
#include "schema.hpp"
#include "snapshot.hpp"
#include "typed.hpp"

namespace ev {
namespace detail {

/// What one call of `expose` or `declare` says of its event.
struct Description {
  ErasedEvent event;   // Blank in a declaration.
  Names fields;        // Of a declaration.
  std::string script;  // The file that declared it, if a script did.
  const void* module;  // An address in the caller's.
};

/// One call of `expose` or `declare`, until it is undone.
struct EntrySource : Description {
  explicit EntrySource(Description description) noexcept : Description(std::move(description)) {}

  Connection undo;
  CountedConnection callers_undo;  // Only in a call that repeats another.
};

/// It stays when the event is no longer exposed, for those who hold its names. The payload of a
/// declared event is a Value: a map of all its fields.
///
/// A call that returns a string returns an error, or nothing.
class CatalogEntry : NonCopyable {
 public:
  CatalogEntry(std::string event_name, std::uint64_t event_id);

  /// The id of a declared event. Every catalog and module agrees on it, and no C++ event has it.
  static std::uint64_t declared_id(const std::string& name) noexcept {
    return mix(text_of(name).hash(), 0xDEC1A4ED) | 1ULL << 63;
  }

  void declare() noexcept;
  bool is_declared() const noexcept { return declared_.text != nullptr; }

  /// The oldest exposure serves, since a host outlasts its plugins. The newest declaration does,
  /// since a mod that is reloaded may change its fields.
  void add_source(const EntrySource& source);
  const std::vector<const EntrySource*>& sources() const noexcept { return sources_; }

  /// This may run users' code.
  void remove_source(const EntrySource& source) noexcept;

  bool is_exposed() const noexcept { return !sources_.empty(); }

  // The rest needs the event to be exposed. A declared one can be subscribed to and read without.

  EventType& type() noexcept { return is_declared() ? declared_ : *source().type; }
  const Names& declared_fields() const noexcept { return sources_.back()->fields; }

  /// Copies a writable event that was made by `make_to_store`. Null for other events.
  WithCopy with_copy() const noexcept { return source().with_copy; }

  /// Whether handlers may write to any of its fields.
  bool is_writable() const noexcept { return !is_declared() && source().has_writable; }
  bool is_writable(std::size_t field) const noexcept { return source().is_writable(field); }

  std::vector<FieldInfo> fields();
  void read(const void* payload, Snapshot& into, SnapshotLimits limits) {
    into.start(names_, limits);
    if (is_declared()) return into.add(*static_cast<const Value*>(payload));
    source().read(payload, [&into](const Parts& parts) { return into.add(parts), true; });
  }
  std::string too_deep() const;

  /// Calls `use` with the event that `fields` stand for.
  std::string make(const Value& fields, UsePayload use);

  /// Calls `use` with a builder of the event that `fields` stand for. It is to be `stored`, which
  /// is a word for errors, such as "posted".
  std::string make_to_store(const Value& fields, const char* stored, UseBuilder use);

  /// Writes those of `changes` that are to writable fields: all of them, or none.
  std::string write(const void* payload, const Value& changes, Rewrite& rewrite);

  const std::string name;
  const std::uint64_t id;
  Listener by_name;  // The subscriptions that were made by its name.
  Listener timers;   // Those set by its name, whose payloads need the serving module.
  std::size_t holders = 1;

 private:
  const ErasedEvent& source() const noexcept { return sources_.front()->event; }
  static bool is_shallow(const Value& value, std::size_t depth_left) noexcept;

  std::vector<const EntrySource*> sources_;
  FieldNames names_;
  DeclaredType declared_{};
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "entry.ipp"
#endif

// An event's identity: a hash of its name, on which separately built modules agree.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>

#include "../support/spin_lock.hpp"
#include "type_name.hpp"

namespace ev {
namespace detail {

struct EventType;

/// The events that one module has used.
struct ModuleEvents {
  SpinLock<> lock;
  EventType* newest;
  bool is_detachable;  // It has a call of `detach_module`, so its posts need a module tag.
};

EVENTSYS_PER_MODULE inline ModuleEvents& module_events() noexcept {
  static ModuleEvents events;
  return events;
}

/// An address in the caller's module. A caller that does not inline may be another module's copy.
EVENTSYS_INLINE const void* this_module() noexcept { return &module_events(); }

/// The `fingerprint` of an event that `identify` has not seen. No table holds it.
constexpr std::uint64_t unidentified = 1;

/// In `EventType::referents`: a type that is incomplete here, and so agrees with any.
constexpr std::uint64_t unknown_layout = 1;

/// One per event and module, initialised before any code runs. A bus never keeps a pointer to one,
/// so that the module can be unloaded.
struct EventType {
  /// Covers all that this module knows of the event. Its low bits come from the name alone, so
  /// that two declarations of one name meet in a table.
  std::atomic<std::uint64_t> fingerprint;
  /// Equal to `fingerprint`, unless the module is detachable. Its posts then miss the fast path,
  /// which writes no module tag.
  std::atomic<std::uint64_t> posting_fingerprint;
  std::uint64_t name_id;
  std::uint64_t id;  // Covers the name and the signature, but not `referents`.
  EventType* older;
  const char* (*name)();           // A `spell`. Null in a DeclaredType.
  const char* (*signature)();      // A `spell`.
  std::uint64_t layout;            // A hash of the sizes and alignments of values.
  const std::uint64_t* referents;  // Each parameter's referent's layout, then 0. May be null.
  bool (*is_function_local)();     // Null where the name tells.
  ModuleEvents& (*module)();
  std::uint64_t (*class_id)();  // Null unless it is polymorphic, and the module has RTTI.
};

/// An event that is declared at run time. It is identified from the start.
struct DeclaredType : EventType {
  const char* text;
};

inline TypeName type_name_of(const EventType& type) noexcept {
  if (type.name != nullptr) return TypeName(type.name());
  const char* const text = static_cast<const DeclaredType&>(type).text;
  return TypeName(text, text + std::strlen(text));
}

void compute_identity(EventType& type) noexcept;
bool make_detachable(ModuleEvents& events) noexcept;

/// Whether an identified event is of a detachable module.
EVENTSYS_INLINE bool is_detachable(const EventType& type) noexcept {
  return type.posting_fingerprint.load(std::memory_order_relaxed) == unidentified;
}

/// The event's id. Afterwards all of `type` is valid.
inline std::uint64_t identify(EventType& type) noexcept {
  if (type.fingerprint.load(std::memory_order_acquire) == unidentified) compute_identity(type);
  return type.id;
}

std::string name_of(const EventType& type);

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "event_type.ipp"
#endif

// An event's identity: a hash of its name, on which separately built modules agree.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "memory.hpp"
#include "type_name.hpp"

namespace ev {
namespace detail {

constexpr std::uint64_t fold(std::uint64_t bits) { return bits ^ (bits >> 32); }

/// Combines two hashes into one whose every bit depends on both.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  return fold(fold(fold(a * 0x9E3779B97F4A7C15ULL + b) * 0xD6E8FEB86659FD93ULL) *
              0xD6E8FEB86659FD93ULL);
}

struct EventType;

/// The events that one module has used.
struct ModuleEvents {
  std::atomic<bool> locked;
  EventType* newest;
};

EVENTSYS_PER_MODULE inline ModuleEvents& module_events() noexcept {
  static ModuleEvents events;
  return events;
}

/// One per event and module, initialised before any code runs. A bus never keeps a pointer to one,
/// so that the module can be unloaded.
struct EventType {
  /// Covers the name and the signature. Until `identify` has run it is 0, which no table holds,
  /// so a raise needs no check that it has.
  std::atomic<std::uint64_t> id;
  std::uint64_t name_id;
  EventType* older;
  const char* (*name)();        // A `spell`.
  const char* (*signature)();   // A `spell`.
  std::uint64_t layout;         // A hash of sizes and alignments.
  bool (*is_function_local)();  // Null where the name tells.
  ModuleEvents& (*module)();
};

EVENTSYS_COLD inline void compute_identity(EventType& type) noexcept {
  ModuleEvents& events = type.module();
  const TypeName name(type.name());
  const std::uint64_t signature = mix(TypeName(type.signature()).hash(), type.layout);
  std::uint64_t name_id = mix(name.hash(), 0);
  bool local = (type.is_function_local != nullptr && type.is_function_local()) || name.is_local();

  const SpinLock lock(events.locked);
  if (type.id.load(std::memory_order_relaxed) == 0) {
    // Two types of one name in one module are local ones whose spelling did not show it.
    for (EventType* other = events.newest; other != nullptr; other = other->older) {
      local = local || other->name_id == name_id;
    }
    if (local) name_id = mix(name_id, reinterpret_cast<std::uintptr_t>(&type));
    type.name_id = name_id;
    type.older = events.newest;
    events.newest = &type;
    type.id.store(mix(name_id, signature) | (1ULL << 63), std::memory_order_release);
  }
}

/// The event's id. Afterwards `name_id` is valid too.
inline std::uint64_t identify(EventType& type) noexcept {
  if (type.id.load(std::memory_order_acquire) == 0) compute_identity(type);
  return type.id.load(std::memory_order_relaxed);
}

EVENTSYS_COLD inline std::string name_of(const EventType& type) {
  return TypeName(type.name()).readable();
}

}  // namespace detail
}  // namespace ev

// The bodies for event_type.hpp.
#pragma once

#include "../support/hash.hpp"
#include "../support/scope.hpp"
#include "event_type.hpp"

namespace ev {
namespace detail {

EVENTSYS_COLD EVENTSYS_IMPL void compute_identity(EventType& type) noexcept {
  ModuleEvents& events = type.module();
  const TypeName name(type.name());
  std::uint64_t name_id = name.hash();
  bool local = (type.is_function_local != nullptr && type.is_function_local()) || name.is_local();

  events.lock.lock();
  const auto unlock = finally([&events] { events.lock.unlock(); });
  if (type.fingerprint.load(std::memory_order_relaxed) != unidentified) return;
  // Two types of one name in one module are local ones whose spelling did not show it.
  for (EventType* other = events.newest; other != nullptr; other = other->older) {
    local = local || other->name_id == name_id;
  }
  if (local) name_id = mix(name_id, reinterpret_cast<std::uintptr_t>(&type));
  type.name_id = name_id;
  type.id = mix(name_id + TypeName(type.signature()).hash(), type.layout);
  type.older = events.newest;
  events.newest = &type;

  std::uint64_t all = type.id;
  for (const std::uint64_t* each = type.referents; each != nullptr && *each != 0; ++each) {
    all = mix(all, *each);
  }
  const std::uint64_t name_bits = (1ULL << 24) - 1;
  const std::uint64_t fingerprint = (name_id & name_bits) | (all & ~name_bits) | (1ULL << 63);
  type.posting_fingerprint.store(events.is_detachable ? unidentified : fingerprint,
                                 std::memory_order_relaxed);
  type.fingerprint.store(fingerprint, std::memory_order_release);
}

EVENTSYS_COLD EVENTSYS_IMPL bool make_detachable(ModuleEvents& events) noexcept {
  events.lock.lock();
  const auto unlock = finally([&events] { events.lock.unlock(); });
  for (EventType* type = events.newest; type != nullptr; type = type->older) {
    type->posting_fingerprint.store(unidentified, std::memory_order_relaxed);
  }
  return events.is_detachable = true;
}

EVENTSYS_COLD EVENTSYS_IMPL std::string name_of(const EventType& type) {
  return type_name_of(type).text();
}

}  // namespace detail
}  // namespace ev

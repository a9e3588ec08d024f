// The state behind a Bus and behind a SpecEvent.
#pragma once

#include <atomic>
#include <cstdint>

#include "../storage/current_keys.hpp"
#include "../storage/nesting.hpp"
#include "../storage/post_queue.hpp"
#include "../storage/source.hpp"
#include "observers.hpp"
#include "parts.hpp"

namespace ev {
namespace detail {

struct SignalList {
  ListenerList list;
};

/// The list comes first, so that it lies beside the depth and a call touches less memory.
struct Signal : SignalList, EventSource {
  Signal() noexcept : EventSource(nullptr) {}
};

struct ErrorRoute {
  Box* handler;  // Null for the default.
  void (*call)(Box& handler, const Error& error);
  const void* origin;  // An address in the module that set the handler.
  std::uint32_t calls_under_way;
  std::atomic<bool> reporting_second_thread;
};

struct Core : EventSource {
  explicit Core(const Resource& resource) noexcept;

  bool has_resource() const noexcept { return memory.resource.object != nullptr; }

  /// Must follow any change to the stage, the observers or the nesting.
  void update_slow_path() noexcept;

  /// Must follow any change to the observers.
  void note_observers() noexcept;

  /// A raise that finds this many under way takes `deliver_checked`.
  Depth slow_path_depth;
  EventRegistry events;
  PostQueue queue;
  CurrentKeys keys;
  Observers observers;
  ErrorRoute errors = {};
  Memory memory;
  Nesting nesting;
  PartHooks parts;
  Cause cause = {};
  Cause failed_task = {};  // That of a task whose exception went to whoever woke it.
  std::uint32_t cause_scopes = 0;
};

/// Null for a signal.
inline Core* as_core(EventSource& source) noexcept {
  return source.is_bus() ? static_cast<Core*>(&source) : nullptr;
}

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "core.ipp"
#endif

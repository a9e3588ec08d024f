// The events that a replayer tracks: playing one from the file, and answering for one that was
// played.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../wire/event.hpp"
#include "reader.hpp"
#include "results.hpp"

namespace ev {
namespace detail {

/// An event of the file, on its way to the bus.
struct RecordedEvent {
  std::uint64_t id;
  EventHead head;
  Reader& arguments;
  WrittenAs written;
  KeyedBus bus;
  RaiseResults* results;  // Null if the program cannot have raised it.

  /// Calls `raise_values`, which returns whether it was stopped, and keeps its result.
  void raise(bool is_writable, Callback<bool()> raise_values,
             RaiseResults::WriteArguments write_values) const;
};

/// All that a replayer needs of an event, with its type erased.
struct ReplayedType {
  void (*play)(const RecordedEvent& event);
  Layout (*layout)();
  void (*encode)(Writer& writer, const void* payload);
  bool (*write)(const void* payload, Visit visit);
  bool (*is_writable)(std::size_t field);
};

class TrackedEvents : NonCopyable {
 public:
  struct Use {
    ReplayedType type;
    Layout layout;
    bool is_declared;
  };
  using Entry = NamedEvents<Use>::Entry;

  TrackedEvents(const WeakBus& bus, RecordingReader& file) noexcept : bus_(bus), file_(file) {}

  void add(EventType& event, const char* wire_name, const ReplayedType& type);

  /// Must follow the reading of a declaration, and of each of its parts.
  void note_declaration();

  const Entry* find(std::uint64_t event) const noexcept { return entries_.find(event); }

  /// Whether the recorder tracked it too. The versions without declarations cannot deny that.
  bool is_recorded(const Entry* entry) const noexcept {
    return entry != nullptr && (entry->is_declared || file_.version() < 3);
  }

  /// The entry of the file's latest event, or null.
  const Entry* next() const noexcept {
    return file_.version() < 3 ? entries_.find(file_.name())
                               : declared_[file_.event().number].entry;
  }

  /// Raises or posts the file's latest event. Throws a WireFault if it does not fit.
  void play(const Entry& entry);

  /// Whether a raise or post of `event` that begins now is one that a replayer of this bus plays.
  bool is_being_played(std::uint64_t event) const noexcept;

  /// Gives the program's own raise the result of the one that was played for it. True if that was
  /// stopped.
  bool answer(const Entry& entry, const RaiseInfo& raise);

  void end_frame() noexcept { results_.clear(); }

 private:
  struct Declared {
    const Entry* entry;          // Null if it is not tracked.
    const Layout* other_layout;  // Null if it is the entry's.
  };

  void match_declaration(std::size_t number) noexcept;

  const WeakBus& bus_;
  RecordingReader& file_;
  NamedEvents<Use> entries_;
  std::vector<Declared> declared_;  // By number.
  FieldNames own_names_;
  RaiseResults results_;
};

/// What a replayer is raising or posting on a bus.
struct BeingPlayed {
  std::uint64_t event;
  std::size_t depth;
};

}  // namespace detail
}  // namespace ev

#if !defined(EVENTSYS_COMPILED)
#include "tracked.ipp"
#endif

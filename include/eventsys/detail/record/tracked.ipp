// The bodies for tracked.hpp.
#pragma once

#include <utility>

#include "tracked.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL void RecordedEvent::raise(bool is_writable, Callback<bool()> raise_values,
                                        RaiseResults::WriteArguments write_values) const {
  if (results == nullptr || !results->wants(false)) return void(raise_values());
  if (is_writable) {
    const RaiseResults::Likeness given = results->likeness(id, head.key, write_values);
    return results->add(given, raise_values(), &write_values);
  }
  const bool stopped = raise_values();
  if (results->wants(!stopped))
    results->add(results->likeness(id, head.key, write_values), stopped, nullptr);
}

EVENTSYS_IMPL void TrackedEvents::add(EventType& event, const char* wire_name,
                                      const ReplayedType& type) {
  if (find(identify(event)) != nullptr) return;
  Layout layout = type.layout();
  Entry* const entry = entries_.add(bus_, event, wire_name);
  if (entry == nullptr) return;
  entry->type = type;
  entry->layout = std::move(layout);
  for (std::size_t number = 0; number < declared_.size(); ++number) match_declaration(number);
}

EVENTSYS_IMPL void TrackedEvents::note_declaration() {
  declared_.resize(file_.declarations().size());
  match_declaration(declared_.size() - 1);
}

EVENTSYS_IMPL void TrackedEvents::play(const Entry& entry) {
  Core& core = *bus_.core();
  const EventHead& head = file_.event();
  const Layout* const layout = file_.version() < 3 ? nullptr : declared_[head.number].other_layout;
  const bool has_result = file_.moment().source != InputSource::link;
  const RecordedEvent event = {entry.id,          head,
                               file_.arguments(), WrittenAs{layout, 0, &own_names_},
                               bus_.at(head.key), has_result ? &results_ : nullptr};

  const Hold hold(core);
  BeingPlayed& current = open_state<BeingPlayed>(core);
  const BeingPlayed outer = current;
  current = BeingPlayed{entry.id, depth_of(core)};
  const auto played = finally([&current, outer] { current = outer; });
  if (head.has_peer) {
    const HandlingScope handling(core, any_link, head.peer, file_.moment().catcher);
    if (head.kind == RecordKind::imported_raise) handling.import_next_raise();
    entry.type.play(event);
  } else if (cause_of(core).is_set()) {
    const CauseScope none(core, Cause());
    entry.type.play(event);
  } else {
    entry.type.play(event);
  }
}

EVENTSYS_IMPL bool TrackedEvents::is_being_played(std::uint64_t event) const noexcept {
  const BeingPlayed* const current = find_state<BeingPlayed>(*bus_.core());
  return current != nullptr && current->event == event && current->depth == depth_of(*bus_.core());
}

EVENTSYS_IMPL bool TrackedEvents::answer(const Entry& entry, const RaiseInfo& raise) {
  if (results_.empty()) return false;
  const RaiseResults::Result result = results_.take(results_.likeness(
      entry.id, raise.key, [&](Writer& writer) { entry.type.encode(writer, raise.payload); }));
  if (result.written == nullptr) return result.stopped;
  Reader& reader = *result.written;
  reader.open();
  entry.type.write(raise.payload, [&](const Parts& parts) {
    for (std::size_t at = 0; at < parts.count; ++at) {
      entry.type.is_writable(at) ? decode(reader, parts.fields[at]) : reader.skip(1);
    }
    return true;
  });
  return result.stopped;
}

EVENTSYS_IMPL void TrackedEvents::match_declaration(std::size_t number) noexcept {
  const RecordingReader::Declaration& declaration = file_.declarations()[number];
  Entry* const entry = entries_.find(text_of(declaration.name));
  if (entry == nullptr) return;
  entry->is_declared = true;
  const bool differs = declaration.layout.nodes != entry->layout.nodes;
  declared_[number] = Declared{entry, differs ? &declaration.layout : nullptr};
}

}  // namespace detail
}  // namespace ev

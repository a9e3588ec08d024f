// The bodies for writer.hpp.
#pragma once

#include "../extension/loop_points.hpp"
#include "writer.hpp"

namespace ev {
namespace detail {

EVENTSYS_IMPL RecordingWriter::RecordingWriter(Core& core, std::ostream& out,
                                               const WireLimits& limits)
    : file(out, limits), core_(core), lineage_(core) {
  const PeerBoard* const board = find_state<PeerBoard>(core);
  if (board == nullptr) return;
  std::size_t place = 0;
  for (const ListedServer* server = board->oldest; server != nullptr;
       server = server->next, ++place) {
    for (const PeerId peer : server->present) file.add_peer(PeerChange{place, peer, true});
  }
}

EVENTSYS_IMPL void RecordingWriter::track(const WeakBus& bus, EventType& type,
                                          const char* wire_name, Layout (*layout_of)(),
                                          RecordingFile::WriteArguments write_arguments) {
  if (has_ended_ || tracked_.find(identify(type)) != nullptr) return;
  const Layout layout = layout_of();
  if (!layout.unordered.empty()) {
    const std::string name = name_of(type);
    return bus.report(name + " cannot be recorded: " + name + layout.unordered +
                      " is an unordered container, which a replay would walk in another order. Use "
                      "std::set, std::map or std::vector.");
  }
  Entry* const entry = tracked_.add(bus, type, wire_name);
  if (entry == nullptr) return;
  entry->write = write_arguments;
  entry->number = file.declare(entry->name, layout);
}

EVENTSYS_IMPL void RecordingWriter::end(const WeakBus& bus) noexcept {
  has_ended_ = true;
  if (bus.is_open()) lineage_.stop();
  file.end_recording();
  file.flush();
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void RecordingWriter::on_raise_begin(
    const RaiseInfo& raise) noexcept {
  if (file.has_stopped()) return;
  try {
    const bool repeats = lineage_.repeats(raise.route, raise.post, depth_of(core_) - 1);
    const Entry* const entry = repeats ? nullptr : tracked_.find(raise.event.id);
    if (entry != nullptr && raise.route != Route::retained) {
      write(*entry, RecordKind::raise, raise.route, raise.key, raise.payload);
    }
    lineage_.begin_raise(raise.route, repeats, entry != nullptr);
  } catch (...) {
    file.stop();
  }
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void RecordingWriter::on_raise_end(const RaiseInfo&,
                                                                  Outcome) noexcept {
  file.has_stopped() ? lineage_.stop() : lineage_.end_raise();
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void RecordingWriter::on_post_end(std::uint64_t post) noexcept {
  lineage_.end_post(post);
}

EVENTSYS_FLATTEN EVENTSYS_IMPL void RecordingWriter::on_post(const PostInfo& post) noexcept {
  if (file.has_stopped()) return;
  try {
    const PostDetails& details = details_of(post);
    if (lineage_.repeats(details) || write_if_input(details)) lineage_.add_repeated_post(post.id);
  } catch (...) {
    file.stop();
  }
}

EVENTSYS_IMPL std::size_t RecordingWriter::on_loop_point(LoopPoint point, std::size_t delivered) {
  lineage_.position.on_point(core_, point);
  is_at_loops_moment_ = false;
  if (point == loop_point::peer_change) {
    note_moment(Route::direct, depth_of(core_));
    file.add_peer(find_state<PeerBoard>(core_)->change);
  }
  return delivered;
}

EVENTSYS_IMPL void RecordingWriter::on_drain(Route route) noexcept {
  lineage_.position.on_drain(core_, route);
  is_at_loops_moment_ = false;
}

EVENTSYS_IMPL void RecordingWriter::note_moment(Route route, std::size_t raises) noexcept {
  const bool is_from_loop =
      route == Route::direct && raises == 0 && lineage_.handling.link == no_link;
  if (!is_from_loop || !is_at_loops_moment_) move_to_moment(route, raises);
  is_at_loops_moment_ = is_from_loop;
}

EVENTSYS_NOINLINE EVENTSYS_IMPL void RecordingWriter::move_to_moment(Route route,
                                                                     std::size_t raises) noexcept {
  file.move_to(lineage_.moment(route, raises));
}

EVENTSYS_IMPL bool RecordingWriter::write_if_input(const PostDetails& post) {
  const Entry* const entry = post.route == Route::queue ? tracked_.find(post.event.id) : nullptr;
  if (entry == nullptr) return false;
  write(*entry, post.is_latest ? RecordKind::post_latest : RecordKind::post, Route::direct,
        post.key, post.payload);
  return true;
}

EVENTSYS_IMPL void RecordingWriter::write(const Entry& entry, RecordKind kind, Route route,
                                          EventKey key, const void* payload) {
  const bool is_raise = kind == RecordKind::raise;
  const bool is_imported = is_raise && lineage_.handling.is_imported_raise(core_);
  const EventHead head = {is_imported ? RecordKind::imported_raise : kind, cause_of(core_).is_set(),
                          peer_of(cause_of(core_)), entry.number, key};
  note_moment(route, depth_of(core_) - (is_raise ? 1 : 0));
  file.add_event(head, entry.name, entry.write, payload);
}

}  // namespace detail
}  // namespace ev
